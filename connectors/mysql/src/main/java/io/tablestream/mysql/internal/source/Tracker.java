package io.tablestream.mysql.internal.source;

import io.tablestream.mysql.internal.binlog.Gtids;
import io.tablestream.mysql.internal.binlog.LogEvent;
import org.jspecify.annotations.Nullable;

/** A {@link Place} that moves along the log. */
final class Tracker {
  private final String reading;
  private final @Nullable Gtids gtids;
  private String server;
  private String file;
  private long offset;

  /** Takes the UUID of the server whose log is read. */
  Tracker(Place start, String reading) {
    this.reading = reading;
    this.gtids = start.gtids() == null ? null : new Gtids(start.gtids());
    this.server = start.server();
    this.file = start.file();
    this.offset = start.offset();
  }

  void count(LogEvent.Start transaction) {
    if (gtids != null && !transaction.origin().isEmpty()) {
      gtids.add(transaction.origin(), transaction.number(), transaction.number());
    }
  }

  /**
   * Moves behind an event. A read by GTIDs starts at the head of a file, so it never moves back.
   */
  void pass(LogEvent event) {
    boolean sameFile = server.equals(reading) && file.equals(event.file());
    if (sameFile
        ? event.end() > offset
        : !server.equals(reading)
            || Place.ordinal(event.file(), event.end()) > Place.ordinal(file, offset)) {
      server = reading;
      file = event.file();
      offset = event.end();
    }
  }

  long version() {
    return gtids == null ? Place.ordinal(file, offset) : Place.versionAfter(gtids);
  }

  Place place() {
    return new Place(server, file, offset, gtids == null ? null : gtids.toString());
  }
}
