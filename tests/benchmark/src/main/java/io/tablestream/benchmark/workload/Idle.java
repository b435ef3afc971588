package io.tablestream.benchmark.workload;

import io.tablestream.benchmark.contender.Contender;
import io.tablestream.benchmark.contender.TableStream;
import io.tablestream.benchmark.measure.Measurement;
import io.tablestream.benchmark.measure.Stopwatch;
import io.tablestream.benchmark.rig.Orders;
import io.tablestream.benchmark.rig.Trial;
import java.time.Duration;

/** What a job with its default options uses and writes while its source does not change. */
record Idle(Orders data, int seconds) implements Workload {
  /** For the compiler, and for the servers to log the last change's aftermath. */
  private static final Duration CALMING = Duration.ofSeconds(20);

  @Override
  public String name() {
    return "idle";
  }

  @Override
  public boolean suits(Contender contender) {
    return contender instanceof TableStream;
  }

  @Override
  public boolean sharesSource() {
    return false;
  }

  @Override
  public Measurement measure(Contender contender, Trial trial) {
    TableStream ours = (TableStream) contender;
    ours.loadAndPause(trial);
    trial.settle();
    ours.followWithDefaults(trial);
    Writes oneRow = new OneTransaction(data, 1);
    oneRow.write(trial.source());
    oneRow.applied().await(trial);
    Stopwatch.pause(CALMING);

    long source = trial.postgresSource().walBytes();
    long target = trial.postgresTarget().walBytes();
    Measurement idle = trial.gauge().measure(() -> Stopwatch.pause(Duration.ofSeconds(seconds)));
    trial.requireRunning();
    return idle.with("JVM, % of a core", 100 * idle.cpu().contender() / idle.seconds())
        .with("source WAL, bytes/s", (trial.postgresSource().walBytes() - source) / idle.seconds())
        .with("target WAL, bytes/s", (trial.postgresTarget().walBytes() - target) / idle.seconds());
  }
}
