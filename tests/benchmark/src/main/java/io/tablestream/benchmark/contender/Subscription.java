package io.tablestream.benchmark.contender;

import io.tablestream.benchmark.measure.Measurement;
import io.tablestream.benchmark.rig.Probe;
import io.tablestream.benchmark.rig.Trial;
import io.tablestream.testkit.SqlDatabase;
import java.time.Duration;
import java.util.List;

/** PostgreSQL's own logical replication in binary form, timed until the last row is visible. */
public final class Subscription implements Follower {
  private static final Probe COPIED =
      new Probe("SELECT srsubstate IN ('f', 's', 'r') FROM pg_subscription_rel", List.of());

  @Override
  public String name() {
    return "subscription";
  }

  @Override
  public Measurement load(Trial trial) {
    return trial
        .gauge()
        .measureUntil(
            stopwatch -> {
              subscribe(trial, "binary = true");
              return COPIED.await(trial, stopwatch);
            });
  }

  @Override
  public void loadAndPause(Trial trial) {
    trial.fillTarget();
    subscribe(trial, "binary = true, copy_data = false, enabled = false");
  }

  @Override
  public Measurement catchUp(Trial trial, Probe caughtUp) {
    return trial
        .gauge()
        .measureUntil(
            stopwatch -> {
              enable(trial);
              return caughtUp.await(trial, stopwatch);
            });
  }

  @Override
  public void follow(Trial trial, Duration interval) {
    enable(trial);
  }

  private static void subscribe(Trial trial, String options) {
    SqlDatabase target = trial.target().sql();
    trial.source().sql().execute("CREATE PUBLICATION " + trial.name() + " FOR TABLE orders");
    target.execute(
        "CREATE SUBSCRIPTION %1$s CONNECTION '%2$s' PUBLICATION %1$s WITH (%3$s)"
            .formatted(trial.name(), trial.source().address(), options));
    trial.onClose(() -> target.execute("DROP SUBSCRIPTION " + trial.name()));
  }

  private static void enable(Trial trial) {
    trial.target().sql().execute("ALTER SUBSCRIPTION " + trial.name() + " ENABLE");
  }
}
