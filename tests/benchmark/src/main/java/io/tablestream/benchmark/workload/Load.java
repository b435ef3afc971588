package io.tablestream.benchmark.workload;

import io.tablestream.benchmark.contender.Contender;
import io.tablestream.benchmark.contender.Loader;
import io.tablestream.benchmark.measure.Measurement;
import io.tablestream.benchmark.rig.Dataset;
import io.tablestream.benchmark.rig.Route;
import io.tablestream.benchmark.rig.Trial;

/** The initial copy. */
record Load(String name, Route route, Dataset data) implements Workload {
  @Override
  public boolean suits(Contender contender) {
    return contender instanceof Loader loader && loader.serves(route);
  }

  @Override
  public Measurement measure(Contender contender, Trial trial) {
    trial.settle();
    return ((Loader) contender).load(trial);
  }
}
