package io.tablestream.benchmark.workload;

import io.tablestream.benchmark.contender.Contender;
import io.tablestream.benchmark.contender.Follower;
import io.tablestream.benchmark.measure.Measurement;
import io.tablestream.benchmark.rig.Dataset;
import io.tablestream.benchmark.rig.Orders;
import io.tablestream.benchmark.rig.Probe;
import io.tablestream.benchmark.rig.Trial;
import java.time.Duration;

/**
 * The 99th percentile of the time from a source commit to its visibility in the target, under the
 * backlog's transactions at a steady 2,000 changes a second.
 */
record Lag(String name, Backlog backlog) implements Workload {
  private static final int TRANSACTIONS_A_SECOND = 200;
  private static final int WARM_UP = 5 * TRANSACTIONS_A_SECOND;
  private static final Duration INTERVAL = Duration.ofMillis(200);

  Lag(String name, Orders data, int seconds) {
    this(name, new Backlog(data, 1 + WARM_UP + seconds * TRANSACTIONS_A_SECOND));
  }

  @Override
  public Dataset data() {
    return backlog.data();
  }

  @Override
  public boolean suits(Contender contender) {
    return contender instanceof Follower;
  }

  @Override
  public boolean sharesSource() {
    return false;
  }

  @Override
  public Measurement measure(Contender contender, Trial trial) {
    Follower follower = (Follower) contender;
    int counted = backlog.transactions() - 1 - WARM_UP;
    backlog.install(trial.source());
    follower.loadAndPause(trial);
    trial.settle();
    follower.follow(trial, INTERVAL);
    // The first transaction only shows that the contender has started.
    trial.source().sql().execute(backlog.call(1, 1));
    Probe.hasOrder(backlog.highestKey(1)).await(trial);
    new SteadyWriter(trial, backlog, 2, WARM_UP, TRANSACTIONS_A_SECOND).run();

    SteadyWriter writer =
        new SteadyWriter(trial, backlog, 2 + WARM_UP, counted, TRANSACTIONS_A_SECOND);
    Measurement measurement = trial.gauge().measure(writer::run);
    follower.awaitRest(trial);
    return measurement
        .withSeconds(writer.lagSeconds(0.99))
        .with("median lag, ms", 1000 * writer.lagSeconds(0.5))
        .with("longest, ms", 1000 * writer.lagSeconds(1))
        .with("changes a second", writer.rate() * Backlog.CHANGES_IN_A_TRANSACTION);
  }
}
