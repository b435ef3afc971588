package io.tablestream.mysql.internal.source;

import static java.util.Objects.requireNonNull;

import io.tablestream.mysql.internal.Server;
import io.tablestream.mysql.internal.binlog.Binlog;
import io.tablestream.mysql.internal.binlog.LogEvent;
import io.tablestream.mysql.internal.binlog.Query;
import io.tablestream.mysql.internal.types.Charsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The XA transactions whose rows the log has shown, and whose outcome it has not. A small one is
 * kept in memory; any other is read again at its commit, so a place need not remember them.
 */
final class Prepared {
  static final String START = "XA START ";

  private static final long MOST_BYTES = 8 << 20;

  private final Server server;
  private final Charsets charsets;
  private final Map<String, Branch> byId = new HashMap<>();
  private long bytes;

  /** One transaction up to its XA PREPARE. */
  final class Branch {
    private final String file;
    private final long offset;
    private @Nullable List<LogEvent> events = new ArrayList<>();

    private Branch(LogEvent first) {
      this.file = first.file();
      this.offset = first.start();
    }

    void add(LogEvent event) {
      if (events != null) {
        events.add(event);
        bytes += event.length();
        if (bytes > MOST_BYTES) {
          forget();
        }
      }
    }

    private void forget() {
      if (events != null) {
        bytes -= events.stream().mapToLong(LogEvent::length).sum();
        events = null;
      }
    }

    private void replay(Consumer<LogEvent> out) {
      if (events != null) {
        events.forEach(out);
        forget();
        return;
      }
      try (Binlog log = Binlog.from(server, file, offset, false)) {
        AtomicBoolean prepared = new AtomicBoolean();
        while (!prepared.get()) {
          requireNonNull(log.next(), "The log ends inside an XA transaction")
              .unpack(
                  event -> {
                    prepared.set(event.type() == LogEvent.XA_PREPARE);
                    if (!event.startsTransaction()) {
                      out.accept(event);
                    }
                  });
        }
      }
    }
  }

  Prepared(Server server, Charsets charsets) {
    this.server = server;
    this.charsets = charsets;
  }

  /** Takes the id as the log spells it, and the event that starts the transaction. */
  Branch start(String id, LogEvent first) {
    rollBack(id);
    Branch branch = new Branch(first);
    byId.put(id, branch);
    return branch;
  }

  void rollBack(String id) {
    Optional.ofNullable(byId.remove(id)).ifPresent(Branch::forget);
  }

  /**
   * Gives a transaction's events.
   *
   * @param commit the event that starts its commit
   * @return false if the log no longer holds them
   */
  boolean commit(String id, LogEvent commit, Consumer<LogEvent> out) {
    if (!byId.containsKey(id)) {
      for (String file : server.call("list the binary logs", LogFiles::backwards)) {
        if (!byId.containsKey(id) && Place.ordinal(file, 0) <= Place.ordinal(commit.file(), 0)) {
          search(file, file.equals(commit.file()) ? commit.start() : Long.MAX_VALUE);
        }
      }
    }
    Branch branch = byId.remove(id);
    if (branch != null) {
      branch.replay(out);
    }
    return branch != null;
  }

  /** Notes all that a file leaves prepared at an offset, so that one search serves them all. */
  private void search(String file, long until) {
    Map<String, LogEvent> open = new HashMap<>();
    try (Binlog log = Binlog.from(server, file, Binlog.FIRST, false)) {
      LogEvent first = null;
      String last = "";
      for (LogEvent event = log.next();
          event != null && event.file().equals(file) && event.end() <= until;
          event = log.next()) {
        if (event.startsTransaction()) {
          first = event;
        } else if (first != null) {
          last = note(first, event.firstInside(), open);
          first = null;
        } else if (event.type() == LogEvent.XA_PREPARE && event.isOnePhase()) {
          open.remove(last);
        }
      }
    }
    open.forEach(
        (id, first) -> {
          if (!byId.containsKey(id)) {
            start(id, first).forget();
          }
        });
  }

  /** Returns the transaction's XA id, if it has one. */
  private String note(LogEvent first, LogEvent second, Map<String, LogEvent> open) {
    String text = second.type() == LogEvent.QUERY ? Query.of(second, charsets).text() : "";
    String id = text.startsWith("XA ") ? id(text) : "";
    if (text.startsWith(START)) {
      open.put(id, first);
    } else {
      open.remove(id);
    }
    return id;
  }

  /** Returns the id in an XA statement of the log. */
  static String id(String statement) {
    return statement.split(" ", 3)[2];
  }
}
