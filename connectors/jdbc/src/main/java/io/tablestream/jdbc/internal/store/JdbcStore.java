package io.tablestream.jdbc.internal.store;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.tablestream.TableName;
import io.tablestream.internal.edit.Edit;
import io.tablestream.internal.edit.Input;
import io.tablestream.internal.edit.Outcome;
import io.tablestream.internal.model.Table;
import io.tablestream.internal.spi.Comparing;
import io.tablestream.internal.spi.Match;
import io.tablestream.internal.spi.Store;
import io.tablestream.internal.support.FailurePoint;
import io.tablestream.internal.support.Fatal;
import io.tablestream.jdbc.internal.Database;
import io.tablestream.jdbc.internal.ProgressTables;
import io.tablestream.jdbc.internal.Sql;
import java.sql.SQLException;
import java.time.Duration;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** All of a store but its scans, for which each database has a faster way than JDBC's. */
public abstract class JdbcStore implements Store {
  private final Database database;
  private final StoreDialect dialect;
  private ZoneId zone = ZoneOffset.UTC;
  private Sql.Step first = sql -> {};

  protected JdbcStore(Database database, StoreDialect dialect) {
    this.database = database;
    this.dialect = dialect;
  }

  @Override
  public String identity() {
    return dialect.base().identity(database);
  }

  @Override
  public void useZone(ZoneId other) {
    zone = other;
  }

  /** Databases read the sign of a name like GMT+8 in different ways, but all know Etc/GMT-8. */
  private static String name(ZoneId zone) {
    if (!(zone.normalized() instanceof ZoneOffset offset)) {
      return zone.getId();
    }
    Duration ahead = Duration.ofSeconds(offset.getTotalSeconds());
    if (ahead.toMinutesPart() != 0) {
      throw new Fatal(
          "A statement that writes cannot run in the zone " + zone + ".",
          "Set 'table.local-time-zone' to a region, such as 'Asia/Kolkata'.");
    }
    return String.format(Locale.ROOT, "Etc/GMT%+d", -ahead.toHours());
  }

  @Override
  public String defaultSchema() {
    return database.read("read the catalog", dialect::defaultSchema);
  }

  @Override
  public List<TableName> tables() {
    return database.read("list the tables", dialect::tables).stream()
        .filter(table -> !table.schema().equals(ProgressTables.SCHEMA))
        .sorted(Comparator.comparing(TableName::schema).thenComparing(TableName::table))
        .toList();
  }

  @Override
  public @Nullable Table describe(TableName name) {
    return database
        .read("describe " + name, sql -> Optional.ofNullable(dialect.describe(sql, name)))
        .orElse(null);
  }

  @Override
  public void scan(Table table, List<Integer> columns, String snapshot, Consumer<byte[]> rows) {
    scan(table, columns, List.of(), snapshot, rows);
  }

  @Override
  public void scan(
      Table table,
      List<Integer> columns,
      List<Match> matches,
      String snapshot,
      Consumer<byte[]> rows) {
    scan(table, columns, matches, "TRUE", snapshot, rows);
  }

  /** Gives only the rows that also meet a condition, which has no parameters. */
  protected abstract void scan(
      Table table,
      List<Integer> columns,
      List<Match> matches,
      String condition,
      String snapshot,
      Consumer<byte[]> rows);

  /** Runs queries that have small results in a snapshot: of a table, or with null of our own. */
  protected abstract <T> T query(@Nullable Table table, String snapshot, Sql.Work<T> work);

  /** See {@link Comparing#steadily}. */
  protected void steadily(Runnable work) {
    work.run();
  }

  @Override
  public Comparing comparing() {
    return new JdbcComparing(this, database, dialect);
  }

  /** Makes edits in a transaction that begins with a step. */
  void editAfter(Sql.Step step, List<Edit> edits, List<Input> inputs) {
    first = step;
    try {
      edit(edits, inputs, null);
    } finally {
      first = sql -> {};
    }
  }

  @Override
  public List<Outcome> edit(List<Edit> edits, List<Input> inputs, @Nullable String marker) {
    if (marker != null) {
      withMarkers(Markers::create);
    }
    String tables =
        edits.stream().map(edit -> edit.table().toString()).distinct().collect(joining(", "));
    AtomicReference<String> doing = new AtomicReference<>();
    if (dialect.base().commitsAtDdl()) {
      database.run("prepare " + tables, sql -> prepare(sql, edits, inputs));
    }
    Sql.Work<List<Outcome>> work =
        sql -> {
          if (marker != null) {
            doing.set(Markers.DOING);
            new Markers(sql, dialect.base()).claim(marker);
          }
          first.run(sql);
          doing.set("load the rows for " + tables);
          dialect.begin(sql);
          if (!zone.normalized().equals(ZoneOffset.UTC)) {
            dialect.useZone(sql, name(zone));
          }
          Transaction transaction = new Transaction(sql, dialect);
          doing.set("prepare " + tables);
          Map<Integer, Application> applications = prepare(sql, edits, inputs);
          List<Edit> copying = new ArrayList<>(edits);
          applications.forEach((index, application) -> copying.set(index, application.copying()));
          doing.set("load the rows for " + tables);
          transaction.load(inputs, copying);
          List<Outcome> outcomes = new ArrayList<>();
          for (Edit edit : edits) {
            doing.set(verb(edit) + " " + edit.table());
            Application application = applications.get(outcomes.size());
            outcomes.add(
                application == null
                    ? new Editor(transaction).make(edit)
                    : application.run(transaction));
          }
          doing.set("commit the changes of " + tables);
          transaction.dropTemporaries();
          FailurePoint.EDITS_MADE.pass();
          Trouble.ifCancelled();
          dialect.end(sql);
          return outcomes;
        };
    try {
      doing.set("change " + tables);
      // Two that apply changes to one table would each miss the other's new keys.
      return database.use(
          sql ->
              edits.stream().anyMatch(Edit.Apply.class::isInstance)
                  ? dialect
                      .base()
                      .exclusively(sql, "apply changes", locked -> locked.transaction(work))
                  : sql.transaction(work));
    } catch (SQLException e) {
      throw database.explain(e, requireNonNull(doing.get()));
    }
  }

  /** Readies the table of each edit that applies changes, and returns those by their indexes. */
  private Map<Integer, Application> prepare(Sql sql, List<Edit> edits, List<Input> inputs)
      throws SQLException {
    Map<Integer, Application> applications = new HashMap<>();
    for (int i = 0; i < edits.size(); i++) {
      if (edits.get(i) instanceof Edit.Apply apply) {
        applications.put(
            i, new Application(sql, dialect, apply, inputs.get(apply.input()).columns()));
      }
    }
    return applications;
  }

  private static String verb(Edit edit) {
    if (edit instanceof Edit.Create || edit instanceof Edit.CreateAs) {
      return "create";
    }
    return edit instanceof Edit.Drop ? "drop" : "change";
  }

  @Override
  public boolean settle(String marker) {
    withMarkers(Markers::create);
    return withMarkers(markers -> markers.settle(marker));
  }

  @Override
  public void forget(String marker) {
    withMarkers(markers -> markers.forget(marker));
  }

  private interface MarkerWork {
    boolean run(Markers markers) throws SQLException;
  }

  private boolean withMarkers(MarkerWork work) {
    return database.call(Markers.DOING, sql -> work.run(new Markers(sql, dialect.base())));
  }

  @Override
  public void close() {
    database.close();
  }
}
