/** Turns a script's text into statements. Pure functions, which use only the core's model. */
@NullMarked
package io.tablestream.sql.internal.syntax;

import org.jspecify.annotations.NullMarked;
