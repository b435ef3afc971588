package io.tablestream.mysql.internal.source;

import static java.util.Objects.requireNonNull;

import io.tablestream.TableName;
import io.tablestream.internal.model.Commit;
import io.tablestream.internal.model.RowChange;
import io.tablestream.internal.model.Selection;
import io.tablestream.internal.model.Table;
import io.tablestream.internal.model.TablePattern;
import io.tablestream.internal.model.Times;
import io.tablestream.internal.spi.Arrears;
import io.tablestream.internal.spi.Caller;
import io.tablestream.internal.spi.Cursor;
import io.tablestream.internal.spi.Doubt;
import io.tablestream.internal.spi.Findings;
import io.tablestream.internal.spi.History;
import io.tablestream.internal.spi.Log;
import io.tablestream.internal.spi.LogRange;
import io.tablestream.internal.spi.Moment;
import io.tablestream.internal.spi.Snapshot;
import io.tablestream.internal.support.Enough;
import io.tablestream.internal.support.Fatal;
import io.tablestream.internal.support.Retry;
import io.tablestream.mysql.internal.Server;
import io.tablestream.mysql.internal.binlog.Binlog;
import io.tablestream.mysql.internal.binlog.LogEvent;
import io.tablestream.mysql.internal.store.SharedSnapshot;
import io.tablestream.mysql.internal.types.Catalog;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The streams of a MySQL server. It keeps its log for a time, whatever they need. */
public final class MySqlHistory implements History {
  private final Server server;
  private final Consumer<String> notices;
  private final MySqlSource source;
  private final List<SharedSnapshot> pinned = new ArrayList<>();

  /** The place before the last transaction that a read has given changes of. */
  private @Nullable Place stopped;

  public MySqlHistory(Server server, Consumer<String> notices) {
    this.server = server;
    this.notices = notices;
    this.source = new MySqlSource(server, notices);
  }

  @Override
  public String identity() {
    return source.identity();
  }

  /** The server's settings decide for all tables. */
  @Override
  public Set<TableName> tracked() {
    return server.call(
        "read the catalog",
        sql ->
            new Survey(sql, server, new Findings()).checkSettings()
                ? Survey.candidates(sql).keySet()
                : Set.of());
  }

  @Override
  public void track(TableName table, boolean on) {
    if (on) {
      check(table, new Findings(new Caller.InSql("", "")));
    } else {
      notices.accept("MySQL logs the whole rows of all tables, so " + table + " stays tracked.");
    }
  }

  @Override
  public Table survey(String slot, TableName table) {
    Findings findings = new Findings(new Caller.InSql("", ""));
    Table found = check(table, findings);
    findings.notices().forEach(notices);
    return found;
  }

  private Table check(TableName table, Findings findings) {
    List<Table> found =
        source.survey(new Selection(List.of(TablePattern.exactly(table)), List.of()), "", findings);
    Fatal.ifAny(findings.problems());
    return found.get(0);
  }

  /** The shape is older than the place, so that any change of the table between raises a doubt. */
  @Override
  public Cursor follow(String slot, Table table, boolean followed) {
    return new Cursor(now(), shape(table));
  }

  private String shape(Table table) {
    return requireNonNull(Shape.of(server, List.of(table)).get(table.name()));
  }

  /** The log shows all DDL, so a read finds out if the table has had another shape since. */
  @Override
  public Cursor reachBack(Table table, Instant time) {
    Place place =
        server.call(
            "search the binary log",
            sql -> LogFiles.at(sql, server, time, "Name that time or a later one."));
    return new Cursor(new Moment(place.toString(), Times.micros(time)), shape(table));
  }

  @Override
  public Pin pin(String slot, List<Table> tables) {
    Server reader = server.another();
    SharedSnapshot snapshot = SharedSnapshot.of(reader);
    pinned.add(snapshot);
    Place before = new Window(server, tables, notices).open(List.of(reader)).before();
    return new Pin(before.toString(), snapshot.token());
  }

  @Override
  public void followOnly(String slot, Set<TableName> tables) {}

  @Override
  public Cursor keepRows(String slot, Table table, String name) {
    try (Server writer = server.another();
        Load load = new Load(server, 1)) {
      String doing = "store the rows of " + table.name();
      writer.run(doing, sql -> KeptRows.create(sql, name));
      Snapshot snapshot = load.take(List.of(table), notices);
      Moment moment = new Moment(snapshot.place(), server.call("read the time", LogFiles::clock));
      Commit commit = new Commit(snapshot.version(), moment.micros(), 0, 0);
      for (int left = snapshot.ranges().size(); left > 0; left--) {
        load.read(table, commit, block -> writer.run(doing, sql -> KeptRows.add(sql, name, block)));
      }
      return new Cursor(moment, requireNonNull(snapshot.shapes().get(table.name())));
    } catch (Doubt.Raised raised) {
      throw new Fatal(
          "The table " + raised.getMessage() + ".", "Then run the statement again.", raised);
    }
  }

  @Override
  public void readRows(Table table, String name, Moment kept, Consumer<RowChange> out) {
    Commit creation = new Commit(version(kept.place()) - 1, kept.micros(), 0, 0);
    server.run(
        "read the initial rows of " + table.name(),
        sql -> KeptRows.read(sql, table, name, creation, out));
  }

  @Override
  public void dropRows(String name) {
    server.run("drop the initial rows " + name, sql -> KeptRows.drop(sql, name));
  }

  @Override
  public Current describe(String slot, TableName table, String shape) {
    Shape.Seen now =
        server.call("read the catalog", sql -> Shape.read(sql, List.of(table))).get(table);
    Doubt doubt = Shape.parse(shape).doubt(table, now);
    if (doubt != null) {
      throw new Doubt.Raised(doubt);
    }
    return new Current(requireNonNull(now).table(), shape);
  }

  @Override
  public @Nullable String gap(String slot, String place) {
    return source.gap(slot, place);
  }

  @Override
  public Moment now() {
    String place = source.now();
    return new Moment(place, server.call("read the time", LogFiles::clock));
  }

  @Override
  public long version(String place) {
    return Place.parse(place).version();
  }

  @Override
  public String placeBefore(Commit commit, String other) {
    if (stopped == null || stopped.version() != commit.version()) {
      throw new IllegalStateException("No read has stopped at " + commit);
    }
    return stopped.toString();
  }

  /** The binary log expires whether or not it has been read, so none is held. */
  @Override
  public Arrears arrears(String slot, @Nullable String place) {
    return place == null ? Arrears.UNKNOWN : new Arrears(null, bytesAfter(place), null);
  }

  @Override
  public long bytesAfter(String place) {
    return server.call("list the binary logs", sql -> LogFiles.bytesAfter(sql, Place.parse(place)));
  }

  @Override
  public void read(String slot, Map<Table, Cursor> from, String until, Predicate<RowChange> out) {
    LogRange range = new LogRange(slot, from, until, this::version);
    if (range.isEmpty()) {
      return;
    }
    // Event by event, since only the decoder knows the GTIDs that placeBefore needs.
    Log.Request request = range.request(() -> {});
    long end = range.end();
    try (Decoder decoder = new Decoder(server, request, Map.of());
        Binlog log = Place.parse(request.place()).open(server, true)) {
      while (decoder.version() < end) {
        LogEvent event = log.next();
        if (event == null) {
          throw new Retry("The " + server + " has stopped sending its binary log.");
        }
        decoder.decode(event, change -> Enough.unless(give(change, decoder, out)));
      }
    } catch (Enough enough) {
      // Closing the connection has ended the read, even in the middle of a transaction.
    }
  }

  private boolean give(RowChange change, Decoder decoder, Predicate<RowChange> out) {
    if (change.sequence() == 0) {
      stopped = decoder.place();
    }
    return out.test(change);
  }

  @Override
  public String earliest(String slot) {
    return server
        .call(
            "list the binary logs",
            sql -> LogFiles.start(sql, LogFiles.sizes(sql).keySet().iterator().next()))
        .toString();
  }

  @Override
  public boolean isTaken(String slot) {
    return new Slot(server, slot).isTaken();
  }

  @Override
  public void release(String slot, String place) {}

  @Override
  public void drop(String slot) {}

  @Override
  public void close() {
    pinned.forEach(SharedSnapshot::close);
    source.close();
  }
}
