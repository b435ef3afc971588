/** The adapter from Flink CDC's sources to TableStream's changes. Uses only the core. */
@NullMarked
package io.tablestream.debezium;

import org.jspecify.annotations.NullMarked;
