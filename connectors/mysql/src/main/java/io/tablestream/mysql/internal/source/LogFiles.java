package io.tablestream.mysql.internal.source;

import static java.util.Objects.requireNonNull;

import io.tablestream.internal.model.Times;
import io.tablestream.internal.support.Fatal;
import io.tablestream.jdbc.internal.Sql;
import io.tablestream.mysql.internal.Server;
import io.tablestream.mysql.internal.binlog.Binlog;
import io.tablestream.mysql.internal.binlog.Gtids;
import io.tablestream.mysql.internal.binlog.LogEvent;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What the server still has of its binary log. */
final class LogFiles {
  /** The log shows a transaction a moment before the server counts it as executed. */
  private static final int COMMIT_SECONDS = 2;

  private LogFiles() {}

  /** Returns the size of each file, the oldest first. */
  static Map<String, Long> sizes(Sql sql) throws SQLException {
    Map<String, Long> sizes = new LinkedHashMap<>();
    sql.list("SHOW BINARY LOGS", row -> Map.entry(row.getString(1), row.getLong(2)))
        .forEach(file -> sizes.put(file.getKey(), file.getValue()));
    return sizes;
  }

  /** Returns the files, the newest first. */
  static List<String> backwards(Sql sql) throws SQLException {
    List<String> files = new ArrayList<>(sizes(sql).keySet());
    Collections.reverse(files);
    return files;
  }

  /** Returns why the log cannot be read from a place, if it cannot. */
  static Optional<String> gap(Sql sql, Place place) throws SQLException {
    Place now = Place.current(sql);
    boolean sameServer = now.server().equals(place.server());
    if ((now.gtids() == null) != (place.gtids() == null)) {
      return Optional.of("the source server's gtid_mode has changed");
    }
    if (sameServer && now.ordinal() < place.ordinal()) {
      return Optional.of("the binary log was reset, or has lost its end");
    }
    if (place.gtids() == null) {
      if (!sameServer) {
        return Optional.of("the source is another server now, and GTIDs are off");
      }
      return sizes(sql).containsKey(place.file())
          ? Optional.empty()
          : Optional.of("the binary log " + place.file() + " was purged");
    }
    String purged = sql.text("SELECT gtid_subtract(@@gtid_purged, ?)", place.gtids());
    if (!purged.isEmpty()) {
      return Optional.of("the binary log no longer holds the transactions " + new Gtids(purged));
    }
    if (sql.is("SELECT gtid_subset(?, @@gtid_executed)", place.gtids())
        || !sql.is("SELECT wait_for_executed_gtid_set(?, ?)", place.gtids(), COMMIT_SECONDS)) {
      return Optional.empty();
    }
    return Optional.of(
        "the source server lacks the transactions %s, which were read before"
            .formatted(
                new Gtids(sql.text("SELECT gtid_subtract(?, @@gtid_executed)", place.gtids()))));
  }

  /** Returns the place at the start of a file. */
  static Place start(Sql sql, String file) throws SQLException {
    Place now = Place.current(sql);
    String before =
        now.gtids() == null
            ? null
            : // A file's header lacks the transactions that the server has from a restored dump.
            new Gtids(
                    sql.text(
                        "SELECT gtid_subtract(concat(?, ',', @@gtid_purged), '')",
                        sql.<String>one(
                            "SHOW BINLOG EVENTS IN ? LIMIT 1, 1", r -> r.getString("Info"), file)))
                .toString();
    return new Place(now.server(), file, Binlog.FIRST, before);
  }

  static long bytesAfter(Sql sql, Place place) throws SQLException {
    long from = place.server().equals(Place.current(sql).server()) ? place.ordinal() : 0;
    long bytes = 0;
    for (Map.Entry<String, Long> file : sizes(sql).entrySet()) {
      long end = Place.ordinal(file.getKey(), file.getValue());
      bytes += Math.min(file.getValue(), Math.max(0, end - from));
    }
    return bytes;
  }

  /** Returns the server's time in microseconds. */
  static long clock(Sql sql) throws SQLException {
    return sql.one("SELECT unix_timestamp(now(6)) * 1000000", row -> row.getLong(1));
  }

  /**
   * Returns the place just before the first commit after a time.
   *
   * @param remedy what to do if the log no longer reaches that far
   */
  static Place at(Sql sql, Server server, Instant time, String remedy) throws SQLException {
    Instant now = Times.instant(clock(sql));
    if (time.isAfter(now)) {
      throw new Fatal(
          "--start %s is in the future: the source's time is %s.".formatted(time, now),
          "Name an earlier time, and check its zone.");
    }
    Instant begun = now;
    for (String file : backwards(sql)) {
      try (Binlog log = Binlog.from(server, file, Binlog.FIRST, false)) {
        log.next(); // It names the file, and the next one says when that was begun.
        begun = Instant.ofEpochSecond(requireNonNull(log.next()).seconds() + 1);
        if (!begun.isAfter(time)) {
          return find(log, start(sql, file), Times.micros(time));
        }
      }
    }
    throw new Fatal(
        "The binary log of the %s no longer holds the changes since %s. The earliest time is %s."
            .formatted(server, time, begun),
        remedy);
  }

  private static Place find(Binlog log, Place start, long micros) {
    Tracker tracker = new Tracker(start, start.server());
    for (LogEvent event = log.next(); event != null; event = log.next()) {
      if (event.startsTransaction()) {
        if (event.transaction().micros() > micros) {
          break;
        }
        tracker.count(event.transaction());
      }
      tracker.pass(event);
    }
    return tracker.place();
  }
}
