package io.tablestream.mysql.internal.binlog;

import com.github.luben.zstd.ZstdInputStream;
import com.github.shyiko.mysql.binlog.event.GtidTaggedEventData;
import com.github.shyiko.mysql.binlog.event.MySqlGtid;
import com.github.shyiko.mysql.binlog.event.deserialization.GtidTaggedEventDataDeserializer;
import com.github.shyiko.mysql.binlog.io.ByteArrayInputStream;
import io.tablestream.internal.support.Enough;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import org.apache.flink.util.IOUtils;

/**
 * One event of the binary log. It is never changed, so it can be read again.
 *
 * @param bytes its header and body, which may be followed by a checksum
 * @param length how many of those are header and body
 * @param end the offset in the file after it
 */
@SuppressWarnings("ArrayRecordComponent") // Events are never written to, and too many to copy.
public record LogEvent(byte[] bytes, int length, String file, long end) {
  public static final int QUERY = 2;
  public static final int ROTATE = 4;
  public static final int FORMAT = 15;
  public static final int XID = 16;
  public static final int LOAD_QUERY = 18;
  public static final int TABLE_MAP = 19;
  public static final int INCIDENT = 26;
  public static final int HEARTBEAT = 27;
  public static final int WRITE_ROWS = 30;
  public static final int UPDATE_ROWS = 31;
  public static final int DELETE_ROWS = 32;
  public static final int GTID = 33;
  public static final int ANONYMOUS_GTID = 34;
  public static final int XA_PREPARE = 38;
  public static final int PARTIAL_ROWS = 39;
  public static final int PAYLOAD = 40;
  public static final int TAGGED_GTID = 42;

  static final int HEADER = 19;
  static final int TYPE_AT = 4;
  static final int SIZE_AT = 9;
  static final int END_AT = 13;

  /** Stops, variables and files of statements, earlier GTIDs, and the notes of a group. */
  private static final Set<Integer> WITHOUT_ROWS =
      Set.of(3, ROTATE, 5, 9, 11, 13, 14, FORMAT, 17, HEARTBEAT, 28, 29, 35, 36, 37, 41);

  private static final int FLAGS_AT = 17;
  private static final int OF_SESSION = 0x04;
  private static final int IGNORABLE = 0x80;
  private static final int COMPRESSION = 2;
  private static final int ZSTD = 0;

  /**
   * What starts a transaction.
   *
   * @param origin the server's UUID and any tag; empty if GTIDs are off
   * @param micros when this server committed it
   */
  public record Start(String origin, long number, long micros) {}

  public int type() {
    return bytes[TYPE_AT] & 0xff;
  }

  public long seconds() {
    return Bytes.little(ByteBuffer.wrap(bytes), 4);
  }

  /** Returns the offset in the file at which it starts. */
  public long start() {
    return end - bytes.length;
  }

  public boolean startsTransaction() {
    return type() == GTID || type() == ANONYMOUS_GTID || type() == TAGGED_GTID;
  }

  public boolean isIgnorable() {
    return WITHOUT_ROWS.contains(type()) || (bytes[FLAGS_AT] & IGNORABLE) != 0;
  }

  boolean isOfSession() {
    return (bytes[FLAGS_AT] & OF_SESSION) != 0;
  }

  ByteBuffer body() {
    return ByteBuffer.wrap(bytes, HEADER, length - HEADER).slice();
  }

  /** Returns the number by which a table map and its rows find each other. */
  public long tableId() {
    return Bytes.little(body(), 6);
  }

  public boolean hasSameBody(LogEvent other) {
    return body().equals(other.body());
  }

  public Start transaction() {
    ByteBuffer in = body();
    if (type() == TAGGED_GTID) {
      return tagged(Bytes.take(in, in.remaining()));
    }
    in.get(); // Flags.
    UUID server = new UUID(in.getLong(), in.getLong());
    long number = Bytes.little(in, 8);
    Bytes.skip(in, 17); // What a replica needs to apply it in parallel.
    long micros = Bytes.little(in, 7) & ~(1L << 55);
    return new Start(type() == GTID ? server.toString() : "", number, micros);
  }

  private static Start tagged(byte[] body) {
    try {
      GtidTaggedEventData data =
          new GtidTaggedEventDataDeserializer().deserialize(new ByteArrayInputStream(body));
      MySqlGtid gtid = data.getMySqlGtid();
      return new Start(
          gtid.getServerId() + ":" + gtid.getTag(),
          gtid.getTransactionId(),
          data.getImmediateCommitTimestamp());
    } catch (IOException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Returns whether an XA_PREPARE is a commit at once. */
  public boolean isOnePhase() {
    return body().get() != 0;
  }

  /** Returns the first event of a compressed transaction, or else this one. */
  public LogEvent firstInside() {
    List<LogEvent> first = new ArrayList<>();
    try {
      unpack(event -> Enough.unless(!first.add(event)));
    } catch (Enough found) {
      // The rest stays packed.
    }
    return first.get(0);
  }

  /** Gives the events of a compressed transaction one by one, or else this one. */
  public void unpack(Consumer<LogEvent> out) {
    if (type() != PAYLOAD) {
      out.accept(this);
      return;
    }
    ByteBuffer in = body();
    boolean compressed = true;
    for (long field = Bytes.packed(in); field != 0; field = Bytes.packed(in)) {
      ByteBuffer value = Bytes.part(in, Bytes.packed(in));
      compressed &= field != COMPRESSION || Bytes.packed(value) == ZSTD;
    }
    InputStream stored =
        new java.io.ByteArrayInputStream(bytes, HEADER + in.position(), in.remaining());
    try (InputStream events =
        compressed ? new BufferedInputStream(new ZstdInputStream(stored)) : stored) {
      for (byte[] head = events.readNBytes(HEADER);
          head.length > 0;
          head = events.readNBytes(HEADER)) {
        int size = (int) Bytes.little(ByteBuffer.wrap(head).position(SIZE_AT), 4);
        byte[] event = Arrays.copyOf(head, size);
        IOUtils.readFully(events, event, HEADER, size - HEADER);
        out.accept(new LogEvent(event, size, file, end));
      }
    } catch (IOException e) {
      throw new IllegalStateException("A compressed transaction in " + file + " is damaged", e);
    }
  }
}
