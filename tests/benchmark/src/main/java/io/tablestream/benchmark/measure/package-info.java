/** Time, CPU, memory and traffic. Uses no other package of the benchmark. */
@NullMarked
package io.tablestream.benchmark.measure;

import org.jspecify.annotations.NullMarked;
