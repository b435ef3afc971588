package io.tablestream.internal.spi;

import io.tablestream.internal.model.Times;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Whether a replication has a job, as far as its target can tell.
 *
 * @param stopped null if the job runs, idle or not
 * @param lastActive its last sign of life, in microseconds
 * @param heldBytes the log that the source kept for it when a job last said so
 */
public record Liveness(@Nullable Stop stopped, long lastActive, @Nullable Long heldBytes) {
  /** More than twice {@link Pulse#QUIET}, so that one lost pulse means nothing. */
  private static final Duration SILENCE = Duration.ofSeconds(20);

  /** A job that retries has no task, and so no pulse, during a back-off of up to 30 seconds. */
  private static final Duration SILENCE_AFTER_ERROR = Duration.ofSeconds(60);

  /** Why there is no job. The names are shown to users. */
  public enum Stop {
    FINISHED,
    CANCELLED,
    FAILED,
    /** It has said nothing: it was killed, cannot reach the target, or no client saw its end. */
    SILENT
  }

  public static Liveness of(Progress progress, List<Pulse> pulses, Instant now) {
    Stop stopped = null;
    long lastActive = progress.updatedAt();
    long stoppedAt = 0;
    Long held = null;
    for (Pulse pulse : pulses) {
      if (pulse.run().equals(progress.run())) {
        lastActive = Math.max(lastActive, pulse.micros());
        switch (pulse.kind()) {
          case ALIVE -> {}
          case HOLDING -> held = pulse.amount();
          case FINISHED -> stopped = Stop.FINISHED;
          case CANCELLED -> stopped = Stop.CANCELLED;
          case FAILED -> stopped = Stop.FAILED;
        }
        if (pulse.kind() != Pulse.Kind.ALIVE && pulse.kind() != Pulse.Kind.HOLDING) {
          stoppedAt = pulse.micros();
        }
      }
    }
    if (Times.instant(stoppedAt).plus(Pulse.QUIET).isBefore(Times.instant(lastActive))) {
      stopped = null; // Its client has lost sight of it, but it has gone on.
    }
    Duration limit = progress.lastError() == null ? SILENCE : SILENCE_AFTER_ERROR;
    if (stopped == null && Times.instant(lastActive).plus(limit).isBefore(now)) {
      stopped = Stop.SILENT;
    }
    return new Liveness(stopped, lastActive, held);
  }

  public boolean isRunning() {
    return stopped == null;
  }
}
