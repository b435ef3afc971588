package io.tablestream.postgres.internal.source;

import io.tablestream.TableName;
import io.tablestream.internal.model.RowChange;
import io.tablestream.internal.model.Table;
import io.tablestream.internal.spi.Log;
import io.tablestream.postgres.internal.Server;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.function.Consumer;

/** A slot's changes, in whole transactions. */
final class PostgresLog implements Log {
  private final Server server;
  private final Place start;
  private final CatalogWatch catalog;
  private final Decoder decoder;
  private final Receiver receiver;
  private final long loadedVersion;
  private final long end;
  private long lsn;
  private long asOf;

  /** What is left of a chunk after the transaction that a poll ended with. */
  private final Deque<ByteBuffer> messages = new ArrayDeque<>();

  private long lsnAfterMessages;

  /** The end of the server's log at a moment; once we have read that far, we are as of then. */
  private long sampledLsn;

  private long sampledMicros;

  /**
   * Reads the request's slot or a copy of it, on a replication connection that it closes.
   *
   * @param end no commit at or after this LSN is decoded. Only a stream's read has one.
   * @param lifts see {@link io.tablestream.internal.spi.History#liftRows}
   */
  PostgresLog(
      Server server, Request request, Server replication, String slot, long end, boolean lifts) {
    this.server = server;
    this.end = end;
    this.loadedVersion = request.loaded().values().stream().reduce(0L, Math::max);
    this.lsn = Place.parse(request.place()).lsn();
    this.start = server.call("read the log's position", Place::current);
    this.catalog = new CatalogWatch(server, request, lifts);
    this.decoder = new Decoder(request, catalog, end != Long.MAX_VALUE);
    this.receiver =
        new Receiver(
            replication,
            slot,
            server.call("read the catalog", sql -> GivenPublication.asOption(sql, request.slot())),
            lsn,
            request.tables().stream().anyMatch(Table::binary),
            request.wake());
  }

  /** Ends at the first transaction's end after a chunk's worth, so that a barrier need not wait. */
  @Override
  public boolean poll(Consumer<RowChange> out) {
    if (messages.isEmpty() && !nextChunk(false)) {
      return false;
    }
    int left = messages.size();
    while (left > 0 || decoder.inTransaction()) {
      ByteBuffer message = messages.peek();
      if (message == null) {
        nextChunk(true);
      } else if (Decoder.beginsAfter(message, end - 1)) {
        lsn = end;
        return true;
      } else if (lsn <= loadedVersion && Decoder.beginsAfter(message, loadedVersion)) {
        lsn = loadedVersion + 1;
        return true;
      } else {
        lsn = Math.max(lsn, decoder.decode(messages.remove(), out));
        left--;
      }
    }
    if (messages.isEmpty()) {
      lsn = Math.max(lsn, lsnAfterMessages);
    }
    return true;
  }

  private boolean nextChunk(boolean wait) {
    Receiver.Chunk chunk = receiver.next(wait);
    if (chunk != null) {
      messages.addAll(chunk.messages());
      lsnAfterMessages = chunk.lsn();
    }
    return chunk != null;
  }

  @Override
  public String place() {
    return start.at(lsn).toString();
  }

  @Override
  public boolean hasReached(String place) {
    return lsn >= Place.parse(place).lsn();
  }

  @Override
  public boolean takeBeacon() {
    return decoder.takeBeacon();
  }

  @Override
  public long asOf() {
    asOf =
        Math.max(asOf, Math.max(decoder.lastCommitMicros(), lsn >= sampledLsn ? sampledMicros : 0));
    return asOf;
  }

  @Override
  public void verify() {
    catalog.verify();
    if (lsn >= sampledLsn) {
      asOf = asOf();
      server.run(
          "read the log's position",
          sql -> {
            sampledMicros = PostgresSource.clock(sql);
            sampledLsn = Place.current(sql).lsn();
          });
    }
  }

  @Override
  public Map<TableName, String> takeShapes() {
    return catalog.takeChanged();
  }

  @Override
  public void release(String place) {
    receiver.release(Place.parse(place).lsn());
  }

  @Override
  public void close() {
    receiver.close();
  }
}
