package io.tablestream.mysql.internal.dialect;

import static java.util.Objects.requireNonNull;

import io.tablestream.internal.model.Kind;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A column's type, taken apart.
 *
 * @param base its name, in lower case
 * @param size the first number in its brackets, or 0
 * @param scale the second, or 0
 * @param charset empty unless it holds text
 * @param collation empty unless it holds text
 */
public record SqlType(
    String base, int size, int scale, boolean unsigned, String charset, String collation) {
  /** The one collation of Unicode that heeds letter case and trailing spaces. */
  public static final String EXACT_COLLATION = "utf8mb4_0900_bin";

  public static final String UNICODE = "utf8mb4";

  /** What ends the types of the texts that we create. */
  public static final String EXACT = " CHARACTER SET " + UNICODE + " COLLATE " + EXACT_COLLATION;

  private static final Pattern START =
      Pattern.compile("(\\w+)(?:\\((\\d+)(?:,(\\d+))?\\))?( unsigned)?");
  private static final Pattern END = Pattern.compile(" CHARACTER SET (\\w+) COLLATE (\\w+)$");
  private static final Map<String, Integer> INTEGER_BITS =
      Map.of("tinyint", 8, "smallint", 16, "mediumint", 24, "int", 32, "bigint", 64);
  private static final Map<String, Long> LARGE_BYTES =
      Map.of("tiny", 255L, "", 65_535L, "medium", 16_777_215L, "long", 4_294_967_295L);

  /**
   * Reads a type as the catalog spells it, followed for text by its character set and collation.
   */
  public static SqlType of(String type) {
    Matcher start = START.matcher(type);
    if (!start.lookingAt()) {
      throw new IllegalArgumentException("Not a type: " + type);
    }
    Matcher end = END.matcher(type);
    boolean text = end.find();
    return new SqlType(
        start.group(1),
        start.group(2) == null ? 0 : Integer.parseInt(start.group(2)),
        start.group(3) == null ? 0 : Integer.parseInt(start.group(3)),
        start.group(4) != null,
        text ? end.group(1) : "",
        text ? end.group(2) : "");
  }

  /** Returns the kind of value that it takes, with all integers as {@link Kind#BIGINT}. */
  Kind kind() {
    return switch (base) {
      case "tinyint", "smallint", "mediumint", "int", "bigint", "year", "bit" -> Kind.BIGINT;
      case "decimal" -> Kind.DECIMAL;
      case "float" -> Kind.REAL;
      case "double" -> Kind.DOUBLE;
      case "date" -> Kind.DATE;
      case "time" -> Kind.TIME;
      case "datetime" -> Kind.TIMESTAMP;
      case "timestamp" -> Kind.TIMESTAMPTZ;
      case "json" -> Kind.JSON;
      default -> charset.isEmpty() ? Kind.BYTES : Kind.TEXT;
    };
  }

  /** Returns the bits of an integer type, or 0. */
  public int integerBits() {
    return INTEGER_BITS.getOrDefault(base, 0);
  }

  /** Returns whether it is a TEXT or a BLOB, of which an index can hold only the start. */
  public boolean isLarge() {
    return base.endsWith("text") || base.endsWith("blob");
  }

  /** Returns the most bytes that a large type holds. */
  public long largest() {
    return requireNonNull(LARGE_BYTES.get(base.substring(0, base.length() - "text".length())));
  }

  /** Returns whether it keeps a text or bytes as they are, with no padding. */
  public boolean isVarying() {
    return isLarge() || base.startsWith("var");
  }

  /** Returns the most bytes of one character. */
  public int width() {
    return width(charset);
  }

  /** Returns the most bytes of one character of a character set. */
  public static int width(String charset) {
    return switch (charset) {
      case "utf8mb4", "utf16", "utf16le", "utf32", "gb18030" -> 4;
      case "utf8mb3", "utf8", "ujis", "eucjpms" -> 3;
      case "ucs2", "big5", "sjis", "cp932", "euckr", "gb2312", "gbk" -> 2;
      default -> 1;
    };
  }

  /** All other collations ignore trailing spaces, if nothing else. */
  public boolean foldsValues() {
    return !collation.isEmpty() && !collation.equals(EXACT_COLLATION);
  }
}
