package io.tablestream.e2e.kafka;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tablestream.internal.support.FailurePoint;
import io.tablestream.jobs.Replication;
import io.tablestream.jobs.ReplicationJob;
import io.tablestream.testkit.FailurePoints;
import io.tablestream.testkit.KafkaServer;
import io.tablestream.testkit.MiniFlink;
import io.tablestream.testkit.PostgresServer;
import io.tablestream.testkit.TestDatabase;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.flink.test.junit5.MiniClusterExtension;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Replications whose source is a topic. */
class FromKafkaTest {
  @RegisterExtension static final MiniClusterExtension FLINK = MiniFlink.cluster();
  @RegisterExtension final FailurePoints failures = new FailurePoints();

  private final KafkaServer kafka = KafkaServer.shared();
  private final TestDatabase target = PostgresServer.target().newDatabase();
  private final String topic = kafka.newName() + ".v1";

  @AfterEach
  void dropTarget() {
    target.close();
  }

  private Replication.Builder replication(String parameters) {
    return MiniFlink.replication(kafka.url() + parameters, target.address()).tables(topic);
  }

  private List<String> rows(String query) {
    return target
        .rows(query.replace("$T", '"' + topic + '"').replace("$D", '"' + topic + "_dead_letters\""))
        .stream()
        .map(row -> row.stream().map(String::valueOf).collect(joining("|")))
        .toList();
  }

  private void produce(int first, int last) {
    try (var producer = kafka.newProducer(Map.of())) {
      IntStream.rangeClosed(first, last)
          .forEach(
              n ->
                  producer.send(
                      new ProducerRecord<>(
                          topic,
                          n % 3,
                          null,
                          KafkaServer.bytes(n % 100 == 0 ? "bad" : "{\"n\":" + n + "}"))));
    }
  }

  @Test
  void underFailuresEachMessageIsARowOrADeadLetterOnce() {
    kafka.create(topic, 3, Map.of());
    produce(1, 1000);
    replication("?on-error=dead_letter").once().build().run();
    int total = 1000;
    try (ReplicationJob job = replication("?on-error=dead_letter").build().start()) {
      for (FailurePoint point :
          List.of(FailurePoint.LOG_READ, FailurePoint.TABLE_APPLIED, FailurePoint.AFTER_COMMIT)) {
        // Each failure is to resume in the middle of the partitions.
        String applied = String.valueOf(total);
        MiniFlink.eventually(
            job.client(),
            () ->
                assertThat(rows("SELECT sum(changes) FROM _tablestream.tables"))
                    .containsExactly(applied));
        CompletableFuture<Void> failed = failures.failOnceAt(point);
        produce(total + 1, total + 1000);
        total += 1000;
        MiniFlink.eventually(job.client(), () -> assertThat(failed).isDone());
      }
    }
    replication("?on-error=dead_letter").once().build().run();

    assertThat(rows("SELECT count(*), count(DISTINCT n) FROM $T")).containsExactly("3960|3960");
    assertThat(rows("SELECT count(*), count(DISTINCT (message_partition, message_offset)) FROM $D"))
        .containsExactly("40|40");
    assertThat(rows("SELECT place FROM _tablestream.progress").get(0)).endsWith(";skipped=40");
  }

  @Test
  void aKeyThatMovesToAnAddedPartitionEndsWithItsLaterValue() {
    kafka.create(topic, 1, Map.of());
    target.execute(
        "CREATE TABLE \"%s\" (k text PRIMARY KEY, n int, __partition int)".formatted(topic));
    kafka.produce(topic, "a", "{\"n\":1}");
    kafka.produce(topic, "gone", "{\"n\":1}");
    try (ReplicationJob job = replication("").build().start()) {
      MiniFlink.eventually(job.client(), () -> assertThat(rows("SELECT * FROM $T")).hasSize(2));
      kafka.growTo(topic, 2);
      kafka.produce(topic, 1, "a", "{\"n\":2}");
      kafka.produce(topic, 1, "gone", null);
      MiniFlink.eventually(
          job.client(), () -> assertThat(rows("SELECT * FROM $T")).containsExactly("a|2|1"));
    }
    for (int n = 3; n <= 8; n++) {
      kafka.produce(
          topic, n % 2, n * 1000L, KafkaServer.bytes("b"), KafkaServer.bytes("{\"n\":" + n + "}"));
      kafka.produce(
          topic,
          1 - n % 2,
          n * 1000L,
          KafkaServer.bytes("c"),
          KafkaServer.bytes("{\"n\":" + n + "}"));
    }
    replication("").once().build().run();

    assertThat(rows("SELECT * FROM $T ORDER BY k")).containsExactly("a|2|1", "b|8|0", "c|8|1");
  }

  @Test
  void aNewFieldALostOffsetAndANewTopicOfTheSameNameAreClearStops() {
    kafka.create(topic, 1, Map.of());
    assertThat(replication("").build().check())
        .singleElement()
        .asString()
        .contains("no messages", "format=json");
    kafka.produce(topic, null, "{\"n\":1}");
    replication("").once().build().run();

    kafka.produce(topic, null, "{\"n\":2.5,\"note\":\"x\"}");
    assertThatThrownBy(replication("").once().build()::run)
        .hasMessageContainingAll("offset 1 of partition 0", "'note'", "target table");
    target.execute("ALTER TABLE \"%s\" ADD note text, ALTER n TYPE numeric".formatted(topic));
    replication("").once().build().run();

    kafka.produce(topic, null, "{\"n\":3}");
    kafka.deleteBefore(topic, 0, kafka.produce(topic, null, "{\"n\":4}"));
    assertThat(replication("").build().check())
        .singleElement()
        .asString()
        .contains("retention has removed offset 2", "on-gap=skip");
    replication("?on-gap=skip").once().build().run();
    assertThat(rows("SELECT * FROM $T ORDER BY n")).containsExactly("1|null", "2.5|x", "4|null");

    KafkaServer.get(kafka.admin().deleteTopics(List.of(topic)).all());
    kafka.create(topic, 1, Map.of());
    IntStream.range(5, 10).forEach(n -> kafka.produce(topic, null, "{\"n\":" + n + "}"));
    assertThatThrownBy(replication("").once().build()::run)
        .hasMessageContainingAll("made anew", "--reload");
    replication("").reload(topic).once().build().run();
    assertThat(rows("SELECT min(n), count(*) FROM $T")).containsExactly("5|5");
  }

  @Test
  void aChangelogThatWasNotReadForLongerThanItKeepsTombstonesIsAClearStop() {
    kafka.create(topic, 1, Map.of("cleanup.policy", "compact"));
    kafka.produce(topic, "a", "{\"k\":\"a\"}");
    replication("?key=k").once().build().run();
    String away = "UPDATE _tablestream.progress SET updated_micros = updated_micros - %s * 3600e6";

    target.execute(away.formatted(25));
    assertThat(replication("?key=k").build().check()).isEmpty();
    kafka.produce(topic, "a", null);

    assertThat(replication("?key=k").build().check())
        .singleElement()
        .asString()
        .contains("delete.retention.ms", "--reload");
    assertThat(replication("?key=k&on-gap=skip").build().check()).isEmpty();
    target.execute(away.formatted(-2));
    assertThat(replication("?key=k").build().check()).isEmpty();
  }

  @Test
  void itStartsAtATimeOverSaslAndTlsAndSaysWhichRightItLacks() {
    kafka.create(topic, 1, Map.of());
    IntStream.rangeClosed(1, 3)
        .forEach(
            n ->
                kafka.produce(
                    topic,
                    0,
                    System.currentTimeMillis() + n * 100_000L,
                    null,
                    KafkaServer.bytes("line " + n)));
    Function<String, Replication.Builder> as =
        user ->
            MiniFlink.replication(
                    kafka.secureUrl(user, KafkaServer.PASSWORD) + "&format=raw_text",
                    target.address())
                .tables(topic);

    assertThat(as.apply("guest").build().check())
        .singleElement()
        .asString()
        .contains("no right on it")
        .doesNotContain("s3cr");
    as.apply("admin").startAt(Instant.now().plusSeconds(150)).once().build().run();
    assertThat(rows("SELECT data FROM $T")).containsExactly("line 2", "line 3");

    as.apply("admin").startAt(Instant.now().plusSeconds(150)).reload(topic).once().build().run();
    assertThat(rows("SELECT data FROM $T")).hasSize(3);
  }
}
