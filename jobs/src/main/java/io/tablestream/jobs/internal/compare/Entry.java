package io.tablestream.jobs.internal.compare;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Comparator;

/**
 * Something that is known of a key.
 *
 * @param key see {@link Pairing#sortKey}
 * @param number what its tag says
 */
@SuppressWarnings("ArrayRecordComponent") // Rows are never written to, and too many to copy.
record Entry(byte[] key, Tag tag, long number, byte[] row) {
  static final Comparator<Entry> ORDER =
      Comparator.comparing(Entry::key, Arrays::compareUnsigned).thenComparing(Entry::tag);

  private static final Tag[] TAGS = Tag.values();

  /** A key's entries come in this order, and those of one tag as they were added. */
  enum Tag {
    /** A row of the input, with its line if that is a file. */
    INPUT,
    /** What the input is known to hold: so many copies of this row. */
    WANTED,
    /** A change of the log, with the code of its operation. */
    LOGGED,
    /** A row of the target. For a repair, the one that stays. */
    HELD,
    /** For a repair, a duplicate that goes. */
    SURPLUS
  }

  @SuppressWarnings("EnumOrdinal") // Only this run reads the bytes.
  byte[] pack() {
    return ByteBuffer.allocate(Integer.BYTES + key.length + 1 + Long.BYTES + row.length)
        .putInt(key.length)
        .put(key)
        .put((byte) tag.ordinal())
        .putLong(number)
        .put(row)
        .array();
  }

  static Entry unpack(byte[] packed) {
    ByteBuffer in = ByteBuffer.wrap(packed);
    byte[] key = new byte[in.getInt()];
    Tag tag = TAGS[in.get(key).get()];
    long number = in.getLong();
    return new Entry(key, tag, number, Arrays.copyOfRange(packed, in.position(), packed.length));
  }
}
