/**
 * Mends a query for Flink's planner: names, stars and quotes. Pure functions, which use only the
 * syntax.
 */
@NullMarked
package io.tablestream.sql.internal.query;

import org.jspecify.annotations.NullMarked;
