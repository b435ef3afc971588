package io.tablestream.e2e.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.tablestream.TableStreamException;
import io.tablestream.internal.support.FailurePoint;
import io.tablestream.testkit.FailurePoints;
import io.tablestream.testkit.KafkaServer;
import io.tablestream.testkit.MySqlDatabase;
import io.tablestream.testkit.MySqlServer;
import io.tablestream.testkit.PostgresServer;
import io.tablestream.testkit.SqlSession;
import io.tablestream.testkit.TestDatabase;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.assertj.core.api.AbstractThrowableAssert;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Source tables, and tables of a query with EMIT CHANGES. */
class TopicTablesTest {
  private static final String LATEST =
      "CREATE TABLE w AS SELECT k, LATEST_BY_OFFSET(n) AS n, COUNT(*) AS c FROM s GROUP BY k EMIT CHANGES";

  @RegisterExtension final FailurePoints points = new FailurePoints();
  @AutoClose private final SqlSession sql = new SqlSession();
  private final KafkaServer kafka = KafkaServer.shared();
  private final String topic = kafka.newName();

  @BeforeEach
  void createStream() {
    sql.run(
        """
        CREATE LOCATION bus WITH (SOURCE = KAFKA, BROKERS = '%s');
        CREATE STREAM s (k VARCHAR KEY, n INT, t VARCHAR) WITH (kafka_topic = '%s', value_format = 'JSON', partitions = 2)"""
            .formatted(kafka.brokers(), topic));
  }

  private void put(String key, Integer n) {
    kafka.produce(topic, 0, key, "{\"n\": " + n + "}");
  }

  private AbstractThrowableAssert<?, ?> refused(String script) {
    return assertThatThrownBy(() -> sql.run(script)).isInstanceOf(TableStreamException.class);
  }

  @Test
  void nothingElseTakesATableOfATopicOverAndNoOptionIsGivenTwice() {
    sql.run(LATEST);

    refused("CREATE CDC TABLE w FROM STREAM s WITH PROPERTIES ('reload' = 'true')")
        .hasMessageContaining("local.main.w is kept from a topic");
    refused("CREATE STREAM u (n INT) TOPIC = 'x' TYPE = 'JSON' VALUE_FORMAT = 'CSV'")
        .hasMessageContaining("TYPE and VALUE_FORMAT are one option");
    refused("SELECT * FROM bus.public." + topic.replaceAll("\\W", ""))
        .hasMessageContaining("CREATE STREAM");
  }

  @Test
  void aSourceTableHoldsEachKeysLastValueInANewSessionTooUntilItIsDropped() {
    put("a", 1);
    put("b", 2);
    String create =
        "CREATE SOURCE TABLE %%s v (k VARCHAR PRIMARY KEY, n INT) WITH (kafka_topic = '%s', value_format = 'JSON')"
            .formatted(topic);
    sql.run(create.formatted(""));
    put("a", 3);
    put(null, 9);
    put("c", 4);
    kafka.produce(topic, 0, "b", null);
    assertThat(sql.lines("SELECT * FROM v ORDER BY k")).containsExactly("a|3", "c|4");
    try (SqlSession restarted = new SqlSession(sql.site())) {
      assertThat(restarted.lines("SELECT * FROM v ORDER BY k")).containsExactly("a|3", "c|4");
      put("a", 5);
      assertThat(restarted.lines("SELECT n FROM v WHERE k = 'a'")).containsExactly("5");
    }
    assertThat(sql.run("EXPLAIN SELECT n FROM v WHERE k = 'a'").text()).contains("filter=[=(k, ");

    try (Followed rows = new Followed(sql, "SELECT * FROM v WHERE n < 5 EMIT CHANGES")) {
      rows.awaitRows("a|1", "b|2", "a|3", "c|4", "b|null", "a|null");
    }
    assertThat(sql.lines("SELECT COUNT(*), SUM(n) FROM v EMIT CHANGES LIMIT 2"))
        .containsExactly("1|1", "2|3");
    sql.run("SET 'auto.offset.reset' = 'latest'");
    try (Followed rows = new Followed(sql, "SELECT * FROM v EMIT CHANGES")) {
      kafka.produce(topic, 0, "c", null);
      put("a", 6);
      rows.awaitRows("c|null", "a|6");
    }

    assertThat(sql.lines("SHOW TABLES")).singleElement().asString().contains("v|main", topic);
    assertThat(sql.lines("SHOW STREAMS")).singleElement().asString().startsWith("s|");
    assertThat(sql.lines("DESC v")).containsExactly("k|VARCHAR|f|t", "n|INTEGER|t|f");
    for (String write : List.of("INSERT INTO v VALUES ('x', 1)", "DELETE FROM v", "TRUNCATE v")) {
      refused(write).hasMessageContaining("is kept from a topic");
    }
    refused("DROP CDC TABLE v").hasMessageContaining("Use DROP TABLE");
    refused(create.formatted("")).hasMessageContaining("exists already");
    assertThat(sql.run(create.formatted("IF NOT EXISTS")).text()).contains("exists already");
    assertThat(sql.lines("DROP TABLE v; SHOW TABLES")).isEmpty();
    sql.run("DROP STREAM s; DROP LOCATION bus"); // Refused if anything were left.
  }

  @Test
  void aQuerysTableTakesEachMessageOnceThroughFailuresAndLeavesTheStreamWhereItIs() {
    put("a", 1);
    sql.run(LATEST);
    put("a", 2);
    points.failOnceAt(FailurePoint.EDITS_MADE);
    assertThatThrownBy(() -> sql.run("SELECT * FROM w"));
    put("b", 3);
    put(null, 4);
    points.failOnceAt(FailurePoint.EDITS_COMMITTED);
    assertThatThrownBy(() -> sql.run("SELECT * FROM w"));
    put("a", null);
    put(null, 5);
    try (SqlSession restarted = new SqlSession(sql.site())) {
      assertThat(restarted.lines("SELECT * FROM w ORDER BY k")).containsExactly("a|2|3", "b|3|1");
      assertThat(restarted.notices()).anyMatch(notice -> notice.contains("NULL in their key"));
    }
    assertThat(sql.lines("SELECT COUNT(*) FROM s")).containsExactly("6");
    assertThat(sql.lines("SELECT * FROM w WHERE c < 3 EMIT CHANGES LIMIT 4"))
        .containsExactly("a|1|1", "a|2|2", "b|3|1", "a|null|null");

    // A subquery that the database could run by itself catches up too.
    put("c", 6);
    sql.run("CREATE TABLE t (k STRING); INSERT INTO t VALUES ('c'), ('d')");
    assertThat(sql.lines("DELETE FROM t WHERE k IN (SELECT k FROM w); TABLE t"))
        .containsExactly("d");

    refused("UPDATE w SET n = 0").hasMessageContaining("is kept from a topic");
    refused("INSERT INTO t SELECT k FROM bus._local_main.w").hasMessageContaining("belongs to");
    refused("DROP STREAM bus._local_main.w").hasMessageContaining("belongs to");
    assertThat(sql.lines("DROP TABLE w; DROP TABLE t; SHOW TABLES")).isEmpty();
    sql.run("DROP STREAM s; DROP LOCATION bus");
  }

  @Test
  @Tag("soak")
  void everyAggregateGivesInStepsWhatItsQueryGivesAtOnce() {
    assertMerges("local");
  }

  @Test
  @Tag("soak")
  void theAggregatesAreMergedAlikeInPostgresAndMySql() {
    try (TestDatabase postgres = PostgresServer.target().newDatabase();
        MySqlDatabase mysql = MySqlServer.shared().newDatabase()) {
      sql.use(postgres);
      sql.run("CREATE LOCATION my WITH (SOURCE = MYSQL, URL = '%s')".formatted(mysql.address()));
      assertMerges(postgres.name(), "my");
    }
  }

  private void assertMerges(String... locations) {
    String query =
        """
        SELECT LOWER(x.k) AS "Key", MOD(__partition, 2) p, LATEST_BY_OFFSET(n) l, LATEST_BY_OFFSET(t, FALSE) lt,
          EARLIEST_BY_OFFSET(n) e, EARLIEST_BY_OFFSET(n, false) en, COUNT(n), SUM(n), MIN(n) least,
          MAX(n) FILTER (WHERE n < 5) most, MIN(t), MAX(t)
        FROM s x WHERE t IS NULL OR t <> 'it''s' GROUP BY lower(k), p""";

    sql.run(
        "INSERT INTO s VALUES ('a', NULL, 'b'), ('b', 7, NULL), ('c', 2, 'x'), ('c', 3, 'it''s')");
    for (String location : locations) {
      sql.run("USE LOCATION %s; CREATE TABLE w AS %s EMIT CHANGES".formatted(location, query));
    }
    sql.run(
        "INSERT INTO s VALUES ('a', 4, 'B'), ('a', 1, NULL), ('b', NULL, 'z'), ('c', 9, 'Y'), ('D', 1, '')");
    List<String> expected = sql.lines(query);
    assertThat(expected).hasSize(4);
    for (String location : locations) {
      assertThat(sql.lines("USE LOCATION " + location + "; SELECT * FROM w"))
          .as(location)
          .containsExactlyInAnyOrderElementsOf(expected);
    }
  }

  @Test
  @Tag("soak")
  void aSessionThatFollowsKeepsATableUpWithNoQueryAndSaysWhyItCannot() {
    try (TestDatabase postgres = PostgresServer.target().newDatabase();
        SqlSession follower = new SqlSession(sql.site())) {
      sql.use(postgres);
      put("old", 0);
      sql.run("SET 'auto.offset.reset' = 'latest'; " + LATEST);
      follower.session().runJobTables();
      put("a", 1);
      await()
          .atMost(Duration.ofMinutes(1))
          .until(() -> postgres.rows("TABLE w").equals(List.of(List.of("a", "1", "1"))));
      long bad = kafka.produce(topic, 0, "a", "{\"n\": \"many\"}");
      put("a", 2);
      await()
          .atMost(Duration.ofMinutes(1))
          .until(() -> follower.notices().toString().contains("w stands still"));
      refused("SELECT * FROM w").hasMessageContaining("offset " + bad);
      sql.run(
          "ALTER STREAM bus._%s_public.w SET PROPERTIES ('ON_ERROR' = 'SKIP')"
              .formatted(postgres.name()));
      assertThat(sql.lines("SELECT * FROM w")).containsExactly("a|2|2");
    }
  }

  @Test
  @Tag("soak")
  void aSourceTableStopsAtAMessageThatItCannotReadUntilItIsToldToSkipIt() {
    put("a", 1);
    put(null, 7);
    sql.run(
        "CREATE SOURCE TABLE v (k VARCHAR PRIMARY KEY, n INT) WITH (kafka_topic = '%s', value_format = 'JSON')"
            .formatted(topic));
    assertThat(sql.lines("SHOW CDC TABLES")).singleElement().asString().contains("skipped=1");
    kafka.produce(topic, 0, "a", "no JSON");
    put("b", 2);
    refused("SELECT * FROM v").hasMessageContaining("offset 2");
    assertThat(sql.notices()).anyMatch(notice -> notice.contains("bus._local_main.v"));
    sql.run("ALTER STREAM bus._local_main.v SET PROPERTIES ('ON_ERROR' = 'SKIP')");
    assertThat(sql.lines("SELECT * FROM v ORDER BY k")).containsExactly("a|1", "b|2");
  }

  @Test
  @Tag("soak")
  void aSourceTableThatWasAwayUntilCompactionRemovedATombstoneReadsItsTopicAgain() {
    String brief = kafka.newName();
    kafka.create(
        brief,
        1,
        Map.of(
            "cleanup.policy", "compact",
            "delete.retention.ms", "1",
            "min.cleanable.dirty.ratio", "0",
            "segment.ms", "50"));
    kafka.produce(brief, "a", "{\"n\": 1}");
    kafka.produce(brief, "b", "{\"n\": 2}");
    String create =
        "CREATE SOURCE TABLE %s (k VARCHAR PRIMARY KEY, n INT) WITH (kafka_topic = '%s', value_format = 'JSON', partitions = 1)";
    String lasting = kafka.newName();
    sql.run(create.formatted("v", brief) + ";" + create.formatted("kept", lasting));
    kafka.produce(lasting, "a", "{\"n\": 1}");
    assertThat(sql.lines("SELECT k FROM v UNION ALL SELECT k FROM kept")).hasSize(3);
    assertThat(sql.notices()).noneMatch(notice -> notice.contains("read again"));

    kafka.produce(brief, "b", null);
    await()
        .atMost(Duration.ofMinutes(2))
        .until(
            () -> {
              kafka.produce(brief, "c", "{\"n\": 3}"); // Only a closed segment is compacted.
              return !kafka.readText(brief).contains("b=null");
            });

    assertThat(sql.lines("SELECT * FROM v ORDER BY k")).containsExactly("a|1", "c|3");
    assertThat(sql.notices()).anyMatch(notice -> notice.contains("may have missed deletes"));
  }

  @Test
  @Tag("soak")
  void aTableCountsByTheHourOfItsMessages() {
    for (long minute : List.of(1L, 59L, 60L)) {
      kafka.produce(topic, 0, minute * 60_000, null, KafkaServer.bytes("{}"));
    }
    sql.run(
        "CREATE TABLE w AS SELECT FLOOR(__commit_timestamp TO HOUR) h, COUNT(*) c FROM s GROUP BY h EMIT CHANGES");

    assertThat(sql.lines("SELECT c FROM w ORDER BY h")).containsExactly("2", "1");
  }

  @Test
  void aCreateThatFailsLeavesNothing() {
    kafka.produce(topic, 0, "a", "no JSON");
    refused(LATEST).hasMessageContaining("offset 0");
    refused(
            "CREATE SOURCE TABLE v (k INT PRIMARY KEY) WITH (kafka_topic = 'none', value_format = 'JSON')")
        .hasMessageContaining("none");
    refused("USE LOCATION bus; " + LATEST).hasMessageContaining("cannot keep a table");
    assertThat(sql.lines("USE LOCATION local; SHOW TABLES")).isEmpty();
    sql.run("DROP STREAM s; DROP LOCATION bus");
  }
}
