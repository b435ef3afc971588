package io.tablestream.kafka.internal.format;

import io.tablestream.internal.edit.Fit;
import io.tablestream.internal.format.Cells;
import io.tablestream.internal.format.Json;
import io.tablestream.internal.format.Moments;
import io.tablestream.internal.model.Column;
import io.tablestream.internal.model.Columns;
import io.tablestream.internal.model.Kind;
import io.tablestream.internal.model.Values;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * The type that Kafka Connect's schema wrapper gives a field.
 *
 * @param logical the last word of its logical type's name; empty if it has none
 */
record ConnectType(String physical, String logical, Map<String, Json> parameters) {
  /** How Debezium writes PostgreSQL's infinite timestamps, in any unit. */
  private static final long INFINITY = 9_223_372_036_825_200_000L;

  private static final long MINUS_INFINITY = -9_223_372_036_832_400_000L;

  /** Returns the schemas of a struct's fields, by their names. */
  static Map<String, Json> fieldsOf(Json struct) {
    Map<String, Json> fields = new LinkedHashMap<>();
    for (Json field : struct.fields().getOrDefault("fields", Json.NULL).elements()) {
      fields.put(field.fields().getOrDefault("field", Json.NULL).text(), field);
    }
    return fields;
  }

  static ConnectType of(Json schema) {
    Map<String, Json> parts = schema.fields();
    String name = parts.getOrDefault("name", Json.NULL).text();
    return new ConnectType(
        parts.getOrDefault("type", Json.NULL).text(),
        name.startsWith("io.debezium.") || name.startsWith("org.apache.kafka.connect.")
            ? name.substring(name.lastIndexOf('.') + 1)
            : "",
        parts.getOrDefault("parameters", Json.NULL).fields());
  }

  Column column(String name) {
    int precision = parameter("connect.decimal.precision");
    if (logical.equals("Decimal") && precision > 0 && parameter("scale") >= 0) {
      return Columns.of(name, Kind.DECIMAL, precision, parameter("scale"));
    }
    return Columns.of(name, kind());
  }

  private Kind kind() {
    return switch (logical) {
      case "Decimal", "VariableScaleDecimal" -> Kind.DECIMAL;
      case "Date", "IsoDate" -> Kind.DATE;
      case "Time", "MicroTime", "NanoTime" -> Kind.TIME;
      case "Timestamp", "MicroTimestamp", "NanoTimestamp", "IsoTimestamp" -> Kind.TIMESTAMP;
      case "ZonedTimestamp" -> Kind.TIMESTAMPTZ;
      case "Uuid" -> Kind.UUID;
      case "Json" -> Kind.JSON;
      default ->
          switch (physical) {
            case "boolean" -> Kind.BOOLEAN;
            case "int8", "int16" -> Kind.SMALLINT;
            case "int32" -> Kind.INTEGER;
            case "int64" -> Kind.BIGINT;
            case "float", "float32" -> Kind.REAL;
            case "double", "float64" -> Kind.DOUBLE;
            case "bytes" -> Kind.BYTES;
            case "array", "map", "struct" -> Kind.JSON;
            default -> Kind.TEXT;
          };
    };
  }

  private int parameter(String name) {
    String text = parameters.getOrDefault(name, Json.NULL).text();
    return text.matches("-?\\d{1,4}") ? Integer.parseInt(text) : 0;
  }

  /**
   * Returns a value as it would be written with no schema: a decimal as a number, a time as text.
   */
  Json plain(Column column, Json value) {
    if (logical.isEmpty() || value.type() == Json.Type.NULL) {
      return value;
    }
    try {
      if (logical.equals("Decimal") && value.type() == Json.Type.STRING) {
        return decimal(value, parameter("scale"));
      }
      if (logical.equals("VariableScaleDecimal")) {
        Map<String, Json> parts = value.fields();
        return decimal(
            parts.getOrDefault("value", Json.NULL),
            Short.parseShort(parts.getOrDefault("scale", Json.NULL).text()));
      }
      return value.type() == Json.Type.NUMBER && !Fit.isWhole(column.kind()) ? time(value) : value;
    } catch (IllegalArgumentException | ArithmeticException | DateTimeException e) {
      throw Cells.misfit(column, value, "");
    }
  }

  private static Json decimal(Json unscaled, int scale) {
    BigInteger digits = new BigInteger(Base64.getDecoder().decode(unscaled.text()));
    return new Json(Json.Type.NUMBER, new BigDecimal(digits, scale).toPlainString());
  }

  private Json time(Json value) {
    ChronoUnit unit =
        logical.startsWith("Micro")
            ? ChronoUnit.MICROS
            : logical.startsWith("Nano") ? ChronoUnit.NANOS : ChronoUnit.MILLIS;
    return switch (kind()) {
      case DATE -> Json.string(LocalDate.ofEpochDay(Long.parseLong(value.text())).toString());
      case TIME ->
          Json.string(
              Values.print(
                  Columns.of("", Kind.TIME), Moments.time(Long.parseLong(value.text()), unit)));
      case TIMESTAMP -> Json.string(timestamp(Long.parseLong(value.text()), unit));
      default -> value;
    };
  }

  private static String timestamp(long count, ChronoUnit unit) {
    if (count == INFINITY || count == MINUS_INFINITY) {
      return count > 0 ? "infinity" : "-infinity";
    }
    return LocalDateTime.ofInstant(Instant.EPOCH.plus(count, unit), ZoneOffset.UTC).toString();
  }
}
