package io.tablestream.mysql.internal.store;

import io.tablestream.TableStreamException;
import io.tablestream.internal.support.Fatal;
import io.tablestream.jdbc.internal.Database;
import io.tablestream.jdbc.internal.Sql;
import io.tablestream.jdbc.internal.store.Markers;
import io.tablestream.jdbc.internal.store.Transaction;
import io.tablestream.jdbc.internal.store.Trouble;
import io.tablestream.mysql.internal.Errors;
import io.tablestream.mysql.internal.Server;
import java.sql.SQLException;
import java.util.Objects;
import java.util.Set;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * A connection for users' statements. It is made anew after it was lost, or ended by an interrupt.
 */
final class StoreConnection implements Database {
  /** A value is missing, or breaks a CHECK. Their states do not say so. */
  private static final Set<Integer> CONSTRAINTS = Set.of(1364, 3819);

  private static final Set<Integer> VALUES = Set.of(1265, 1366, 1411, 3140, 3141);
  private static final Set<Integer> DEPENDENTS = Set.of(3730);
  private static final Set<Integer> RIGHTS = Set.of(1044, 1142, 1143, 1227, 1370);

  private volatile Server server;
  private long session;

  StoreConnection(Server server) {
    this.server = server;
  }

  @Override
  public <T extends @Nullable Object> T use(Sql.Work<T> work) throws SQLException {
    Trouble.ifCancelled();
    if (server.use(sql -> sql.connection().isClosed())) {
      server.close();
      server = server.another();
      session = 0;
    }
    try {
      if (session == 0) {
        session = server.use(sql -> sql.one("SELECT connection_id()", row -> row.getLong(1)));
      }
      return server.use(work);
    } finally {
      if (Thread.currentThread().isInterrupted()) {
        end();
      }
    }
  }

  /** The server would go on with the statement of a client that is gone, and keep its locks. */
  private void end() {
    long ended = session;
    session = 0;
    server.close();
    if (ended != 0) {
      Thread.interrupted();
      try (Server other = server.another()) {
        IOUtils.closeQuietly(() -> other.use(sql -> sql.execute("KILL " + ended)));
      } finally {
        Thread.currentThread().interrupt();
      }
    }
  }

  @Override
  public TableStreamException explain(SQLException error, String doing) {
    return explain(server, error, doing);
  }

  static TableStreamException explain(Server server, SQLException error, String doing) {
    String message =
        "Cannot %s in the %s: %s"
            .formatted(
                doing,
                server,
                Errors.describe(error).replaceAll("\"?" + Transaction.HIDDEN + "\\w+\"?\\.", ""));
    int code = error.getErrorCode();
    if (RIGHTS.contains(code) && doing.equals(Markers.DOING)) {
      return new Fatal(
          message,
          "GRANT SELECT, INSERT, DELETE, CREATE ON %s.* TO the user."
              .formatted(Server.shown(server.endpoint().database())),
          error);
    }
    return trouble(error).failure(message, error);
  }

  private static Trouble trouble(SQLException error) {
    String state = Objects.requireNonNullElse(error.getSQLState(), "");
    int code = error.getErrorCode();
    if (RIGHTS.contains(code)) {
      return Trouble.RIGHT;
    } else if (DEPENDENTS.contains(code)) {
      return Trouble.DEPENDENT;
    } else if (state.startsWith("23") || CONSTRAINTS.contains(code)) {
      return Trouble.CONSTRAINT;
    } else if (state.startsWith("22") || VALUES.contains(code)) {
      return Trouble.VALUE;
    } else if (state.startsWith("42") || state.startsWith("21")) {
      return Trouble.STATEMENT;
    }
    return Errors.explain(error, "").isRetryable() ? Trouble.PASSING : Trouble.OTHER;
  }

  @Override
  public void close() {
    server.close();
  }
}
