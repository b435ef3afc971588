package io.tablestream.benchmark.contender;

import io.tablestream.benchmark.measure.Measurement;
import io.tablestream.benchmark.rig.Route;
import io.tablestream.benchmark.rig.Trial;

/** A contender that can copy tables. */
public interface Loader extends Contender {
  default boolean serves(Route route) {
    return route == Route.POSTGRES_TO_POSTGRES;
  }

  /** Copies all rows into the target's empty tables. */
  Measurement load(Trial trial);
}
