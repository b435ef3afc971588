package io.tablestream.internal.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A growing buffer that rows in the form of {@link Rows}, or any other bytes, are written to. */
public final class RowBuilder {
  private byte[] bytes;
  private int size;

  public RowBuilder(int capacity) {
    bytes = new byte[capacity];
  }

  /** Starts a row of so many fields. */
  public RowBuilder begin(int fields) {
    raw(fields >> 8);
    raw(fields);
    return this;
  }

  /** Adds a field that has no bytes, or the length that the next raw bytes make up. */
  public void length(int length) {
    reserve(Integer.BYTES);
    Rows.setLength(bytes, size, length);
    size += Integer.BYTES;
  }

  public void add(byte[] from, int offset, int length) {
    length(length);
    raw(from, offset, length);
  }

  public void add(@Nullable String text) {
    if (text == null) {
      length(Rows.NULL);
    } else {
      byte[] encoded = text.getBytes(UTF_8);
      add(encoded, 0, encoded.length);
    }
  }

  /** Adds a field of another row. */
  public void copy(byte[] rows, int field) {
    raw(rows, field, Rows.next(rows, field) - field);
  }

  /** Sets the length of the field that was started at {@code field} to reach the buffer's end. */
  public void endField(int field) {
    Rows.setLength(bytes, field, size - Rows.value(field));
  }

  public void raw(int oneByte) {
    reserve(1);
    bytes[size++] = (byte) oneByte;
  }

  public void raw(byte[] from, int offset, int length) {
    reserve(length);
    System.arraycopy(from, offset, bytes, size, length);
    size += length;
  }

  public int size() {
    return size;
  }

  /** Returns a copy of what was written, and empties the buffer. */
  public byte[] take() {
    byte[] written = Arrays.copyOf(bytes, size);
    size = 0;
    return written;
  }

  private void reserve(int more) {
    if (more > bytes.length - size) {
      bytes = Arrays.copyOf(bytes, Math.max(Math.addExact(size, more), bytes.length * 2));
    }
  }
}
