package io.tablestream.internal.support;

import io.tablestream.TableStreamException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A failure that the next attempt may not meet. Flink's restart strategy sets the back-off. */
public final class Retry extends TableStreamException {
  private static final long serialVersionUID = 1L;

  private final boolean planned;

  public Retry(String message) {
    this(message, null);
  }

  public Retry(String message, @Nullable Throwable reason) {
    this(message, reason, false);
  }

  private Retry(String message, @Nullable Throwable reason, boolean planned) {
    super(message, reason);
    this.planned = planned;
  }

  /** Returns the end of an attempt that only needs a new plan. Nobody is told of it as an error. */
  public static Retry planned(String message) {
    return new Retry(message, null, true);
  }

  public boolean isPlanned() {
    return planned;
  }

  /** Returns the failure for a wait that Flink has interrupted, and keeps the thread's flag. */
  public static Retry interrupted(InterruptedException e) {
    Thread.currentThread().interrupt();
    return new Retry("The task was stopped.", e);
  }

  /** Sleeps between two looks at a condition. */
  public static void pause(Duration time) {
    try {
      Thread.sleep(time.toMillis());
    } catch (InterruptedException e) {
      throw interrupted(e);
    }
  }

  @Override
  public boolean isRetryable() {
    return true;
  }
}
