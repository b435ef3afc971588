package io.tablestream.mysql.internal.dialect;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tablestream.internal.model.Kind;
import io.tablestream.internal.model.Values;
import io.tablestream.jdbc.internal.Sql;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.sql.SQLException;

/**
 * Turns the text form of a column's values into what the driver sends. A value that MySQL would
 * change is refused here, where its row is known, and since strict mode lets some pass: it rounds
 * numbers and times, and cuts trailing spaces.
 */
final class Binding {
  private static final String ZERO_DATE = "0000-00-00";
  private static final String UTC = "+00";
  private static final String FIRST_INSTANT = "1970-01-01 00:00:01";
  private static final String AFTER_LAST_INSTANT = "2038-01-19 03:14:08";

  private final SqlType type;
  private final Kind kind;
  private final boolean fromMySql;
  private final boolean hasEmptyLabel;

  /** Says that a value does not fit, and why if its type does not show that. */
  static final class Unfit extends IllegalArgumentException {
    private static final long serialVersionUID = 1L;

    Unfit(String why) {
      super(why);
    }
  }

  /** MySQL's own dates need not be in the calendar, nor its times within a day. */
  Binding(String type, boolean fromMySql) {
    this.type = SqlType.of(type);
    this.kind = this.type.kind();
    this.fromMySql = fromMySql;
    this.hasEmptyLabel = type.matches("(?s).*[(,]''[,)].*");
  }

  /** Returns the value to bind, or throws an {@link IllegalArgumentException}. */
  Object bind(Sql sql, String text) throws SQLException {
    return switch (kind) {
      case BIGINT -> integer(text);
      case DECIMAL -> decimal(text);
      // A float's shortest digits may lie beyond the largest float.
      case REAL -> finite(Float.parseFloat(text));
      case DOUBLE -> finite(Double.parseDouble(text));
      case BYTES -> bytes((byte[]) Values.parse(Kind.BYTES, text));
      case DATE, TIMESTAMP, TIMESTAMPTZ -> date(text);
      case TIME -> time(text);
      case JSON -> {
        require(!JsonNumbers.wouldChange(sql, text), "MySQL's JSON would round a number in it.");
        yield text;
      }
      default -> text(text);
    };
  }

  private Object integer(String text) {
    if (text.equals("t") || text.equals("f")) {
      return text.equals("t") ? 1L : 0L;
    }
    int safeDigits = 18;
    if (text.length() <= safeDigits) {
      return Long.valueOf(text);
    }
    BigInteger number = new BigInteger(text);
    return number.bitLength() < Long.SIZE ? (Object) number.longValue() : new BigDecimal(number);
  }

  private BigDecimal decimal(String text) {
    BigDecimal number = new BigDecimal(text);
    require(
        number.scale() <= type.scale() || number.stripTrailingZeros().scale() <= type.scale(), "");
    BigDecimal scaled = number.setScale(type.scale(), RoundingMode.UNNECESSARY);
    require(scaled.precision() <= type.size(), "");
    return scaled;
  }

  private static Double finite(double number) {
    require(Double.isFinite(number), "");
    return number;
  }

  private byte[] bytes(byte[] bytes) {
    require(
        !type.isVarying() || bytes.length <= (type.isLarge() ? type.largest() : type.size()),
        "It is too long.");
    return bytes;
  }

  private String text(String text) {
    if (type.base().equals("enum")) {
      require(hasEmptyLabel || !text.isEmpty(), "It is none of its labels.");
    } else if (type.isLarge()) {
      boolean counted = type.charset().startsWith("utf8") && text.length() * 3L > type.largest();
      require(
          (counted ? text.getBytes(UTF_8).length : text.length()) <= type.largest(),
          "It is too long.");
    } else if (type.base().endsWith("char")) {
      require(
          text.length() <= type.size() || text.codePointCount(0, text.length()) <= type.size(),
          "It is too long.");
    }
    return text;
  }

  private String date(String text) {
    if (fromMySql && text.equals("-infinity")) {
      return ZERO_DATE;
    }
    String local = text.endsWith(UTC) ? text.substring(0, text.length() - UTC.length()) : text;
    require(
        local.indexOf('-') == "YYYY".length() && !local.endsWith("BC"), "Its years are 1 to 9999.");
    require(
        kind != Kind.TIMESTAMPTZ
            || (local.compareTo(FIRST_INSTANT) >= 0 && local.compareTo(AFTER_LAST_INSTANT) < 0),
        "Its years are 1970 to 2038; those of a datetime are 1 to 9999.");
    if (!fromMySql) {
      Values.parse(kind == Kind.DATE ? Kind.DATE : Kind.TIMESTAMP, local);
    }
    return withinPrecision(local);
  }

  private String time(String text) {
    if (!fromMySql) {
      Values.parse(Kind.TIME, text);
    }
    return withinPrecision(text);
  }

  private String withinPrecision(String time) {
    int point = time.indexOf('.');
    require(point < 0 || time.length() - point - 1 <= type.size(), "");
    return time;
  }

  private static void require(boolean fits, String why) {
    if (!fits) {
      throw new Unfit(why);
    }
  }
}
