/**
 * The life of a stream: it is created, consumed, kept up and dropped. It may use the catalog, the
 * syntax and the core, and knows nothing of Flink.
 */
@NullMarked
package io.tablestream.sql.internal.stream;

import org.jspecify.annotations.NullMarked;
