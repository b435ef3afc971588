package io.tablestream.e2e.load;

import static org.awaitility.Awaitility.await;

import io.tablestream.internal.support.FailurePoint;
import io.tablestream.internal.support.Retry;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;

/** Fails a load of small tables, each of one range, and counts the ranges that are read. */
final class Interruption {
  /** A rate that holds nothing up. It makes the load read one table after another. */
  static final long IN_TURN = 1_000_000_000;

  private final AtomicInteger read = new AtomicInteger();
  private final AtomicInteger written = new AtomicInteger();

  /** Fails the job at the end of a range, when all tables before it are finished and written. */
  Interruption(int range, Runnable meanwhile) {
    FailurePoint.LOAD_WRITTEN.arm(written::incrementAndGet);
    FailurePoint.RANGE_READ.arm(
        () -> {
          if (read.incrementAndGet() == range) {
            await()
                .pollInSameThread()
                .pollInterval(Duration.ofMillis(10))
                .atMost(Duration.ofMinutes(1))
                .until(() -> written.get() == range);
            meanwhile.run();
            throw new Retry("A test has interrupted the load.");
          }
        });
  }

  int ranges() {
    return read.get();
  }
}
