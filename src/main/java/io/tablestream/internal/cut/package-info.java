/**
 * What a replication leaves out of a table: excluded columns, and the rows that a filter refuses.
 * The load, the log and a comparison all use these rules, so they judge each row alike. No I/O.
 */
@NullMarked
package io.tablestream.internal.cut;

import org.jspecify.annotations.NullMarked;
