package io.tablestream.postgres.internal.dialect;

import io.tablestream.TableStreamException;
import io.tablestream.internal.support.Fatal;
import io.tablestream.jdbc.internal.Database;
import io.tablestream.jdbc.internal.ProgressTables;
import io.tablestream.jdbc.internal.Sql;
import io.tablestream.jdbc.internal.store.Markers;
import io.tablestream.jdbc.internal.store.Trouble;
import io.tablestream.postgres.internal.Errors;
import io.tablestream.postgres.internal.Server;
import java.sql.SQLException;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A connection for users' statements. It is made anew after it was lost, or ended by an interrupt.
 */
final class StoreConnection implements Database {
  private static final Map<String, Trouble> TROUBLES =
      Map.of(
          "21", Trouble.STATEMENT,
          "22", Trouble.VALUE,
          "23", Trouble.CONSTRAINT,
          "2B", Trouble.DEPENDENT,
          "42", Trouble.STATEMENT,
          "08", Trouble.PASSING,
          "40", Trouble.PASSING,
          "57", Trouble.PASSING);

  private final Supplier<Server> servers;
  private volatile Server server;

  StoreConnection(Supplier<Server> servers) {
    this.servers = servers;
    this.server = servers.get();
  }

  @Override
  public <T extends @Nullable Object> T use(Sql.Work<T> work) throws SQLException {
    Trouble.ifCancelled();
    if (server.use(sql -> sql.connection().isClosed())) {
      server = servers.get();
    }
    try {
      return server.use(work);
    } finally {
      if (Thread.currentThread().isInterrupted()) {
        server.close(); // The driver does not always notice that its socket is gone.
      }
    }
  }

  Server server() {
    return server;
  }

  @Override
  public TableStreamException explain(SQLException error, String doing) {
    String state = Objects.requireNonNullElse(error.getSQLState(), "");
    String message = "Cannot %s in the %s: %s".formatted(doing, server, Errors.describe(error));
    if (!state.equals("42501")) {
      String group = state.substring(0, Math.min(2, state.length()));
      return TROUBLES.getOrDefault(group, Trouble.OTHER).failure(message, error);
    }
    if (!doing.equals(Markers.DOING)) {
      return Trouble.RIGHT.failure(message, error);
    }
    return new Fatal(
        message,
        """
        Grant the user CREATE on the database. If the schema %1$s exists, grant USAGE and CREATE on that \
        instead, and SELECT, INSERT and DELETE on its tables markers and marker_format.\
        """
            .formatted(ProgressTables.SCHEMA),
        error);
  }

  @Override
  public void close() {
    server.close();
  }
}
