package io.tablestream.mysql.internal.ddl;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tablestream.mysql.internal.binlog.Query;
import io.tablestream.mysql.internal.types.RowText;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A column's default, and the value that it gives the rows which a table has when the column is
 * added. Only the spellings whose value is beyond doubt are known.
 */
record Literal(Form form, String text) {
  static final Literal ABSENT = new Literal(Form.ABSENT, "");
  static final Literal UNKNOWN = new Literal(Form.UNKNOWN, "");

  private static final Pattern TIME =
      Pattern.compile("(\\d{4}-\\d\\d-\\d\\d)? ?(\\d\\d:\\d\\d:\\d\\d)?(?:\\.(\\d*?)0*)?");
  private static final String ZERO_DATE = "0000-00-00";
  private static final String MIDNIGHT = "00:00:00";

  enum Form {
    ABSENT,
    NULL,
    NUMBER,
    STRING,
    /** Bytes, as hexadecimal digits. */
    HEX,
    /** Bits, as binary digits. */
    BITS,
    /** What the server has computed. */
    UNKNOWN
  }

  /** Takes what follows DEFAULT. */
  static Literal take(Words words, Query query) {
    if (words.peek().keyword().equals("(")) {
      Words inner = words.bracketed();
      Literal literal = take(inner, query);
      // The server checks an expression only against each row, and may then cut it to fit.
      return inner.hasMore() || !query.isStrict() ? UNKNOWN : literal;
    }
    if (words.peek().isString() || words.takeAny("_UTF8MB4", "DATE", "TIME", "TIMESTAMP")) {
      StringBuilder text = new StringBuilder();
      boolean any = words.peek().isString();
      while (words.peek().isString()) {
        text.append(words.next());
      }
      return any && query.spellsExactly(text) ? new Literal(Form.STRING, text.toString()) : UNKNOWN;
    }
    String sign = words.take("-") ? "-" : "";
    words.take("+");
    String word = words.peek().keyword();
    words.next();
    if (Words.NUMBER.matcher(word).matches()) {
      return new Literal(Form.NUMBER, sign + word);
    }
    words.bracketed(); // The digits of a CURRENT_TIMESTAMP.
    String digits = words.peek().isString() ? words.next() : word.replaceFirst("^0[XB]", "");
    return switch (sign + word.replaceFirst("^0([XB]).+", "$1")) {
      case "NULL" -> new Literal(Form.NULL, "");
      case "TRUE" -> new Literal(Form.NUMBER, "1");
      case "FALSE" -> new Literal(Form.NUMBER, "0");
      case "X" -> digits.matches("(\\p{XDigit}{2})*") ? new Literal(Form.HEX, digits) : UNKNOWN;
      case "B" -> digits.matches("[01]+") ? new Literal(Form.BITS, digits) : UNKNOWN;
      default -> UNKNOWN;
    };
  }

  /** Returns what a NOT NULL column without a default gives. */
  static Literal implicit(ColumnType type) {
    return switch (type.kind()) {
      case TEXT -> new Literal(Form.STRING, type.base().equals("enum") ? first(type) : "");
      case BYTES -> new Literal(Form.STRING, "");
      case DATE, TIMESTAMP, TIMESTAMPTZ -> new Literal(Form.STRING, ZERO_DATE);
      case TIME -> new Literal(Form.STRING, MIDNIGHT);
      case JSON -> new Literal(Form.STRING, "null");
      default -> new Literal(Form.NUMBER, "0");
    };
  }

  private static String first(ColumnType type) {
    return type.labels().stream().findFirst().orElse("");
  }

  /** Returns the value that a column takes from it, in our text form, if that is known. */
  Optional<String> valueIn(ColumnType type, Query query) {
    if (type.base().equals("bit")) {
      return bits().map(n -> type.size() > 1 ? n.toString() : n.signum() == 0 ? "f" : "t");
    }
    if (type.base().equals("year")) {
      return Optional.of(text).filter(any -> isYear());
    }
    return switch (type.kind()) {
      case TEXT -> string().or(() -> digits(type)).flatMap(value -> text(value, type));
      case BYTES -> bytes(type);
      case DATE, TIME, TIMESTAMP, TIMESTAMPTZ -> string().flatMap(any -> time(type, query));
      case JSON -> string().filter(List.of("null", "{}", "[]")::contains);
      case REAL -> floating(type).map(n -> Float.toString((float) n.doubleValue()));
      case DOUBLE -> floating(type).map(n -> Double.toString(n.doubleValue()));
      default ->
          number()
              .filter(n -> !text.toUpperCase(Locale.ROOT).contains("E"))
              .map(n -> n.setScale(type.scale(), RoundingMode.HALF_UP).toPlainString());
    };
  }

  private boolean isYear() {
    return form == Form.NUMBER
        ? text.matches("0|[12]\\d{3}")
        : form == Form.STRING && text.matches("[12]\\d{3}");
  }

  private Optional<BigInteger> bits() {
    return switch (form) {
      case BITS -> Optional.of(new BigInteger(text, 2));
      case HEX -> Optional.of(new BigInteger("0" + text, 16));
      case NUMBER -> Optional.of(text).filter(t -> t.matches("\\d+")).map(BigInteger::new);
      default -> Optional.empty();
    };
  }

  private Optional<BigDecimal> number() {
    return Optional.of(text)
        .filter(any -> form == Form.NUMBER || form == Form.STRING)
        .filter(any -> Words.NUMBER.matcher(text.replaceFirst("^-", "")).matches())
        .map(BigDecimal::new);
  }

  /** A type with digits rounds, and a zero may keep its sign. */
  private Optional<BigDecimal> floating(ColumnType type) {
    return number().filter(n -> n.signum() == 0 ? !text.startsWith("-") : type.size() == 0);
  }

  private Optional<String> string() {
    return Optional.of(text).filter(any -> form == Form.STRING);
  }

  /** An ENUM or a SET would take a number for an index. */
  private Optional<String> digits(ColumnType type) {
    return Optional.of(text)
        .filter(any -> form == Form.NUMBER && type.base().endsWith("char"))
        .filter(any -> text.matches("0|-?[1-9]\\d*"));
  }

  /** The server cuts spaces that do not fit, and finds a label by the column's collation. */
  private static Optional<String> text(String value, ColumnType type) {
    List<String> labels = type.labels();
    List<String> members = Arrays.asList(value.split(",", -1));
    return switch (type.base()) {
      case "char" -> Optional.of(value.replaceFirst(" +\\z", ""));
      case "enum" -> Optional.of(value).filter(labels::contains);
      case "set" ->
          Optional.of(String.join(",", labels.stream().filter(members::contains).toList()))
              .filter(
                  any -> value.isEmpty() || (labels.containsAll(members) && !labels.contains("")));
      case "varchar" ->
          Optional.of(value).filter(v -> v.codePointCount(0, v.length()) <= type.size());
      default -> Optional.of(value).filter(v -> !v.endsWith(" "));
    };
  }

  private Optional<String> bytes(ColumnType type) {
    if (!type.base().matches(".*(binary|blob)") || (form != Form.HEX && form != Form.STRING)) {
      return Optional.empty();
    }
    byte[] bytes = form == Form.HEX ? HexFormat.of().parseHex(text) : text.getBytes(UTF_8);
    int length = type.base().equals("binary") ? type.size() : bytes.length;
    return Optional.of("\\x" + HexFormat.of().formatHex(Arrays.copyOf(bytes, length)));
  }

  private Optional<String> time(ColumnType type, Query query) {
    Matcher parts = TIME.matcher(text);
    if (!parts.matches() || (parts.group(1) == null) != type.base().equals("time")) {
      return Optional.empty();
    }
    String digits = parts.group(3) == null ? "" : parts.group(3);
    if (digits.length() > type.size() || (parts.group(2) == null && !text.equals(parts.group(1)))) {
      return Optional.empty();
    }
    String date = parts.group(1);
    String clock = parts.group(2) == null ? MIDNIGHT : parts.group(2);
    String fraction = digits.isEmpty() ? "" : "." + digits;
    Optional<String> printed =
        switch (type.kind()) {
          case DATE -> Optional.of(date);
          case TIME -> Optional.of(clock);
          case TIMESTAMPTZ ->
              date.equals(ZERO_DATE) ? Optional.of(date) : inUtc(date + "T" + clock, query);
          default -> Optional.of(date + " " + clock);
        };
    return printed.map(whole -> RowText.time(type.kind(), whole + fraction));
  }

  /** Only the server knows the rules of a zone that has a name. */
  private static Optional<String> inUtc(String local, Query query) {
    String zone = query.session().timeZone().replace("UTC", "+00:00");
    try {
      return Optional.of(zone)
          .filter(any -> zone.matches("[-+]\\d\\d:\\d\\d"))
          .map(
              any -> LocalDateTime.parse(local).minusSeconds(ZoneOffset.of(zone).getTotalSeconds()))
          .map(DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss", Locale.ROOT)::format);
    } catch (DateTimeParseException notInTheCalendar) {
      return Optional.empty();
    }
  }
}
