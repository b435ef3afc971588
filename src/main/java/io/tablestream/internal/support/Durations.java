package io.tablestream.internal.support;

import java.time.Duration;
import org.apache.flink.util.TimeUtils;
import org.jspecify.annotations.Nullable;

/** Reads the lengths of time that users give. */
public final class Durations {
  private Durations() {}

  /** Reads the value of an option, such as {@code 200ms} or {@code 5 minutes}. */
  public static Duration parse(String option, String text) {
    try {
      // Flink would read a bare number as milliseconds.
      if (!text.strip().matches("\\d+")) {
        return TimeUtils.parseDuration(text);
      }
    } catch (IllegalArgumentException | ArithmeticException e) {
      throw notATime(option, text, e);
    }
    throw notATime(option, text, null);
  }

  private static Fatal notATime(String option, String text, @Nullable Throwable reason) {
    return new Fatal(
        option + " cannot be '" + text + "'.",
        "Write a whole number and a unit, such as 200ms, 5s or 1min.",
        reason);
  }
}
