package io.tablestream.benchmark.workload;

import io.tablestream.benchmark.contender.Contender;
import io.tablestream.benchmark.contender.Follower;
import io.tablestream.benchmark.measure.Measurement;
import io.tablestream.benchmark.rig.Database;
import io.tablestream.benchmark.rig.Dataset;
import io.tablestream.benchmark.rig.Route;
import io.tablestream.benchmark.rig.Trial;

/** Applying what was written while the contender was stopped. */
record CatchUp(String name, Route route, Writes writes) implements Workload {
  @Override
  public Dataset data() {
    return writes.data();
  }

  @Override
  public boolean suits(Contender contender) {
    return contender instanceof Follower follower && follower.serves(route);
  }

  @Override
  public void prepare(Contender contender, Trial trial) {
    ((Follower) contender).loadAndPause(trial);
  }

  @Override
  public void write(Database source) {
    writes.write(source);
  }

  @Override
  public Measurement measure(Contender contender, Trial trial) {
    trial.settle();
    return ((Follower) contender).catchUp(trial, writes.applied());
  }
}
