/** Topics as a source and as streams. It reads messages with the package {@code format}. */
@NullMarked
package io.tablestream.kafka.internal.source;

import org.jspecify.annotations.NullMarked;
