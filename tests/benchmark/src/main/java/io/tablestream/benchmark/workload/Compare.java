package io.tablestream.benchmark.workload;

import io.tablestream.benchmark.contender.Contender;
import io.tablestream.benchmark.contender.CopyPipe;
import io.tablestream.benchmark.contender.TableStream;
import io.tablestream.benchmark.measure.Measurement;
import io.tablestream.benchmark.measure.Relay;
import io.tablestream.benchmark.report.Goals;
import io.tablestream.benchmark.rig.Dataset;
import io.tablestream.benchmark.rig.Orders;
import io.tablestream.benchmark.rig.Trial;
import io.tablestream.testkit.Exit;
import java.io.IOException;
import java.io.UncheckedIOException;

/**
 * Finding 100 rows that differ in a copy. The reference is the time in which the COPY pipe makes a
 * whole new one.
 */
final class Compare implements Workload {
  private static final int DIFFERING = 100;

  private final Orders data;
  private boolean trafficCounted;

  Compare(Orders data) {
    this.data = data;
  }

  @Override
  public String name() {
    return "compare";
  }

  @Override
  public Dataset data() {
    return data;
  }

  @Override
  public boolean suits(Contender contender) {
    return contender instanceof TableStream || contender instanceof CopyPipe;
  }

  @Override
  public Measurement measure(Contender contender, Trial trial) {
    if (!(contender instanceof TableStream ours)) {
      trial.settle();
      return ((CopyPipe) contender).load(trial);
    }
    long step = Math.max(1, data.rows() / DIFFERING);
    long differing = Math.min(DIFFERING, data.rows());
    trial.fillTarget();
    trial
        .target()
        .sql()
        .execute(
            "UPDATE orders SET note = 'x' || substr(note, 2) WHERE order_id IN (SELECT generate_series(%1$s, %2$s, %1$s))"
                .formatted(step, step * differing));
    trial.target().tidy();
    trial.settle();
    String from = trial.source().address();
    String to = trial.target().address();
    Measurement measurement =
        trial
            .gauge()
            .measure(
                () ->
                    require(
                        ours.compare(trial, from, to).assertCode(1),
                        "Found " + differing + " difference"));
    if (!trafficCounted) {
      trafficCounted = true;
      measurement = withTraffic(measurement, ours, trial);
    }
    require(ours.compare(trial, from, to, "--repair").assertSuccess(), "Repaired " + differing);
    return measurement;
  }

  /** A run of its own, so that the relay's work is not timed. */
  private static Measurement withTraffic(Measurement measurement, TableStream ours, Trial trial) {
    try (Relay source = new Relay(trial.postgresSource().database());
        Relay target = new Relay(trial.postgresTarget().database())) {
      ours.compare(trial, source.address(), target.address()).assertCode(1);
      double bytes = (double) source.bytes() + target.bytes();
      long table = trial.postgresSource().number("SELECT pg_relation_size('orders')");
      return measurement.with("traffic, MB", bytes / 1e6).with(Goals.TRAFFIC, 100 * bytes / table);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void require(Exit exit, String said) {
    if (!exit.stdout().contains(said)) {
      throw new IllegalStateException("Expected '" + said + "', but got " + exit);
    }
  }
}
