package io.tablestream.mongodb.internal;

import io.tablestream.TableName;
import io.tablestream.internal.edit.Edit;
import io.tablestream.internal.edit.Input;
import io.tablestream.internal.edit.Outcome;
import io.tablestream.internal.model.Rows;
import io.tablestream.internal.model.Table;
import io.tablestream.internal.spi.Store;
import java.time.ZoneId;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The collections of a replica set, as tables that statements read. */
final class MongoDbStore implements Store {
  private final Server server;

  MongoDbStore(Server server) {
    this.server = server;
  }

  @Override
  public String identity() {
    return "mongodb:" + server.state().set();
  }

  /** No edit is ever made here. */
  @Override
  public void useZone(ZoneId zone) {}

  @Override
  public String defaultSchema() {
    return server.database();
  }

  @Override
  public List<TableName> tables() {
    return SourceCollection.all(server).stream().map(SourceCollection::name).toList();
  }

  @Override
  public @Nullable Table describe(TableName name) {
    return tables().contains(name) ? Documents.table(name) : null;
  }

  @Override
  public String snapshot() {
    return server.state().end().toString();
  }

  @Override
  public void scan(Table table, List<Integer> columns, String snapshot, Consumer<byte[]> rows) {
    Loader.scan(
        server,
        table.name(),
        Place.parse(snapshot.isEmpty() ? snapshot() : snapshot),
        document -> rows.accept(Rows.select(Documents.row(table.name(), document), columns)));
  }

  @Override
  public List<Outcome> edit(List<Edit> edits, List<Input> inputs, @Nullable String marker) {
    throw MongoDbConnector.readOnly();
  }

  /** No edit ever commits, so no marker is ever stored. */
  @Override
  public boolean settle(String marker) {
    return false;
  }

  @Override
  public void forget(String marker) {}

  @Override
  public void close() {
    server.close();
  }
}
