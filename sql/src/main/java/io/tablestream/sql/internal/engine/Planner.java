package io.tablestream.sql.internal.engine;

import static java.util.stream.Collectors.joining;

import io.tablestream.internal.model.Column;
import io.tablestream.internal.model.Columns;
import io.tablestream.internal.model.Kind;
import io.tablestream.sql.internal.catalog.FullName;
import io.tablestream.sql.internal.query.MendedQuery;
import io.tablestream.sql.internal.query.Relations;
import io.tablestream.sql.internal.query.Widen;
import io.tablestream.sql.internal.read.Scan;
import io.tablestream.sql.internal.syntax.Ident;
import io.tablestream.sql.internal.syntax.Name;
import io.tablestream.sql.internal.types.FlinkTypes;
import io.tablestream.sql.internal.types.Metadata;
import io.tablestream.udf.internal.Functions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.operators.collect.CollectSinkOperatorFactory;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.ResultKind;
import org.apache.flink.table.api.StatementSet;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.api.config.TableConfigOptions;
import org.apache.flink.table.catalog.GenericInMemoryCatalog;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.utils.EncodingUtils;
import org.jspecify.annotations.Nullable;

/** Flink's planner in batch mode, with a session's functions, options and Flink tables. */
public final class Planner {
  /** The statements that give a session functions, and change nothing outside it. */
  private static final Pattern OF_FUNCTIONS =
      Pattern.compile(
          "(?is)((CREATE|DROP) (TEMPORARY )?(SYSTEM )?FUNCTION (IF (NOT )?EXISTS )?[^. ]+( .*)?|ADD JAR .*|(UN)?LOAD MODULE .*)");

  private final Engine engine;
  private final List<String> functions = new ArrayList<>();
  private final StreamTableEnvironment flink;
  private final ScanCatalog scans = new ScanCatalog();
  private final Cancellation cancellation;
  private final Map<String, String> initial;
  private Set<String> changed = Set.of();

  public Planner(Engine engine, Cancellation cancellation) {
    this(engine, cancellation, RuntimeExecutionMode.BATCH);
  }

  private Planner(Engine engine, Cancellation cancellation, RuntimeExecutionMode mode) {
    this.engine = engine;
    this.cancellation = cancellation;
    StreamExecutionEnvironment env =
        engine.environment(defaults(engine.isEmbedded()).set(ExecutionOptions.RUNTIME_MODE, mode));
    // With checkpoints, a result would be held back until one completes, and none ever does.
    env.getCheckpointConfig().disableCheckpointing();
    flink = tables(env, mode, scans);
    initial = env.getConfiguration().toMap();
  }

  /**
   * Returns Flink's tables with our functions, and a catalog for the names that {@link #path}
   * gives.
   */
  static StreamTableEnvironment tables(
      StreamExecutionEnvironment env, RuntimeExecutionMode mode, GenericInMemoryCatalog ours) {
    StreamTableEnvironment tables =
        StreamTableEnvironment.create(
            env,
            mode == RuntimeExecutionMode.BATCH
                ? EnvironmentSettings.inBatchMode()
                : EnvironmentSettings.inStreamingMode());
    tables.registerCatalog(ScanCatalog.NAME, ours);
    tables.createTemporarySystemFunction(Widen.NAME, Widen.class);
    tables.loadModule(ScanCatalog.NAME, new Functions());
    return tables;
  }

  /** Returns the statements that have given it its functions. */
  public List<String> functions() {
    return List.copyOf(functions);
  }

  /** Returns a new planner in streaming mode, with this one's functions but none of its tables. */
  public Planner streaming(Map<String, String> options) {
    Planner streaming = new Planner(engine, cancellation, RuntimeExecutionMode.STREAMING);
    Map<String, String> others = new HashMap<>(options);
    others.remove(ExecutionOptions.RUNTIME_MODE.key());
    streaming.set(others);
    functions.forEach(
        statement -> FlinkErrors.guard(null, () -> streaming.flink.executeSql(statement)));
    return streaming;
  }

  private static Configuration defaults(boolean embedded) {
    return new Configuration()

        // One subtask keeps a stream's rows in commit order.
        .set(CoreOptions.DEFAULT_PARALLELISM, 1)
        .set(RestartStrategyOptions.RESTART_STRATEGY, "none")
        .set(TableConfigOptions.LOCAL_TIME_ZONE, "UTC")
        // It limits the size of a row. Between processes, a batch must fit into one message.
        .set(CollectSinkOperatorFactory.MAX_BATCH_SIZE, MemorySize.ofMebiBytes(embedded ? 32 : 4));
  }

  /** Sets these options, and gives all that were set earlier the values that they had at first. */
  public void set(Map<String, String> options) {
    Configuration current = flink.getConfig().getConfiguration();
    for (String key : changed) {
      current.removeKey(key);
      Optional.ofNullable(initial.get(key)).ifPresent(value -> current.setString(key, value));
    }
    options.forEach(current::setString);
    changed = Set.copyOf(options.keySet());
  }

  /** Returns the path under which a query finds a scan of this name. */
  public static List<String> path(FullName name) {
    return List.of(
        ScanCatalog.NAME,
        name.location() + "." + name.inLocation().schema(),
        name.inLocation().table());
  }

  public static String quote(List<String> path) {
    return path.stream().map(EncodingUtils::escapeIdentifier).collect(joining("."));
  }

  /** Returns the table that a statement for Flink has made under this name, or null. */
  public Relations.@Nullable Known find(Name name) {
    List<Ident> parts = name.parts();
    String catalog =
        parts.size() == 3
            ? parts.get(0).find(List.of(flink.listCatalogs()))
            : flink.getCurrentCatalog();
    if (catalog == null || catalog.equals(ScanCatalog.NAME)) {
      return null;
    }
    List<String> databases = flink.getCatalog(catalog).orElseThrow().listDatabases();
    String database =
        parts.size() > 1 ? parts.get(parts.size() - 2).find(databases) : flink.getCurrentDatabase();
    String table =
        database == null ? null : name.last().find(List.of(flink.listTables(catalog, database)));
    if (database == null || table == null) {
      return null;
    }
    List<String> path = List.of(catalog, database, table);
    return new Relations.Known(
        path,
        FlinkErrors.guard(null, () -> flink.from(quote(path)).getResolvedSchema().getColumnNames()),
        false);
  }

  /** Returns the tables of Flink's current database, which a name of one part finds. */
  public List<String> tableNames() {
    return flink.getCurrentCatalog() == null || flink.getCurrentDatabase() == null
        ? List.of()
        : List.of(FlinkErrors.guard(null, flink::listTables));
  }

  /** Drops a table that {@link #find} has found. */
  public void drop(List<String> path) {
    FlinkErrors.guard(
        null, () -> flink.dropTemporaryTable(quote(path)) || flink.dropTable(quote(path)));
  }

  /** Plans a query that reads all of a stream, and none of its table's columns. */
  public PlannedQuery count(List<String> path, Map<List<String>, Scan> read) {
    add(read, column -> true);
    return new PlannedQuery(
        flink.sqlQuery("SELECT COUNT(*), MAX(%s) FROM %s".formatted(Metadata.VERSION, quote(path))),
        List.of(Columns.of("rows", Kind.BIGINT), Columns.of("version", Kind.BIGINT)),
        cancellation);
  }

  /** Plans a query of some of a stream's metadata. Like a {@code *}, it leaves columns out. */
  PlannedQuery metadata(List<String> path, Map<List<String>, Scan> read) {
    add(read, column -> true);
    List<Column> columns = Metadata.COLUMNS.subList(0, Metadata.NAMES.indexOf(Metadata.SEQUENCE));
    String names = columns.stream().map(Column::name).collect(joining(", "));
    return new PlannedQuery(
        flink.sqlQuery("SELECT %s FROM %s".formatted(names, quote(path))), columns, cancellation);
  }

  /** Plans a query over scans, each under its {@link #path}. */
  public PlannedQuery plan(MendedQuery query, Map<List<String>, Scan> read) {
    add(read, column -> query.onlyPasses(column.name()));
    org.apache.flink.table.api.Table table =
        FlinkErrors.guard(query, () -> flink.sqlQuery(query.sql()));
    List<Column> columns = new ArrayList<>();
    for (org.apache.flink.table.catalog.Column field : table.getResolvedSchema().getColumns()) {
      Column origin = origin(query, columns.size(), read);
      columns.add(
          origin == null
              ? FlinkTypes.column(field.getName(), field.getDataType().getLogicalType())
              : Columns.like(origin, field.getName(), true));
    }
    return new PlannedQuery(table, columns, cancellation);
  }

  private static @Nullable Column origin(
      MendedQuery query, int output, Map<List<String>, Scan> read) {
    Relations.Known relation = query.originRelation(output);
    Scan scan = relation == null ? null : read.get(relation.path());
    return scan == null
        ? null
        : scan.columns().stream()
            .filter(column -> column.name().equals(query.origin(output)))
            .findAny()
            .orElse(null);
  }

  private void add(Map<List<String>, Scan> read, Predicate<Column> onlyPassed) {
    read.forEach(
        (path, scan) -> scans.add(new ObjectPath(path.get(1), path.get(2)), scan, onlyPassed));
  }

  /** Plans INSERTs into Flink's own tables, as one job. */
  public Inserts inserts(List<String> statements, Map<List<String>, Scan> read) {
    add(read, column -> false);
    StatementSet set = flink.createStatementSet();
    statements.forEach(statement -> FlinkErrors.guard(null, () -> set.addInsertSql(statement)));
    return new Inserts(set, cancellation);
  }

  /** A job that writes to Flink's own tables. */
  public record Inserts(StatementSet set, Cancellation cancellation) {
    public String explain() {
      return FlinkErrors.guard(null, set::explain);
    }

    public void run() {
      JobClient job = FlinkErrors.guard(null, set::execute).getJobClient().orElseThrow();
      try (Cancellation.Watched unused = cancellation.watch(job)) {
        QueryRows.await(job);
      }
    }
  }

  /** Runs a statement of Flink's own, and returns its rows, or null if it has none. */
  public @Nullable QueryRows execute(String statement) {
    TableResult result = FlinkErrors.guard(null, () -> flink.executeSql(statement));
    if (OF_FUNCTIONS.matcher(statement).matches()) {
      functions.add(statement);
    }
    if (result.getResultKind() == ResultKind.SUCCESS) {
      return null;
    }
    return new QueryRows(
        result,
        result.getResolvedSchema().getColumns().stream()
            .map(field -> FlinkTypes.column(field.getName(), field.getDataType().getLogicalType()))
            .toList(),
        cancellation);
  }
}
