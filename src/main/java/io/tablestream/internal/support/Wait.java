package io.tablestream.internal.support;

import java.time.Duration;
import java.util.function.Consumer;

/** A wait for a condition. Once it has lasted a while, it says what it is for. */
public final class Wait {
  private static final Duration PAUSE = Duration.ofMillis(25);
  private static final Duration SILENT = Duration.ofSeconds(2);

  private final Consumer<String> notices;
  private final long start = System.nanoTime();
  private String said = "";

  public Wait(Consumer<String> notices) {
    this.notices = notices;
  }

  /** Sleeps until the next look. An empty notice is not said. */
  public void pause(String notice) {
    if (hasLasted(SILENT) && !notice.isEmpty() && !notice.equals(said)) {
      said = notice;
      notices.accept(notice);
    }
    Retry.pause(PAUSE);
  }

  public boolean hasLasted(Duration time) {
    return System.nanoTime() - start >= time.toNanos();
  }
}
