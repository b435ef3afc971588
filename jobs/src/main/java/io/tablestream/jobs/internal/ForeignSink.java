package io.tablestream.jobs.internal;

import io.tablestream.Change;
import io.tablestream.internal.codec.EventType;
import io.tablestream.internal.model.Parcel;
import io.tablestream.internal.model.TableStrategies;
import io.tablestream.internal.sink.OpenGate;
import io.tablestream.internal.sink.Router;
import io.tablestream.internal.sink.StageSink;
import io.tablestream.internal.spi.Caller;
import io.tablestream.internal.spi.Connector;
import io.tablestream.internal.spi.Findings;
import io.tablestream.internal.spi.Progress;
import io.tablestream.internal.spi.Run;
import io.tablestream.internal.spi.Target;
import io.tablestream.internal.support.Address;
import io.tablestream.internal.support.Fatal;
import io.tablestream.internal.support.Names;
import java.util.Map;
import java.util.UUID;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;

/** The sink of changes whose source is not ours, so that the checkpoint is the truth. */
public final class ForeignSink {
  /** Keeps the sink from taking over the progress of a replication. */
  private static final String PREFIX = "sink-";

  private static final Caller CALLER =
      new Caller.InSql(
          "start the job without a checkpoint, and with reload(\"*.*\") on its ChangeSink",
          "give this job's ChangeSink another name");

  private ForeignSink() {}

  /** Adds the sink to a job, after a look at the target that changes nothing. */
  public static void write(
      DataStream<Change> changes, SinkSpec spec, String name, @Nullable Integer parallelism) {
    StreamExecutionEnvironment env = changes.getExecutionEnvironment();
    QuerySink.requireCheckpoints(changes);
    Run run = newRun(env, spec, Names.replication(PREFIX + name));
    int writers = parallelism == null ? Math.max(1, changes.getParallelism()) : parallelism;
    String uid = "tablestream-" + run.name();
    changes
        .map(OpenGate::unload, EventType.CHANGE)
        .name("Changes")
        .uid(uid + "-changes")
        .setParallelism(changes.getParallelism())
        .transform("Route changes", EventType.PARCEL, new Router<>(writers, false))
        .uid(uid + "-route")
        .setParallelism(changes.getParallelism())
        .global()
        .transform("Gate", EventType.PARCEL, new OpenGate(run))
        .uid(uid + "-gate")
        .setParallelism(1)
        .setMaxParallelism(1)
        .partitionCustom((Integer writer, int count) -> writer % count, Parcel::writer)
        .sinkTo(new StageSink(run))
        .name("TableStream " + run.name())
        .uid(uid + "-sink")
        .setParallelism(writers);
  }

  private static Run newRun(StreamExecutionEnvironment env, SinkSpec spec, String name) {
    Connector connector = Connector.of(spec.address());
    if (connector.hasTopics()) {
      throw new Fatal(
          "Topics must be known before the job starts, and this source names its tables only in its changes.",
          "Write to a database, or declare the source's tables and the topics in Flink SQL.");
    }
    Address address = connector.pin(spec.address());
    Environments.requireReachable(env, address);
    String schema = spec.targetSchema();
    if (schema == null && !connector.hasSchemas()) {
      schema = connector.defaultSchema(address, notice -> {});
    }
    try (Target target = connector.target(address, notice -> {})) {
      Progress progress = target.progress(name);
      Run run =
          new Run(
              name,
              UUID.randomUUID().toString(),
              progress == null ? 1 : progress.fence() + 1,
              "",
              "",
              address,
              schema,
              Map.of(),
              spec.reload(),
              spec.replacements(),
              Run.Route.QUERY,
              CALLER,
              TableStrategies.COPIES);
      // A job that is refused here has not fenced the one that is running.
      if (Environments.isFresh(Environments.configuration(env))) {
        Findings findings = new Findings(CALLER);
        OpenGate.check(run, target, findings);
        Fatal.ifAny(findings.problems());
      }
      return run;
    }
  }
}
