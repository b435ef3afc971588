package io.tablestream.benchmark.workload;

import io.tablestream.benchmark.measure.Stopwatch;
import io.tablestream.benchmark.rig.Trial;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/**
 * Writes a backlog's transactions at a steady rate, and notes when each is sent to the source and
 * when the target first answers with it. So a lag errs on the long side.
 */
final class SteadyWriter {
  private static final Duration POLL = Duration.ofMillis(5);

  private final Trial trial;
  private final Backlog backlog;
  private final int first;
  private final Duration period;
  private final long[] sentNanos;
  private final long[] seenNanos;

  SteadyWriter(Trial trial, Backlog backlog, int first, int count, int perSecond) {
    this.trial = trial;
    this.backlog = backlog;
    this.first = first;
    this.period = Duration.ofSeconds(1).dividedBy(perSecond);
    this.sentNanos = new long[count];
    this.seenNanos = new long[count];
  }

  /** Returns once the last transaction is visible. */
  void run() {
    Stopwatch clock = new Stopwatch();
    CompletableFuture<Void> writing =
        CompletableFuture.runAsync(() -> write(clock), task -> new Thread(task).start());
    watch(clock, writing);
    writing.join();
  }

  /** The lag that this share of the transactions has kept within. */
  double lagSeconds(double share) {
    long[] lags =
        IntStream.range(0, sentNanos.length)
            .mapToLong(i -> seenNanos[i] - sentNanos[i])
            .sorted()
            .toArray();
    return lags[(int) Math.ceil(share * lags.length) - 1] / 1e9;
  }

  /** The transactions a second that the source has taken. */
  double rate() {
    return (sentNanos.length - 1) * 1e9 / (sentNanos[sentNanos.length - 1] - sentNanos[0]);
  }

  private void write(Stopwatch clock) {
    try (Connection source = trial.source().sql().connect();
        Statement statement = source.createStatement()) {
      Duration start = clock.elapsed();
      for (int i = 0; i < sentNanos.length; i++) {
        clock.await(start.plus(period.multipliedBy(i)));
        sentNanos[i] = clock.elapsed().toNanos();
        statement.execute(backlog.call(first + i, first + i));
      }
    } catch (SQLException e) {
      throw new IllegalStateException("Cannot write to the source", e);
    }
  }

  private void watch(Stopwatch clock, CompletableFuture<Void> writing) {
    try (Connection target = trial.target().sql().connect();
        PreparedStatement question = target.prepareStatement("SELECT max(order_id) FROM orders")) {
      int seen = 0;
      while (seen < seenNanos.length && !writing.isCompletedExceptionally()) {
        trial.requireRunning();
        if (clock.elapsed().compareTo(Trial.LIMIT) > 0) {
          throw new IllegalStateException("The target is still behind after " + Trial.LIMIT);
        }
        Stopwatch.pause(POLL);
        try (ResultSet answer = question.executeQuery()) {
          answer.next();
          long now = clock.elapsed().toNanos();
          while (seen < seenNanos.length && backlog.highestKey(first + seen) <= answer.getLong(1)) {
            seenNanos[seen++] = now;
          }
        }
      }
    } catch (SQLException e) {
      throw new IllegalStateException("Cannot ask the target", e);
    }
  }
}
