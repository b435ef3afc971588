package io.tablestream.e2e.soak;

import io.tablestream.jdbc.internal.Sql;
import io.tablestream.testkit.SqlDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;

/** Repeats some work in a thread of its own, through restarts of the server and deadlocks. */
final class Loop implements AutoCloseable {
  private final CompletableFuture<Void> running;
  private volatile boolean closed;

  Loop(SqlDatabase database, Duration pause, Sql.Step step) {
    running =
        CompletableFuture.runAsync(
            () -> repeat(database, pause, step), work -> new Thread(work, "soak").start());
  }

  private void repeat(SqlDatabase database, Duration pause, Sql.Step step) {
    while (!closed) {
      try (Connection connection = database.connect()) {
        while (!closed) {
          step.run(new Sql(connection));
          LockSupport.parkNanos(pause.toNanos());
        }
      } catch (SQLException e) {
        if (!String.valueOf(e.getSQLState()).matches("(08|40|53|57).*")) {
          throw new IllegalStateException(e);
        }
        LockSupport.parkNanos(Duration.ofMillis(100).toNanos());
      }
    }
  }

  /** Throws what has ended the work, if anything has. */
  void rethrow() {
    if (running.isDone()) {
      running.join();
    }
  }

  @Override
  public void close() {
    closed = true;
    running.join();
  }
}
