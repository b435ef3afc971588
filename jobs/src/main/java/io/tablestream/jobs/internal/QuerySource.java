package io.tablestream.jobs.internal;

import static java.util.Objects.requireNonNull;

import io.tablestream.TableName;
import io.tablestream.internal.codec.EventType;
import io.tablestream.internal.model.Advance;
import io.tablestream.internal.model.Column;
import io.tablestream.internal.model.CutRules;
import io.tablestream.internal.model.Event;
import io.tablestream.internal.model.Parcel;
import io.tablestream.internal.model.Selection;
import io.tablestream.internal.model.Table;
import io.tablestream.internal.model.TablePattern;
import io.tablestream.internal.sink.Gate;
import io.tablestream.internal.source.LogSource;
import io.tablestream.internal.source.SourceSpec;
import io.tablestream.internal.source.Tenure;
import io.tablestream.internal.spi.Caller;
import io.tablestream.internal.spi.Run;
import io.tablestream.internal.spi.Source;
import io.tablestream.internal.support.Address;
import io.tablestream.internal.support.Fatal;
import io.tablestream.internal.support.Names;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.FlatMapFunction;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.transformations.SourceTransformation;
import org.jspecify.annotations.Nullable;

/**
 * The one source of all tables that a job's queries read from one database, so that every
 * checkpoint is a state that the database had. It grows as the planner meets the tables.
 */
public final class QuerySource extends LogSource {
  private static final long serialVersionUID = 1L;

  /** A source database. See {@link Source#identity} and {@link Source#instance}. */
  public record Database(Address address, String identity, String instance) {}

  /**
   * What a user asks of one table.
   *
   * @param name names the slot, which then outlives the job
   * @param columns those that the query needs
   * @param history whether every change becomes a row of its own
   * @param topic if the table is a topic, how its messages are read, and from where
   */
  public record Read(
      Database database,
      Table table,
      List<String> columns,
      boolean history,
      @Nullable String name,
      boolean latest,
      boolean once,
      boolean batch,
      @Nullable Integer parallelism,
      Selection.@Nullable Declared topic) {}

  /** A table's rows in the job, and the source that they come from. */
  record Branch(QuerySource source, Read read, Transformation<?> rows) {}

  private final transient Read first;
  private final transient List<Branch> branches = new ArrayList<>();
  private final transient String temporarySlot;
  private transient @Nullable DataStream<Event> events;
  private transient @Nullable String name;
  private transient @Nullable Run sink;
  private transient @Nullable String slotOfSink;

  private QuerySource(Read first, SourceSpec spec) {
    super(spec);
    this.first = first;
    this.temporarySlot = Names.slot("query", spec.run(), "");
  }

  /** Adds a table to its database's source, and returns what a function makes of the events. */
  public static <T> SingleOutputStreamOperator<T> read(
      StreamExecutionEnvironment env,
      Read read,
      Caller caller,
      FlatMapFunction<Event, T> toRows,
      TypeInformation<T> type) {
    QuerySource source =
        in(env).stream()
            .filter(each -> each.database().instance().equals(read.database().instance()))
            .findAny()
            .orElseGet(() -> create(env, read, caller));
    DataStream<Event> events = requireNonNull(source.events);
    source.requireAlike(read, events.getParallelism());
    SingleOutputStreamOperator<T> rows =
        events.flatMap(toRows, type).setParallelism(events.getParallelism());
    source.branches.add(new Branch(source, read, rows.getTransformation()));
    source.update();
    return rows;
  }

  /** Flink's planner builds each job in an environment of its own, which lists its operators. */
  private static Set<QuerySource> in(StreamExecutionEnvironment env) {
    Set<QuerySource> found = new LinkedHashSet<>();
    for (Transformation<?> step : env.getTransformations()) {
      for (Transformation<?> input : step.getInputs()) {
        if (input instanceof SourceTransformation<?, ?, ?> source
            && source.getSource() instanceof QuerySource ours) {
          found.add(ours);
        }
      }
    }
    return found;
  }

  private static QuerySource create(StreamExecutionEnvironment env, Read read, Caller caller) {
    if (!read.batch()) {
      Environments.turnOnCheckpoints(env);
    }
    SourceSpec spec =
        new SourceSpec(
            "query",
            "",
            read.database().address(),
            new Selection(List.of(), List.of()),
            Map.of(),
            read.latest(),
            null,
            read.once() || read.batch(),
            caller,
            0);
    QuerySource source = new QuerySource(read, spec.forNewRun());
    // Batch mode may run subtasks one after another, and the readers of a load must run together.
    int parallelism =
        read.batch()
            ? 1
            : Objects.requireNonNullElse(read.parallelism(), Math.max(1, env.getParallelism()));
    source.events =
        env.fromSource(source, WatermarkStrategy.noWatermarks(), "TableStream", EventType.EVENT)
            .setParallelism(parallelism);
    return source;
  }

  private void requireAlike(Read read, int parallelism) {
    Map<String, Boolean> alike = new LinkedHashMap<>();
    alike.put("start", read.latest() == first.latest());
    alike.put("once", read.batch() || read.once() == first.once());
    alike.put("name", name == null || read.name() == null || read.name().equals(name));
    alike.put(
        "parallelism",
        read.batch() || read.parallelism() == null || read.parallelism() == parallelism);
    alike.forEach(
        (option, same) -> {
          if (!same) {
            throw new Fatal(
                "The tables %s and %s differ in the option '%s', and a job reads one database through one source."
                    .formatted(first.table().name(), read.table().name(), option),
                "Give all tables of that database the same value.");
          }
        });
    name = name == null ? read.name() : name;
  }

  /** Returns the tables of ours from which a stream is computed. */
  static List<Branch> before(DataStream<?> stream) {
    Set<Integer> steps =
        stream.getTransformation().getTransitivePredecessors().stream()
            .map(Transformation::getId)
            .collect(Collectors.toSet());
    return in(stream.getExecutionEnvironment()).stream()
        .flatMap(source -> source.branches.stream())
        .filter(branch -> steps.contains(branch.rows().getId()))
        .toList();
  }

  Database database() {
    return first.database();
  }

  /** Returns the slot that outlives the job, if there is one. */
  @Nullable String lastingSlot() {
    if (name != null && !first.batch()) {
      return Names.slot(name, database().identity(), "");
    }
    return spec().once() ? null : slotOfSink;
  }

  /** Names the slot after a sink, unless it has a name. */
  void nameAfter(String replication, String target) {
    if (slotOfSink == null) {
      slotOfSink = Names.slot(replication, database().identity(), target);
    }
  }

  /** Tells the source of a sink that it feeds. The first one fences it. */
  void fenceBy(Run run) {
    if (sink == null || sink.id().equals(run.id())) {
      sink = run;
    }
    update();
  }

  /** Returns the source's positions, which go past the query so that it cannot drop them. */
  SingleOutputStreamOperator<Parcel> positions(int number) {
    DataStream<Event> all = requireNonNull(events);
    FlatMapFunction<Event, Parcel> positions =
        (event, out) -> {
          if (event instanceof Advance advance) {
            out.collect(Gate.position(number, advance));
          }
        };
    return all.flatMap(positions, EventType.PARCEL)
        .name("Positions")
        .setParallelism(all.getParallelism());
  }

  /** One source reads each topic once. */
  private Map<TableName, Selection.Declared> topics() {
    Map<TableName, Selection.Declared> declared = new LinkedHashMap<>();
    for (Branch branch : branches) {
      Table table = branch.read().table();
      Selection.Declared topic = branch.read().topic();
      Selection.Declared other = topic == null ? null : declared.put(table.name(), topic);
      if (other != null && !other.equals(topic)) {
        throw new Fatal(
            "The job reads the topic %s through two tables that declare it differently."
                .formatted(table.name()),
            "Declare it once, and use that table twice.");
      }
    }
    return declared;
  }

  private void update() {
    Map<TableName, Set<String>> needed = new LinkedHashMap<>();
    for (Branch branch : branches) {
      Table table = branch.read().table();
      Set<String> columns = needed.computeIfAbsent(table.name(), key -> new LinkedHashSet<>());
      columns.addAll(table.keyNames());
      columns.addAll(branch.read().columns());
      if (columns.isEmpty()) { // A row that is only counted still has to travel.
        table.columns().stream().limit(1).map(Column::name).forEach(columns::add);
      }
    }
    Map<TableName, List<String>> columns = new LinkedHashMap<>();
    needed.forEach((table, names) -> columns.put(table, List.copyOf(names)));
    Selection tables =
        new Selection(
            needed.keySet().stream().map(TablePattern::exactly).toList(),
            List.of(),
            topics(),
            CutRules.NONE);
    String slot = lastingSlot();
    SourceSpec old = spec();
    serve(
        new SourceSpec(
            name != null ? name : sink != null ? sink.name() : old.name(),
            old.run(),
            old.address(),
            tables,
            columns,
            old.latest(),
            old.since(),
            old.once(),
            old.caller(),
            old.loadRate()),
        new Tenure(slot == null ? temporarySlot : slot, slot == null, first.batch(), sink));
    if (slot != null) {
      requireNonNull(events).getTransformation().setUid(slot + "-source");
    }
  }
}
