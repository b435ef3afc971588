package io.tablestream.e2e.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tablestream.TableStreamException;
import io.tablestream.internal.support.FailurePoint;
import io.tablestream.testkit.FailurePoints;
import io.tablestream.testkit.KafkaServer;
import io.tablestream.testkit.SqlSession;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Streams on topics, in SQL. */
class TopicStreamsTest {
  private static SqlSession sql;

  @RegisterExtension final FailurePoints failures = new FailurePoints();
  private final KafkaServer kafka = KafkaServer.shared();

  @BeforeAll
  static void open() {
    sql = new SqlSession();
    sql.run(
        "CREATE LOCATION bus WITH (SOURCE = KAFKA, BROKERS = '%s')"
            .formatted(KafkaServer.shared().brokers()));
  }

  @AfterAll
  static void close() {
    sql.close();
  }

  private static void refused(String script, String... words) {
    assertThatThrownBy(() -> sql.run(script))
        .isInstanceOf(TableStreamException.class)
        .hasMessageContainingAll(words);
  }

  private static String property(String stream, String name) {
    return sql.run("DESC STREAM " + stream).rows().stream()
        .filter(row -> row.get(0).equals(name))
        .findAny()
        .orElseThrow()
        .get(1);
  }

  @Test
  void aStreamGivesCommittedMessagesOnceAndItsOffsetsAndColumnsCanBeAltered() {
    String topic = kafka.newTopic(2);
    kafka.produce(
        topic,
        0,
        2_000L,
        KafkaServer.bytes("k"),
        KafkaServer.bytes("{\"ID\": \"1\", \"note\": \"x\"}\n"));
    kafka.produce(topic, 1, 1_000L, null, KafkaServer.bytes("{\"id\": 2}"));
    try (var undone = kafka.newProducer(Map.of("transactional.id", topic))) {
      undone.initTransactions();
      undone.beginTransaction();
      KafkaServer.get(
          undone.send(new ProducerRecord<>(topic, 0, null, KafkaServer.bytes("{\"id\": 99}"))));
      sql.run(
          "CREATE STREAM early (id INT) TOPIC = '%s' LOCATION = 'bus' TYPE = 'JSON'; SELECT * FROM early"
              .formatted(topic));
      assertThat(sql.notices())
          .anyMatch(notice -> notice.contains("open transaction hides partition 0"));
      undone.abortTransaction();
    }
    sql.run(
        "CREATE STREAM clicks (id INT NOT NULL) TOPIC = '%s' LOCATION = 'bus' TYPE = 'JSON'; CREATE TABLE seen (id INT)"
            .formatted(topic));

    assertThat(
            sql.lines(
                "SELECT *, __partition, __offset, __key, __timestamp, __change_type FROM clicks"))
        .containsExactly(
            "2|1|0|null|1970-01-01 00:00:01+00|INSERT", "1|0|0|k|1970-01-01 00:00:02+00|INSERT");
    assertThat(sql.run("INSERT INTO seen SELECT * FROM clicks").consumed()).isEqualTo(2);
    assertThat(property("clicks", "position")).isEqualTo(topic + ":0=3,1=1");
    assertThat(property("clicks", "has_data")).isEqualTo("false");

    kafka.growTo(topic, 3);
    kafka.produce(topic, 2, null, "{\"id\": 3}");
    sql.run(
        "ALTER STREAM clicks SET PARTITION 0 OFFSET 0; ALTER STREAM clicks ADD COLUMN note TEXT NULL");
    assertThat(sql.lines("SELECT * FROM clicks")).containsExactly("1|x", "3|null");
    refused("ALTER STREAM clicks SET PARTITION 0 OFFSET 42", "no offset 42", "from 0 to 3");
    refused("ALTER STREAM clicks SET PARTITION 7 OFFSET 0", "no partition 7");

    kafka.deleteBefore(topic, 0, 1);
    refused(
        "SELECT * FROM clicks",
        "stale",
        "retention has removed offset 0 of partition 0",
        "SET PARTITION");
    sql.run("ALTER STREAM clicks SET PARTITION 0 OFFSET 1");
    assertThat(property("clicks", "stale")).isEqualTo("false");
    KafkaServer.get(kafka.admin().deleteTopics(List.of(topic)).all());
    refused("SELECT * FROM clicks", "deleted");
    sql.run("DROP STREAM clicks");
  }

  @Test
  void aBadMessageStopsAStatementOrGoesToTheDeadLettersInItsCommit() {
    String topic = kafka.newTopic(1);
    kafka.produce(topic, null, "1,\"a,b\"\r\n");
    kafka.produce(topic, 0, null, null, new byte[] {'2', ',', (byte) 0xe5});
    kafka.produce(topic, null, "x,c");
    kafka.produce(topic, null, "4,");
    sql.run(
        "CREATE STREAM lines (id INT, v TEXT) TOPIC = '%s' LOCATION = 'bus' TYPE = 'CSV'; CREATE TABLE good (id INT, v TEXT NOT NULL)"
            .formatted(topic));

    refused(
        "INSERT INTO good SELECT * FROM lines", "offset 1 of partition 0", "not UTF-8", "ON_ERROR");
    sql.run("ALTER STREAM lines SET PROPERTIES ('ON_ERROR' = 'DEAD_LETTER')");
    refused("INSERT INTO good SELECT * FROM lines", "NOT NULL");
    assertThat(sql.lines("SELECT * FROM lines_dead_letters")).isEmpty();
    sql.run("INSERT INTO good SELECT id, COALESCE(v, '-') FROM lines");

    assertThat(sql.lines("SELECT * FROM good")).containsExactly("1|a,b", "4|-");
    assertThat(sql.lines("SELECT message_offset, message_value, error FROM lines_dead_letters"))
        .containsExactly(
            "1|\\x322ce5|It has a value that is not UTF-8 text.",
            "2|\\x782c63|It has the value 'x' for the column id, which integer cannot hold exactly.");
    assertThat(sql.notices()).anyMatch(notice -> notice.endsWith("lines_dead_letters: 2."));
  }

  @Test
  void aStreamIsConsumedIntoATopicOnceEvenIfTheStatementIsCutShort() {
    String in = kafka.newName();
    String out = kafka.newName();
    sql.run(
        """
        CREATE STREAM raw (k VARCHAR KEY, n INT) WITH (kafka_topic = '%s', value_format = 'JSON', partitions = 2);
        CREATE STREAM doubled (k VARCHAR KEY, n INT) WITH (kafka_topic = '%s', value_format = 'DELIMITED', partitions = 1);
        INSERT INTO raw (k, n) VALUES ('a', 1), ('a', 2)
        """
            .formatted(in, out));
    assertThat(kafka.readText(in)).containsExactly("a={\"n\":1}", "a={\"n\":2}");
    refused("INSERT INTO raw VALUES ('b', 3), ('b', 'many')", "column n", "'many'");
    refused("DELETE FROM raw", "only by INSERT");

    String consume = "INSERT INTO doubled SELECT k, 2 * n FROM raw";
    for (FailurePoint point : List.of(FailurePoint.INTENT_WRITTEN, FailurePoint.EDITS_COMMITTED)) {
      failures.failOnceAt(point);
      assertThatThrownBy(() -> sql.run(consume)).isInstanceOf(RuntimeException.class);
    }
    assertThat(sql.run(consume).consumed()).isZero();
    assertThat(kafka.readText(out)).containsExactly("a=2", "a=4");
  }

  @Test
  void aCdcTableFollowsDebeziumsEventsAndKeepsItsDeadLetters() {
    String topic = kafka.newTopic(1);
    String source = "\"source\":{\"ts_ms\":5000,\"lsn\":9}";
    kafka.produce(
        topic, "{\"id\":1}", "{\"op\":\"r\",\"after\":{\"id\":1,\"v\":\"a\"}," + source + "}");
    kafka.produce(
        topic, "{\"id\":2}", "{\"op\":\"c\",\"after\":{\"id\":2,\"v\":\"b\"}," + source + "}");
    kafka.produce(
        topic, "{\"id\":1}", "{\"op\":\"d\",\"before\":{\"id\":1,\"v\":null}," + source + "}");
    kafka.produce(topic, "{\"id\":1}", null);
    sql.run(
        "CREATE STREAM events (id INT, v TEXT) TOPIC = '%s' LOCATION = 'bus' TYPE = 'DEBEZIUM_JSON' ON_ERROR = 'DEAD_LETTER'"
            .formatted(topic));

    assertThat(sql.lines("SELECT *, JSON_VALUE(__source, '$.lsn') FROM events"))
        .containsExactly(
            "1|a|INSERT|0|1970-01-01 00:00:05+00|9",
            "2|b|INSERT|1|1970-01-01 00:00:05+00|9",
            "1|null|DELETE|2|1970-01-01 00:00:05+00|9");
    assertThat(sql.lines("CREATE CDC TABLE mirror FROM STREAM events; SELECT * FROM mirror"))
        .containsExactly("2|b");

    kafka.produce(topic, "{\"id\":2}", "{oops");
    kafka.produce(
        topic, "{\"id\":2}", "{\"op\":\"u\",\"before\":null,\"after\":{\"id\":2,\"v\":\"c\"}}");
    assertThat(
            sql.lines(
                "ALTER CDC TABLE mirror REFRESH; SELECT v, message_offset FROM mirror, mirror_dead_letters"))
        .containsExactly("c|4");
    refused("ALTER STREAM events SET PARTITION 0 OFFSET 0", "while a CDC table runs");
    sql.run("DROP CDC TABLE mirror");
    assertThat(property("events", "has_data")).isEqualTo("false");
    sql.run("DROP STREAM events");
  }

  @Test
  void aWrongDeclarationSaysWhatToWrite() {
    String on = " TOPIC = '%s' LOCATION = 'bus' TYPE = ".formatted(kafka.newTopic(1));

    refused(
        "CREATE STREAM s (a INT) TOPIC = 'missing' LOCATION = 'bus' TYPE = 'JSON'",
        "no topic missing",
        "PARTITIONS");
    refused("CREATE STREAM s (a INT)" + on + "'AVRO'", "TYPE cannot be 'AVRO'", "DEBEZIUM_JSON");
    refused("CREATE STREAM s (a INT, b INT)" + on + "'RAW_TEXT'", "(data TEXT)");
    refused("CREATE STREAM s" + on + "'CSV'", "List the columns");
    refused(
        "CREATE STREAM s (a INT) TOPIC = 'x' LOCATION = 'local' TYPE = 'JSON'",
        "has no topics",
        "bus");
    refused("CREATE STREAM s TABLE = 'x' LOCATION = 'bus'", "TOPIC =");
    sql.run("CREATE STREAM blobs" + on + "'BINARY'");
    assertThat(property("blobs", "columns")).isEqualTo("data bytea");
  }
}
