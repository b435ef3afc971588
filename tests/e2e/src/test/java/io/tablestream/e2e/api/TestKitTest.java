package io.tablestream.e2e.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tablestream.jobs.Replication;
import io.tablestream.jobs.ReplicationJob;
import io.tablestream.testing.PostgresDatabase;
import io.tablestream.testing.TestFlink;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.test.junit5.MiniClusterExtension;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class TestKitTest {
  @RegisterExtension static final MiniClusterExtension FLINK = TestFlink.cluster();

  @AutoClose private final PostgresDatabase source = PostgresDatabase.create();
  @AutoClose private final PostgresDatabase target = PostgresDatabase.create();

  @Test
  void aTestWaitsForATableThatIsNotThereYetAndLeavesNoSlot() {
    source.execute("CREATE TABLE t (id int PRIMARY KEY, s text)", "INSERT INTO t VALUES (1, NULL)");
    Replication replication =
        Replication.builder().from(source.address()).to(target.address()).tables("t").build();
    try (ReplicationJob job = replication.start()) {
      TestFlink.eventually(
          job.client(),
          () ->
              assertThat(target.rows("SELECT * FROM t WHERE id = ?", 1))
                  .containsExactly(Arrays.asList("1", null)));
      assertThat(target.rows("SELECT FROM pg_replication_slots")).isNotEmpty();
      AtomicInteger looks = new AtomicInteger();
      TestFlink.eventually(
          job.client(),
          () -> {
            try (Connection own = target.connect()) {
              own.createStatement()
                  .execute(looks.incrementAndGet() == 1 ? "TABLE missing" : "TABLE t");
            }
          });
      assertThat(looks).hasValue(2);

      source.close();

      assertThat(target.rows("SELECT FROM pg_replication_slots")).isEmpty();
    }
  }

  @Test
  void aWaitEndsAtAMistakenQueryAndAtTheJobsFailure() throws Exception {
    StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment();
    env.fromData(0).map(zero -> 1 / zero);
    JobClient job = env.executeAsync();

    assertThatThrownBy(
            () -> TestFlink.eventually(job, () -> assertThat(target.rows("TABLE t")).isNotEmpty()))
        .hasRootCauseInstanceOf(ArithmeticException.class);

    env.fromData(1).map(one -> 1 / one);
    JobClient sound = env.executeAsync();
    assertThatThrownBy(() -> TestFlink.eventually(sound, () -> target.rows("SELEKT")))
        .isInstanceOf(IllegalStateException.class)
        .hasCauseInstanceOf(SQLException.class);
  }

  @Test
  void timesDoNotDependOnTheZoneOfTheJvm() {
    assertThat(source.rows("SELECT to_timestamp(0)"))
        .containsExactly(List.of("1970-01-01 00:00:00+00"));
  }
}
