package io.tablestream.e2e.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tablestream.e2e.postgres.TwoDatabases;
import io.tablestream.internal.support.FailurePoint;
import io.tablestream.internal.support.Fatal;
import io.tablestream.internal.support.Retry;
import io.tablestream.jobs.Replication;
import io.tablestream.jobs.internal.RunningReplication;
import io.tablestream.testkit.MiniFlink;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.runtime.jobgraph.JobVertex;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** At a default parallelism of 2, the task that reads a row of PostgreSQL also stages it. */
class ShuffleTest extends TwoDatabases {
  /** It has no key, so that a repeat would show. */
  @BeforeEach
  void createTable() {
    source.execute(
        "CREATE TABLE t (n int)",
        "ALTER TABLE t REPLICA IDENTITY FULL",
        "INSERT INTO t VALUES (1), (1)");
  }

  private Replication.Builder byDefault() {
    return Replication.builder().from(source.address()).to(target.address()).tables("t");
  }

  private static StreamExecutionEnvironment job(Replication.Builder copy, Configuration options) {
    StreamExecutionEnvironment env = MiniFlink.environment(options);
    copy.build().addTo(env);
    return env;
  }

  private static boolean readerWrites(StreamExecutionEnvironment env) {
    List<JobVertex> tasks =
        env.getStreamGraph(false).getJobGraph().getVerticesSortedTopologicallyFromSources();
    return tasks.get(0).getName().contains("Writer");
  }

  private void insertAndAwait(JobClient job) {
    source.execute("INSERT INTO t VALUES (2), (2)");
    MiniFlink.eventually(job, () -> assertCopied("t"));
  }

  @Test
  void aSavepointServesWithAndWithoutTheShuffle(@TempDir Path directory) throws Exception {
    Configuration options = new Configuration();
    for (boolean shuffled : List.of(false, true, false)) {
      StreamExecutionEnvironment env =
          job(shuffled ? byDefault().parallelism(3) : byDefault(), options);
      assertThat(readerWrites(env)).isEqualTo(!shuffled);
      JobClient job = env.executeAsync();
      insertAndAwait(job);
      options.set(StateRecoveryOptions.SAVEPOINT_PATH, MiniFlink.stop(job, directory));
    }
  }

  @Test
  void aLargerDefaultAndUnchainedOperatorsKeepTheShuffle() {
    Configuration larger = new Configuration().set(CoreOptions.DEFAULT_PARALLELISM, 3);
    assertThat(readerWrites(job(byDefault(), larger))).isFalse();
    Configuration unchained = new Configuration().set(PipelineOptions.OPERATOR_CHAINING, false);
    assertThat(job(byDefault(), unchained).getExecutionPlan()).contains("CUSTOM");
  }

  @Test
  void aWritersFailureInTheReadersTaskIsRetried() throws Exception {
    CompletableFuture<Void> inLoad = points.failOnceAt(FailurePoint.LOAD_WRITTEN);
    JobClient job = job(byDefault(), new Configuration()).executeAsync();
    try {
      insertAndAwait(job);
      CompletableFuture<Void> inStage = points.failOnceAt(FailurePoint.STAGE_WRITTEN);
      insertAndAwait(job);
      assertThat(List.of(inLoad, inStage)).allMatch(CompletableFuture::isDone);
    } finally {
      MiniFlink.cancel(job);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"LOAD_WRITTEN", "STAGE_WRITTEN"})
  void aWritersFatalErrorInTheReadersTaskEndsTheJobInItsOwnWords(FailurePoint point) {
    if (point == FailurePoint.STAGE_WRITTEN) {
      catchUp("t");
      source.execute("INSERT INTO t VALUES (2)");
    }
    AtomicInteger passes = new AtomicInteger();
    point.arm(
        () -> {
          passes.incrementAndGet();
          throw new Fatal("The target refuses.", "Ask it nicely.");
        });
    try (RunningReplication job =
        (RunningReplication) byDefault().option("parallelism.default", "2").build().start()) {
      assertThatThrownBy(job::await)
          .isInstanceOf(Fatal.class)
          .hasMessageStartingWith("The target refuses.");
      job.run().report(new Retry("Another reader has lost the snapshot."));
    }
    assertThat(passes).hasValue(1);
    assertThat(target.value("SELECT last_error FROM _tablestream.progress"))
        .startsWith("The target refuses.");
  }
}
