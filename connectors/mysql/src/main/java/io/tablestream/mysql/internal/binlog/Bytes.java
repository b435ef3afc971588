package io.tablestream.mysql.internal.binlog;

import java.nio.ByteBuffer;

/** Reads the numbers and strings of the binary log. */
final class Bytes {
  private Bytes() {}

  static int one(ByteBuffer in) {
    return in.get() & 0xff;
  }

  /** Reads an unsigned number whose lowest byte comes first. */
  static long little(ByteBuffer in, int bytes) {
    long value = 0;
    for (int i = 0; i < bytes; i++) {
      value |= (long) one(in) << (Byte.SIZE * i);
    }
    return value;
  }

  /** Reads an unsigned number whose highest byte comes first. */
  static long big(ByteBuffer in, int bytes) {
    long value = 0;
    for (int i = 0; i < bytes; i++) {
      value = (value << Byte.SIZE) | one(in);
    }
    return value;
  }

  /** Reads a number whose first byte says how long it is. */
  static long packed(ByteBuffer in) {
    int first = one(in);
    return switch (first) {
      case 252 -> little(in, 2);
      case 253 -> little(in, 3);
      case 254 -> little(in, 8);
      default -> first;
    };
  }

  static byte[] take(ByteBuffer in, long length) {
    byte[] bytes = new byte[Math.toIntExact(length)];
    in.get(bytes);
    return bytes;
  }

  static void skip(ByteBuffer in, long length) {
    in.position(in.position() + Math.toIntExact(length));
  }

  /** Reads the next bytes as a buffer of their own. */
  static ByteBuffer part(ByteBuffer in, long length) {
    ByteBuffer part = in.slice(in.position(), Math.toIntExact(length));
    skip(in, length);
    return part;
  }
}
