package io.tablestream.kafka.internal.sink;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The table that a reader of one topic holds, on the {@link Scratchpad}. It gives what the log does
 * not: old rows, unchanged values, and the rows that a TRUNCATE or a reload removes.
 */
final class Mirror {
  private final Scratchpad pad;
  private final int id;

  /** Rises with each load, so that the rows which it has not met can be told. */
  private long generation;

  /** Makes an empty one, under a number that no other on the pad has. */
  Mirror(Scratchpad pad, int id) {
    this.pad = pad;
    this.id = id;
  }

  static void createTable(Scratchpad pad) {
    pad.update(
        """
        CREATE TABLE held (
          mirror INTEGER, key BLOB, copies INTEGER, generation INTEGER, row BLOB,
          PRIMARY KEY (mirror, key))
        """);
  }

  byte @Nullable [] get(byte[] key) {
    return pad.bytes("SELECT row FROM held WHERE mirror = ? AND key = ?", id, key);
  }

  void put(byte[] key, byte[] row) {
    pad.update(
        """
        INSERT INTO held VALUES (?1, ?2, 1, ?3, ?4)
        ON CONFLICT DO UPDATE SET generation = ?3, row = ?4
        """,
        id,
        key,
        generation,
        row);
  }

  void remove(byte[] key) {
    pad.update("DELETE FROM held WHERE mirror = ? AND key = ?", id, key);
  }

  /** Adds one copy of a row that has no key, or with -1 takes one away. */
  void count(byte[] row, int more) {
    byte[] key = digest(row);
    pad.update(
        "INSERT INTO held VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT DO UPDATE SET copies = copies + ?3",
        id,
        key,
        more,
        generation,
        row);
    pad.update("DELETE FROM held WHERE mirror = ? AND key = ? AND copies = 0", id, key);
  }

  private static byte[] digest(byte[] row) {
    try {
      return MessageDigest.getInstance("SHA-256").digest(row);
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Makes all rows stale, until they are put again. */
  void age() {
    generation++;
  }

  /** Gives the key and each copy of the stale rows, and removes them. */
  void takeStale(BiConsumer<byte[], byte[]> out) {
    String stale = " FROM held WHERE mirror = ? AND generation < ?";
    pad.query(
        "SELECT key, row, copies" + stale,
        row -> {
          for (long copies = row.getLong(3); copies > 0; copies--) {
            out.accept(row.getBytes(1), row.getBytes(2));
          }
        },
        id,
        generation);
    pad.update("DELETE" + stale, id, generation);
  }

  void clear() {
    pad.update("DELETE FROM held WHERE mirror = ?", id);
  }
}
