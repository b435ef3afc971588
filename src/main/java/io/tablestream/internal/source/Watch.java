package io.tablestream.internal.source;

import io.tablestream.TableName;
import io.tablestream.internal.model.Position;
import io.tablestream.internal.spi.LoadCount;
import io.tablestream.internal.spi.Log;
import io.tablestream.internal.support.Retry;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Looks at the ledger from a thread of its own, since the task's thread may spend long in one
 * transaction or range. It reports a load, releases the log, and notices a newer run.
 */
final class Watch implements AutoCloseable {
  private static final Duration IN_LOAD = Duration.ofSeconds(1);
  private static final Duration OTHERWISE = Duration.ofSeconds(2);

  private final Ledger ledger;
  private final Runnable wake;
  private final Map<TableName, LoadCount> load = new ConcurrentHashMap<>();
  private @Nullable Thread thread;
  private volatile @Nullable Log log;
  private volatile long appliedStep = -1;
  private volatile @Nullable RuntimeException failure;

  Watch(Ledger ledger, Runnable wake) {
    this.ledger = ledger;
    this.wake = wake;
  }

  /**
   * Starts looking. A position before {@code firstStep} is of another slot, and is never released.
   */
  void start(long attempt, long firstStep) {
    thread = new Thread(() -> watch(attempt, firstStep), "tablestream-watch");
    thread.setDaemon(true);
    thread.start();
  }

  private void watch(long attempt, long firstStep) {
    try {
      Retry.pause(IN_LOAD);
      while (true) {
        Position applied = ledger.look(attempt, Map.copyOf(load));
        appliedStep = applied.step();
        Log reading = log;
        if (reading != null && applied.step() >= firstStep) {
          reading.release(applied.place());
        }
        wake.run(); // For the heartbeat.
        Retry.pause(load.isEmpty() ? OTHERWISE : IN_LOAD);
      }
    } catch (RuntimeException e) {
      failure = e;
      wake.run();
    }
  }

  void count(TableName table, LoadCount more) {
    load.merge(table, more, LoadCount::plus);
  }

  /** Reports the load's last count, which stands until the load is visible. */
  void endLoad(long attempt) {
    ledger.look(attempt, Map.copyOf(load));
    load.clear();
  }

  /** From now on, releases this log up to what is applied. */
  void release(Log reading) {
    log = reading;
  }

  /** Returns the last step that was seen to be applied, or -1. */
  long appliedStep() {
    return appliedStep;
  }

  /** Throws what the thread has met. */
  void rethrow() {
    RuntimeException met = failure;
    if (met != null) {
      throw met;
    }
  }

  @Override
  public void close() {
    if (thread != null) {
      thread.interrupt();
    }
  }
}
