package io.tablestream.jdbc.internal;

import io.tablestream.TableName;
import io.tablestream.internal.spi.Skipped;
import io.tablestream.internal.support.Problem;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * The source tables that a target's replications skip. The table is made with the first of them.
 */
final class SkippedTable {
  private static final TableName NAME = new TableName(ProgressTables.SCHEMA, "skipped");

  private final Sql sql;
  private final Dialect dialect;

  SkippedTable(Sql sql, Dialect dialect) {
    this.sql = sql;
    this.dialect = dialect;
  }

  private boolean exists() throws SQLException {
    return dialect.tables(sql, NAME.schema()).contains(NAME.table());
  }

  Skipped read(String replication) throws SQLException {
    Map<TableName, Problem> tables = new LinkedHashMap<>();
    if (exists()) {
      sql.list(
              """
              SELECT source_schema, source_table, cause, remedy FROM %s
              WHERE replication = ? ORDER BY 1, 2
              """
                  .formatted(dialect.name(sql, NAME)),
              row ->
                  Map.entry(
                      new TableName(row.getString(1), row.getString(2)),
                      new Problem(row.getString(3), row.getString(4))),
              replication)
          .forEach(each -> tables.put(each.getKey(), each.getValue()));
    }
    return new Skipped(tables);
  }

  void write(String replication, Skipped skipped) throws SQLException {
    String name = dialect.name(sql, NAME);
    if (!exists()) {
      dialect.createSchema(sql, NAME.schema());
      dialect.createOwn(
          sql,
          name,
          """
          replication %1$s, source_schema %1$s, source_table %1$s,
          cause %2$s NOT NULL, remedy %2$s NOT NULL,
          PRIMARY KEY (replication, source_schema, source_table)
          """
              .formatted(dialect.textType(true), dialect.textType(false)));
    }
    sql.update("DELETE FROM %s WHERE replication = ?".formatted(name), replication);
    for (Map.Entry<TableName, Problem> each : skipped.tables().entrySet()) {
      sql.update(
          "INSERT INTO %s VALUES (?, ?, ?, ?, ?)".formatted(name),
          replication,
          each.getKey().schema(),
          each.getKey().table(),
          each.getValue().cause(),
          each.getValue().remedy());
    }
  }
}
