package io.tablestream.e2e.kafka;

import static io.tablestream.testkit.KafkaServer.PASSWORD;
import static io.tablestream.testkit.KafkaServer.get;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tablestream.internal.spi.Progress;
import io.tablestream.internal.spi.Target;
import io.tablestream.jobs.Replication;
import io.tablestream.testkit.MiniFlink;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.Test;

/** How the Kafka target's topics are named, checked, kept and removed. */
class TopicsTest extends IntoKafka {
  private final String prefix = topics.topic("");

  private List<String> existing() {
    return get(kafka.admin().listTopics().names()).stream()
        .filter(topic -> topic.startsWith(prefix))
        .map(topic -> topic.substring(prefix.length()))
        .sorted()
        .toList();
  }

  @Test
  void oneRefusalListsEveryTableThatDoesNotFitAndChangesNothing() {
    Stream.of("\"a.b\"", "a_b", "filled", "expiring", "\"_tablestream.x\"")
        .forEach(table -> source.execute("CREATE TABLE " + table + " (id int PRIMARY KEY)"));
    source.execute("CREATE TABLE log (n int); ALTER TABLE log REPLICA IDENTITY FULL");
    kafka.create(topics.topic("filled"), 1, Map.of());
    kafka.produce(topics.topic("filled"), "k", "theirs");
    kafka.create(topics.topic("expiring"), 1, Map.of("retention.ms", "86400000"));
    kafka.create(topics.topic("log"), 1, Map.of("cleanup.policy", "compact"));

    assertThat(String.join("\n", with("format=upsert").build().check()))
        .contains(
            "which Kafka does not tell from the topic of the source table",
            "too long or reserved",
            "filled already holds messages",
            "--reload 'public.filled'",
            "expiring discards old messages",
            "log is compacted, and public.log has no key",
            "format=upsert cannot say");
    assertThat(with("replicas=2").build().check()).anyMatch(text -> text.contains("factor"));
    assertThat(with("topic.retension.ms=1").build().check())
        .anyMatch(text -> text.contains("retension.ms"));
    assertThatThrownBy(with("format=avro").build()::check).hasMessageContaining("no format 'avro'");
    assertThat(existing()).containsExactly("expiring", "filled", "log");

    assertThatThrownBy(
            MiniFlink.replication(source.address(), topics.address())
                    .tables("filled")
                    .reload("filled")
                    .build()
                ::run)
        .hasMessageContainingAll("(partition 0, offset 0) of another writer", "Delete the topic");
  }

  @Test
  void aTopicKeepsItsFormatAndItsKeysPartitionsAndADropLeavesOnlyTheData() {
    source.execute(
        "CREATE TABLE t (id int PRIMARY KEY, n int)",
        "INSERT INTO t SELECT generate_series(1, 20), 0");
    with("partitions=2").once().build().run();

    ConfigResource made = new ConfigResource(ConfigResource.Type.TOPIC, topics.topic("t"));
    Config settings = get(kafka.admin().describeConfigs(List.of(made)).all()).get(made);
    assertThat(Stream.of("cleanup.policy", "delete.retention.ms", "min.compaction.lag.ms"))
        .map(name -> settings.get(name).value())
        .containsExactly("compact", "604800000", "604800000");
    assertThat(with("format=upsert").build().check())
        .anyMatch(text -> text.contains("has the format debezium"));
    assertThat(rig.replication().name("other").build().check())
        .anyMatch(text -> text.contains("the topic of replication 'default'"));

    kafka.growTo(topics.topic("t"), 3);
    source.execute("UPDATE t SET n = 1");
    rig.runOnce();

    rig.assertEqual();
    assertThat(kafka.read(topics.topic("t")))
        .extracting(each -> each.partition())
        .containsOnly(0, 1);
    assertThat(rig.notices()).anyMatch(notice -> notice.contains("first 2 partitions"));
    try (Target target = connect()) {
      assertThat(target.progress()).extracting(Progress::name).containsExactly("default");
    }

    rig.replication().build().drop();

    assertThat(existing()).containsExactly("mark", "t");
    assertThat(progress()).isNull();
    rig.assertEqual();
  }

  @Test
  void overSaslAndTlsAWrongPasswordAndAMissingRightAreRefused() {
    source.execute("CREATE TABLE t (id int PRIMARY KEY)", "INSERT INTO t VALUES (1)");
    String rest = "&prefix=" + prefix;
    Replication wrong = rig.replication().to(kafka.secureUrl("guest", "hunter2") + rest).build();
    assertThat(String.join("\n", wrong.check()))
        .contains("does not accept the user")
        .doesNotContain("hunter2");
    Replication guest =
        rig.replication().to(kafka.secureUrl("guest", PASSWORD) + rest).once().build();
    assertThat(String.join("\n", guest.check())).contains("lacks a right").doesNotContain("s3cr");
  }
}
