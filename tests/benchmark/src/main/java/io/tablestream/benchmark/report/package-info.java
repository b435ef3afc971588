/** Tables and the chart, as pure functions of measurements. Uses {@code measure}. */
@NullMarked
package io.tablestream.benchmark.report;

import org.jspecify.annotations.NullMarked;
