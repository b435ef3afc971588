/**
 * The binary log's connection and formats. Debezium's client speaks the protocol. Values are
 * decoded here, since it bends zero dates and negative times, and unpacks a compressed transaction
 * in memory.
 */
@NullMarked
package io.tablestream.mysql.internal.binlog;

import org.jspecify.annotations.NullMarked;
