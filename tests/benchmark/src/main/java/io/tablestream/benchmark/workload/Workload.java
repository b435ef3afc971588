package io.tablestream.benchmark.workload;

import io.tablestream.benchmark.contender.Contender;
import io.tablestream.benchmark.measure.Measurement;
import io.tablestream.benchmark.rig.Database;
import io.tablestream.benchmark.rig.Dataset;
import io.tablestream.benchmark.rig.Route;
import io.tablestream.benchmark.rig.Trial;

/** A task that is the same for all contenders. */
public interface Workload {
  String name();

  default Route route() {
    return Route.POSTGRES_TO_POSTGRES;
  }

  Dataset data();

  boolean suits(Contender contender);

  /**
   * Whether all its trials read one source. Then all are prepared, the source is written once, and
   * they are measured in turn. Otherwise each trial takes those three steps with a new source.
   */
  default boolean sharesSource() {
    return true;
  }

  default void prepare(Contender contender, Trial trial) {}

  default void write(Database source) {}

  Measurement measure(Contender contender, Trial trial);

  /** Throws unless the contender's result equals the source. */
  default void verify(Trial trial) {
    trial.verify();
  }
}
