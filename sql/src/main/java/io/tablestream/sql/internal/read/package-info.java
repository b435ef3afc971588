/**
 * Streams, tables and listings as bounded sources of a Flink query. What is here runs in the job,
 * so it gets all that it needs from the client, and never opens the catalog.
 */
@NullMarked
package io.tablestream.sql.internal.read;

import org.jspecify.annotations.NullMarked;
