package io.tablestream.internal.sink;

import io.tablestream.internal.spi.Pulse;
import io.tablestream.internal.spi.Run;
import io.tablestream.internal.spi.Target;
import io.tablestream.internal.support.Retry;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tells the target that a job is alive while its commits do not: in a long load, transaction or
 * commit, and between the commits of a long interval. It connects only once it has to.
 */
final class Pulser implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Pulser.class);

  private final Run run;
  private final Thread thread = new Thread(this::beat, "tablestream-pulse");
  private volatile long lastSign = System.nanoTime();

  /** A driver may swallow an interrupt, and a pulse that outlived its job would be a lie. */
  private volatile boolean closed;

  Pulser(Run run) {
    this.run = run;
    thread.setDaemon(true);
    thread.start();
  }

  /** Notes that a commit is on its way, which will be a sign of life itself. */
  void committing() {
    lastSign = System.nanoTime();
  }

  private void beat() {
    while (!closed) {
      try {
        awaitQuiet();
        try (Target target = run.connect()) {
          while (!closed) {
            target.setPulse(run.name(), Pulse.of(run, Pulse.Kind.ALIVE));
            awaitQuiet();
          }
        }
      } catch (RuntimeException e) {
        // The tasks meet the same trouble, and they report it.
        LOG.debug("No pulse was written.", e);
      }
    }
  }

  private void awaitQuiet() {
    while (!closed) {
      Duration left = Pulse.QUIET.minusNanos(System.nanoTime() - lastSign);
      if (left.toMillis() <= 0) {
        lastSign = System.nanoTime();
        return;
      }
      Retry.pause(left);
    }
  }

  @Override
  public void close() {
    closed = true;
    thread.interrupt();
  }
}
