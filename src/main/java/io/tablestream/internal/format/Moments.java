package io.tablestream.internal.format;

import io.tablestream.internal.model.Column;
import io.tablestream.internal.model.Kind;
import io.tablestream.internal.model.Times;
import io.tablestream.internal.model.Values;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads dates and times as producers write them. All methods throw {@link IllegalArgumentException}
 * or {@link DateTimeException}.
 */
public final class Moments {
  private static final Pattern ISO =
      Pattern.compile(
          "(?i)(\\d{4}|[+-]\\d{4,6})-(\\d\\d)-(\\d\\d)(?:[T ](\\d\\d:\\d\\d(?::\\d\\d(?:[.,]\\d{1,9})?)?))?"
              + " ?(Z|UTC|GMT|[+-]\\d\\d(?::?\\d\\d)?)?(?:\\[([\\w/+-]+)])?");
  private static final Pattern COUNT =
      Pattern.compile("-?\\d{1,19}(?:\\.0+)?|-?\\d(?:\\.\\d{1,18})?[eE]\\+?\\d\\d?");
  private static final long FIRST_MILLI = -62_135_596_800_000L;
  private static final long LAST_MILLI = 253_402_300_799_999L;
  private static final long LAST_DAY = 2_932_896;

  /** The seconds from 2001 to 2100. As milliseconds they would all fall into early 1970. */
  private static final long FIRST_SECOND = 1_000_000_001L;

  private static final long LAST_SECOND = 4_102_444_800L;

  /** From here on, a number that no program has counted may be seconds, or a date as 20240310. */
  private static final long FIRST_DOUBTFUL = 10_000_000L;

  private static final Pattern PACKED_TIME = Pattern.compile("(?:19|2[01])\\d{12}");

  private Moments() {}

  /**
   * Returns the value for a column of dates or times.
   *
   * @param debezium whether a number's unit follows from the column's precision, as in Debezium
   * @param zone that of a time which names none, if the column holds instants
   */
  public static Object read(Column column, String text, boolean debezium, ZoneId zone) {
    Kind kind = column.kind();
    boolean micros = debezium && column.precision() > 3;
    if (COUNT.matcher(text).matches()) {
      long count = new BigDecimal(text).longValueExact();
      if (kind == Kind.TIME) {
        return time(count, micros ? ChronoUnit.MICROS : ChronoUnit.MILLIS);
      }
      if (!debezium
          && ((count >= FIRST_DOUBTFUL && count < FIRST_SECOND && kind != Kind.DATE)
              || PACKED_TIME.matcher(text).matches())) {
        throw notMillis();
      }
      return kind == Kind.DATE && Math.abs(count) <= LAST_DAY
          ? LocalDate.ofEpochDay(count)
          : as(kind, (micros ? ofMicros(count) : ofMillis(count)).atOffset(ZoneOffset.UTC));
    }
    if (kind == Kind.TIME) {
      return text.startsWith("24:") ? Values.parse(kind, text) : LocalTime.parse(text);
    }
    Matcher iso = ISO.matcher(text);
    if (!iso.matches()) {
      return Values.parse(kind, text); // Infinity, and the years BC.
    }
    LocalDateTime local =
        LocalDate.of(
                Integer.parseInt(iso.group(1)),
                Integer.parseInt(iso.group(2)),
                Integer.parseInt(iso.group(3)))
            .atTime(
                iso.group(4) == null
                    ? LocalTime.MIDNIGHT
                    : LocalTime.parse(iso.group(4).replace(',', '.')));
    String offset = iso.group(5);
    if (offset == null && iso.group(6) != null) {
      List<ZoneOffset> offsets = ZoneId.of(iso.group(6)).getRules().getValidOffsets(local);
      if (offsets.size() != 1) {
        throw new Cells.Misfit("its zone has that time twice or never");
      }
      return as(kind, local.atOffset(offsets.get(0)));
    }
    if (offset == null && kind == Kind.TIMESTAMPTZ) {
      return local.atZone(zone).toInstant();
    }
    return as(
        kind,
        local.atOffset(
            offset == null || Character.isLetter(offset.charAt(0))
                ? ZoneOffset.UTC
                : ZoneOffset.of(offset)));
  }

  /** Returns a time of day, which may be the day's end. */
  public static LocalTime time(long count, ChronoUnit unit) {
    Duration time = Duration.of(count, unit);
    return time.equals(Duration.ofDays(1)) ? LocalTime.MAX : LocalTime.ofNanoOfDay(time.toNanos());
  }

  private static Instant ofMillis(long count) {
    if (count < FIRST_MILLI
        || count > LAST_MILLI
        || (count >= FIRST_SECOND && count <= LAST_SECOND)) {
      throw notMillis();
    }
    return Instant.ofEpochMilli(count);
  }

  private static Cells.Misfit notMillis() {
    return new Cells.Misfit(
        "a number is read as milliseconds since 1970, and this one seems to count something else");
  }

  private static Instant ofMicros(long count) {
    if (Math.abs(count) > LAST_SECOND && Math.abs(count) <= LAST_SECOND * 1000) {
      throw new Cells.Misfit(
          "it seems to count milliseconds, for which the column must have a precision of 3");
    }
    return Times.instant(count);
  }

  private static Object as(Kind kind, OffsetDateTime time) {
    if (kind == Kind.DATE) {
      if (!time.toLocalTime().equals(LocalTime.MIDNIGHT)) {
        throw new Cells.Misfit("it has a time of day");
      }
      return time.toLocalDate();
    }
    return kind == Kind.TIMESTAMPTZ
        ? time.toInstant()
        : LocalDateTime.ofInstant(time.toInstant(), ZoneOffset.UTC);
  }
}
