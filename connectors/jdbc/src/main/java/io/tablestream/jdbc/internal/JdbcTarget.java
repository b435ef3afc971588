package io.tablestream.jdbc.internal;

import static java.util.Objects.requireNonNull;

import io.tablestream.TableName;
import io.tablestream.internal.cut.Cut;
import io.tablestream.internal.edit.Fit;
import io.tablestream.internal.model.Advance;
import io.tablestream.internal.model.Redefinition;
import io.tablestream.internal.model.Table;
import io.tablestream.internal.spi.Doubt;
import io.tablestream.internal.spi.Findings;
import io.tablestream.internal.spi.Freshness;
import io.tablestream.internal.spi.LoadCount;
import io.tablestream.internal.spi.Loads;
import io.tablestream.internal.spi.Progress;
import io.tablestream.internal.spi.Pulse;
import io.tablestream.internal.spi.Run;
import io.tablestream.internal.spi.Skipped;
import io.tablestream.internal.spi.Staged;
import io.tablestream.internal.spi.Stages;
import io.tablestream.internal.spi.Target;
import io.tablestream.internal.support.FailurePoint;
import io.tablestream.internal.support.Fatal;
import io.tablestream.internal.support.Names;
import io.tablestream.internal.support.Retry;
import io.tablestream.jdbc.internal.strategy.Claims;
import io.tablestream.jdbc.internal.strategy.Evolution;
import io.tablestream.jdbc.internal.strategy.Marks;
import io.tablestream.jdbc.internal.strategy.Roles;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A SQL database as a target. Each method is one transaction, but for the DDL of a database that
 * commits at it: there, whatever a crash leaves of {@link #prepare} belongs to an attempt that
 * never commits, and {@link VeiledTables} keep a commit whole.
 */
public final class JdbcTarget implements Target {
  /** How long a new attempt waits for a stage that a writer of an old one still holds. */
  private static final Duration STAGE_WAIT = Duration.ofSeconds(10);

  private static final Duration REPORT_WAIT = Duration.ofSeconds(1);

  private interface Change<T> {
    T apply(Sql sql, ProgressTables progress) throws SQLException;
  }

  private final Database database;
  private final Dialect dialect;
  private @Nullable Applier applier;

  /** The load's counts as they were last written. A connection serves one attempt. */
  private Map<TableName, LoadCount> reported = Map.of();

  public JdbcTarget(Database database, Dialect dialect) {
    this.database = database;
    this.dialect = dialect;
  }

  @Override
  public String identity() {
    return dialect.identity(database);
  }

  @Override
  public String instance() {
    return dialect.instance(database);
  }

  @Override
  public List<Progress> progress() {
    return database.read("read progress", sql -> new ProgressTables(sql, dialect).readAll());
  }

  @Override
  public Fit fit(
      Run run,
      List<Table> tables,
      Set<TableName> mustBeEmpty,
      Set<TableName> replaced,
      Findings findings) {
    return fit(run, tables, mustBeEmpty, replaced, List.of(), findings);
  }

  @Override
  public Fit fit(
      Run run,
      List<Table> tables,
      Set<TableName> mustBeEmpty,
      Set<TableName> replaced,
      List<Redefinition> redefined,
      Findings findings) {
    return database.read(
        "check the tables",
        sql ->
            new Fitting(sql, dialect, run, redefined, findings)
                .fit(tables, mustBeEmpty, replaced, new ProgressTables(sql, dialect).readAll()));
  }

  @Override
  public boolean redefines() {
    return true;
  }

  @Override
  public Map<TableName, String> lastShapes(String name) {
    return database.read("read progress", sql -> new Alterations(sql, dialect, name).lastShapes());
  }

  @Override
  public Progress claim(Run run) {
    return transaction(run.name(), "take over progress", (sql, progress) -> progress.claim(run));
  }

  @Override
  public Progress begin(Run run) {
    return transaction(
        run.name(),
        "start from progress",
        (sql, progress) -> {
          progress.lock(run);
          VeiledTables.recover(sql, dialect, progress, run.name());
          progress.nextAttempt(run);
          return run.requireCurrent(progress.read(run.name(), true));
        });
  }

  @Override
  public void prepare(Run run, long attempt, List<Table> tables, Set<TableName> loading) {
    prepare(run, attempt, tables, loading, List.of());
  }

  @Override
  public void prepare(
      Run run,
      long attempt,
      List<Table> tables,
      Set<TableName> loading,
      List<Redefinition> redefined) {
    Map<TableName, Redefinition> changes = new HashMap<>();
    redefined.forEach(change -> changes.put(change.name(), change));
    transaction(
        run.name(),
        "prepare the stages",
        (sql, progress) -> {
          if (progress.lock(run).attempt() != attempt) {
            throw run.overtaken();
          }
          dialect.limitWaits(sql, STAGE_WAIT);
          Set<String> unused = new HashSet<>(progress.namesLike(StageTable.prefix(run.name())));
          // First, since what is put into progress below could make them look committed.
          List<String> veiled =
              unused.stream()
                  .filter(name -> name.startsWith(StageTable.veiledPrefix(run.name())))
                  .toList();
          dropHidden(sql, veiled);
          veiled.forEach(unused::remove);
          Map<TableName, ProgressTables.Writing> before = progress.writing(run.name());
          LoadTables notes = new LoadTables(sql, dialect, run.name());
          Map<TableName, Loads.Finished> kept = notes.begin(attempt);
          kept.forEach(
              (table, load) ->
                  unused.remove(StageTable.load(run.name(), table, load.attempt()).table()));
          boolean silenced = dialect.silencesKeys(sql);
          for (Table table : tables) {
            Layout layout =
                prepareTable(
                    sql, run, table, loading.contains(table.name()), changes.get(table.name()));
            ProgressTables.Writing old = before.remove(table.name());
            Layout.Method method = layout.method(silenced);
            String stage = prepareStage(sql, progress, run, layout, method, old, unused);
            boolean loads = loading.contains(table.name());
            progress.put(
                run,
                table.name(),
                ProgressTables.Writing.of(layout, method, stage),
                // A query's shape says whose the rows are, which holds until they are replaced.
                loads && run.route() != Run.Route.QUERY);
            if (loads) {
              createLoad(sql, run, layout, attempt, kept.containsKey(table.name()));
            }
          }
          notes.settle(name -> loading.contains(name) && !kept.containsKey(name), before.keySet());
          removeTables(run, progress, notes, before.keySet());
          new Alterations(sql, dialect, run.name()).plan(redefined);
          dropHidden(sql, unused);
          progress.setError(run, null);
          return true;
        });
  }

  private static void removeTables(
      Run run, ProgressTables progress, LoadTables notes, Set<TableName> removed)
      throws SQLException {
    if (removed.isEmpty()) {
      return;
    }
    Map<TableName, Progress.OfTable> held =
        run.requireCurrent(progress.read(run.name(), true)).tables();
    for (TableName table : removed) {
      if (run.route() != Run.Route.QUERY) {
        notes.leave(table, requireNonNull(held.get(table)));
      }
      progress.remove(run.name(), table);
    }
  }

  @Override
  public Loads loads() {
    return new JdbcLoads(database, dialect);
  }

  @Override
  public void admit(Run run, long attempt, Table table, boolean loading) {
    transaction(
        run.name(),
        "prepare the stage of " + table.name(),
        (sql, progress) -> {
          if (progress.lock(run).attempt() != attempt) {
            throw run.overtaken();
          }
          requireOwnTarget(run, run.requireCurrent(progress.read(run.name(), true)), table.name());
          Layout layout = Layout.of(sql, dialect, table, run);
          Layout.Method method = layout.method(dialect.silencesKeys(sql));
          ProgressTables.Writing old = progress.writing(run.name()).get(table.name());
          Set<String> hidden = new HashSet<>(progress.namesLike(StageTable.prefix(run.name())));
          String stage = prepareStage(sql, progress, run, layout, method, old, hidden);
          progress.put(run, table.name(), ProgressTables.Writing.of(layout, method, stage), false);
          if (loading) {
            createLoad(sql, run, layout, attempt, false);
          }
          return true;
        });
  }

  /** {@link #fit} sees that two tables share a target only if it is given both. */
  private void requireOwnTarget(Run run, Progress progress, TableName table) {
    TableName target = run.targetOf(table);
    progress
        .tables()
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
  private Layout prepareTable(
      Sql sql, Run run, Table table, boolean loading, @Nullable Redefinition change) {
    try {
      Layout layout = Layout.of(sql, dialect, table, run);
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
  private String prepareStage(
      Sql sql,
      ProgressTables progress,
      Run run,
      Layout layout,
      Layout.Method method,
      ProgressTables.@Nullable Writing old,
      Set<String> existing)
      throws SQLException {
    TableName stage = StageTable.stage(run.name(), layout.table().name());
    String name = dialect.name(sql, stage);
    String columns = StageTable.columns(layout);
    String digest = Names.digest(columns, method.name(), String.valueOf(run.needsDurableStages()));
    if (existing.remove(stage.table())) {
      if (old != null
          && old.stage().equals(digest)
          && !sql.is("SELECT EXISTS (SELECT 1 FROM %s)".formatted(name))) {
        return digest;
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
    return digest;
  }

  private void createLoad(Sql sql, Run run, Layout layout, long attempt, boolean kept) {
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

  private void dropHidden(Sql sql, Collection<String> tables) throws SQLException {
    for (String table : tables) {
      sql.execute("DROP TABLE " + dialect.name(sql, new TableName(ProgressTables.SCHEMA, table)));
    }
  }

  @Override
  public void doubt(Run run, TableName table) {
    transaction(
        run.name(),
        "write progress",
        (sql, progress) -> {
          progress.lock(run);
          // No commit of this attempt may follow: it could bring the table's shape back.
          progress.nextAttempt(run);
          progress.setShape(run, table, null);
          return true;
        });
  }

  @Override
  public void reportLoad(Run run, Map<TableName, LoadCount> all) {
    // A load of many tables is reported every second, and few of them have moved since.
    Map<TableName, LoadCount> counts = new HashMap<>(all);
    counts.entrySet().removeAll(reported.entrySet());
    transaction(
        run.name(),
        "write progress",
        (sql, progress) -> {
          progress.lock(run);
          for (Map.Entry<TableName, LoadCount> count : counts.entrySet()) {
            progress.setLoading(run, count.getKey(), count.getValue());
          }
          return true;
        });
    reported = all;
  }

  @Override
  public void reportError(Run run, String message) {
    database.run(
        "write progress",
        outer ->
            outer.transaction(
                sql -> {
                  dialect.limitWaits(sql, REPORT_WAIT);
                  new ProgressTables(sql, dialect).setError(run, message);
                  return true;
                }));
  }

  @Override
  public Stages stages(Run run) {
    return new JdbcStages(database, dialect, run);
  }

  @Override
  public boolean commit(Run run, Advance advance, List<Staged> staged) {
    if (applier == null) {
      applier = new Applier(database, dialect, run);
    }
    Applier applying = applier;
    boolean applied;
    try {
      applied =
          transaction(
              run.name(),
              "commit",
              (sql, progress) -> {
                Progress now = progress.lock(run);
                if (now.attempt() != advance.attempt() || !now.position().equals(advance.from())) {
                  // It may be the repeat of one that a crash has cut short, and others may follow.
                  VeiledTables.recover(sql, dialect, progress, run.name());
                  return false;
                }
                FailurePoint.FENCE_CHECKED.pass();
                applying.apply(sql, progress, advance, staged);
                progress.move(run, advance);
                FailurePoint.PROGRESS_MOVED.pass();
                applying.finish(sql, progress, advance);
                return true;
              });
    } catch (Applier.Unusable unusable) {
      begin(run); // Ends the attempt, so that the restart drops this commit and reads it again.
      throw new Retry(String.valueOf(unusable.getMessage()), unusable);
    } catch (Fatal failure) {
      throw failure.getCause() instanceof Doubt.Raised raised
              && isFiltered(run, advance, raised.doubt().table())
          ? reload(run, raised.doubt())
          : failure;
    }
    database.run("tidy the stages", applying::tidy);
    return applied;
  }

  private boolean isFiltered(Run run, Advance advance, TableName table) {
    Progress.OfTable held = run.requireCurrent(progress(run.name())).tables().get(table);
    String shape = advance.shapes().getOrDefault(table, held == null ? null : held.shape());
    return run.route() == Run.Route.DIRECT && !Cut.of(shape).filter().isEmpty();
  }

  private Retry reload(Run run, Doubt doubt) {
    doubt(run, doubt.table());
    return new Retry(doubt.notice());
  }

  @Override
  public Skipped skipped(String name) {
    return database.read("read progress", sql -> new SkippedTable(sql, dialect).read(name));
  }

  @Override
  public void setSkipped(String name, Skipped skipped) {
    if (!skipped(name).equals(skipped)) {
      Sql.Step write = sql -> new SkippedTable(sql, dialect).write(name, skipped);
      database.call("write progress", sql -> sql.transaction(write.asWork()));
    }
  }

  @Override
  public Freshness freshness(String name) {
    return database.read("read the limits", sql -> new FreshnessTable(sql, dialect).read(name));
  }

  @Override
  public void setFreshness(String name, Freshness limits) {
    if (!freshness(name).equals(limits)) {
      Sql.Step write = sql -> new FreshnessTable(sql, dialect).write(name, limits);
      database.call("write the limits", sql -> sql.transaction(write.asWork()));
    }
  }

  @Override
  public List<Pulse> pulses(String name) {
    return database.read("read the pulses", sql -> new PulseTable(sql, dialect).read(name));
  }

  @Override
  public boolean setPulse(String name, Pulse pulse) {
    return database.read("write a pulse", sql -> new PulseTable(sql, dialect).write(name, pulse));
  }

  @Override
  public void drop(String name) {
    setFreshness(name, Freshness.NONE);
    setSkipped(name, Skipped.NONE);
    // Where DDL commits, a drop that was cut short has left stages without progress.
    if (dialect.commitsAtDdl() || progress(name) != null) {
      transaction(
          name,
          "remove progress and stages",
          (sql, progress) -> {
            VeiledTables.recover(sql, dialect, progress, name);
            progress.remove(name);
            new LoadTables(sql, dialect, name).drop();
            new PulseTable(sql, dialect).remove(name);
            dropHidden(sql, progress.namesLike(StageTable.prefix(name)));
            return true;
          });
    }
  }

  private <T> T transaction(String replication, String doing, Change<T> change) {
    Sql.Work<T> work = sql -> change.apply(sql, new ProgressTables(sql, dialect));
    return database.call(
        doing, sql -> dialect.exclusively(sql, replication, locked -> locked.transaction(work)));
  }

  @Override
  public void close() {
    database.close();
  }
}
