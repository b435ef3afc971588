/**
 * What is known of locations and streams, in SQLite or a shared database. Only the client uses it.
 * It may use the core and the JDBC helpers.
 */
@NullMarked
package io.tablestream.sql.internal.catalog;

import org.jspecify.annotations.NullMarked;
