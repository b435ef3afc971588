/**
 * The Flink that runs a session's queries, and its planner. It may use the query mender and the
 * scans.
 */
@NullMarked
package io.tablestream.sql.internal.engine;

import org.jspecify.annotations.NullMarked;
