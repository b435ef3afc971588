package io.tablestream.debezium.internal;

import io.tablestream.internal.model.Column;
import io.tablestream.internal.model.Columns;
import io.tablestream.internal.model.Kind;
import io.tablestream.internal.model.Values;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.Date;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The types of dates and times. No target has nanoseconds, so those travel as text. */
final class TimeTypes {
  private static final int MILLIS = 3;
  private static final int MICROS = 6;

  /** What Debezium makes of PostgreSQL's infinite timestamps, in microseconds. */
  private static final long INFINITY = 9_223_372_036_825_200_000L;

  private static final long MINUS_INFINITY = -9_223_372_036_832_400_000L;

  /** Its infinite dates have overflowed, to millions of years before any other. In the log: */
  private static final int INFINITE_DAY = (int) LocalDate.of(-5_877_611, 6, 21).toEpochDay();

  /** In a load, where the JVM's time zone can move them by a day: */
  private static final long LOADED_INFINITE_DAY =
      (int) LocalDate.of(292_278_994, 8, 16).toEpochDay();

  private static final long LOADED_MINUS_INFINITE_DAY =
      (int) LocalDate.of(292_269_055, 12, 3).toEpochDay();

  private static final Pattern SECONDS = Pattern.compile("-?\\d+\\.\\d{7,}(?=S$)");

  private TimeTypes() {}

  /**
   * Returns the type of that name, or null if it is not one of these.
   *
   * @param digits those after the second, if the source's type says so
   */
  static @Nullable Type of(String name, int digits, boolean postgres) {
    return switch (name) {
      case "io.debezium.time.Date" -> typed(Kind.DATE, 0, value -> date((Integer) value));
      case "org.apache.kafka.connect.data.Date" ->
          typed(Kind.DATE, 0, value -> timestamp(millis(value), ChronoUnit.MILLIS).toLocalDate());
      case "io.debezium.time.Time", "org.apache.kafka.connect.data.Time" ->
          typed(Kind.TIME, MILLIS, value -> time(Duration.ofMillis(millis(value))));
      case "io.debezium.time.MicroTime" ->
          typed(Kind.TIME, MICROS, value -> time(Duration.of((Long) value, ChronoUnit.MICROS)));
      case "io.debezium.time.NanoTime" ->
          Type.of(
              Kind.TEXT,
              value ->
                  DateTimeFormatter.ISO_LOCAL_TIME.format(LocalTime.ofNanoOfDay((Long) value)));
      case "io.debezium.time.Timestamp", "org.apache.kafka.connect.data.Timestamp" ->
          typed(Kind.TIMESTAMP, MILLIS, value -> timestamp(millis(value), ChronoUnit.MILLIS));
      case "io.debezium.time.MicroTimestamp" ->
          typed(Kind.TIMESTAMP, MICROS, value -> timestamp((Long) value, ChronoUnit.MICROS));
      case "io.debezium.time.NanoTimestamp" ->
          Type.of(
              Kind.TEXT,
              value ->
                  DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(
                      utc(Instant.EPOCH.plusNanos((Long) value))));
      case "io.debezium.time.ZonedTimestamp" ->
          digits > MICROS
              ? Type.of(Kind.TEXT, Object::toString)
              : typed(Kind.TIMESTAMPTZ, MICROS, value -> instant((String) value));
      case "io.debezium.time.ZonedTime" -> ofPostgres("time with time zone", postgres, t -> t);
      case "io.debezium.time.Interval" -> ofPostgres("interval", postgres, TimeTypes::interval);
      case "io.debezium.time.MicroDuration", "io.debezium.time.NanoDuration" ->
          Type.refused(
              "Debezium has rounded an interval's months, since its source lacks DebeziumChanges.properties()");
      default -> null;
    };
  }

  private static Type typed(Kind kind, int digits, Function<Object, Object> read) {
    Column column = Columns.of("", kind, digits, 0);
    return new Type(column, value -> Values.print(column, read.apply(value)), false);
  }

  /** Another database's may have more digits than PostgreSQL's type, which would round them. */
  private static Type ofPostgres(String type, boolean postgres, Function<String, String> mend) {
    return postgres
        ? Type.named(type, value -> mend.apply((String) value))
        : Type.of(Kind.TEXT, Object::toString);
  }

  private static long millis(Object value) {
    return value instanceof Date date
        ? date.toInstant().toEpochMilli()
        : ((Number) value).longValue();
  }

  private static LocalDate date(int day) {
    if (day == INFINITE_DAY || Math.abs(day - LOADED_INFINITE_DAY) <= 1) {
      return LocalDate.MAX;
    }
    if (day == INFINITE_DAY + 1 || Math.abs(day - LOADED_MINUS_INFINITE_DAY) <= 1) {
      return LocalDate.MIN;
    }
    return LocalDate.ofEpochDay(day);
  }

  private static LocalTime time(Duration sinceMidnight) {
    int toEnd = sinceMidnight.compareTo(Duration.ofDays(1));
    if (sinceMidnight.isNegative() || toEnd > 0) {
      throw new IllegalArgumentException("The time " + sinceMidnight + " lies outside one day");
    }
    return toEnd == 0 ? LocalTime.MAX : LocalTime.ofNanoOfDay(sinceMidnight.toNanos());
  }

  private static LocalDateTime timestamp(long count, ChronoUnit unit) {
    long micros = unit == ChronoUnit.MILLIS ? 1000 : 1;
    if (count == INFINITY || count == INFINITY / micros) {
      return LocalDateTime.MAX;
    }
    if (count == MINUS_INFINITY || count == MINUS_INFINITY / micros) {
      return LocalDateTime.MIN;
    }
    return utc(Instant.EPOCH.plus(count, unit));
  }

  private static LocalDateTime utc(Instant time) {
    return LocalDateTime.ofInstant(time, ZoneOffset.UTC);
  }

  private static Instant instant(String text) {
    return switch (text) {
      case "infinity" -> Instant.MAX;
      case "-infinity" -> Instant.MIN;
      default -> OffsetDateTime.parse(text).toInstant();
    };
  }

  /** The seconds have been through a double, which has made 0.3 into 0.299999999. */
  private static String interval(String text) {
    return SECONDS
        .matcher(text)
        .replaceFirst(
            seconds ->
                new BigDecimal(seconds.group())
                    .setScale(MICROS, RoundingMode.HALF_EVEN)
                    .stripTrailingZeros()
                    .toPlainString());
  }
}
