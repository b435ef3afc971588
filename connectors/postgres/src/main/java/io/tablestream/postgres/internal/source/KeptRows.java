package io.tablestream.postgres.internal.source;

import io.tablestream.TableName;
import io.tablestream.internal.model.Column;
import io.tablestream.internal.model.Commit;
import io.tablestream.internal.model.RowChange;
import io.tablestream.internal.model.Table;
import io.tablestream.internal.spi.Doubt;
import io.tablestream.internal.support.Fatal;
import io.tablestream.jdbc.internal.ProgressTables;
import io.tablestream.jdbc.internal.Sql;
import io.tablestream.postgres.internal.dialect.PostgresDialect;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Consumer;

/**
 * The rows that a table held when a stream was created. They stand in a table of our schema, since
 * a snapshot dies with its connection, and the log cannot undo a TRUNCATE.
 */
final class KeptRows {
  /** The comment by which a table that a crash has emptied is told from one that never had rows. */
  private static final String NOT_EMPTY = "The initial rows of a stream";

  private KeptRows() {}

  private static String table(String name) {
    return Sql.quote(new TableName(ProgressTables.SCHEMA, name));
  }

  static void prepare(Sql outer) throws SQLException {
    Sql.Step create = sql -> new PostgresDialect().createSchema(sql, ProgressTables.SCHEMA);
    outer.transaction(create.asWork());
  }

  /** Stores a snapshot's rows, and returns the table as that snapshot's catalog has it. */
  static SourceTable store(Sql outer, String slot, Table table, String snapshot, String name)
      throws SQLException {
    return outer.transaction(
        sql -> {
          Loader.useSnapshot(sql, snapshot, "READ WRITE");
          sql.execute("LOCK TABLE %s IN ACCESS SHARE MODE".formatted(Sql.quote(table.name())));
          SourceTable found =
              PostgresSource.unchanged(
                  table,
                  SourceCatalog.readInTransaction(sql, slot, List.of(table.name()))
                      .get(table.name()));
          for (SourceTable.Relation leaf : found.leaves()) {
            if (Loader.isRewritten(sql, leaf.name(), leaf.file())) {
              throw new Fatal(
                  table.name() + " was altered or truncated just as its rows were stored.",
                  "Run the statement again.");
            }
          }
          // A publication for all tables would send these rows to subscribers that have no table
          // for them.
          boolean hide = sql.is("SELECT EXISTS (SELECT FROM pg_publication WHERE puballtables)");
          sql.execute(
              "CREATE %s TABLE %s AS SELECT %s FROM %s"
                  .formatted(
                      hide ? "UNLOGGED" : "",
                      table(name),
                      Sql.quoteAll(table.columns().stream().map(Column::name).toList()),
                      Sql.quote(table.name())));
          if (hasRows(sql, name)) {
            sql.execute("COMMENT ON TABLE %s IS '%s'".formatted(table(name), NOT_EMPTY));
          }
          return found;
        });
  }

  static void read(Sql sql, Table table, String name, Commit creation, Consumer<RowChange> out)
      throws SQLException {
    if (sql.is(
            "SELECT obj_description(?::regclass, 'pg_class') IS NOT DISTINCT FROM ?",
            table(name),
            NOT_EMPTY)
        && !hasRows(sql, name)) {
      throw new Doubt.Raised(
          new Doubt(
              table.name(),
              "has lost the copy of its initial rows, as in a crash of its server",
              Doubt.About.ROWS));
    }
    Loader.copy(
        sql,
        "COPY %s TO STDOUT".formatted(table(name)),
        table,
        creation,
        rows -> rows.forEach(out));
  }

  private static boolean hasRows(Sql sql, String name) throws SQLException {
    return sql.is("SELECT EXISTS (SELECT FROM %s)".formatted(table(name)));
  }

  static void drop(Sql sql, String name) throws SQLException {
    sql.execute("DROP TABLE IF EXISTS " + table(name));
  }
}
