package io.tablestream.jobs.internal;

import io.tablestream.internal.spi.Pulse;
import io.tablestream.internal.spi.Run;
import io.tablestream.internal.spi.Target;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells the target how a job has ended, so that {@code status} need not wait for its silence. */
final class Farewell {
  private static final Logger LOG = LoggerFactory.getLogger(Farewell.class);

  /** The target may be why the job has ended, and must not hold up the exit. */
  private static final Duration PATIENCE = Duration.ofSeconds(3);

  private final Run run;
  private @Nullable CompletableFuture<Boolean> said;

  Farewell(Run run) {
    this.run = run;
  }

  /** Only the first call writes, but each waits for that. */
  synchronized void say(Pulse.Kind end) {
    if (said == null) {
      said =
          CompletableFuture.supplyAsync(
                  () -> write(end),
                  task -> new ExecutorThreadFactory("tablestream-farewell").newThread(task).start())
              .completeOnTimeout(false, PATIENCE.toMillis(), TimeUnit.MILLISECONDS);
    }
    said.join();
  }

  private boolean write(Pulse.Kind end) {
    try (Target target = run.connect()) {
      return target.setPulse(run.name(), Pulse.of(run, end));
    } catch (RuntimeException e) {
      LOG.debug("The target was not told that the job has ended.", e);
      return false;
    }
  }
}
