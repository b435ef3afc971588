package io.tablestream.mongodb.internal;

import static java.util.Objects.requireNonNull;

import com.mongodb.MongoException;
import io.tablestream.TableName;
import io.tablestream.internal.model.Commit;
import io.tablestream.internal.model.LoadRows;
import io.tablestream.internal.model.Selection;
import io.tablestream.internal.model.Table;
import io.tablestream.internal.model.Times;
import io.tablestream.internal.spi.Cursor;
import io.tablestream.internal.spi.Doubt;
import io.tablestream.internal.spi.Findings;
import io.tablestream.internal.spi.Log;
import io.tablestream.internal.spi.Moment;
import io.tablestream.internal.spi.Range;
import io.tablestream.internal.spi.Snapshot;
import io.tablestream.internal.spi.Source;
import io.tablestream.internal.support.Fatal;
import io.tablestream.internal.support.Retry;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.bson.BsonDocument;
import org.bson.BsonInt32;
import org.jspecify.annotations.Nullable;

/** A replica set as a source. It is only read: nothing is made in it, and nothing is held. */
final class MongoDbSource implements Source {
  /** A lost position fails at the oplog's first entry. The rest need not be read. */
  private static final int PROBE_MILLIS = 500;

  private final Server server;
  private List<Table> surveyed = List.of();

  MongoDbSource(Server server) {
    this.server = server;
  }

  /** Replica sets may share a name, but their collections' shapes still tell them apart. */
  @Override
  public String identity() {
    return "mongodb:" + server.state().set();
  }

  @Override
  public String instance() {
    return "mongodb:" + server.state().host();
  }

  @Override
  public String defaultSchema() {
    return server.database();
  }

  @Override
  public List<Table> survey(Selection selection, String slot, Findings findings) {
    surveyed = new Survey(server, findings).make(selection);
    return surveyed;
  }

  @Override
  public List<TableName> names(Selection selection) {
    return new Survey(server, new Findings()).make(selection).stream().map(Table::name).toList();
  }

  /** A snapshot is only a cluster time, so there can be any number. */
  @Override
  public void surveySnapshot(String slot, Findings findings) {}

  @Override
  public @Nullable String gap(String slot, String place) {
    Place from = Place.parse(place);
    if (from.version() > server.state().end().version()) {
      return "the oplog ends before its position, as it does after a restore from a backup";
    }
    return new Rights(server).anyWatchable().filter(scope -> isLost(scope, from)).isPresent()
        ? Errors.ROLLED_OVER
        : null;
  }

  /** Opens a change stream, since to read the oplog itself needs more rights. */
  private boolean isLost(Scope scope, Place from) {
    try (Batches probe = new Batches(server, scope.host())) {
      probe.open(
          scope
              .watch(
                  new BsonDocument("startAtOperationTime", from.last()),
                  List.of(new BsonDocument("$project", Server.command("_id", 1))),
                  1)
              .append("maxTimeMS", new BsonInt32(PROBE_MILLIS)));
      return false;
    } catch (MongoException e) {
      if (e.getCode() != Errors.HISTORY_LOST && e.getCode() != Errors.TIME_LIMIT) {
        throw server.explain(e, "check the oplog");
      }
      return e.getCode() == Errors.HISTORY_LOST;
    }
  }

  @Override
  public List<Doubt> doubts(String slot, Map<TableName, String> shapes) {
    return SourceCollection.doubts(server, shapes);
  }

  @Override
  public void acquire(String slot, BooleanSupplier mayTakeOver) {
    Slot.acquire(server, slot, mayTakeOver);
  }

  /** Every {@link Slot} ends with its connection. */
  @Override
  public void holdTemporarily() {}

  /** The oplog shows every collection, so only the shapes are left to take. */
  @Override
  public Map<TableName, String> publish(String slot, List<Table> tables) {
    List<TableName> names = tables.stream().map(Table::name).toList();
    Map<TableName, SourceCollection> found = SourceCollection.find(server, names);
    Map<TableName, String> shapes = new HashMap<>();
    for (TableName name : names) {
      SourceCollection collection = found.get(name);
      if (collection == null) {
        throw new Retry("The collection " + name + " was dropped just as the job started.");
      }
      shapes.put(name, collection.shape());
    }
    return shapes;
  }

  @Override
  public String attach(String slot) {
    return now();
  }

  /** Reads the surveyed collections' changes from just before the time. */
  @Override
  public String placeAt(Instant time) {
    Server.State now = server.state();
    if (time.isAfter(Times.instant(now.micros()))) {
      throw new Fatal(
          "The start %s is in the future: the source's time is %s."
              .formatted(time, Times.instant(now.micros())),
          "Name an earlier time, and check its zone.");
    }
    Place early = justBefore(time, "Name a later time, or use --start initial.");
    AtomicReference<Place> start = new AtomicReference<>(now.end());
    Map<TableName, String> shapes = publish("", surveyed);
    Map<Table, Cursor> from = new HashMap<>();
    for (Table table : surveyed) {
      from.put(
          table,
          new Cursor(new Moment(early.toString(), 0), requireNonNull(shapes.get(table.name()))));
    }
    try {
      MongoDbLog.read(
          server,
          from,
          now.end().toString(),
          change -> {
            boolean later = change.commitTime().isAfter(time);
            if (later) {
              start.set(new Place(change.commitVersion()));
            }
            return !later;
          });
    } catch (Doubt.Raised raised) {
      throw new Fatal(
          "The collection " + raised.getMessage() + ".",
          "Name a later time, or use --start initial.",
          raised);
    }
    return requireNonNull(start.get()).toString();
  }

  /** Returns a place before all commits after a past time. A cluster time counts only seconds. */
  Place justBefore(Instant time, String remedy) {
    Place early = Place.of(Math.max(1, time.getEpochSecond() - 1), 1);
    Place end = server.state().end();
    if (early.version() >= end.version()) {
      return end;
    }
    if (gap("", early.toString()) != null) {
      throw new Fatal("The oplog no longer reaches back to " + time + ".", remedy);
    }
    return early;
  }

  @Override
  public Snapshot snapshot(String slot, List<Table> tables, boolean anew) {
    // The shapes come first, so that any later change of a collection raises a doubt.
    Map<TableName, String> shapes = publish(slot, tables);
    Server.State state = server.state();
    List<Range> ranges = new ArrayList<>();
    for (Table table : tables) {
      ranges.addAll(
          server.call(
              "sample " + table.name(), () -> Loader.ranges(server, table.name(), state.end())));
    }
    return new Snapshot(
        state.end().toString(),
        state.end().version() - 1,
        state.micros(),
        ranges,
        shapes,
        () -> {});
  }

  @Override
  public void read(Table table, Range range, Commit snapshot, Consumer<LoadRows> out) {
    Loader.read(server, table, range, snapshot, out);
  }

  @Override
  public String now() {
    return server.state().end().toString();
  }

  @Override
  public Log log(Log.Request request) {
    return new MongoDbLog(server, request, Long.MAX_VALUE);
  }

  /** The oplog rolls over by its size and age, whoever reads it. */
  @Override
  public void release(String slot, String place) {}

  @Override
  public boolean drop(String slot) {
    return false;
  }

  @Override
  public void close() {
    server.close();
  }
}
