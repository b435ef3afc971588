package io.tablestream.internal.format;

import static java.util.stream.Collectors.joining;

import io.tablestream.internal.edit.Fit;
import io.tablestream.internal.model.Column;
import io.tablestream.internal.model.Kind;
import io.tablestream.internal.model.Values;
import java.math.BigDecimal;
import java.math.MathContext;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.Base64;
import java.util.Locale;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Turns a value of a message into the text form of a column's values, exactly or not at all.
 *
 * @param inferred whether the columns are our guess, so that not even a double may round
 * @param zone that of a time which names none
 */
public record Cells(Spelling spelling, boolean inferred, ZoneId zone) {
  /** More digits than any column holds. It keeps 1e999999999 from being written out. */
  private static final int MOST_DIGITS = 1000;

  private static final Pattern FRACTION = Pattern.compile(":\\d\\d[.,](\\d*[1-9])");

  /** Where a value comes from. */
  public enum Spelling {
    JSON,
    /** As in JSON, but a string may hold JSON, and times are counted by their precision. */
    DEBEZIUM,
    /** Every value is a string. */
    TEXT
  }

  /** Says, in words for a user, why a value does not fit. */
  public static final class Misfit extends IllegalArgumentException {
    private static final long serialVersionUID = 1L;

    public Misfit(String why) {
      super(why);
    }
  }

  public @Nullable String read(Column column, Json value) {
    if (value.type() == Json.Type.NULL) {
      return null;
    }
    try {
      return Values.print(column, object(column, value));
    } catch (IllegalArgumentException | ArithmeticException | DateTimeException e) {
      throw misfit(
          column, value, e instanceof Misfit ? ": " + e.getMessage() : hint(column, value));
    }
  }

  /** Says what to do where nearly every message of a producer would be refused. */
  private String hint(Column column, Json value) {
    if (column.kind() == Kind.DECIMAL
        && spelling == Spelling.DEBEZIUM
        && value.type() == Json.Type.STRING) {
      return ": with no schema, Debezium needs decimal.handling.mode=string";
    }
    Matcher fraction = FRACTION.matcher(value.text());
    return fraction.find() && fraction.group(1).length() > column.precision()
        ? ": it has more digits after the second than the column; as text it keeps them"
        : "";
  }

  public static Unreadable misfit(Column column, Json value, String why) {
    return new Unreadable(
        "has the value %s for the column %s, which %s cannot hold exactly%s"
            .formatted(Fit.show(value.text()), column.name(), column.type(), why));
  }

  private Object object(Column column, Json value) {
    String text = value.text();
    if (column.kind() == Kind.DATE
        && spelling == Spelling.TEXT
        && text.strip().matches("\\d{1,7}")) {
      throw new Misfit(
          "spreadsheets and programs count days from different years; write it as 2024-03-10");
    }
    return switch (column.kind()) {
      case BOOLEAN -> bool(text.strip());
      case SMALLINT -> number(value).shortValueExact();
      case INTEGER -> number(value).intValueExact();
      case BIGINT -> number(value).longValueExact();
      case DECIMAL -> text.equals("NaN") ? text : number(value);
      case REAL, DOUBLE -> floating(column.kind(), value);
      case TEXT -> whole(text);
      case BYTES -> bytes(value);
      case DATE, TIME, TIMESTAMP, TIMESTAMPTZ ->
          Moments.read(column, text.strip(), spelling == Spelling.DEBEZIUM, zone);
      case UUID -> text.strip();
      case JSON -> whole(json(value));
      case OTHER ->
          whole(
              column.type().endsWith("[]") && value.type() == Json.Type.ARRAY
                  ? array(value)
                  : text);
    };
  }

  private static boolean bool(String text) {
    return switch (text.toLowerCase(Locale.ROOT)) {
      case "true", "t", "1" -> true;
      case "false", "f", "0" -> false;
      default -> throw new IllegalArgumentException(text);
    };
  }

  private static BigDecimal number(Json value) {
    if (value.text().length() > MOST_DIGITS) {
      throw new Misfit("it has too many digits");
    }
    BigDecimal number = new BigDecimal(value.text().strip());
    if (Math.abs((long) number.scale()) > MOST_DIGITS) {
      throw new Misfit("it has too many digits");
    }
    return number;
  }

  /**
   * A declared column takes the nearest fraction, as whoever declares it expects; but never another
   * whole number.
   */
  private Object floating(Kind kind, Json value) {
    String text = value.text().strip();
    if (text.matches("NaN|-?Infinity")) {
      return text;
    }
    BigDecimal given = number(value);
    double held = kind == Kind.REAL ? Float.parseFloat(text) : Double.parseDouble(text);
    boolean whole = text.chars().noneMatch(c -> c == '.' || c == 'e' || c == 'E');
    if (Double.isInfinite(held)
        || (held == 0 && given.signum() != 0)
        || ((whole || inferred) && !survives(given, held))) {
      throw new IllegalArgumentException(text);
    }
    return text;
  }

  /** Returns whether a double, printed with as many digits, is the number that it was read from. */
  public static boolean survives(BigDecimal given, double held) {
    return Double.isFinite(held)
        && (new BigDecimal(held)
                    .round(new MathContext(given.stripTrailingZeros().precision()))
                    .compareTo(given)
                == 0
            || BigDecimal.valueOf(held).compareTo(given) == 0);
  }

  private static byte[] bytes(Json value) {
    String text = value.text();
    if (value.type() != Json.Type.STRING) {
      throw new Misfit("bytes are written as a string in Base64");
    }
    return text.startsWith("\\x")
        ? (byte[]) Values.parse(Kind.BYTES, text)
        : Base64.getDecoder().decode(text);
  }

  private String json(Json value) {
    if (value.hasNonNumber()) {
      throw new Misfit("JSON has no NaN and no infinity");
    }
    if (value.type() != Json.Type.STRING || spelling == Spelling.JSON) {
      return value.written();
    }
    try {
      Json.parse(value.text());
      return value.text();
    } catch (Unreadable e) {
      throw new Misfit("it is not JSON");
    }
  }

  private static String array(Json value) {
    return switch (value.type()) {
      case ARRAY -> value.elements().stream().map(Cells::array).collect(joining(",", "{", "}"));
      case NULL -> "NULL";
      case BOOLEAN, NUMBER -> value.text();
      case STRING, OBJECT -> '"' + value.text().replace("\\", "\\\\").replace("\"", "\\\"") + '"';
    };
  }

  /** An escape in JSON can name half a character, which UTF-8 would turn into a question mark. */
  private static String whole(String text) {
    for (int at = 0; at < text.length(); at++) {
      if (Character.isSurrogate(text.charAt(at))) {
        if (!Character.isSupplementaryCodePoint(text.codePointAt(at))) {
          throw new Misfit("it holds half of a surrogate pair");
        }
        at++;
      }
    }
    return text;
  }
}
