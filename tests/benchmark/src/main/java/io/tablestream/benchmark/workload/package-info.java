/**
 * The tasks that contenders are given. Uses all other packages; of {@code report}, only the names
 * of figures.
 */
@NullMarked
package io.tablestream.benchmark.workload;

import org.jspecify.annotations.NullMarked;
