package io.tablestream.jdbc.internal;

import io.tablestream.TableName;
import io.tablestream.internal.codec.StateFormat;
import io.tablestream.internal.model.Advance;
import io.tablestream.internal.model.Position;
import io.tablestream.internal.model.Times;
import io.tablestream.internal.spi.LoadCount;
import io.tablestream.internal.spi.Progress;
import io.tablestream.internal.spi.Run;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The tables in which a target keeps progress. Their layout is a stored format: change it only with
 * {@link #FORMAT} and a migration.
 */
public final class ProgressTables {
  /** The schema of progress, stages and load tables. */
  public static final String SCHEMA = "_tablestream";

  private static final int FORMAT = 1;

  /**
   * How the current attempt writes one table.
   *
   * @param creates whether its load creates the target table
   * @param stage a digest of its stage's definition
   */
  record Writing(Layout.Method method, boolean creates, String stage) {}

  private final Sql sql;
  private final Dialect dialect;
  private final String format;
  private final String progress;
  private final String tables;

  ProgressTables(Sql sql, Dialect dialect) throws SQLException {
    this.sql = sql;
    this.dialect = dialect;
    this.format = dialect.name(sql, new TableName(SCHEMA, "format"));
    this.progress = dialect.name(sql, new TableName(SCHEMA, "progress"));
    this.tables = dialect.name(sql, new TableName(SCHEMA, "tables"));
  }

  /** Returns the names of the tables in our schema that start so. */
  List<String> namesLike(String prefix) throws SQLException {
    return dialect.tables(sql, SCHEMA).stream().filter(name -> name.startsWith(prefix)).toList();
  }

  private boolean exist() throws SQLException {
    if (namesLike("format").isEmpty()) {
      return false;
    }
    StateFormat.require(
        "The schema " + SCHEMA + " of the target",
        sql.one("SELECT max(version) FROM " + format, row -> row.getInt(1)),
        FORMAT);
    return true;
  }

  private void create() throws SQLException {
    if (exist()) {
      return;
    }
    dialect.createSchema(sql, SCHEMA);
    if (exist()) {
      return; // Another run was first.
    }
    sql.execute("CREATE TABLE %s (version integer PRIMARY KEY)".formatted(format));
    sql.update("INSERT INTO %s VALUES (?)".formatted(format), FORMAT);
    sql.execute(
        """
        CREATE TABLE %s (
          replication text PRIMARY KEY,
          slot text NOT NULL,
          source text NOT NULL,
          fence bigint NOT NULL,
          run text NOT NULL,
          attempt bigint NOT NULL DEFAULT 0,
          step bigint NOT NULL DEFAULT 0,
          place text NOT NULL DEFAULT '',
          as_of_micros bigint NOT NULL DEFAULT 0,
          updated_micros bigint NOT NULL,
          last_error text)
        """
            .formatted(progress));
    sql.execute(
        """
        CREATE TABLE %s (
          replication text,
          source_schema text,
          source_table text,
          target_schema text NOT NULL,
          target_table text NOT NULL,
          method text NOT NULL,
          creates boolean NOT NULL,
          stage text NOT NULL,
          shape text,
          loaded_fence bigint NOT NULL DEFAULT 0,
          loaded_rows bigint NOT NULL DEFAULT 0,
          load_done bigint NOT NULL DEFAULT 0,
          load_total bigint NOT NULL DEFAULT 0,
          changes bigint NOT NULL DEFAULT 0,
          PRIMARY KEY (replication, source_schema, source_table))
        """
            .formatted(tables));
  }

  List<Progress> readAll() throws SQLException {
    List<Progress> all = new ArrayList<>();
    if (exist()) {
      for (String name : sql.texts("SELECT replication FROM %s ORDER BY 1".formatted(progress))) {
        Optional.ofNullable(read(name, true)).ifPresent(all::add);
      }
    }
    return all;
  }

  /** Reads one replication's progress; a commit has no use for that of its tables. */
  @Nullable Progress read(String name, boolean withTables) throws SQLException {
    Map<TableName, Progress.OfTable> ofTables = new LinkedHashMap<>();
    List<Progress> found =
        sql.list(
            "SELECT * FROM %s WHERE replication = ?".formatted(progress),
            row ->
                new Progress(
                    name,
                    row.getString("slot"),
                    row.getString("source"),
                    row.getLong("fence"),
                    row.getString("run"),
                    row.getLong("attempt"),
                    new Position(row.getLong("step"), row.getString("place")),
                    row.getLong("as_of_micros"),
                    row.getLong("updated_micros"),
                    row.getString("last_error"),
                    ofTables),
            name);
    if (withTables) {
      ofTables.putAll(
          byTable(
              name,
              row ->
                  new Progress.OfTable(
                      new TableName(row.getString("target_schema"), row.getString("target_table")),
                      row.getString("shape"),
                      row.getLong("loaded_fence"),
                      row.getLong("loaded_rows"),
                      row.getLong("load_done"),
                      row.getLong("load_total"),
                      row.getLong("changes"))));
    }
    return found.isEmpty() ? null : found.get(0);
  }

  Map<TableName, Writing> writing(String name) throws SQLException {
    return byTable(
        name,
        row ->
            new Writing(
                Layout.Method.valueOf(row.getString("method")),
                row.getBoolean("creates"),
                row.getString("stage")));
  }

  private <T> Map<TableName, T> byTable(String name, Sql.RowReader<T> reader) throws SQLException {
    Map<TableName, T> result = new LinkedHashMap<>();
    sql.list(
            "SELECT * FROM %s WHERE replication = ? ORDER BY source_schema, source_table"
                .formatted(tables),
            row ->
                Map.entry(
                    new TableName(row.getString("source_schema"), row.getString("source_table")),
                    reader.read(row)),
            name)
        .forEach(entry -> result.put(entry.getKey(), entry.getValue()));
    return result;
  }

  /** Raises the fence if it still is what the run saw when it was built. */
  Progress claim(Run run) throws SQLException {
    create();
    if (run.fence() == 1) {
      sql.update(
          """
          INSERT INTO %s (replication, slot, source, fence, run, updated_micros)
          VALUES (?, ?, ?, 0, '', ?) ON CONFLICT DO NOTHING
          """
              .formatted(progress),
          run.name(),
          run.slot(),
          run.source(),
          now());
    }
    sql.update(
        """
        UPDATE %s SET fence = ?, run = ?, slot = ?, source = ?, last_error = NULL
        WHERE replication = ? AND fence = ?
        """
            .formatted(progress),
        run.fence(),
        run.id(),
        run.slot(),
        run.source(),
        run.name(),
        run.fence() - 1);
    return lock(run);
  }

  /** Holds the progress row until the transaction ends, and checks the fence. */
  Progress lock(Run run) throws SQLException {
    sql.update(
        "UPDATE %s SET updated_micros = ? WHERE replication = ?".formatted(progress),
        now(),
        run.name());
    return run.requireCurrent(read(run.name(), false));
  }

  void nextAttempt(Run run) throws SQLException {
    sql.update(
        "UPDATE %s SET attempt = attempt + 1 WHERE replication = ?".formatted(progress),
        run.name());
  }

  void move(Run run, Advance advance) throws SQLException {
    sql.update(
        """
        UPDATE %s SET step = ?, place = ?, as_of_micros = greatest(as_of_micros, ?), last_error = NULL
        WHERE replication = ?
        """
            .formatted(progress),
        advance.to().step(),
        advance.to().place(),
        advance.asOf(),
        run.name());
  }

  void setError(Run run, @Nullable String message) throws SQLException {
    sql.update(
        "UPDATE %s SET last_error = ? WHERE replication = ? AND run = ?".formatted(progress),
        message,
        run.name(),
        run.id());
  }

  /** Records how a table is written. One that is to be loaded loses its shape until it has been. */
  void put(Run run, TableName table, Writing writing, boolean loading) throws SQLException {
    TableName target = run.targetOf(table);
    sql.update(
        """
        INSERT INTO %s AS t (replication, source_schema, source_table, target_schema, target_table,
          method, creates, stage)
        VALUES (?, ?, ?, ?, ?, ?, ?, ?)
        ON CONFLICT (replication, source_schema, source_table) DO UPDATE SET
          method = excluded.method, creates = excluded.creates, stage = excluded.stage,
          target_schema = excluded.target_schema, target_table = excluded.target_table,
          loaded_fence = CASE WHEN t.target_schema = excluded.target_schema
            AND t.target_table = excluded.target_table THEN t.loaded_fence ELSE 0 END
        """
            .formatted(tables),
        run.name(),
        table.schema(),
        table.table(),
        target.schema(),
        target.table(),
        writing.method().name(),
        writing.creates(),
        writing.stage());
    if (loading) {
      set(run, table, "shape = NULL, loaded_rows = 0, load_done = 0, load_total = 0", "");
    }
  }

  void setShape(Run run, TableName table, @Nullable String shape) throws SQLException {
    set(run, table, "shape = ?", "", shape);
  }

  void setLoading(Run run, TableName table, LoadCount count) throws SQLException {
    set(
        run,
        table,
        "loaded_rows = ?, load_done = ?, load_total = ?",
        " AND shape IS NULL",
        count.rows(),
        count.done(),
        count.total());
  }

  void setLoaded(Run run, TableName table, long rows) throws SQLException {
    set(
        run,
        table,
        "loaded_fence = ?, loaded_rows = ?, load_done = load_total, changes = 0",
        "",
        run.fence(),
        rows);
  }

  void addChanges(Run run, TableName table, long changes) throws SQLException {
    set(run, table, "changes = changes + ?", "", changes);
  }

  private void set(
      Run run, TableName table, String assignments, String condition, @Nullable Object... values)
      throws SQLException {
    List<@Nullable Object> all = new ArrayList<>(Arrays.asList(values));
    all.addAll(List.of(run.name(), table.schema(), table.table()));
    sql.update(
        "UPDATE %s SET %s WHERE replication = ? AND source_schema = ? AND source_table = ?%s"
            .formatted(tables, assignments, condition),
        all.toArray());
  }

  void remove(String name, TableName table) throws SQLException {
    sql.update(
        "DELETE FROM %s WHERE replication = ? AND source_schema = ? AND source_table = ?"
            .formatted(tables),
        name,
        table.schema(),
        table.table());
  }

  void remove(String name) throws SQLException {
    if (exist()) {
      sql.update("DELETE FROM %s WHERE replication = ?".formatted(progress), name);
      sql.update("DELETE FROM %s WHERE replication = ?".formatted(tables), name);
    }
  }

  private static long now() {
    return Times.micros(Instant.now());
  }
}
