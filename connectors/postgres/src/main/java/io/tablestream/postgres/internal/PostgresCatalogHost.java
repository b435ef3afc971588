package io.tablestream.postgres.internal;

import io.tablestream.jdbc.internal.CatalogHost;
import io.tablestream.jdbc.internal.Database;
import io.tablestream.jdbc.internal.ProgressTables;
import io.tablestream.jdbc.internal.Sql;
import io.tablestream.postgres.internal.dialect.PostgresDialect;
import java.sql.SQLException;

/** A PostgreSQL database that holds a stream catalog. */
final class PostgresCatalogHost implements CatalogHost {
  private final Server server;

  PostgresCatalogHost(Server server) {
    this.server = server;
  }

  @Override
  public Database database() {
    return server;
  }

  @Override
  public boolean tryLock(long key, boolean shared) {
    return server.call(
        "take a lock",
        sql -> sql.is("SELECT pg_try_advisory_lock%s(?)".formatted(shared ? "_shared" : ""), key));
  }

  @Override
  public void unlock(long key, boolean shared) {
    server.call(
        "give up a lock",
        sql -> sql.is("SELECT pg_advisory_unlock%s(?)".formatted(shared ? "_shared" : ""), key));
  }

  @Override
  public void beginCreating(Sql sql) throws SQLException {
    new PostgresDialect().createSchema(sql, ProgressTables.SCHEMA);
  }

  @Override
  public boolean hasTable(Sql sql, String table) throws SQLException {
    return new PostgresDialect().tables(sql, ProgressTables.SCHEMA).contains(table);
  }
}
