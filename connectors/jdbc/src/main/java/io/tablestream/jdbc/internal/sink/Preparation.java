package io.tablestream.jdbc.internal.sink;

import static java.util.Objects.requireNonNull;

import io.tablestream.TableName;
import io.tablestream.internal.model.Redefinition;
import io.tablestream.internal.model.Table;
import io.tablestream.internal.spi.Loads;
import io.tablestream.internal.spi.Progress;
import io.tablestream.internal.spi.Run;
import io.tablestream.internal.support.Fatal;
import io.tablestream.internal.support.Names;
import io.tablestream.jdbc.internal.Database;
import io.tablestream.jdbc.internal.Dialect;
import io.tablestream.jdbc.internal.Layout;
import io.tablestream.jdbc.internal.LoadTables;
import io.tablestream.jdbc.internal.ProgressTables;
import io.tablestream.jdbc.internal.Sql;
import io.tablestream.jdbc.internal.StageTable;
import io.tablestream.jdbc.internal.strategy.Claims;
import io.tablestream.jdbc.internal.strategy.Evolution;
import io.tablestream.jdbc.internal.strategy.Marks;
import io.tablestream.jdbc.internal.strategy.Roles;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Makes the stages and load tables of an attempt, in a transaction that holds the progress row. */
final class Preparation {
  /** How long a new attempt waits for a stage that a writer of an old one still holds. */
  private static final Duration STAGE_WAIT = Duration.ofSeconds(10);

  private final Sql sql;
  private final Database database;
  private final Dialect dialect;
  private final ProgressTables progress;
  private final Run run;
  private final long attempt;

  /** The replication's hidden tables that this attempt has not claimed yet. */
  private final Set<String> unused;

  private Preparation(
      Sql sql, Database database, Dialect dialect, ProgressTables progress, Run run, long attempt)
      throws SQLException {
    this.sql = sql;
    this.database = database;
    this.dialect = dialect;
    this.progress = progress;
    this.run = run;
    this.attempt = attempt;
    this.unused = new HashSet<>(progress.namesLike(StageTable.prefix(run.name())));
  }

  /** Locks progress, and fails if the attempt is not the current one. */
  static Preparation lock(
      Sql sql, Database database, Dialect dialect, ProgressTables progress, Run run, long attempt)
      throws SQLException {
    if (progress.lock(run).attempt() != attempt) {
      throw run.overtaken();
    }
    return new Preparation(sql, database, dialect, progress, run, attempt);
  }

  /** Prepares these tables, and removes what the replication holds of any other. */
  void all(List<Table> tables, Set<TableName> loading, List<Redefinition> redefined)
      throws SQLException {
    Map<TableName, Redefinition> changes = new HashMap<>();
    redefined.forEach(change -> changes.put(change.name(), change));
    dialect.limitWaits(sql, STAGE_WAIT);
    // First, since what is put into progress below could make them look committed.
    List<String> veiled =
        unused.stream()
            .filter(name -> name.startsWith(StageTable.veiledPrefix(run.name())))
            .toList();
    StageTable.drop(sql, dialect, veiled);
    veiled.forEach(unused::remove);
    Map<TableName, ProgressTables.Writing> before = progress.writing(run.name());
    LoadTables notes = new LoadTables(sql, dialect, run.name());
    Map<TableName, Loads.Finished> kept = notes.begin(attempt);
    kept.forEach(
        (table, load) -> unused.remove(StageTable.load(run.name(), table, load.attempt()).table()));
    for (Table table : tables) {
      boolean loads = loading.contains(table.name());
      Layout layout = prepareTable(table, loads, changes.get(table.name()));
      progress.put(
          run,
          table.name(),
          prepareStage(layout, before.remove(table.name())),
          // A query's shape says whose the rows are, which holds until they are replaced.
          loads && run.route() != Run.Route.QUERY);
      if (loads) {
        createLoad(layout, kept.containsKey(table.name()));
      }
    }
    notes.settle(name -> loading.contains(name) && !kept.containsKey(name), before.keySet());
    removeTables(notes, before.keySet());
    new Alterations(sql, dialect, run.name()).plan(redefined);
    StageTable.drop(sql, dialect, unused);
    progress.clearError(run);
  }

  /** Prepares one more table, and leaves the others as they are. */
  void admit(Table table, boolean loading) throws SQLException {
    requireOwnTarget(table.name());
    Layout layout = Layouts.of(sql, dialect, table, run);
    ProgressTables.Writing old = progress.writing(run.name()).get(table.name());
    progress.put(run, table.name(), prepareStage(layout, old), false);
    if (loading) {
      createLoad(layout, false);
    }
  }

  private Map<TableName, Progress.OfTable> held() throws SQLException {
    return run.requireCurrent(progress.read(run.name(), true)).tables();
  }

  private void removeTables(LoadTables notes, Set<TableName> removed) throws SQLException {
    if (removed.isEmpty()) {
      return;
    }
    Map<TableName, Progress.OfTable> held = held();
    for (TableName table : removed) {
      if (run.route() != Run.Route.QUERY) {
        notes.leave(table, requireNonNull(held.get(table)));
      }
      progress.remove(run.name(), table);
    }
  }

  /** {@link Fitting} sees that two tables share a target only if it is given both. */
  private void requireOwnTarget(TableName table) throws SQLException {
    TableName target = run.targetOf(table);
    held()
        .forEach(
            (other, held) -> {
              if (!other.equals(table)
                  && dialect.fold(held.target()).equals(dialect.fold(target))) {
                throw new Fatal(
                    "%s would be copied to %s, which is already the target of the source table %s."
                        .formatted(table, target, other),
                    "Leave one of them out, or give it a sink with another target schema.");
              }
            });
  }

  /**
   * Returns a table as {@code on_schema_change} leaves it, and makes what its strategy keeps beside
   * it. It is altered now only if no commit will do that.
   */
  private Layout prepareTable(Table table, boolean loading, @Nullable Redefinition change) {
    try {
      Layout layout = Layouts.of(sql, dialect, table, run);
      if (change != null && layout.exists()) {
        layout = new Redefiner(sql, database, dialect, run).prepare(layout, change, loading);
      } else if (Fitting.evolves(run, layout, loading)) {
        layout =
            Evolution.of(dialect, layout, (of, column) -> dialect.define(sql, of, column))
                .make(sql);
      }
      if (!layout.isCopy()) {
        Roles roles = Roles.of(dialect, layout);
        Marks.prepare(sql, dialect, roles);
        Claims.prepare(sql, dialect, roles);
      }
      return layout;
    } catch (SQLException e) {
      throw database.explain(e, "prepare the table " + run.targetOf(table.name()));
    }
  }

  /** Keeps a stage that is empty and still fits, so that restarts do not bloat the catalog. */
  private ProgressTables.Writing prepareStage(Layout layout, ProgressTables.@Nullable Writing old)
      throws SQLException {
    Layout.Method method = layout.method(dialect.silencesKeys(sql));
    TableName stage = StageTable.stage(run.name(), layout.table().name());
    String name = dialect.name(sql, stage);
    String columns = StageTable.columns(layout);
    String digest = Names.digest(columns, method.name(), String.valueOf(run.needsDurableStages()));
    ProgressTables.Writing writing = ProgressTables.Writing.of(layout, method, digest);
    if (unused.remove(stage.table())) {
      if (old != null
          && old.stage().equals(digest)
          && !sql.is("SELECT EXISTS (SELECT 1 FROM %s)".formatted(name))) {
        return writing;
      }
      progress.forgetStage(run, layout.table().name());
      sql.execute("DROP TABLE " + name);
    }
    dialect.createStage(sql, layout, name, columns, run.needsDurableStages());
    if (method == Layout.Method.REPLAY) {
      sql.execute(
          "CREATE INDEX %s ON %s (commit_version, change_sequence)"
              .formatted(Sql.quote(stage.table() + "_order"), name));
    }
    return writing;
  }

  private void createLoad(Layout layout, boolean kept) {
    TableName load = StageTable.load(run.name(), layout.table().name(), attempt);
    try {
      if (!kept) {
        String columns = StageTable.loadColumns(layout);
        dialect.createHidden(sql, dialect.name(sql, load), columns, run.needsDurableStages());
      }
      if (!layout.exists() && dialect.commitsAtDdl()) {
        new VeiledTables(sql, dialect, run).create(layout);
      }
    } catch (SQLException e) {
      throw database.explain(e, "create the table " + layout.target().name());
    }
  }
}
