package io.tablestream.e2e.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tablestream.Change;
import io.tablestream.e2e.postgres.TwoDatabases;
import io.tablestream.internal.support.FailurePoint;
import io.tablestream.jobs.ChangeSink;
import io.tablestream.jobs.ChangeSource;
import io.tablestream.testkit.MiniFlink;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.core.execution.CheckpointingMode;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A user's own operators between our source and our sink. */
class OperatorsTest extends TwoDatabases {
  @TempDir private Path directory;

  /** Numbers a table's rows as they come, so that lost or repeated state shows in the target. */
  static final class Numbering extends RichMapFunction<Change, Change> {
    private transient ValueState<Integer> count;
    private transient ValueState<Change> last;

    @Override
    public void open(OpenContext context) {
      count = getRuntimeContext().getState(new ValueStateDescriptor<>("count", Types.INT));
      last = getRuntimeContext().getState(new ValueStateDescriptor<>("last", Change.class));
    }

    @Override
    public Change map(Change change) throws IOException {
      count.update(count.value() == null ? 1 : count.value() + 1);
      Change numbered =
          change
              .with("n", count.value())
              .with("word", last.value() == null ? null : last.value().getText("word"));
      last.update(change);
      return numbered;
    }
  }

  @BeforeEach
  void createTable() {
    source.execute(
        "CREATE TABLE t (n int, word text)",
        "ALTER TABLE t REPLICA IDENTITY FULL",
        "INSERT INTO t VALUES (0, 'a')");
  }

  private ChangeSource.Builder changes() {
    return ChangeSource.builder().from(source.address()).tables("t");
  }

  private ChangeSink.Builder sink() {
    return ChangeSink.builder().to(target.address());
  }

  private JobClient numbering(Configuration options, ChangeSink sink) throws Exception {
    StreamExecutionEnvironment env = MiniFlink.environment(options);
    sink.write(
        changes()
            .build()
            .read(env)
            .keyBy(change -> change.table().toString())
            .map(new Numbering())
            .uid("numbering"));
    return env.executeAsync();
  }

  private void awaitRows(JobClient job, String... expected) {
    MiniFlink.eventually(job, () -> assertThat(rows(target, "t")).containsExactly(expected));
  }

  private String stop(JobClient job) {
    return job.stopWithSavepoint(false, directory.toUri().toString(), SavepointFormatType.CANONICAL)
        .join();
  }

  private static Configuration from(String savepoint) {
    return new Configuration().set(StateRecoveryOptions.SAVEPOINT_PATH, savepoint);
  }

  @Test
  void aRowThatLeavesAFilterIsDeletedAndARunNeedsNoCheckpointToResume() throws Exception {
    source.execute(
        "ALTER TABLE t ADD PRIMARY KEY (n)", "INSERT INTO t VALUES (1, 'b'), (2, 'hidden')");
    for (String change :
        List.of(
            "SELECT", "UPDATE t SET word = CASE n WHEN 1 THEN 'hidden' ELSE 'c' END WHERE n > 0")) {
      source.execute(change);
      StreamExecutionEnvironment env =
          MiniFlink.environment(new Configuration().set(PipelineOptions.GENERIC_TYPES, false));
      sink()
          .build()
          .write(
              changes()
                  .once()
                  .build()
                  .read(env)
                  .filter(row -> !"hidden".equals(row.get("word")))
                  .map(row -> row.with("word", row.getText("word").toUpperCase(Locale.ROOT))));
      env.execute();
    }

    assertThat(rows(target, "t")).containsExactly("(0,A)", "(2,C)");
  }

  @Test
  void stateAndTargetStayInStepThroughAFailureAtEachPoint() throws Exception {
    CompletableFuture<Void> inLoad = points.failOnceAt(FailurePoint.LOAD_REVEALED);
    JobClient job = numbering(new Configuration(), sink().build());
    List<String> expected = new ArrayList<>(List.of("(1,)"));
    awaitRows(job, "(1,)");
    assertThat(inLoad).isDone();
    String previous = "a";
    for (FailurePoint point : EnumSet.range(FailurePoint.LOG_READ, FailurePoint.AFTER_COMMIT)) {
      if (point != FailurePoint.LOAD_REVEALED) {
        CompletableFuture<Void> failed = points.failOnceAt(point);
        source.execute("INSERT INTO t VALUES (0, '" + point + "')");
        expected.add("(" + (expected.size() + 1) + "," + previous + ")");
        previous = point.name();
        awaitRows(job, expected.toArray(String[]::new));
        MiniFlink.eventually(job, () -> assertThat(failed).isDone());
      }
    }
    job.cancel().join();
  }

  @Test
  @Tag("soak")
  void aJobWithStateResumesOnlyFromItsLatestSavepoint() throws Exception {
    JobClient first = numbering(new Configuration(), sink().build());
    awaitRows(first, "(1,)");
    String older = stop(first);
    source.execute("INSERT INTO t VALUES (0, 'b')");
    JobClient second = numbering(from(older), sink().build());
    awaitRows(second, "(1,)", "(2,a)");
    String latest = stop(second);
    source.execute("INSERT INTO t VALUES (0, 'c')");

    assertThatThrownBy(numbering(from(older), sink().build()).getJobExecutionResult()::join)
        .hasStackTraceContaining("is not the one that the target of replication 'default' holds");
    assertThatThrownBy(numbering(new Configuration(), sink().build()).getJobExecutionResult()::join)
        .hasStackTraceContaining("was not restored from a checkpoint");
    assertThat(rows(target, "t")).hasSize(2);

    JobClient resumed = numbering(from(latest), sink().parallelism(3).build());
    awaitRows(resumed, "(1,)", "(2,a)", "(3,b)");
    stop(resumed);

    source.execute("DELETE FROM t WHERE word <> 'c'");
    JobClient reloaded = numbering(new Configuration(), sink().reload("t").build());
    awaitRows(reloaded, "(1,)");
    reloaded.cancel().join();
  }

  @Test
  void aReplicationRunsInAUsersJob() throws Exception {
    StreamExecutionEnvironment env = MiniFlink.environment(new Configuration());
    replication("t").once().build().addTo(env);
    env.fromSequence(1, 10).sinkTo(new DiscardingSink<>());
    env.execute();

    assertCopied("t");
  }

  @Test
  void checkpointsThatCouldSplitATransactionAreRefused() {
    StreamExecutionEnvironment unaligned = MiniFlink.environment(new Configuration());
    unaligned.getCheckpointConfig().enableUnalignedCheckpoints();
    assertThatThrownBy(() -> sink().build().write(changes().build().read(unaligned)))
        .hasMessageContaining("takes unaligned checkpoints");

    StreamExecutionEnvironment changedLater = MiniFlink.environment(new Configuration());
    sink().build().write(changes().build().read(changedLater));
    changedLater.enableCheckpointing(50, CheckpointingMode.AT_LEAST_ONCE);
    assertThatThrownBy(changedLater::execute)
        .hasStackTraceContaining("takes at-least-once checkpoints");
  }

  @Test
  void aSinkTakesTheChangesOfExactlyOneSource() {
    StreamExecutionEnvironment env = MiniFlink.environment(new Configuration());
    DataStream<Change> one = changes().build().read(env);
    DataStream<Change> both = one.union(changes().name("other").build().read(env));

    assertThatThrownBy(() -> sink().build().write(both))
        .hasMessageContaining("comes from 2 TableStream sources");
    sink().build().write(one);
    assertThatThrownBy(() -> sink().build().write(one))
        .hasMessageContaining("already feeds a TableStream sink");
  }
}
