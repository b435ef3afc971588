/** Turns messages into changes, and rows into messages. It does no I/O. */
@NullMarked
package io.tablestream.kafka.internal.format;

import org.jspecify.annotations.NullMarked;
