package io.tablestream.jobs.internal;

import io.tablestream.Change;
import io.tablestream.internal.codec.EventType;
import io.tablestream.internal.model.Event;
import io.tablestream.internal.model.Parcel;
import io.tablestream.internal.sink.Router;
import io.tablestream.internal.sink.StageSink;
import io.tablestream.internal.source.LogSource;
import io.tablestream.internal.source.SourceSpec;
import io.tablestream.internal.source.Unpacker;
import io.tablestream.internal.spi.Connector;
import io.tablestream.internal.spi.Run;
import io.tablestream.internal.support.Checkpoints;
import io.tablestream.internal.support.Fatal;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.transformations.SideOutputTransformation;
import org.jspecify.annotations.Nullable;

/** Adds our operators to a job. Savepoints know them by their uids, which must never change. */
public final class Topology {
  private static final int MOST_SUBTASKS = 128;

  private Topology() {}

  public static int checkParallelism(int parallelism) {
    if (parallelism < 1 || parallelism > MOST_SUBTASKS) {
      throw new Fatal(
          "The parallelism is " + parallelism + ".",
          "Choose 1 to "
              + MOST_SUBTASKS
              + ". Each subtask opens a connection to source and target.");
    }
    return parallelism;
  }

  public static DataStream<Event> source(
      StreamExecutionEnvironment env, SourceSpec spec, @Nullable Integer parallelism) {
    return source(env, new LogSource(spec), parallelism);
  }

  private static DataStream<Event> source(
      StreamExecutionEnvironment env, LogSource source, @Nullable Integer parallelism) {
    String name = source.spec().name();
    return env.fromSource(
            source, WatermarkStrategy.noWatermarks(), "TableStream " + name, EventType.EVENT)
        .uid(uid(name, "source"))
        .setParallelism(parallelism == null ? env.getParallelism() : parallelism);
  }

  public static DataStream<Change> unpack(DataStream<Event> events) {
    return events
        .transform("Changes", EventType.CHANGE, new Unpacker())
        .uid(events.getTransformation().getUid() + "-changes")
        .setParallelism(events.getParallelism());
  }

  /** Joins source and sink with nothing between, so that no row of a load is unpacked. */
  public static void direct(
      StreamExecutionEnvironment env, SourceSpec spec, Run run, @Nullable Integer parallelism) {
    LogSource source = new LogSource(spec);
    source.feed(run);
    DataStream<Event> events = source(env, source, parallelism);
    int subtasks = events.getParallelism();
    // A shuffle costs more than a second writer gives back. Unchained, Flink could rebalance.
    if (subtasks <= (parallelism == null ? 2 : 1)
        && env.isChainingEnabled()
        && Connector.of(spec.address()).passesRowsTo(Connector.of(run.target()))) {
      write(route(events, 1, run, "changes"), StageSink.unshuffled(run), run, subtasks);
    } else {
      shuffle(route(events, subtasks, run, "changes"), run, subtasks);
    }
  }

  /** Adds the sink after a user's operators, and leads the source's positions past them. */
  public static void sink(
      DataStream<Change> changes, Upstream upstream, Run run, @Nullable Integer parallelism) {
    upstream.source().feed(run);
    int writers = parallelism == null ? Math.max(1, changes.getParallelism()) : parallelism;
    DataStream<Event> positions =
        new DataStream<>(
            changes.getExecutionEnvironment(),
            new SideOutputTransformation<>(upstream.unpacker(), Unpacker.POSITIONS));
    shuffle(
        route(changes, writers, run, "changes").union(route(positions, writers, run, "positions")),
        run,
        writers);
  }

  private static <T> DataStream<Parcel> route(
      DataStream<T> events, int writers, Run run, String what) {
    return events
        .transform("Route " + what, EventType.PARCEL, new Router<>(writers, true))
        .uid(uid(run.name(), "route-" + what))
        .setParallelism(events.getParallelism());
  }

  private static void shuffle(DataStream<Parcel> parcels, Run run, int writers) {
    write(
        parcels.partitionCustom((Integer writer, int count) -> writer % count, Parcel::writer),
        new StageSink(run),
        run,
        writers);
  }

  private static void write(DataStream<Parcel> parcels, StageSink sink, Run run, int writers) {
    Configuration job = Environments.configuration(parcels.getExecutionEnvironment());
    // The caller may still turn checkpoints on, so our operators check again when they start.
    if (CheckpointingOptions.isCheckpointingEnabled(job)) {
      Checkpoints.requireAligned(job);
    }
    parcels
        .sinkTo(sink)
        .name("TableStream " + run.name())
        .uid(uid(run.name(), "sink"))
        .setParallelism(writers);
  }

  private static String uid(String replication, String operator) {
    return "tablestream-" + replication + "-" + operator;
  }
}
