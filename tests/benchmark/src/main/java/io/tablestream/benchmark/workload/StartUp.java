package io.tablestream.benchmark.workload;

import io.tablestream.benchmark.contender.Contender;
import io.tablestream.benchmark.contender.PlainFlink;
import io.tablestream.benchmark.contender.TableStream;
import io.tablestream.benchmark.measure.Measurement;
import io.tablestream.benchmark.rig.Orders;
import io.tablestream.benchmark.rig.Trial;

/** {@code replicate --once} with nothing to do, beside a trivial Flink job. */
record StartUp(Orders data) implements Workload {
  @Override
  public String name() {
    return "start-up";
  }

  @Override
  public boolean suits(Contender contender) {
    return contender instanceof TableStream || contender instanceof PlainFlink;
  }

  @Override
  public Measurement measure(Contender contender, Trial trial) {
    if (contender instanceof TableStream ours) {
      ours.loadAndPause(trial);
      trial.settle();
      return ours.once(trial);
    }
    trial.fillTarget();
    trial.settle();
    return ((PlainFlink) contender).run(trial);
  }
}
