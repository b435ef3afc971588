package io.tablestream.jdbc.internal;

import io.tablestream.TableName;
import io.tablestream.internal.spi.Freshness;
import java.sql.SQLException;
import java.util.List;

/** The freshness limits of a target's replications. The table is made with the first of them. */
final class FreshnessTable {
  private static final TableName NAME = new TableName(ProgressTables.SCHEMA, "freshness");

  private final Sql sql;
  private final Dialect dialect;

  FreshnessTable(Sql sql, Dialect dialect) {
    this.sql = sql;
    this.dialect = dialect;
  }

  private boolean exists() throws SQLException {
    return dialect.tables(sql, NAME.schema()).contains(NAME.table());
  }

  Freshness read(String replication) throws SQLException {
    if (!exists()) {
      return Freshness.NONE;
    }
    List<Freshness> found =
        sql.list(
            "SELECT warn_millis, error_millis FROM %s WHERE replication = ?"
                .formatted(dialect.name(sql, NAME)),
            row -> Freshness.ofMillis(row.getLong(1), row.getLong(2)),
            replication);
    return found.isEmpty() ? Freshness.NONE : found.get(0);
  }

  void write(String replication, Freshness limits) throws SQLException {
    if (read(replication).equals(limits)) {
      return;
    }
    String name = dialect.name(sql, NAME);
    if (!exists()) {
      dialect.createSchema(sql, NAME.schema());
      dialect.createOwn(
          sql,
          name,
          "replication %s PRIMARY KEY, warn_millis bigint NOT NULL, error_millis bigint NOT NULL"
              .formatted(dialect.textType(true)));
    }
    sql.update("DELETE FROM %s WHERE replication = ?".formatted(name), replication);
    if (!limits.equals(Freshness.NONE)) {
      sql.update(
          "INSERT INTO %s VALUES (?, ?, ?)".formatted(name),
          replication,
          Freshness.millis(limits.warnAfter()),
          Freshness.millis(limits.errorAfter()));
    }
  }
}
