package io.tablestream.jdbc.internal;

import io.tablestream.TableName;
import io.tablestream.internal.codec.StateFormat;
import io.tablestream.internal.model.Advance;
import io.tablestream.internal.model.Position;
import io.tablestream.internal.model.Times;
import io.tablestream.internal.spi.LoadCount;
import io.tablestream.internal.spi.Progress;
import io.tablestream.internal.spi.Run;
import io.tablestream.internal.support.Failures;
import io.tablestream.internal.support.Problem;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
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
   * @param strategy what its rows mean; empty for a copy. It is stored after the method.
   */
  public record Writing(Layout.Method method, boolean creates, String stage, String strategy) {
    public static Writing of(Layout layout, Layout.Method method, String stage) {
      return new Writing(method, !layout.exists(), stage, strategyOf(layout));
    }

    public static String strategyOf(Layout layout) {
      return layout.isCopy() ? "" : layout.strategy().describe();
    }
  }

  private final Sql sql;
  private final Dialect dialect;
  private final String format;
  private final String progress;
  private final String tables;

  public ProgressTables(Sql sql, Dialect dialect) throws SQLException {
    this.sql = sql;
    this.dialect = dialect;
    this.format = dialect.name(sql, new TableName(SCHEMA, "format"));
    this.progress = dialect.name(sql, new TableName(SCHEMA, "progress"));
    this.tables = dialect.name(sql, new TableName(SCHEMA, "tables"));
  }

  /** Returns the names of the tables in our schema that start so. */
  public List<String> namesLike(String prefix) throws SQLException {
    return dialect.tables(sql, SCHEMA).stream().filter(name -> name.startsWith(prefix)).toList();
  }

  private boolean exist() throws SQLException {
    return hasFormat(sql, dialect, "format", "The schema " + SCHEMA + " of the target", FORMAT);
  }

  /** Returns whether a table of our schema holds a version, which must be the one that we read. */
  public static boolean hasFormat(Sql sql, Dialect dialect, String table, String what, int known)
      throws SQLException {
    if (!dialect.tables(sql, SCHEMA).contains(table)) {
      return false;
    }
    String name = dialect.name(sql, new TableName(SCHEMA, table));
    int version = sql.one("SELECT max(version) FROM " + name, row -> row.getInt(1));
    if (version != 0) {
      StateFormat.require(what, version, known);
    }
    return version != 0;
  }

  /** Stores a version. It comes last, so that where DDL commits, it vouches for the tables. */
  public static void setFormat(Sql sql, Dialect dialect, String name, int version)
      throws SQLException {
    dialect.createOwn(sql, name, "version integer PRIMARY KEY");
    sql.update(dialect.insertUnlessTaken(name + " VALUES (?)"), version);
  }

  private void create() throws SQLException {
    if (exist()) {
      return;
    }
    dialect.createSchema(sql, SCHEMA);
    if (exist()) {
      return; // Another run was first.
    }
    dialect.createOwn(
        sql,
        progress,
        """
        replication %1$s PRIMARY KEY,
        slot %2$s NOT NULL,
        source %2$s NOT NULL,
        fence bigint NOT NULL,
        run %2$s NOT NULL,
        attempt bigint NOT NULL DEFAULT 0,
        step bigint NOT NULL DEFAULT 0,
        place %2$s NOT NULL DEFAULT (''),
        as_of_micros bigint NOT NULL DEFAULT 0,
        updated_micros bigint NOT NULL,
        last_error %2$s
        """
            .formatted(dialect.textType(true), dialect.textType(false)));
    dialect.createOwn(
        sql,
        tables,
        """
        replication %1$s,
        source_schema %1$s,
        source_table %1$s,
        target_schema %2$s NOT NULL,
        target_table %2$s NOT NULL,
        method %2$s NOT NULL,
        creates boolean NOT NULL,
        stage %2$s NOT NULL,
        shape %2$s,
        loaded_fence bigint NOT NULL DEFAULT 0,
        loaded_rows bigint NOT NULL DEFAULT 0,
        load_done bigint NOT NULL DEFAULT 0,
        load_total bigint NOT NULL DEFAULT 0,
        changes bigint NOT NULL DEFAULT 0,
        last_shape %2$s,
        redefinition %2$s,
        trail %2$s,
        PRIMARY KEY (replication, source_schema, source_table)
        """
            .formatted(dialect.textType(true), dialect.textType(false)));
    setFormat(sql, dialect, format, FORMAT);
  }

  /** Returns the progress of all replications. */
  public static List<Progress> readAll(Sql sql, Dialect dialect) throws SQLException {
    return new ProgressTables(sql, dialect).readAll();
  }

  /**
   * Waits for a replication's commit under way, and holds the next up until the transaction ends.
   */
  public static void hold(Sql sql, Dialect dialect, String name) throws SQLException {
    sql.update(
        "UPDATE %s SET step = step WHERE replication = ?"
            .formatted(new ProgressTables(sql, dialect).progress),
        name);
  }

  public List<Progress> readAll() throws SQLException {
    List<Progress> all = new ArrayList<>();
    if (exist()) {
      for (String name : sql.texts("SELECT replication FROM %s ORDER BY 1".formatted(progress))) {
        Optional.ofNullable(read(name, true)).ifPresent(all::add);
      }
    }
    return all;
  }

  /** Reads one replication's progress; a commit has no use for that of its tables. */
  public @Nullable Progress read(String name, boolean withTables) throws SQLException {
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
                      row.getLong("changes"),
                      strategy(row))));
    }
    return found.isEmpty() ? null : found.get(0);
  }

  public Map<TableName, Writing> writing(String name) throws SQLException {
    return byTable(
        name,
        row ->
            new Writing(
                Layout.Method.valueOf(row.getString("method").split(" ", 2)[0]),
                row.getBoolean("creates"),
                row.getString("stage"),
                strategy(row)));
  }

  private static String strategy(ResultSet row) throws SQLException {
    return row.getString("method").replaceFirst("\\w+ ?", "");
  }

  private <T> Map<TableName, T> byTable(String name, Sql.RowReader<T> reader) throws SQLException {
    return byTable(sql, tables, name, reader);
  }

  /** Reads a replication's rows of a table of ours that has one for each source table. */
  static <T> Map<TableName, T> byTable(Sql sql, String tables, String name, Sql.RowReader<T> reader)
      throws SQLException {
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
  public Progress claim(Run run) throws SQLException {
    create();
    new LoadTables(sql, dialect, run.name()).create();
    if (run.fence() == 1) {
      sql.update(
          dialect.insertUnlessTaken(
              progress
                  + " (replication, slot, source, fence, run, updated_micros) VALUES (?, ?, ?, 0, '', ?)"),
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
  public Progress lock(Run run) throws SQLException {
    sql.update(
        "UPDATE %s SET updated_micros = ? WHERE replication = ?".formatted(progress),
        now(),
        run.name());
    return run.requireCurrent(read(run.name(), false));
  }

  public void nextAttempt(Run run) throws SQLException {
    sql.update(
        "UPDATE %s SET attempt = attempt + 1 WHERE replication = ?".formatted(progress),
        run.name());
  }

  public void move(Run run, Advance advance) throws SQLException {
    sql.update(
        """
        UPDATE %s SET step = ?, place = ?, as_of_micros = greatest(as_of_micros, ?), last_error = NULL,
          updated_micros = ?
        WHERE replication = ?
        """
            .formatted(progress),
        advance.to().step(),
        advance.to().place(),
        advance.asOf(),
        now(),
        run.name());
  }

  public void clearError(Run run) throws SQLException {
    sql.update(
        "UPDATE %s SET last_error = NULL WHERE replication = ? AND run = ?".formatted(progress),
        run.name(),
        run.id());
  }

  public void setError(Run run, String message) throws SQLException {
    sql.update(
        "UPDATE %s SET last_error = ? WHERE replication = ? AND run = ? AND (? OR coalesce(last_error, '') NOT LIKE ?)"
            .formatted(progress),
        message,
        run.name(),
        run.id(),
        Failures.endsJob(message),
        "%" + Problem.BEFORE_REMEDY + "%");
  }

  /** Records how a table is written. One that is to be loaded loses its shape until it has been. */
  public void put(Run run, TableName table, Writing writing, boolean loading) throws SQLException {
    TableName target = run.targetOf(table);
    Object[] values = {
      target.schema(),
      target.table(),
      (writing.method().name() + " " + writing.strategy()).strip(),
      writing.creates(),
      writing.stage(),
      run.name(),
      table.schema(),
      table.table()
    };
    // The fence comes first, since some databases let an assignment see those before it.
    String update =
        """
        UPDATE %s SET
          loaded_fence = CASE WHEN target_schema = ? AND target_table = ? THEN loaded_fence ELSE 0 END,
          target_schema = ?, target_table = ?, method = ?, creates = ?, stage = ?
        WHERE replication = ? AND source_schema = ? AND source_table = ?
        """
            .formatted(tables);
    if (sql.update(
            update,
            Stream.concat(Stream.of(target.schema(), target.table()), Stream.of(values)).toArray())
        == 0) {
      sql.update(
          """
          INSERT INTO %s (target_schema, target_table, method, creates, stage,
                          replication, source_schema, source_table)
          VALUES (?, ?, ?, ?, ?, ?, ?, ?)
          """
              .formatted(tables),
          values);
    }
    if (loading) {
      set(run, table, "shape = NULL, loaded_rows = 0, load_done = 0, load_total = 0", "");
    }
  }

  /** Notes that a table's stage is no longer what its digest says. */
  public void forgetStage(Run run, TableName table) throws SQLException {
    set(run, table, "stage = ''", "");
  }

  /** Notes that the table which has the copy's name holds no load of ours. */
  public void disown(String name, TableName table) throws SQLException {
    sql.update(
        """
        UPDATE %s SET creates = TRUE, shape = NULL, loaded_fence = 0
        WHERE replication = ? AND source_schema = ? AND source_table = ?
        """
            .formatted(tables),
        name,
        table.schema(),
        table.table());
  }

  /** Says that the target table has the columns of a shape, or with none that it awaits a load. */
  public void setShape(Run run, TableName table, @Nullable String shape) throws SQLException {
    if (shape == null) {
      set(run, table, "shape = NULL", "");
    } else {
      set(
          run,
          table,
          "shape = ?, last_shape = ?, redefinition = NULL, trail = NULL",
          "",
          shape,
          shape);
    }
  }

  public void setLoading(Run run, TableName table, LoadCount count) throws SQLException {
    set(
        run,
        table,
        "loaded_rows = ?, load_done = ?, load_total = ?",
        " AND shape IS NULL",
        count.rows(),
        count.done(),
        count.total());
  }

  public void setLoaded(Run run, TableName table, long rows) throws SQLException {
    set(
        run,
        table,
        "creates = FALSE, loaded_fence = ?, loaded_rows = ?, load_done = load_total, changes = 0",
        "",
        run.fence(),
        rows);
  }

  public void addChanges(Run run, TableName table, long changes) throws SQLException {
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

  public void remove(String name, TableName table) throws SQLException {
    sql.update(
        "DELETE FROM %s WHERE replication = ? AND source_schema = ? AND source_table = ?"
            .formatted(tables),
        name,
        table.schema(),
        table.table());
  }

  public void remove(String name) throws SQLException {
    if (exist()) {
      sql.update("DELETE FROM %s WHERE replication = ?".formatted(progress), name);
      sql.update("DELETE FROM %s WHERE replication = ?".formatted(tables), name);
    }
  }

  private static long now() {
    return Times.micros(Instant.now());
  }
}
