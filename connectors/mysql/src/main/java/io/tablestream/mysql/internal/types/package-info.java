/** MySQL's columns as ours, and their values in our text form. The load and the log share it. */
@NullMarked
package io.tablestream.mysql.internal.types;

import org.jspecify.annotations.NullMarked;
