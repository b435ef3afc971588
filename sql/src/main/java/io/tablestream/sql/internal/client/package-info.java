/**
 * {@code CREATE CATALOG ... WITH ('type' = 'tablestream')}: locations, streams and statements in
 * Flink's own SQL client. It sits on the connector and on a session, and nothing uses it.
 */
@NullMarked
package io.tablestream.sql.internal.client;

import org.jspecify.annotations.NullMarked;
