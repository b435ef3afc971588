package io.tablestream.testkit.pgbench;

import io.tablestream.testkit.SqlDatabase;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/**
 * Reads a copy of {@link Pgbench}'s tables again and again. In every state that the source had, the
 * four sums agree, and a later state has no shorter history. Once a read has shown otherwise, every
 * method fails.
 */
public final class Auditor implements AutoCloseable {
  private static final Duration PAUSE = Duration.ofMillis(80);
  private static final String STATE =
      """
      SELECT (SELECT count(*) FROM public.pgbench_history),
        (SELECT coalesce(sum(delta), 0) FROM public.pgbench_history),
        (SELECT sum(abalance) FROM public.pgbench_accounts),
        (SELECT sum(tbalance) FROM public.pgbench_tellers),
        (SELECT sum(bbalance) FROM public.pgbench_branches)
      """;

  private final SqlDatabase copy;
  private final AtomicInteger states = new AtomicInteger();
  private final CompletableFuture<Void> reading;
  private volatile long transactions = -1;
  private volatile boolean closed;

  public Auditor(SqlDatabase copy) {
    this.copy = copy;
    this.reading =
        CompletableFuture.runAsync(this::audit, work -> new Thread(work, "auditor").start());
  }

  /** How many distinct states it has seen. */
  public int states() {
    rethrow();
    return states.get();
  }

  /** The length of the history in the latest state; -1 until the tables have appeared. */
  public long transactions() {
    rethrow();
    return transactions;
  }

  private void audit() {
    while (!closed) {
      try {
        check(copy.lines(STATE).get(0));
      } catch (IllegalStateException e) {
        if (transactions >= 0 && !isServerDown(e)) {
          throw new AssertionError("The copy was readable, and no longer is.", e);
        }
      }
      LockSupport.parkNanos(PAUSE.toNanos());
    }
  }

  private static boolean isServerDown(Exception failure) {
    return failure.getCause() instanceof SQLException error
        && String.valueOf(error.getSQLState()).matches("(08|57).*");
  }

  private void check(String state) {
    String[] values = state.split("\\|", -1);
    if (Arrays.stream(values).skip(1).distinct().count() > 1) {
      throw new AssertionError("The copy showed a count and four sums that differ: " + state);
    }
    long count = Long.parseLong(values[0]);
    if (count < transactions) {
      throw new AssertionError(
          "The copy went back from " + transactions + " transactions to " + count + ".");
    }
    if (count > transactions) {
      states.incrementAndGet();
      transactions = count;
    }
  }

  private void rethrow() {
    if (reading.isDone()) {
      reading.join();
    }
  }

  @Override
  public void close() {
    closed = true;
    reading.join();
  }
}
