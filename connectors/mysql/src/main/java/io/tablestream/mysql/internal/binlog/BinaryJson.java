package io.tablestream.mysql.internal.binlog;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;

/**
 * Prints MySQL's binary JSON letter for letter as a SELECT does. A table without a key finds its
 * rows by their text, which must therefore be the same in the load and in the log.
 */
final class BinaryJson {
  private static final int LARGE_OBJECT = 1;
  private static final int LARGE_ARRAY = 3;
  private static final int LITERAL = 4;
  private static final int INT16 = 5;
  private static final int UINT16 = 6;
  private static final int INT32 = 7;
  private static final int UINT32 = 8;
  private static final int INT64 = 9;
  private static final int UINT64 = 10;
  private static final int DOUBLE = 11;
  private static final int STRING = 12;
  private static final int OPAQUE = 15;

  private static final int SQL_TIMESTAMP = 7;
  private static final int SQL_DATE = 10;
  private static final int SQL_TIME = 11;
  private static final int SQL_DATETIME = 12;
  private static final int SQL_STRING = 253;

  private static final List<String> LITERALS = List.of("null", "true", "false");

  /** So many digits always survive in a double, and MySQL prints so many without an exponent. */
  private static final int SAFE_DIGITS = 15;

  private final StringBuilder text = new StringBuilder();

  private BinaryJson() {}

  static String print(ByteBuffer in) {
    if (!in.hasRemaining()) {
      return "null";
    }
    BinaryJson json = new BinaryJson();
    json.value(Bytes.one(in), in);
    return json.text.toString();
  }

  private void value(int type, ByteBuffer in) {
    switch (type) {
      case LITERAL -> text.append(LITERALS.get(Bytes.one(in)));
      case INT16 -> text.append((short) Bytes.little(in, 2));
      case UINT16 -> text.append(Bytes.little(in, 2));
      case INT32 -> text.append((int) Bytes.little(in, 4));
      case UINT32 -> text.append(Bytes.little(in, 4));
      case INT64 -> text.append(Bytes.little(in, 8));
      case UINT64 -> text.append(Long.toUnsignedString(Bytes.little(in, 8)));
      case DOUBLE -> number(Double.longBitsToDouble(Bytes.little(in, 8)));
      case STRING -> string(Bytes.take(in, length(in)));
      case OPAQUE -> opaque(Bytes.one(in), Bytes.part(in, length(in)));
      default ->
          container(type <= LARGE_OBJECT, type == LARGE_OBJECT || type == LARGE_ARRAY, in.slice());
    }
  }

  /** A count and a size, an entry for each key, an entry for each value, and then their bytes. */
  private void container(boolean object, boolean large, ByteBuffer in) {
    int width = large ? 4 : 2;
    int count = (int) Bytes.little(in, width);
    int keys = 2 * width;
    int values = keys + (object ? count * (width + 2) : 0);
    text.append(object ? '{' : '[');
    for (int i = 0; i < count; i++) {
      text.append(i == 0 ? "" : ", ");
      if (object) {
        int start = (int) Bytes.little(in.position(keys + i * (width + 2)), width);
        long length = Bytes.little(in, 2);
        string(Bytes.take(in.position(start), length));
        text.append(": ");
      }
      int type = Bytes.one(in.position(values + i * (width + 1)));
      boolean inEntry = type >= LITERAL && type <= (large ? UINT32 : UINT16);
      value(type, inEntry ? in : in.position((int) Bytes.little(in, width)));
    }
    text.append(object ? '}' : ']');
  }

  private static long length(ByteBuffer in) {
    long length = 0;
    for (int shift = 0; ; shift += 7) {
      int part = Bytes.one(in);
      length |= (long) (part & 0x7f) << shift;
      if (part < 0x80) {
        return length;
      }
    }
  }

  private void string(byte[] bytes) {
    String string = new String(bytes, UTF_8);
    text.append('"');
    for (int i = 0; i < string.length(); i++) {
      char each = string.charAt(i);
      int escaped = each < ' ' || each == '"' || each == '\\' ? "\"\\\b\f\n\r\t".indexOf(each) : -1;
      if (escaped >= 0) {
        text.append('\\').append("\"\\bfnrt".charAt(escaped));
      } else if (each < ' ') {
        text.append("\\u00").append(HexFormat.of().toHexDigits((byte) each));
      } else {
        text.append(each);
      }
    }
    text.append('"');
  }

  private void number(double number) {
    if (number == 0) {
      text.append(number);
      return;
    }
    BigDecimal digits = shortest(Math.abs(number));
    int point = digits.precision() - digits.scale();
    text.append(number < 0 ? "-" : "");
    if (point > -SAFE_DIGITS && (point <= SAFE_DIGITS || digits.scale() > 0)) {
      text.append(digits.toPlainString()).append(digits.scale() > 0 ? "" : ".0");
    } else {
      text.append(digits.scaleByPowerOfTen(1 - point).toPlainString());
      text.append('e').append(point - 1);
    }
  }

  /** Java 17 sometimes prints a digit more than is needed. */
  private static BigDecimal shortest(double number) {
    BigDecimal exact = new BigDecimal(number);
    for (int digits = number < Double.MIN_NORMAL ? 1 : SAFE_DIGITS; ; digits++) {
      // At a power of two, the nearest number may miss where the one above it does not.
      for (RoundingMode mode : List.of(RoundingMode.HALF_EVEN, RoundingMode.UP)) {
        BigDecimal rounded = exact.round(new MathContext(digits, mode));
        if (Double.parseDouble(rounded.toString()) == number) {
          return rounded.stripTrailingZeros();
        }
      }
    }
  }

  /** Prints a value that has kept its SQL type. */
  private void opaque(int type, ByteBuffer in) {
    if (type == Field.DECIMAL) {
      text.append(Field.decimal(in, Bytes.one(in), Bytes.one(in)));
      return;
    }
    if (type == SQL_STRING) {
      string(Bytes.take(in, in.remaining()));
      return;
    }
    text.append('"');
    switch (type) {
      case SQL_DATE -> text.append(PackedTimes.dateTime(Bytes.little(in, 8)), 0, 10);
      case SQL_TIME -> text.append(PackedTimes.time(Bytes.little(in, 8)));
      case SQL_DATETIME, SQL_TIMESTAMP -> text.append(PackedTimes.dateTime(Bytes.little(in, 8)));
      default ->
          text.append("base64:type" + type + ":")
              .append(
                  Base64.getMimeEncoder()
                      .encodeToString(Bytes.take(in, in.remaining()))
                      .replace("\r\n", "\\n"));
    }
    text.append('"');
  }
}
