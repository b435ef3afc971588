/**
 * The strategies, as set-based SQL for every dialect. A replication and a statement each bring
 * their changes as a {@link io.tablestream.jdbc.internal.strategy.Feed}.
 */
@NullMarked
package io.tablestream.jdbc.internal.strategy;

import org.jspecify.annotations.NullMarked;
