package io.tablestream.mysql.internal.store;

import io.tablestream.internal.edit.Expression;
import io.tablestream.internal.model.Column;
import io.tablestream.internal.model.Kind;
import io.tablestream.mysql.internal.dialect.MySqlTypes;
import io.tablestream.mysql.internal.dialect.SqlType;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Converts values between types, with no rounding that MySQL's own conversions would do. */
final class Casts {
  private static final int LONG_DIGITS = 20;

  private Casts() {}

  /** See {@link Expression.Converted}. In strict mode, a text that is no such value is an error. */
  static String convert(String value, @Nullable Column from, Column to) {
    if (from == null) {
      return "(" + value + ")";
    }
    if (!Expression.Converted.isTextual(from)) {
      if (to.kind() == Kind.TEXT || to.kind() == Kind.JSON) {
        return from.kind() == Kind.BOOLEAN
            ? "elt(1 + %s, 'false', 'true')".formatted(value)
            : asText(value, from);
      }
      return from.kind() == Kind.REAL && to.kind() == Kind.DECIMAL
          ? decimal(asText(value, from), to)
          : value;
    }
    // Straight from a column, a text that is no number would be read as 0 with no word.
    return to.kind() == Kind.TEXT ? collated(value, to) : parse("concat(" + value + ")", to);
  }

  private static String parse(String value, Column to) {
    return switch (to.kind()) {
      case BOOLEAN, SMALLINT ->
          decimal(
              "CASE lower(%1$s) WHEN 'true' THEN '1' WHEN 't' THEN '1' WHEN 'false' THEN '0' WHEN 'f' THEN '0' ELSE %1$s END"
                  .formatted(value),
              to);
      case INTEGER, BIGINT, DECIMAL -> decimal(value, to);
      case REAL -> "CAST(%s AS FLOAT)".formatted(value);
      case DOUBLE -> "CAST(%s AS DOUBLE)".formatted(value);
      case BYTES ->
          "IF(left(%1$s, 2) = '\\\\x', unhex(substr(%1$s, 3)), CAST(%1$s AS BINARY))"
              .formatted(value);
      case TIME -> "CAST(%s AS TIME(6))".formatted(value);
      // MySQL reads an offset only with its minutes.
      case DATE, TIMESTAMP, TIMESTAMPTZ ->
          "CAST(regexp_replace(replace(%s, 'Z', '+00'), '(:[0-9.]+[+-][0-9]{2})$', '$1:00') AS DATETIME(6))"
              .formatted(value);
      case JSON -> "CAST(%s AS JSON)".formatted(value);
      case TEXT, UUID, OTHER -> value;
    };
  }

  /** Compares as the column does, by its index. Another character set could lose letters. */
  private static String collated(String text, Column column) {
    SqlType type = SqlType.of(column.type());
    return type.charset().equals(SqlType.UNICODE)
        ? "(%s COLLATE %s)".formatted(text, type.collation())
        : text;
  }

  /** Left as text, a number would be compared as a double. */
  private static String decimal(String text, Column number) {
    int whole = number.kind() == Kind.DECIMAL ? number.precision() - number.scale() : LONG_DIGITS;
    return "CAST(%s AS DECIMAL(%s,%s))"
        .formatted(
            text,
            MySqlTypes.MOST_DIGITS,
            Math.min(MySqlTypes.MOST_SCALE, MySqlTypes.MOST_DIGITS - whole));
  }

  /** See {@link StoreDialect#asText}. */
  static String asText(String value, Column column) {
    String text = "CAST(" + value + " AS CHAR)";
    String time = "regexp_replace(%s, '[.]0+$|([.][0-9]*[1-9])0+$', '$1')".formatted(text);
    return switch (column.kind()) {
      case BOOLEAN -> "elt(1 + %s, 'f', 't')".formatted(value);
      case SMALLINT, INTEGER, BIGINT -> "CAST(%s + 0 AS CHAR)".formatted(value);
      // MySQL prints only six digits of a float.
      case REAL ->
          "IF(CAST(%2$s AS FLOAT) = %1$s, %2$s, CAST(CAST(%1$s AS DOUBLE) AS CHAR))"
              .formatted(value, text);
      case BYTES -> "concat('\\\\x', lower(hex(%s)))".formatted(value);
      case TIME, TIMESTAMP -> time;
      case TIMESTAMPTZ -> "concat(%s, '+00')".formatted(time);
      default -> text;
    };
  }
}
