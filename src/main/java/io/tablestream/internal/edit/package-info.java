/**
 * What a user's statement does to the tables of one database, with every name resolved. Plain
 * values, which use only the model.
 */
@NullMarked
package io.tablestream.internal.edit;

import org.jspecify.annotations.NullMarked;
