package io.tablestream.jobs.internal;

import io.tablestream.TableName;
import io.tablestream.internal.codec.EventType;
import io.tablestream.internal.model.Event;
import io.tablestream.internal.model.Parcel;
import io.tablestream.internal.model.Table;
import io.tablestream.internal.model.TableStrategies;
import io.tablestream.internal.sink.Gate;
import io.tablestream.internal.sink.Outlet;
import io.tablestream.internal.sink.Router;
import io.tablestream.internal.sink.StageSink;
import io.tablestream.internal.spi.Caller;
import io.tablestream.internal.spi.Connector;
import io.tablestream.internal.spi.Findings;
import io.tablestream.internal.spi.Progress;
import io.tablestream.internal.spi.Pulse;
import io.tablestream.internal.spi.Run;
import io.tablestream.internal.spi.Target;
import io.tablestream.internal.support.Address;
import io.tablestream.internal.support.Fatal;
import io.tablestream.internal.support.Names;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.connector.sink2.SupportsPreWriteTopology;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSink;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.transformations.SinkTransformation;
import org.apache.flink.streaming.api.transformations.UnionTransformation;
import org.apache.flink.streaming.api.transformations.WithBoundedness;
import org.jspecify.annotations.Nullable;

/**
 * The one sink of all tables that a job's queries write in one database, so that they commit
 * together. It grows as the planner meets the tables, and is put together with the job's graph.
 */
public final class QuerySink extends StageSink implements SupportsPreWriteTopology<Parcel> {
  private static final long serialVersionUID = 1L;

  /** Keeps a query from taking over the progress of a replication or a CDC table. */
  public static final String PREFIX = "sql-";

  private static final int LONGEST_NAME = 63;

  /**
   * What a user asks of one table.
   *
   * @param name names the progress; null for a name after the job's first table in the database
   * @param retracts whether the query gives anything but inserts
   */
  public record Write(
      Address address,
      Table table,
      @Nullable String name,
      boolean overwrite,
      boolean retracts,
      @Nullable Integer parallelism) {}

  private final transient String instance;
  private final transient String uid;
  private final transient int writers;
  private final transient Map<TableName, Outlet> outlets = new LinkedHashMap<>();
  private final transient List<DataStream<Parcel>> inputs = new ArrayList<>();
  private final transient Set<QuerySource> sources = new LinkedHashSet<>();
  private transient @Nullable DataStreamSink<Parcel> added;

  private QuerySink(Run run, String instance, String uid, int writers) {
    super(run);
    this.instance = instance;
    this.uid = uid;
    this.writers = writers;
  }

  /**
   * Adds a table to its database's sink, after a look at the target that changes nothing.
   *
   * @param toChanges is given a number that tells this input from the sink's others
   */
  public static <T> DataStreamSink<?> write(
      DataStream<T> rows,
      Write write,
      Caller caller,
      IntFunction<MapFunction<T, Event>> toChanges) {
    StreamExecutionEnvironment env = rows.getExecutionEnvironment();
    requireCheckpoints(rows);
    Connector connector = Connector.of(write.address());
    Address address = connector.pin(write.address());
    Environments.requireReachable(env, address);
    try (Target target = connector.target(address, notice -> {})) {
      String instance = target.instance();
      QuerySink sink =
          in(env).stream()
              .filter(each -> each.instance.equals(instance))
              .findAny()
              .orElseGet(() -> create(env, target, address, write, caller));
      sink.addOutlet(write, QuerySource.before(rows), target);
      sink.check(target, Environments.configuration(env));
      return sink.addInput(rows, toChanges.apply(sink.inputs.size()));
    }
  }

  /** A job that ends commits at its end. Any other commits with its checkpoints. */
  static void requireCheckpoints(DataStream<?> rows) {
    StreamExecutionEnvironment env = rows.getExecutionEnvironment();
    boolean endless =
        rows.getTransformation().getTransitivePredecessors().stream()
            .anyMatch(
                step ->
                    step instanceof WithBoundedness source
                        && source.getBoundedness() != Boundedness.BOUNDED);
    if (endless || CheckpointingOptions.isCheckpointingEnabled(Environments.configuration(env))) {
      Environments.turnOnCheckpoints(env);
    }
  }

  /** Raises the fence of a query's progress, after which no job that is still going can commit. */
  public static void fence(String name, Address address, Caller caller, Consumer<String> notices) {
    try (Target target = Connector.of(address).target(address, notices)) {
      Progress progress = target.progress(name);
      if (progress != null) {
        Run fence = next(name, progress, address, caller).from(progress.source(), progress.slot());
        target.claim(fence);
        target.setPulse(name, Pulse.of(fence, Pulse.Kind.CANCELLED));
      }
    }
  }

  /** Returns the run that holds a query's progress. */
  public static Run latest(Progress progress, Address address, Caller caller) {
    return runOf(progress.name(), progress.run(), progress.fence(), address, caller);
  }

  private static Run next(
      String name, @Nullable Progress progress, Address address, Caller caller) {
    long fence = progress == null ? 1 : progress.fence() + 1;
    return runOf(name, UUID.randomUUID().toString(), fence, address, caller);
  }

  private static Run runOf(String name, String id, long fence, Address address, Caller caller) {
    return new Run(
        name,
        id,
        fence,
        "",
        "",
        address,
        null,
        Map.of(),
        List.of(),
        Map.of(),
        Run.Route.QUERY,
        caller,
        TableStrategies.COPIES);
  }

  private static List<QuerySink> in(StreamExecutionEnvironment env) {
    List<QuerySink> found = new ArrayList<>();
    for (Transformation<?> step : env.getTransformations()) {
      if (step instanceof SinkTransformation<?, ?> sink
          && sink.getSink() instanceof QuerySink ours) {
        found.add(ours);
      }
    }
    return found;
  }

  private static QuerySink create(
      StreamExecutionEnvironment env, Target target, Address address, Write write, Caller caller) {
    String name = name(write);
    Run run = next(name, target.progress(name), address, caller);
    int writers =
        Objects.requireNonNullElse(write.parallelism(), Math.max(1, env.getParallelism()));
    // Sinks into two databases may have one name.
    long twins = in(env).stream().filter(other -> other.run().name().equals(name)).count();
    return new QuerySink(run, target.instance(), "tablestream-" + name + "-" + twins, writers);
  }

  private static String name(Write write) {
    TableName table = write.table().name();
    String plain = table.schema() + "." + table.table();
    String name = write.name() == null ? plain.replaceAll("[^A-Za-z0-9_.-]", "_") : write.name();
    boolean fits = PREFIX.length() + name.length() <= LONGEST_NAME;
    return fits && (write.name() != null || name.equals(plain))
        ? PREFIX + name
        : PREFIX + name.substring(0, Math.min(name.length(), 40)) + "-" + Names.digest(plain, name);
  }

  private void addOutlet(Write write, List<QuerySource.Branch> branches, Target target) {
    TableName name = write.table().name();
    if (write.name() != null && !name(write).equals(run().name())) {
      throw new Fatal(
          "The table %s has another 'name' than the job's first in its database, and they commit together."
              .formatted(name),
          "Give all tables that the job writes there the same 'name', or none.");
    }
    for (QuerySource.Branch branch : branches) {
      if (branch.source().database().instance().equals(instance)
          && branch.read().table().name().equals(name)) {
        throw new Fatal(
            "The query would write its own source table " + name + ".", "Write to another table.");
      }
    }
    outlets.merge(name, outlet(write, branches), QuerySink::both);
    follow(branches, target.identity());
  }

  /** A job that is refused here has neither fenced another, nor made its slot anew. */
  private void check(Target target, Configuration job) {
    Findings findings = new Findings(run().caller());
    Outlet.fit(run(), target, List.copyOf(outlets.values()), Environments.isFresh(job), findings);
    Fatal.ifAny(findings.problems());
  }

  private static Outlet outlet(Write write, List<QuerySource.Branch> branches) {
    List<QuerySource.Read> loads =
        branches.stream().map(QuerySource.Branch::read).filter(read -> !read.latest()).toList();
    Outlet.Content content = Outlet.Content.RESULT;
    if (branches.isEmpty() && write.retracts() && !write.table().isKeyed()) {
      content = Outlet.Content.RETRACTIONS;
    } else if (loads.isEmpty()) {
      content = Outlet.Content.ADDITIONS;
    } else if (loads.stream().anyMatch(QuerySource.Read::history)) {
      content = Outlet.Content.HISTORY;
    }
    String[] origin =
        loads.stream()
            .map(read -> read.database().identity() + " " + read.table().name())
            .distinct()
            .sorted()
            .toArray(String[]::new);
    return new Outlet(write.table(), content, Names.digest(origin), write.overwrite());
  }

  /** Joins two statements that write one table. */
  private static Outlet both(Outlet one, Outlet other) {
    if (!one.table().equals(other.table())) {
      throw new Fatal(
          "The job writes %s twice, with other columns or another key."
              .formatted(one.table().name()),
          "Declare the table once, and write both queries to it.");
    }
    return new Outlet(
        one.table(),
        Collections.max(List.of(one.content(), other.content())),
        Names.digest(one.origin(), other.origin()),
        one.overwrite() || other.overwrite());
  }

  /**
   * Takes in the sources' positions, and records a slot of theirs for status and drop. Progress
   * lists a query's positions in the order of their databases' identities.
   */
  private void follow(List<QuerySource.Branch> branches, String target) {
    for (QuerySource.Branch branch :
        branches.stream()
            .sorted(Comparator.comparing(each -> each.source().database().identity()))
            .toList()) {
      QuerySource source = branch.source();
      if (sources.add(source)) {
        source.nameAfter(run().name(), target);
        String slot = source.lastingSlot();
        if (slot != null && run().slot().isEmpty()) {
          setRun(run().from(source.database().identity(), slot));
        }
        inputs.add(source.positions(sources.size() - 1).uid(uid("positions-" + sources.size())));
      }
    }
    sources.forEach(source -> source.fenceBy(run()));
  }

  /** Neither step changes the parallelism, which would mix up the changes of a key. */
  private <T> DataStreamSink<?> addInput(DataStream<T> rows, MapFunction<T, Event> toChanges) {
    SingleOutputStreamOperator<Event> changes =
        rows.map(toChanges, EventType.EVENT).name("Changes").uid(uid("changes-" + inputs.size()));
    SingleOutputStreamOperator<Parcel> parcels =
        changes
            .transform("Route changes", EventType.PARCEL, new Router<Event>(writers, false))
            .uid(uid("route-" + inputs.size()));
    changes.getTransformation().setParallelism(rows.getParallelism(), false);
    parcels.getTransformation().setParallelism(rows.getParallelism(), false);
    inputs.add(parcels);
    if (added == null) {
      added =
          parcels
              .sinkTo(this)
              .name("TableStream " + run().name())
              .uid(uid("sink"))
              .setParallelism(writers);
    }
    return added;
  }

  /** Flink calls this once the planner is done, with the first table's input. */
  @Override
  public DataStream<Parcel> addPreWriteTopology(DataStream<Parcel> first) {
    List<Transformation<Parcel>> all = inputs.stream().map(DataStream::getTransformation).toList();
    return new DataStream<>(first.getExecutionEnvironment(), new UnionTransformation<>(all))
        .global()
        .transform(
            "Gate",
            EventType.PARCEL,
            new Gate(run(), List.copyOf(outlets.values()), sources.size()))
        .uid("gate")
        .setParallelism(1)
        .setMaxParallelism(1)
        .partitionCustom((Integer writer, int count) -> writer % count, Parcel::writer);
  }

  private String uid(String operator) {
    return uid + "-" + operator;
  }
}
