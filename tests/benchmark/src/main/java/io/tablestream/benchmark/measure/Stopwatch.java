package io.tablestream.benchmark.measure;

import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/** Measures from the moment of its creation. */
public final class Stopwatch {
  private final long start = System.nanoTime();

  public Duration elapsed() {
    return Duration.ofNanos(System.nanoTime() - start);
  }

  /** Returns once it shows this time. */
  public void await(Duration time) {
    while (elapsed().compareTo(time) < 0) {
      LockSupport.parkNanos(time.minus(elapsed()).toNanos());
    }
  }

  public static void pause(Duration time) {
    new Stopwatch().await(time);
  }
}
