package io.tablestream.sql.internal.types;

import static java.util.Objects.requireNonNull;

import io.tablestream.internal.model.Column;
import io.tablestream.internal.model.Columns;
import io.tablestream.internal.model.Kind;
import io.tablestream.internal.model.Rows;
import io.tablestream.internal.model.Values;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/**
 * Turns the text form of {@link Values} into Flink's internal objects and back. Both directions
 * throw {@link IllegalArgumentException} for a value that the other side cannot hold exactly.
 */
public final class FlinkValues {
  private static final int NANOS_A_MILLI = 1_000_000;
  private static final int LAST_YEAR = 9999;
  private static final Column DATE = Columns.of("", Kind.DATE);
  private static final Column TIME = Columns.of("", Kind.TIME);
  private static final Column TIMESTAMP = Columns.of("", Kind.TIMESTAMP);
  private static final Column INSTANT = Columns.of("", Kind.TIMESTAMPTZ);
  private static final Column BYTES = Columns.of("", Kind.BYTES);

  private FlinkValues() {}

  /** Reads a field, which has a value, of a row in the form of {@link Rows}. */
  public static Object read(LogicalType type, byte[] row, int field) {
    if (type.is(LogicalTypeRoot.VARCHAR) || type.is(LogicalTypeRoot.CHAR)) {
      return StringData.fromBytes(row, Rows.value(field), Rows.length(row, field));
    }
    return parse(type, requireNonNull(Rows.text(row, field)));
  }

  public static Object parse(LogicalType type, String text) {
    return switch (type.getTypeRoot()) {
      case CHAR, VARCHAR -> StringData.fromString(text);
      case BOOLEAN -> Values.parse(Kind.BOOLEAN, text);
      case TINYINT -> Byte.valueOf(text);
      case SMALLINT -> Short.valueOf(text);
      case INTEGER -> Integer.valueOf(text);
      case BIGINT -> Long.valueOf(text);
      case FLOAT -> Float.valueOf(text);
      case DOUBLE -> Double.valueOf(text);
      case DECIMAL -> decimal(type, new BigDecimal(text));
      case BINARY, VARBINARY -> Values.parse(Kind.BYTES, text);
      case DATE ->
          Integer.valueOf((int) ordinary((LocalDate) Values.parse(Kind.DATE, text)).toEpochDay());
      case TIME_WITHOUT_TIME_ZONE ->
          Integer.valueOf(millis((LocalTime) Values.parse(Kind.TIME, text)));
      case TIMESTAMP_WITHOUT_TIME_ZONE -> timestamp(type, text);
      case TIMESTAMP_WITH_LOCAL_TIME_ZONE -> timestamp(type, text.replace("+00", ""));
      default -> throw new IllegalArgumentException("No column is read as " + type);
    };
  }

  private static DecimalData decimal(LogicalType type, BigDecimal number) {
    int scale = LogicalTypeChecks.getScale(type);
    DecimalData decimal =
        DecimalData.fromBigDecimal(number, LogicalTypeChecks.getPrecision(type), scale);
    if (decimal == null
        || (number.scale() > scale && decimal.toBigDecimal().compareTo(number) != 0)) {
      throw new IllegalArgumentException("It has too many digits");
    }
    return decimal;
  }

  /** Flink's functions give wrong results outside these years. */
  private static LocalDate ordinary(LocalDate date) {
    if (date.getYear() < 1 || date.getYear() > LAST_YEAR) {
      throw new IllegalArgumentException("It is outside the years 1 to 9999");
    }
    return date;
  }

  private static int millis(LocalTime time) {
    if (time.toNanoOfDay() % NANOS_A_MILLI != 0) {
      throw new IllegalArgumentException("It is finer than a millisecond");
    }
    return (int) (time.toNanoOfDay() / NANOS_A_MILLI);
  }

  private static TimestampData timestamp(LogicalType type, String text) {
    LocalDateTime time = (LocalDateTime) Values.parse(Kind.TIMESTAMP, text);
    ordinary(time.toLocalDate());
    if (time.toLocalTime().toNanoOfDay()
            % (int) Math.pow(10, 9 - LogicalTypeChecks.getPrecision(type))
        != 0) {
      throw new IllegalArgumentException("It has too many digits after the second");
    }
    return TimestampData.fromLocalDateTime(time);
  }

  /**
   * Returns the text form of a value whose type has a {@link FlinkTypes#column} other than {@code
   * OTHER}.
   */
  public static String print(LogicalType type, Object value) {
    return switch (type.getTypeRoot()) {
      case BOOLEAN -> (Boolean) value ? "t" : "f";
      case CHAR, VARCHAR, TINYINT, SMALLINT, INTEGER, BIGINT, FLOAT, DOUBLE -> value.toString();
      case DECIMAL -> ((DecimalData) value).toBigDecimal().toPlainString();
      case BINARY, VARBINARY -> Values.print(BYTES, value);
      case DATE -> Values.print(DATE, LocalDate.ofEpochDay((Integer) value));
      case TIME_WITHOUT_TIME_ZONE ->
          Values.print(TIME, LocalTime.MIN.plusNanos((long) (Integer) value * NANOS_A_MILLI));
      case TIMESTAMP_WITHOUT_TIME_ZONE ->
          Values.print(TIMESTAMP, ((TimestampData) value).toLocalDateTime());
      case TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
          Values.print(INSTANT, ((TimestampData) value).toInstant());
      default -> throw new IllegalArgumentException("No column holds " + type);
    };
  }
}
