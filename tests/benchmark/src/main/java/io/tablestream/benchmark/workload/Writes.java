package io.tablestream.benchmark.workload;

import io.tablestream.benchmark.rig.Database;
import io.tablestream.benchmark.rig.Dataset;
import io.tablestream.benchmark.rig.Probe;

/** The changes that a contender catches up on. */
interface Writes {
  /** What the source holds before them. */
  Dataset data();

  void write(Database source);

  /** Asks for the last of them. */
  Probe applied();
}
