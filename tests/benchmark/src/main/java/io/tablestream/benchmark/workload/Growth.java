package io.tablestream.benchmark.workload;

import java.util.function.IntFunction;

/**
 * A workload at two sizes of which one is ten times the other.
 *
 * @param allowed by how many times the time may grow
 */
public record Growth(Workload small, Workload large, double allowed) {
  /** Takes the workload for 1 and for 10. The work grows with the size. */
  static Growth of(IntFunction<Workload> ofSize) {
    return new Growth(ofSize.apply(1), ofSize.apply(10), 10);
  }
}
