package io.tablestream.internal.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads the form in which rows travel: a 16-bit count of fields, then for each a 32-bit length and
 * that many bytes. It is the layout of PostgreSQL's binary COPY, so a load passes through unparsed.
 * A field is addressed by the offset of its length.
 */
public final class Rows {
  /** The length of SQL NULL. */
  public static final int NULL = -1;

  /** The length of a value that the log does not hold. */
  public static final int UNKNOWN = -2;

  /** How far a row's first field is from the row's start. */
  public static final int FIRST = Short.BYTES;

  private Rows() {}

  public static int length(byte[] rows, int field) {
    // A VarHandle takes several times as long until the optimizing compiler has been at it.
    return rows[field] << 24
        | (rows[field + 1] & 0xff) << 16
        | (rows[field + 2] & 0xff) << 8
        | (rows[field + 3] & 0xff);
  }

  static void setLength(byte[] rows, int field, int length) {
    rows[field] = (byte) (length >> 24);
    rows[field + 1] = (byte) (length >> 16);
    rows[field + 2] = (byte) (length >> 8);
    rows[field + 3] = (byte) length;
  }

  /** Returns where a field's bytes start. */
  public static int value(int field) {
    return field + Integer.BYTES;
  }

  public static int next(byte[] rows, int field) {
    return value(field) + Math.max(length(rows, field), 0);
  }

  /** Returns a field of the row that starts at {@code start}; past its last, the next row. */
  public static int field(byte[] rows, int start, int index) {
    int field = start + FIRST;
    for (int i = 0; i < index; i++) {
      field = next(rows, field);
    }
    return field;
  }

  /** Puts each field of the row at {@code start} into {@code fields}, and returns the row's end. */
  public static int split(byte[] rows, int start, int[] fields) {
    int field = start + FIRST;
    for (int i = 0; i < fields.length; i++) {
      fields[i] = field;
      field = next(rows, field);
    }
    return field;
  }

  public static @Nullable String text(byte[] rows, int field) {
    int length = length(rows, field);
    return length < 0 ? null : new String(rows, value(field), length, UTF_8);
  }

  /** Returns a row of the given fields alone. */
  public static byte[] select(byte[] row, List<Integer> indexes) {
    RowBuilder selected = new RowBuilder(16).begin(indexes.size());
    for (int i = 0; i < indexes.size(); i++) {
      selected.copy(row, field(row, 0, indexes.get(i)));
    }
    return selected.take();
  }

  /**
   * Returns a hash of the given fields. That of {@link Arrays#hashCode(byte[])} would give millions
   * of consecutive binary numbers only some ten thousand values.
   */
  public static int hash(byte[] row, List<Integer> indexes) {
    long hash = 0;
    for (int i = 0; i < indexes.size(); i++) {
      int field = field(row, 0, indexes.get(i));
      for (int at = field, end = next(row, field); at < end; at++) {
        hash = (hash + row[at] + 1) * 0x9E3779B97F4A7C15L;
      }
    }
    return (int) (hash >>> Integer.SIZE);
  }

  /** Returns whether two rows have the same bytes in the given fields. */
  public static boolean agree(byte[] one, byte[] other, List<Integer> indexes) {
    for (int i = 0; i < indexes.size(); i++) {
      int here = field(one, 0, indexes.get(i));
      int there = field(other, 0, indexes.get(i));
      if (!Arrays.equals(one, here, next(one, here), other, there, next(other, there))) {
        return false;
      }
    }
    return true;
  }

  /** Returns the row with each unknown value taken from an older image of it. */
  public static byte[] fill(byte[] row, byte[] older, int count) {
    RowBuilder filled = new RowBuilder(row.length).begin(count);
    int field = FIRST;
    int olderField = FIRST;
    for (int i = 0; i < count; i++) {
      if (length(row, field) == UNKNOWN) {
        filled.copy(older, olderField);
      } else {
        filled.copy(row, field);
      }
      field = next(row, field);
      olderField = next(older, olderField);
    }
    return filled.take();
  }

  /** Returns the indexes of the values that the log left out of the row as unchanged. */
  public static List<Integer> lacking(Table table, byte[] row) {
    List<Integer> lacking = new ArrayList<>();
    int field = FIRST;
    for (int i = 0; field < row.length; i++) {
      if (length(row, field) == UNKNOWN && table.columns().get(i).logged()) {
        lacking.add(i);
      }
      field = next(row, field);
    }
    return lacking;
  }
}
