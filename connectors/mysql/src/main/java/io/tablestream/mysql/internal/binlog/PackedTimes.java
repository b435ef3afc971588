package io.tablestream.mysql.internal.binlog;

import java.nio.ByteBuffer;
import java.time.LocalDateTime;
import java.time.ZoneOffset;

/**
 * Prints the dates and times of the binary log as MySQL does, with six digits after the second. A
 * <em>packed</em> one has its microseconds in the lowest 24 bits, and its other fields above.
 */
final class PackedTimes {
  private static final int FRACTION_BITS = 24;
  private static final int CLOCK_BITS = 17;

  /** The microseconds in the unit of a fraction of so many bytes. */
  private static final long[] UNITS = {0, 10_000, 100, 1};

  private PackedTimes() {}

  static String date(ByteBuffer in) {
    long date = Bytes.little(in, 3);
    return date(new StringBuilder(), date >> 9, (date >> 5) & 15, date & 31).toString();
  }

  /** Seconds and fraction make one signed number, so a negative time is turned round as a whole. */
  static String time(ByteBuffer in, int digits) {
    int bytes = (digits + 1) / 2;
    int bits = Byte.SIZE * bytes;
    long signed = Bytes.big(in, 3 + bytes) - (0x800000L << bits);
    long whole = Math.abs(signed);
    long packed = ((whole >> bits) << FRACTION_BITS) + (whole & ((1L << bits) - 1)) * UNITS[bytes];
    return time(signed < 0 ? -packed : packed);
  }

  static String time(long packed) {
    long whole = Math.abs(packed);
    return clock(new StringBuilder(packed < 0 ? "-" : ""), whole >> FRACTION_BITS, whole);
  }

  static String dateTime(ByteBuffer in, int digits) {
    long fields = Bytes.big(in, 5) - 0x8000000000L;
    return dateTime((fields << FRACTION_BITS) + fraction(in, digits));
  }

  static String dateTime(long packed) {
    long fields = packed >> FRACTION_BITS;
    long date = fields >> CLOCK_BITS;
    long months = date >> 5;
    StringBuilder text = date(new StringBuilder(), months / 13, months % 13, date & 31);
    return clock(text.append(' '), fields & ((1 << CLOCK_BITS) - 1), packed);
  }

  static String timestamp(ByteBuffer in, int digits) {
    long seconds = Bytes.big(in, 4);
    long micros = fraction(in, digits);
    if (seconds == 0) {
      return dateTime(0);
    }
    LocalDateTime utc = LocalDateTime.ofEpochSecond(seconds, 0, ZoneOffset.UTC);
    StringBuilder text =
        date(new StringBuilder(), utc.getYear(), utc.getMonthValue(), utc.getDayOfMonth());
    int clock = (utc.getHour() << 12) | (utc.getMinute() << 6) | utc.getSecond();
    return clock(text.append(' '), clock, micros);
  }

  private static long fraction(ByteBuffer in, int digits) {
    int bytes = (digits + 1) / 2;
    return Bytes.big(in, bytes) * UNITS[bytes];
  }

  private static StringBuilder date(StringBuilder text, long year, long month, long day) {
    pad(text, year, 4).append('-');
    pad(text, month, 2).append('-');
    return pad(text, day, 2);
  }

  private static String clock(StringBuilder text, long fields, long packed) {
    pad(text, fields >> 12, 2).append(':');
    pad(text, (fields >> 6) & 63, 2).append(':');
    pad(text, fields & 63, 2).append('.');
    return pad(text, packed & ((1 << FRACTION_BITS) - 1), 6).toString();
  }

  private static StringBuilder pad(StringBuilder text, long number, int width) {
    String digits = Long.toString(number);
    return text.append("000000", 0, Math.max(0, width - digits.length())).append(digits);
  }
}
