package io.tablestream.internal.spi;

import io.tablestream.internal.codec.StateFormat;
import io.tablestream.internal.support.Fatal;
import java.time.Duration;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.apache.flink.util.TimeUtils;
import org.jspecify.annotations.Nullable;

/**
 * How far a copy may lag behind its source. The target keeps it beside the copy's progress.
 *
 * @param warnAfter null for no such limit
 * @param errorAfter null for no such limit
 */
public record Freshness(@Nullable Duration warnAfter, @Nullable Duration errorAfter) {
  public static final Freshness NONE = new Freshness(null, null);

  /** A stored format, for a target that has no tables. */
  public static final StateFormat<Freshness> FORMAT =
      new StateFormat<>(
          "The freshness limits in the target",
          1,
          (out, limits) -> {
            out.writeLong(millis(limits.warnAfter));
            out.writeLong(millis(limits.errorAfter));
          },
          in -> ofMillis(in.readLong(), in.readLong()));

  private static final Duration LONGEST = Duration.ofDays(3650);

  /** How a lag compares with the limits. The names are shown to users. */
  public enum Level {
    OK,
    WARN,
    ERROR
  }

  public Freshness {
    if (Stream.of(warnAfter, errorAfter)
        .anyMatch(
            limit ->
                limit != null
                    && (limit.compareTo(Duration.ofMillis(1)) < 0
                        || limit.compareTo(LONGEST) > 0))) {
      throw new Fatal("A freshness limit is out of range.", "Choose one from 1ms to 3650d.");
    }
    if (warnAfter != null && errorAfter != null && warnAfter.compareTo(errorAfter) > 0) {
      throw new Fatal(
          "The freshness limit for a warning, %s, is longer than that for an error, %s."
              .formatted(print(warnAfter), print(errorAfter)),
          "Swap them, or leave one out.");
    }
  }

  /** Takes 0 for no limit. */
  public static Freshness ofMillis(long warnAfter, long errorAfter) {
    return new Freshness(
        warnAfter == 0 ? null : Duration.ofMillis(warnAfter),
        errorAfter == 0 ? null : Duration.ofMillis(errorAfter));
  }

  /** Returns 0 for no limit. */
  public static long millis(@Nullable Duration limit) {
    return limit == null ? 0 : limit.toMillis();
  }

  public static @Nullable Double seconds(@Nullable Duration limit) {
    return limit == null ? null : limit.toMillis() / 1000.0;
  }

  private static String print(Duration limit) {
    return TimeUtils.formatWithHighestUnit(limit);
  }

  /**
   * Returns null if there is no limit.
   *
   * @param lag see {@link Progress#lag}. A copy that has had no commit is past every limit.
   */
  public @Nullable Level level(@Nullable Double lag) {
    if (equals(NONE)) {
      return null;
    }
    return isPast(lag, errorAfter) ? Level.ERROR : isPast(lag, warnAfter) ? Level.WARN : Level.OK;
  }

  private static boolean isPast(@Nullable Double lag, @Nullable Duration limit) {
    return limit != null && (lag == null || lag * 1000 > limit.toMillis());
  }

  @Override
  public String toString() {
    StringJoiner limits = new StringJoiner(", ");
    if (warnAfter != null) {
      limits.add("warn after " + print(warnAfter));
    }
    if (errorAfter != null) {
      limits.add("error after " + print(errorAfter));
    }
    return limits.toString();
  }
}
