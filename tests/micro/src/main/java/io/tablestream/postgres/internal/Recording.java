package io.tablestream.postgres.internal;

import io.tablestream.TableName;
import io.tablestream.benchmark.rig.Orders;
import io.tablestream.benchmark.rig.Postgres;
import io.tablestream.benchmark.workload.Backlog;
import io.tablestream.internal.model.Selection;
import io.tablestream.internal.model.Table;
import io.tablestream.internal.model.TablePattern;
import io.tablestream.internal.spi.Findings;
import io.tablestream.internal.spi.Log;
import io.tablestream.internal.spi.Source;
import io.tablestream.internal.support.Address;
import io.tablestream.postgres.internal.source.PostgresSource;
import io.tablestream.testkit.PostgresServer;
import io.tablestream.testkit.TestDatabase;
import java.util.List;
import java.util.Map;

/** What {@code pgoutput} sends for a small backlog, and the running server that has sent it. */
public final class Recording implements AutoCloseable {
  public static final int CHANGES = 100_000;
  private static final String SLOT = "tablestream_micro";
  private static final String MESSAGES =
      """
      SELECT data FROM pg_logical_slot_peek_binary_changes(
        ?, NULL, NULL, 'proto_version', '1', 'publication_names', ?, 'binary', ?)
      """;

  private final PostgresServer postgres = PostgresServer.start(Map.of());
  private final Server server;
  private final Log.Request request;
  private final List<byte[]> messages;

  /** Takes the form of values: binary as for a PostgreSQL target, or text as for any other. */
  public Recording(boolean binary) {
    TestDatabase database = postgres.newDatabase();
    Orders orders = new Orders(2 * CHANGES);
    orders.fill(database);
    orders.makeSource(database);

    server = new Server(new Address(database.address()), Server.Role.SOURCE);
    Source source = new PostgresSource(server, notice -> {});
    Selection selection = new Selection(TablePattern.parse(orders.pattern()), List.of());
    Table found = source.survey(selection, SLOT, new Findings()).get(0);
    List<Table> tables = List.of(binary ? found.inBinary() : found.inText());
    Map<TableName, String> shapes = source.publish(SLOT, tables);
    request = new Log.Request(SLOT, source.attach(SLOT), tables, shapes, Map.of(), false, () -> {});

    new Backlog(orders, CHANGES / Backlog.CHANGES_IN_A_TRANSACTION).write(new Postgres(database));
    database.execute("CHECKPOINT"); // Only what is flushed is decoded.
    messages =
        server.call(
            "read the log",
            sql -> sql.list(MESSAGES, row -> row.getBytes(1), SLOT, SLOT, String.valueOf(binary)));
  }

  public Server server() {
    return server;
  }

  public Log.Request request() {
    return request;
  }

  public List<byte[]> messages() {
    return messages;
  }

  @Override
  public void close() {
    server.close();
    postgres.close();
  }
}
