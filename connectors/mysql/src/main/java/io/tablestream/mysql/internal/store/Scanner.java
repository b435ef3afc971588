package io.tablestream.mysql.internal.store;

import io.tablestream.internal.model.Table;
import io.tablestream.internal.support.Fatal;
import io.tablestream.jdbc.internal.Sql;
import io.tablestream.mysql.internal.Server;
import io.tablestream.mysql.internal.types.Charsets;
import io.tablestream.mysql.internal.types.RowReader;
import java.sql.SQLException;
import java.util.function.Consumer;

/** A connection that reads whole tables. It is never made anew, since it may hold a snapshot. */
final class Scanner implements AutoCloseable {
  private static final int NEWER_THAN_SNAPSHOT = 1412;

  private final Server server;
  private final Charsets charsets;

  Scanner(Server server) {
    this.server = server;
    this.charsets = new Charsets(server.another());
  }

  void holdSnapshot() {
    server.run(
        "take a snapshot",
        sql -> sql.execute("START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY"));
  }

  /** Gives every row of a table that has only the columns which are wanted. */
  void scan(Table table, Consumer<byte[]> rows) {
    try {
      server.use(
          sql -> {
            new RowReader(table, charsets).read(sql, "FROM " + Sql.quote(table.name()), rows);
            return true;
          });
    } catch (SQLException e) {
      if (e.getErrorCode() == NEWER_THAN_SNAPSHOT) {
        throw new Fatal(
            "%s was truncated, rewritten or replaced after the statement began, so its rows of that moment are gone."
                .formatted(table.name()),
            "Run the statement again.",
            e);
      }
      throw StoreConnection.explain(server, e, "read " + table.name());
    }
  }

  @Override
  public void close() {
    server.close();
    charsets.close();
  }
}
