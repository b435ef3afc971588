package io.tablestream.e2e.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tablestream.internal.model.Times;
import io.tablestream.testkit.KafkaServer;
import io.tablestream.testkit.MiniFlink;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.CloseableIterator;
import org.junit.jupiter.api.Test;

/** What the Kafka target's messages say, and what Flink's own readers make of them. */
class MessagesTest extends IntoKafka {
  private static final String TYPES =
      """
      id INT, b BOOLEAN, l BIGINT, r FLOAT, d DOUBLE, n DECIMAL(38, 10), t STRING, y BYTES,
      dt DATE, tm TIME, ts TIMESTAMP(6), tz TIMESTAMP_LTZ(6), j STRING""";

  /** Each run is a new committer, which must find the old rows in the topic. */
  private void tellStory(String format) {
    source.execute(
        "CREATE TABLE t (id int PRIMARY KEY, v text)",
        "INSERT INTO t VALUES (1, 'a')",
        """
        CREATE TABLE typed (id int PRIMARY KEY, b bool, l bigint, r real, d float8,
          n numeric(38,10), t text, y bytea, dt date, tm time, ts timestamp, tz timestamptz, j json);
        ALTER TABLE typed ALTER t SET STORAGE EXTERNAL;
        INSERT INTO typed VALUES (1, true, 9007199254740993, 'NaN', 5e-324,
          '1234567890123456789012345678.0123456789', repeat('😀"', 3000), '\\x00ff', '2024-02-29',
          '01:02:03', '2024-01-02 03:04:05.000006', '2024-01-02 03:04:05.5+02', 'null');
        INSERT INTO typed (id) VALUES (2), (3)
        """);
    with(format).once().build().run();
    source.execute(
        "INSERT INTO t VALUES (2, 'b')",
        "UPDATE t SET v = 'c' WHERE id = 1",
        "UPDATE t SET id = 3 WHERE id = 1",
        "DELETE FROM t WHERE id = 2",
        "TRUNCATE t",
        "INSERT INTO t VALUES (4, 'same'), (5, 'old'), (6, 'gone')",
        "UPDATE typed SET id = 4 WHERE id = 1; DELETE FROM typed WHERE id = 3");
    with(format).once().build().run();
    source.execute(
        "UPDATE t SET v = 'new' WHERE id = 5",
        "DELETE FROM t WHERE id = 6",
        "INSERT INTO t VALUES (7, 'fresh')");
    with(format).reload("t").once().build().run();
  }

  @Test
  void eachChangeIsAnEnvelopeWithItsOldRowThatFlinksDebeziumFormatReads() throws Exception {
    long start = Times.micros(Instant.now());
    tellStory("format=debezium");

    assertThat(outline("t"))
        .containsExactly(
            "[1] r [1, a]",
            "[2] c [2, b]",
            "[1] u [1, a] [1, c]",
            "[1] d [1, c]",
            "[1] tombstone",
            "[3] c [3, c]",
            "[2] d [2, b]",
            "[2] tombstone",
            "[3] d [3, c]",
            "[3] tombstone",
            "[4] c [4, same]",
            "[5] c [5, old]",
            "[6] c [6, gone]",
            "[5] u [5, old] [5, new]",
            "[7] r [7, fresh]",
            "[6] d [6, gone]",
            "[6] tombstone");
    var update = kafka.read(topics.topic("t")).get(2);
    String value = KafkaServer.text(update.value());
    assertThat(KafkaServer.text(update.key())).isEqualTo("{\"id\":1}");
    assertThat(value.replaceAll("\\d{13,}", "0"))
        .isEqualTo(
            """
            {"before":{"id":1,"v":"a"},"after":{"id":1,"v":"c"},"source":{"connector":"tablestream",\
            "name":"default","schema":"public","table":"t","snapshot":"false","ts_ms":0,"ts_us":0},\
            "op":"u","ts_ms":0}""");
    // The source's commit was made before the run that wrote the message for the one before it.
    long earlierMessage = kafka.read(topics.topic("t")).get(1).timestamp();
    assertThat(Long.valueOf(value.replaceFirst(".*\"ts_us\":(\\d+).*", "$1")))
        .isBetween(start, earlierMessage * 1000 - 1);
    assertFlinkReads(
        "",
        "'connector' = 'kafka', 'format' = 'debezium-json', 'scan.startup.mode' = 'earliest-offset'");
  }

  @Test
  void eachChangeIsARowOrATombstoneThatFlinksUpsertConnectorReads() throws Exception {
    tellStory("format=upsert");

    assertThat(kafka.readText(topics.topic("t")).stream().map(text -> text.replace("\"", "")))
        .containsExactly(
            "{id:1}={id:1,v:a}",
            "{id:2}={id:2,v:b}",
            "{id:1}={id:1,v:c}",
            "{id:1}=null",
            "{id:3}={id:3,v:c}",
            "{id:2}=null",
            "{id:3}=null",
            "{id:4}={id:4,v:same}",
            "{id:5}={id:5,v:old}",
            "{id:6}={id:6,v:gone}",
            "{id:5}={id:5,v:new}",
            "{id:7}={id:7,v:fresh}",
            "{id:6}=null");
    assertFlinkReads(
        ", PRIMARY KEY (id) NOT ENFORCED",
        "'connector' = 'upsert-kafka', 'key.format' = 'json', 'value.format' = 'json'");
  }

  private void assertFlinkReads(String key, String options) throws Exception {
    TableEnvironment flink =
        StreamTableEnvironment.create(MiniFlink.environment(new Configuration()));
    String declare =
        """
        CREATE TABLE %1$s (%2$s%3$s) WITH (%4$s, 'topic' = '%5$s', 'scan.bounded.mode' = 'latest-offset',
          'properties.bootstrap.servers' = '%6$s', 'properties.isolation.level' = 'read_committed')
        """;
    flink.executeSql(
        declare.formatted(
            "t", "id INT, v STRING", key, options, topics.topic("t"), kafka.brokers()));
    flink.executeSql(
        declare.formatted("typed", TYPES, key, options, topics.topic("typed"), kafka.brokers()));

    assertThat(result(flink, "SELECT * FROM t"))
        .containsExactlyInAnyOrder("+I[4, same]", "+I[5, new]", "+I[7, fresh]");
    assertThat(result(flink, "SELECT * FROM typed"))
        .containsExactlyInAnyOrder(
            "+I[2" + ", null".repeat(12) + "]",
            "+I[4, true, 9007199254740993, NaN, 4.9E-324, 1234567890123456789012345678.0123456789, "
                + "😀\"".repeat(3000)
                + ", [0, -1], 2024-02-29, 01:02:03, 2024-01-02T03:04:05.000006,"
                + " 2024-01-02T01:04:05.500Z, null]");
  }

  /** Applies a changelog, each of whose retractions must be of a row that it has given. */
  private static List<String> result(TableEnvironment flink, String query) throws Exception {
    List<String> rows = new ArrayList<>();
    try (CloseableIterator<Row> changes = flink.executeSql(query).collect()) {
      changes.forEachRemaining(
          row -> {
            boolean adds = row.getKind() == RowKind.INSERT || row.getKind() == RowKind.UPDATE_AFTER;
            row.setKind(RowKind.INSERT);
            assertThat(adds ? rows.add(row.toString()) : rows.remove(row.toString())).isTrue();
          });
    }
    return rows;
  }

  @Test
  void rowsWithNoKeyAreAppendedUntilOneIsRemoved() {
    source.execute(
        "CREATE TABLE log (n int); ALTER TABLE log REPLICA IDENTITY FULL",
        "INSERT INTO log VALUES (7), (7)");
    rig.start(with("format=append&partitions=3"));
    rig.catchUp();
    rig.write("INSERT INTO log VALUES (8), (NULL)");

    source.execute("DELETE FROM log WHERE n = 8");

    assertThatThrownBy(rig.job()::await)
        .hasMessageContainingAll("{\"n\":8} of public.log", "format=debezium");
    assertThat(outline("log")).containsExactly("[7]", "[7]", "[8]", "[null]");
    assertThat(progress().lastError()).contains("format=append cannot say");
  }
}
