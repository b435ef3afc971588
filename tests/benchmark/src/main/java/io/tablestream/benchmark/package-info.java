/**
 * Times TableStream and its references on the same workloads. To add a workload, list it in {@code
 * Workloads}; to add a contender, in {@code Benchmark}. Uses TableStream only as a user does,
 * through its command line, and the test kit for servers.
 */
@NullMarked
package io.tablestream.benchmark;

import org.jspecify.annotations.NullMarked;
