package io.tablestream.mysql.internal.source;

import static java.util.Objects.requireNonNull;

import io.tablestream.TableName;
import io.tablestream.internal.model.Commit;
import io.tablestream.internal.model.RowChange;
import io.tablestream.internal.spi.Log;
import io.tablestream.mysql.internal.Server;
import io.tablestream.mysql.internal.binlog.LogEvent;
import io.tablestream.mysql.internal.binlog.Query;
import io.tablestream.mysql.internal.ddl.Lineage;
import io.tablestream.mysql.internal.ddl.Statement;
import io.tablestream.mysql.internal.types.Charsets;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Finds where the log's transactions start and end, and keeps the place after the last. */
final class Decoder implements AutoCloseable {
  private final Charsets charsets;
  private final Changes changes;
  private final Prepared prepared;
  private final Tracker tracker;

  /** The event that has started the open transaction. */
  private @Nullable LogEvent first;

  /** Whether that has had a BEGIN. If not, it is one statement. */
  private boolean begun;

  private Prepared.@Nullable Branch branch;
  private String branchId = "";
  private long lastCommitMicros;

  private Consumer<Statement> statements = any -> {};

  /**
   * Takes the start from the request, and uses the connection only for questions.
   *
   * @param lineages of the tables whose older rows are to be lifted
   */
  Decoder(Server server, Log.Request request, Map<TableName, Lineage> lineages) {
    this.charsets = new Charsets(server.another());
    this.changes = new Changes(server, charsets, request, lineages);
    this.prepared = new Prepared(server, charsets);
    this.tracker =
        new Tracker(
            Place.parse(request.place()),
            server.call("read the settings", sql -> sql.text("SELECT @@server_uuid")));
  }

  /** Gives each statement, while {@link #version} is that of its commit. */
  void onStatement(Consumer<Statement> listener) {
    statements = listener;
  }

  boolean inTransaction() {
    return first != null;
  }

  /** Returns the place after the last whole transaction. */
  Place place() {
    return tracker.place();
  }

  /** Returns the version of that place. */
  long version() {
    return tracker.version();
  }

  long lastCommitMicros() {
    return lastCommitMicros;
  }

  void decode(LogEvent event, Consumer<RowChange> out) {
    if (event.startsTransaction()) {
      if (first != null) {
        throw new IllegalStateException("A transaction in " + event.file() + " has no end");
      }
      LogEvent.Start start = event.transaction();
      long id = start.origin().isEmpty() ? version() : start.number();
      changes.begin(new Commit(version(), start.micros(), id, 0));
      first = event;
      begun = false;
    } else if (first != null) {
      event.unpack(inner -> inTransaction(inner, out));
    } else {
      changes.accept(event, out);
      tracker.pass(event);
    }
  }

  private void inTransaction(LogEvent event, Consumer<RowChange> out) {
    if (branch != null) {
      inBranch(branch, event, out);
    } else if (event.type() == LogEvent.QUERY) {
      if (statement(Query.of(event, charsets), out)) {
        end(event);
      }
    } else {
      changes.accept(event, out);
      if (event.type() == LogEvent.XID || (event.type() == LogEvent.INCIDENT && !begun)) {
        end(event);
      }
    }
  }

  /** Returns whether it ends the transaction. */
  private boolean statement(Query query, Consumer<RowChange> out) {
    String text = query.text();
    if (text.equals("BEGIN")) {
      begun = true;
    } else if (text.startsWith(Prepared.START)) {
      begun = true;
      branchId = Prepared.id(text);
      branch = prepared.start(branchId, requireNonNull(first));
    } else if (text.startsWith("XA COMMIT ")) {
      commit(Prepared.id(text), out);
    } else if (text.startsWith("XA ROLLBACK ")) {
      prepared.rollBack(Prepared.id(text));
    } else {
      Statement statement = new Statement(query);
      statements.accept(statement);
      changes.statement(statement, out);
      begun |= statement.opensTransaction();
    }
    return !begun || text.equals("COMMIT") || text.equals("ROLLBACK");
  }

  /** Only the last event tells whether an XA transaction is committed at once. */
  private void inBranch(Prepared.Branch open, LogEvent event, Consumer<RowChange> out) {
    if (event.type() == LogEvent.XA_PREPARE) {
      if (event.isOnePhase()) {
        commit(branchId, out);
      }
      end(event);
    } else if (event.type() == LogEvent.QUERY
        && Query.of(event, charsets).text().matches("ROLLBACK|XA ROLLBACK .*")) {
      prepared.rollBack(branchId);
      end(event);
    } else {
      open.add(event);
    }
  }

  private void commit(String id, Consumer<RowChange> out) {
    if (!prepared.commit(id, requireNonNull(first), event -> changes.accept(event, out))) {
      changes.lost("may have been changed by the XA transaction " + id + ", whose file was purged");
    }
  }

  private void end(LogEvent last) {
    LogEvent.Start start = requireNonNull(first).transaction();
    lastCommitMicros = start.micros();
    tracker.count(start);
    tracker.pass(last);
    first = null;
    branch = null;
  }

  @Override
  public void close() {
    charsets.close();
  }
}
