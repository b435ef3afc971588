package io.tablestream.e2e.kafka;

import static io.tablestream.testkit.KafkaServer.get;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.tablestream.TableName;
import io.tablestream.internal.spi.Run;
import io.tablestream.internal.support.FailurePoint;
import io.tablestream.internal.support.Fatal;
import io.tablestream.internal.support.Retry;
import io.tablestream.jobs.ChangeSink;
import io.tablestream.jobs.ChangeSource;
import io.tablestream.jobs.ReplicationJob;
import io.tablestream.jobs.internal.RunningReplication;
import io.tablestream.testkit.MiniFlink;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TransactionState;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Whatever cuts into a commit, a {@code read_committed} reader gets each change once. */
class TransactionsTest extends IntoKafka {
  private static final String UPDATE = "UPDATE t SET n = n + 1";

  private final String id = topics.topic("_tablestream.default");

  @BeforeEach
  void createTable() {
    source.execute("CREATE TABLE t (id int PRIMARY KEY, n int)", "INSERT INTO t VALUES (1, 0)");
  }

  /** Acts once, when the brokers have the messages of a change and its transaction is open. */
  private CompletableFuture<Void> inItsTransaction(Runnable action) {
    CompletableFuture<Void> done = new CompletableFuture<>();
    points.onceAt(
        FailurePoint.TABLE_APPLIED,
        () ->
            points.onceAt(FailurePoint.PROGRESS_MOVED, action).thenRun(() -> done.complete(null)));
    return done;
  }

  private void assertCountedTo(int last) {
    assertThat(outline("t")).hasSize(last + 1);
    assertThat(topics.lines("t", "n")).containsExactly("" + last);
  }

  @Test
  void aSecondJobFencesTheFirstInTheMiddleOfItsCommit() {
    rig.follow();
    CompletableFuture<ReplicationJob> second = new CompletableFuture<>();
    CompletableFuture<List<String>> visible = new CompletableFuture<>();
    inItsTransaction(
        () -> {
          visible.complete(outline("t"));
          second.complete(rig.replication().build().start());
          await().atMost(Duration.ofMinutes(1)).until(() -> progress().fence() == 2);
        });

    source.execute(UPDATE);

    assertThatThrownBy(rig.job()::await).hasMessageContaining("has taken over the target");
    try (ReplicationJob job = second.join()) {
      assertThat(visible.join()).as("what a reader saw during the commit").hasSize(1);
      source.execute(UPDATE);
      MiniFlink.eventually(job.client(), () -> assertCountedTo(2));
    }
  }

  @Test
  @Tag("soak")
  void aCommitGoesOnAfterItsIdItsStageOrItsTopicIsTakenAway() {
    rig.follow();
    CompletableFuture<Void> displaced =
        inItsTransaction(() -> get(kafka.admin().fenceProducers(List.of(id)).all()));
    source.execute(UPDATE);
    rig.eventually(() -> assertThat(displaced).isDone());
    rig.catchUp();
    assertCountedTo(1);
    assertThat(rig.notices()).noneMatch(notice -> notice.contains("Retrying"));
    rig.eventually(() -> assertThat(staged()).as("what is left in the stage").isZero());

    AtomicBoolean written = new AtomicBoolean();
    FailurePoint.STAGE_WRITTEN.arm(() -> written.set(true));
    FailurePoint.BEFORE_COMMIT.arm(
        () -> {
          if (written.getAndSet(false) && rig.notices().isEmpty()) {
            kafka.deleteBefore(id + ".stage", 0, -1);
          }
        });
    rig.write(UPDATE);
    assertThat(rig.notices()).anyMatch(notice -> notice.contains("are read again"));
    assertCountedTo(2);

    get(kafka.admin().deleteTopics(List.of(topics.topic("t"))).all());
    kafka.create(topics.topic("t"), 2, Map.of());
    rig.write(UPDATE);
    assertThat(outline("t")).containsExactly("[1] r [1, 3]");
  }

  private long staged() {
    return offset(OffsetSpec.latest()) - offset(OffsetSpec.earliest());
  }

  private long offset(OffsetSpec which) {
    TopicPartition stage = new TopicPartition(id + ".stage", 0);
    return get(kafka.admin().listOffsets(Map.of(stage, which)).partitionResult(stage)).offset();
  }

  @Test
  @Tag("soak")
  void aLimitOfSizeOrTimeStopsTheJobAndNothingIsLostOnceItIsRaised() {
    source.execute("CREATE TABLE big (id int PRIMARY KEY, v text)");
    rig.follow();
    source.execute(
        UPDATE
            + "; INSERT INTO big SELECT 9, string_agg(md5(g::text), '') FROM generate_series(1, 50000) g");

    assertThatThrownBy(rig.job()::await)
        .hasMessageContainingAll("{\"id\":9} of public.big", "too large", "max.message.bytes");
    assertCountedTo(0);

    ConfigResource big = new ConfigResource(ConfigResource.Type.TOPIC, topics.topic("big"));
    AlterConfigOp raise =
        new AlterConfigOp(
            new ConfigEntry("max.message.bytes", "4000000"), AlterConfigOp.OpType.SET);
    get(kafka.admin().incrementalAlterConfigs(Map.of(big, List.of(raise))).all());
    assertThatThrownBy(with("transaction.timeout.ms=900001").once().build()::run)
        .hasMessageContainingAll(
            "allows no transaction of 900001 ms", "transaction.max.timeout.ms");
    rig.runOnce();
    assertCountedTo(1);
    rig.assertEqual();
    assertThat(progress().tables().get(new TableName("public", "t")).changes()).isEqualTo(1);
  }

  @Test
  @Tag("soak")
  void aTransactionThatRunsOutOfTimeIsAClearStop() {
    rig.runOnce();
    source.execute(UPDATE);
    inItsTransaction(
        () ->
            await()
                .atMost(Duration.ofMinutes(1))
                .until(
                    () ->
                        get(kafka.admin().describeTransactions(List.of(id)).description(id)).state()
                            == TransactionState.COMPLETE_ABORT));

    assertThatThrownBy(with("transaction.timeout.ms=3000").once().build()::run)
        .hasMessageContainingAll("took longer than the 3000 ms", "transaction.max.timeout.ms");

    assertCountedTo(0);
    rig.runOnce();
    assertCountedTo(1);
  }

  @Test
  void withOperatorsBetweenARestartAppliesTheCheckpointsCommitOnce() throws Exception {
    StreamExecutionEnvironment env = MiniFlink.environment(new Configuration());
    ChangeSink.builder()
        .to(topics.address())
        .build()
        .write(
            ChangeSource.builder()
                .from(source.address())
                .tables("t")
                .build()
                .read(env)
                .filter(change -> !change.isTruncate()));
    CompletableFuture<Void> loaded = points.onceAt(FailurePoint.AFTER_COMMIT, () -> {});
    JobClient job = env.executeAsync();
    try {
      MiniFlink.eventually(job, () -> assertThat(loaded).isDone());
      CompletableFuture<Void> failed = points.failOnceAt(FailurePoint.TABLE_APPLIED);
      source.execute(UPDATE);
      MiniFlink.eventually(job, () -> assertThat(failed).isDone());
      source.execute(UPDATE);

      MiniFlink.eventually(job, () -> assertCountedTo(2));
    } finally {
      job.cancel().join();
    }
  }

  @Test
  void anErrorThatEndsAJobIsNotHiddenByOneThatWouldBeRetried() {
    try (ReplicationJob job = rig.replication().once().build().start()) {
      job.await();
      Run run = ((RunningReplication) job).run();
      run.report(new Retry("First.\nWith a detail."));
      run.report(new Retry("Second."));
      assertThat(progress().lastError()).isEqualTo("Second.");

      run.report(new Fatal("Third.", "Mend it."));
      run.report(new Retry("Fourth."));
      assertThat(progress().lastError()).startsWith("Third.");
    }
  }
}
