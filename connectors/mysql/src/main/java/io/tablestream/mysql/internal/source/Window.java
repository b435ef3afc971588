package io.tablestream.mysql.internal.source;

import static java.util.stream.Collectors.joining;

import io.tablestream.TableName;
import io.tablestream.internal.model.RowChange;
import io.tablestream.internal.model.Table;
import io.tablestream.internal.spi.Doubt;
import io.tablestream.internal.spi.Log;
import io.tablestream.internal.support.Enough;
import io.tablestream.internal.support.FailurePoint;
import io.tablestream.internal.support.Retry;
import io.tablestream.internal.support.Wait;
import io.tablestream.jdbc.internal.Sql;
import io.tablestream.mysql.internal.Server;
import io.tablestream.mysql.internal.binlog.Binlog;
import io.tablestream.mysql.internal.binlog.LogEvent;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Opens snapshots on several connections, and finds the place that they stand for. MySQL neither
 * shares a snapshot nor tells its place, and a lock on all tables can make the application's
 * transactions fail. But each snapshot lies between a place before and a place after, and the log
 * between the two, as an {@link Overlay}, takes them all to the later one.
 */
final class Window {
  private static final long MOST_BYTES = 32 << 20;
  private static final int BYTES_OF_ENTRY = 128;
  private static final Set<Integer> LOCK_NOT_TAKEN = Set.of(1205, 1213);
  private static final Set<Integer> DENIED = Set.of(1044, 1227);
  private static final Duration AFTER_LOCK_WAIT = Duration.ofSeconds(1);

  /**
   * The place, and what makes each changed table's snapshots match it.
   *
   * @param before every snapshot holds all before it, and of a table without a key nothing after
   */
  record Found(Place before, Place place, long micros, Map<TableName, Overlay> overlays) {}

  private final Server server;
  private final List<Table> tables;
  private final Wait wait;

  /**
   * The tables without a key that were written during an earlier try. The log does not tell how
   * often a snapshot holds a row of theirs, so their writers must wait for a moment.
   */
  private final Set<TableName> toLock = new LinkedHashSet<>();

  private long bytes;
  private boolean usable;
  private boolean starved;

  Window(Server server, List<Table> tables, Consumer<String> notices) {
    this.server = server;
    this.tables = tables;
    this.wait = new Wait(notices);
  }

  /** Leaves each of the connections in a snapshot. */
  Found open(List<Server> readers) {
    while (true) {
      readers.forEach(reader -> reader.run("take a snapshot", sql -> sql.execute("ROLLBACK")));
      Found found = attempt(readers);
      if (found != null) {
        return found;
      }
      wait.pause(
          toLock.isEmpty()
              ? "Waiting for a moment without DDL or a large commit, to take a snapshot."
              : "Waiting for the open transactions that write to %s, which has no primary key."
                  .formatted(toLock.stream().map(TableName::toString).collect(joining(" or "))));
    }
  }

  private @Nullable Found attempt(List<Server> readers) {
    List<Server> locks = new ArrayList<>();
    Place before;
    Place after;
    long micros;
    try {
      // A connection for each, since the server would end a deadlock at the application's cost.
      for (TableName table : toLock) {
        Server holder = server.another();
        locks.add(holder);
        if (!holder.call("lock the table " + table, sql -> lock(sql, table))) {
          locks.forEach(Server::close);
          Retry.pause(AFTER_LOCK_WAIT);
          return null;
        }
      }
      before = server.call("read the log's position", Window::committed);
      for (Server reader : readers) {
        reader.run(
            "take a snapshot",
            sql -> sql.execute("START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY"));
        FailurePoint.SNAPSHOT_OPENED.pass();
      }
      micros = server.call("read the time", LogFiles::clock);
      after = server.call("read the log's position", Place::current);
      locks.forEach(holder -> holder.run("keep a table locked", sql -> sql.execute("DO 0")));
    } finally {
      locks.forEach(Server::close);
    }
    return read(before, after, micros);
  }

  /** LOCK TABLES gives way to writers, so it can starve. FLUSH does not, but needs a right more. */
  private boolean lock(Sql sql, TableName table) throws SQLException {
    boolean flush = starved;
    sql.execute("SET lock_wait_timeout = 1");
    server.limitSilence(sql); // Or a frozen connection would keep the application from writing.
    try {
      sql.execute(
          (flush ? "FLUSH TABLES %s WITH READ LOCK" : "LOCK TABLES %s READ")
              .formatted(Sql.quote(table)));
      return true;
    } catch (SQLException e) {
      if (LOCK_NOT_TAKEN.contains(e.getErrorCode())
          || (flush && DENIED.contains(e.getErrorCode()))) {
        starved = !flush;
        return false;
      }
      throw e;
    }
  }

  /**
   * Returns a place before which every commit is visible. A file's end may be ahead of that, but
   * the server starts a new file only when all that the old one holds is committed.
   */
  private static Place committed(Sql sql) throws SQLException {
    Place end = Place.current(sql);
    if (end.gtids() != null) {
      return end;
    }
    sql.execute("FLUSH BINARY LOGS");
    return new Place(end.server(), Place.current(sql).file(), Binlog.FIRST, null);
  }

  private @Nullable Found read(Place before, Place after, long micros) {
    Map<TableName, Overlay> overlays = new HashMap<>();
    bytes = 0;
    usable = true;
    Log.Request request =
        new Log.Request("", before.toString(), tables, Map.of(), Map.of(), false, () -> {});
    try (Decoder decoder = new Decoder(server, request, Map.of());
        Binlog log = before.open(server, false)) {
      for (LogEvent event = log.next(); event != null; event = log.next()) {
        // The server passes over what is read already, so its first transaction may lie beyond.
        if (event.startsTransaction()
            && Place.ordinal(event.file(), event.start()) >= after.ordinal()) {
          break;
        }
        decoder.decode(event, change -> add(change, overlays));
      }
      return usable ? new Found(before, decoder.place(), micros, overlays) : null;
    } catch (Enough tooMuch) {
      return null;
    } catch (Doubt.Raised raised) {
      throw new Retry(raised.doubt().notice());
    }
  }

  private void add(RowChange change, Map<TableName, Overlay> overlays) {
    bytes += change.row().length + BYTES_OF_ENTRY;
    Enough.unless(!change.isTruncate() && bytes < MOST_BYTES);
    if (change.definition().isKeyed()) {
      overlays.computeIfAbsent(change.table(), any -> new Overlay(change.definition())).add(change);
    } else {
      toLock.add(change.table());
      usable = false;
    }
  }
}
