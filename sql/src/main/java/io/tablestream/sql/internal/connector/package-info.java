/**
 * {@code 'connector' = 'tablestream'}: tables as changelog sources and sinks of Flink's Table API.
 * It may use the jobs and Flink's API, never the planner. Planning a statement changes no database.
 */
@NullMarked
package io.tablestream.sql.internal.connector;

import org.jspecify.annotations.NullMarked;
