package io.tablestream.mongodb.internal;

import io.tablestream.TableName;
import io.tablestream.internal.model.Commit;
import io.tablestream.internal.model.RowChange;
import io.tablestream.internal.model.Table;
import io.tablestream.internal.spi.Cursor;
import io.tablestream.internal.spi.Log;
import io.tablestream.internal.spi.LogRange;
import io.tablestream.internal.support.Fatal;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** A change stream, in whole transactions. A transaction is all the events of one cluster time. */
final class MongoDbLog implements Log {
  private final Server server;
  private final Map<TableName, String> shapes;
  private final Decoder decoder;
  private final Receiver receiver;
  private final long loadedVersion;
  private final long end;

  /** Every commit of a lower version has been emitted. */
  private long place;

  private long toldPlace;
  private long asOf;

  /** What is left of a chunk, and the version below which no later chunk has an event. */
  private final Deque<Event> events = new ArrayDeque<>();

  private long reached;

  /** The end of the oplog at a moment; once we have read that far, we are as of then. */
  private Server.State sample;

  /** Emits no commit whose version is {@code end} or higher. */
  MongoDbLog(Server server, Request request, long end) {
    this.server = server;
    this.shapes = request.shapes();
    this.end = end;
    this.loadedVersion = request.loaded().values().stream().reduce(0L, Math::max);
    this.place = Place.parse(request.place()).version();
    this.toldPlace = place;
    this.sample = server.state();
    this.decoder = new Decoder(request, this::verify);
    this.receiver = new Receiver(server.another(), request, end);
  }

  /** See {@link History#read}. */
  static void read(Server server, Map<Table, Cursor> from, String until, Predicate<RowChange> out) {
    LogRange range = new LogRange("", from, until, place -> Place.parse(place).version());
    range.read(request -> new MongoDbLog(server, request, range.end()), out);
  }

  /** Ends at the first transaction's end after a chunk's worth, so that a barrier need not wait. */
  @Override
  public boolean poll(Consumer<RowChange> out) {
    if (events.isEmpty() && !nextChunk(false)) {
      return false;
    }
    long limit = place <= loadedVersion ? Math.min(end, loadedVersion + 1) : end;
    int left = events.size();
    Commit open = null;
    while (true) {
      Event event = events.peek();
      long ahead = event == null ? reached : Place.before(event.time()).version();
      if (open == null || ahead > open.version()) {
        place = Math.max(place, Math.min(ahead, end));
        if (open != null) {
          asOf = Math.max(asOf, open.micros());
        }
        if (event == null || left <= 0 || ahead >= limit) {
          return true;
        }
        if (ahead < place) {
          throw new Fatal(
              "The %s has sent a change of %s after it had shown that time to be read."
                  .formatted(server, new Place(ahead)),
              "Load all collections again, and report this as a bug.");
        }
        open = new Commit(ahead, event.micros(), event.time().getValue(), 0);
      }
      if (event == null) {
        nextChunk(true);
      } else {
        decoder.decode(events.remove(), open, out);
        left--;
      }
    }
  }

  private boolean nextChunk(boolean wait) {
    Receiver.Chunk chunk = receiver.next(wait);
    if (chunk != null) {
      events.addAll(chunk.events());
      reached = chunk.reached();
    }
    return chunk != null;
  }

  @Override
  public String place() {
    return new Place(place).toString();
  }

  @Override
  public boolean hasReached(String other) {
    return place >= Place.parse(other).version();
  }

  /** {@link Source#now} writes no beacon, so any place may be one that somebody waits for. */
  @Override
  public boolean takeBeacon() {
    boolean moved = place > toldPlace;
    toldPlace = place;
    return moved;
  }

  @Override
  public long asOf() {
    if (place >= sample.end().version()) {
      asOf = Math.max(asOf, sample.micros());
    }
    return asOf;
  }

  @Override
  public void verify() {
    SourceCollection.verify(server, shapes);
    if (place >= sample.end().version()) {
      asOf = asOf();
      sample = server.state();
    }
  }

  /** A collection's shape never changes harmlessly. */
  @Override
  public Map<TableName, String> takeShapes() {
    return Map.of();
  }

  /** The oplog rolls over by its size and age, whoever reads it. */
  @Override
  public void release(String before) {}

  @Override
  public void close() {
    receiver.close();
  }
}
