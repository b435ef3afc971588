package io.tablestream.e2e.process;

import static org.assertj.core.api.Assertions.assertThat;

import io.tablestream.internal.support.FailurePoint;
import io.tablestream.testkit.ChildProcess;
import io.tablestream.testkit.Cli;
import io.tablestream.testkit.KafkaServer;
import io.tablestream.testkit.PostgresServer;
import io.tablestream.testkit.TestDatabase;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Tables of a topic, and EMIT CHANGES, in processes that are stopped and killed. */
@Tag("soak")
class TopicTablesCommandTest {
  @AutoClose private final Cli cli = new Cli();
  @AutoClose private final TestDatabase postgres = PostgresServer.target().newDatabase();
  private final KafkaServer kafka = KafkaServer.shared();
  private final String topic = kafka.newTopic(1);

  @Test
  void bothTablesSurviveAKillAndAFollowedQueryStopsCleanly() {
    cli.run(
            "sql",
            "-e",
            """
            CREATE LOCATION bus WITH (SOURCE = KAFKA, BROKERS = '%s');
            CREATE LOCATION pg WITH (SOURCE = POSTGRES, URL = '%s'); USE LOCATION pg;
            CREATE STREAM s (k VARCHAR KEY, n INT) WITH (kafka_topic = '%3$s', value_format = 'JSON');
            CREATE SOURCE TABLE v (k VARCHAR PRIMARY KEY, n INT) WITH (kafka_topic = '%3$s', value_format = 'JSON');
            CREATE TABLE w AS SELECT k, LATEST_BY_OFFSET(n) AS n, SUM(n) FROM s GROUP BY k EMIT CHANGES;
            INSERT INTO s (k, n) VALUES ('a', 1), ('b', 2), ('a', 3)"""
                .formatted(kafka.brokers(), postgres.address(), topic))
        .assertSuccess();
    cli.startHaltingAt(FailurePoint.EDITS_COMMITTED, 1, "sql", "--follow", "-e", "").awaitExit();
    assertThat(postgres.rows("SELECT sum FROM w WHERE k = 'a'")).containsExactly(List.of("4"));

    ChildProcess follower =
        cli.start(
            "sql", "--follow", "--format", "csv", "-e", "SELECT * FROM pg.public.v EMIT CHANGES");
    follower.awaitStdout("k,n\na,1\nb,2\na,3\n");
    kafka.produce(topic, "c", "{\"n\": 4}");
    kafka.produce(topic, "b", null);
    follower.awaitStdout("a,3\nc,4\nb,\n");
    follower.await(
        "both tables",
        () ->
            postgres.rows("TABLE v ORDER BY k").toString().equals("[[a, 3], [c, 4]]")
                && postgres.rows("TABLE w").size() == 3);
    follower.terminate().assertSuccess();
    assertThat(follower.stderr()).doesNotContain("Error", "cancelled");
    assertThat(postgres.rows("TABLE w ORDER BY k"))
        .hasToString("[[a, 3, 4], [b, 2, 2], [c, 4, 4]]");
  }
}
