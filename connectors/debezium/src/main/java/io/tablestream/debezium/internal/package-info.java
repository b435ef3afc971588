/** Reads Debezium's records: their envelopes, tables and values. */
@NullMarked
package io.tablestream.debezium.internal;

import org.jspecify.annotations.NullMarked;
