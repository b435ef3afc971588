package io.tablestream.benchmark;

import static java.util.Objects.requireNonNull;

import io.tablestream.testkit.Exit;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * Finding 100 rows that differ in a copy. The reference is the time in which the COPY pipe makes a
 * whole new one.
 */
final class Compare implements Workload {
  private static final int DIFFERING = 100;

  @Override
  public String name() {
    return "compare";
  }

  @Override
  public boolean suits(Contender contender) {
    return contender instanceof TableStream || contender instanceof CopyPipe;
  }

  @Override
  public Duration run(Contender contender, Trial trial) {
    trial.checkpoint();
    Duration copying = new CopyPipe().load(trial);
    if (contender instanceof CopyPipe) {
      return copying;
    }
    long step = Math.max(1, trial.rows() / DIFFERING);
    long differing = Math.min(DIFFERING, trial.rows());
    trial
        .target()
        .execute(
            "UPDATE orders SET note = 'x' || substr(note, 2) WHERE order_id %% %s = 0 AND order_id <= %s"
                .formatted(step, step * differing),
            "VACUUM (FREEZE, ANALYZE) orders");
    trial.checkpoint();
    Stopwatch stopwatch = new Stopwatch();
    Exit found = compare(trial, trial.source().address(), trial.target().address());
    Duration time = stopwatch.elapsed();
    require(found.assertCode(1), "Found " + differing + " difference");

    // A run of its own, so that the relay's work is not timed.
    try (Meter source = new Meter(trial.source());
        Meter target = new Meter(trial.target())) {
      compare(trial, source.address(), target.address()).assertCode(1);
      long bytes = source.bytes() + target.bytes();
      long table =
          Long.parseLong(requireNonNull(trial.source().value("SELECT pg_relation_size('orders')")));
      System.out.printf(
          Locale.ROOT,
          "compare: %,d bytes crossed the network, %.2f%% of the table's %,d%n",
          bytes,
          100.0 * bytes / table,
          table);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    require(
        compare(trial, trial.source().address(), trial.target().address(), "--repair")
            .assertSuccess(),
        "Repaired " + differing);
    return time;
  }

  private static Exit compare(Trial trial, String from, String to, String... more) {
    List<String> arguments =
        new ArrayList<>(
            List.of("compare", "--from", from, "--to", to, "--tables", "public.orders"));
    arguments.addAll(List.of(more));
    return trial.cli().start(arguments.toArray(String[]::new)).awaitExit(Trial.LIMIT);
  }

  private static void require(Exit exit, String said) {
    if (!exit.stdout().contains(said)) {
      throw new IllegalStateException("Expected '" + said + "', but got " + exit);
    }
  }
}
