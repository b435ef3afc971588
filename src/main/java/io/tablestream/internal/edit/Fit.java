package io.tablestream.internal.edit;

import io.tablestream.TableName;
import io.tablestream.internal.model.Column;
import io.tablestream.internal.model.Kind;
import io.tablestream.internal.support.Fatal;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Finds the values that a database would round or cut, without a word, when it assigns them to a
 * column. A value that is not of the column's type at all is left for the database to refuse.
 */
public final class Fit {
  private static final int MOST_SHOWN = 100;
  private static final Pattern CLOCK =
      Pattern.compile("(\\d+:\\d+(?::\\d+)?)(?:\\.(\\d*?)0*(?!\\d))?\\s*([+-][\\d:]+)?");
  private static final Pattern DAY = Pattern.compile("\\d+-\\d+-\\d+");
  private static final Pattern NUMBERS =
      Pattern.compile(
          "(?i)(?:(?:numeric|decimal)\\(\\d+,\\s*(\\d+)\\)|[A-Z]*INT(?:EGER)?)(?:\\[\\d*])+");

  private Fit() {}

  /** Returns false if no value of the one column needs a look on its way to the other. */
  public static boolean mayBend(Column from, Column to) {
    boolean same = from.kind() == to.kind();
    return switch (to.kind()) {
      case SMALLINT, INTEGER -> !same && from.kind() != Kind.SMALLINT;
      case BIGINT -> !isWhole(from.kind());
      case REAL -> from.kind() == Kind.DOUBLE || isWhole(from.kind());
      case DOUBLE -> from.kind() == Kind.BIGINT;
      case DECIMAL, TEXT -> to.precision() > 0;
      case DATE -> !same;
      case TIME, TIMESTAMP, TIMESTAMPTZ -> !same || from.precision() > to.precision();
      case OTHER -> NUMBERS.matcher(to.type()).matches();
      case BOOLEAN -> !same && from.kind() != Kind.TEXT;
      case BYTES, UUID, JSON -> false;
    };
  }

  /** Returns whether a value, in the text form of {@link Values}, would change. */
  public static boolean bends(Column from, Column to, String value) {
    if (!mayBend(from, to)) {
      return false;
    }
    return switch (to.kind()) {
      case SMALLINT -> whenNumber(value, number -> exceeds(number, Short.SIZE));
      case INTEGER -> whenNumber(value, number -> exceeds(number, Integer.SIZE));
      case BIGINT -> whenNumber(value, number -> exceeds(number, Long.SIZE));
      case REAL, DOUBLE -> whenNumber(value, number -> isRounded(number, from, to));
      case DECIMAL -> whenNumber(value, number -> exceeds(number, to.precision(), to.scale()));
      case TEXT -> value.codePointCount(0, value.length()) > to.precision();
      case DATE, TIME, TIMESTAMP, TIMESTAMPTZ -> cutsTime(to, value);
      case OTHER -> roundsElement(to, value);
      case BOOLEAN -> whenNumber(value, number -> exceeds(number, 2) || number.signum() < 0);
      case BYTES, UUID, JSON -> false;
    };
  }

  /** Returns the failure for a value that a column cannot hold. */
  public static Fatal refusal(TableName table, Column column, String value) {
    return new Fatal(
        "The column %s of %s is of type %s, and cannot hold the value %s exactly."
            .formatted(column.name(), table, column.type(), show(value)),
        "Say in the query what is to become of it, with ROUND, SUBSTRING or CAST; or give the column a wider type.");
  }

  /** Returns a value as a message shows it. */
  public static String show(@Nullable String value) {
    if (value == null) {
      return "NULL";
    }
    return "'"
        + (value.length() > MOST_SHOWN ? value.substring(0, MOST_SHOWN) + "..." : value)
        + "'";
  }

  public static boolean isWhole(Kind kind) {
    return kind == Kind.SMALLINT || kind == Kind.INTEGER || kind == Kind.BIGINT;
  }

  private static boolean whenNumber(String value, Predicate<BigDecimal> test) {
    try {
      return test.test(new BigDecimal(value.strip()).stripTrailingZeros());
    } catch (NumberFormatException notANumber) {
      return false;
    }
  }

  private static boolean exceeds(BigDecimal number, int bits) {
    return exceeds(number, bits, 0) || number.toBigInteger().bitLength() >= bits;
  }

  private static boolean exceeds(BigDecimal number, int digits, int scale) {
    return number.signum() != 0
        && (number.scale() > scale || (long) number.precision() - number.scale() > digits - scale);
  }

  /** A double survives as a real if that is the same number, or is printed as the same. */
  private static boolean isRounded(BigDecimal number, Column from, Column to) {
    double held = to.kind() == Kind.REAL ? number.floatValue() : number.doubleValue();
    if (Double.isInfinite(held)) {
      return true;
    }
    if (from.kind() != Kind.DOUBLE) {
      return new BigDecimal(held).compareTo(number) != 0;
    }
    return held != number.doubleValue()
        && Double.parseDouble(Float.toString((float) held)) != number.doubleValue();
  }

  private static boolean cutsTime(Column to, String value) {
    Matcher clock = CLOCK.matcher(value);
    if (!clock.find()) {
      return false;
    }
    int digits = clock.group(2) == null ? 0 : clock.group(2).length();
    boolean losesZone = to.kind() != Kind.TIMESTAMPTZ && !isZero(clock.group(3));
    if (to.kind() == Kind.DATE) {
      return losesZone || digits > 0 || !isZero(clock.group(1));
    }
    return losesZone
        || digits > to.precision()
        || (to.kind() == Kind.TIME && DAY.matcher(value).find());
  }

  private static boolean isZero(@Nullable String time) {
    return time == null || time.chars().noneMatch(digit -> digit >= '1' && digit <= '9');
  }

  private static boolean roundsElement(Column array, String value) {
    Matcher type = NUMBERS.matcher(array.type());
    int scale = type.matches() && type.group(1) != null ? Integer.parseInt(type.group(1)) : 0;
    return Arrays.stream(value.split("[\\[\\]{},\"']+"))
        .anyMatch(element -> whenNumber(element, number -> number.scale() > scale));
  }
}
