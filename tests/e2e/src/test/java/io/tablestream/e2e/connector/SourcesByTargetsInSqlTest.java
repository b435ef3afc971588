package io.tablestream.e2e.connector;

import static org.assertj.core.api.Assertions.assertThat;

import io.tablestream.testkit.KafkaServer;
import io.tablestream.testkit.SqlSession;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class SourcesByTargetsInSqlTest extends SourceAndTarget {
  @Tag("soak")
  @ParameterizedTest(name = "{0} to {1}")
  @MethodSource("cells")
  void aStreamIsConsumedAndACdcTableFollowsAnother(String from, String to) {
    open(from, to);
    String stream =
        switch (from) {
          case "Kafka" -> "(id INT KEY, v TEXT) TYPE = 'DEBEZIUM_JSON' TOPIC = ";
          case "MongoDB" -> "COLLECTION = ";
          default -> "(id BIGINT, v TEXT) TABLE = ";
        };
    try (SqlSession sql = new SqlSession()) {
      sql.run(
          """
          CREATE LOCATION a WITH (SOURCE = %s, URL = '%s');
          CREATE LOCATION b WITH (SOURCE = %s, URL = '%s');
          USE LOCATION a;
          CREATE STREAM followed %5$s'%6$s' LOCATION = 'a';
          CREATE STREAM consumed %5$s'%6$s' LOCATION = 'a';
          USE LOCATION b;
          CREATE CDC TABLE mirror FROM STREAM followed
          """
              .formatted(from, source.address(), to, target.address(), stream, name()));
      assertThat(copied()).containsExactly("v1", "v2");
      long loadedBy = progress().tables().get(table).loadedFence();

      change();
      sql.run("ALTER CDC TABLE mirror REFRESH");
      assertThat(copied()).containsExactly("v10", "v3");
      assertThat(progress().tables().get(table).loadedFence()).isEqualTo(loadedBy);

      sql.run(
          to.equals("Kafka")
              ? "CREATE STREAM seen (what TEXT) WITH (kafka_topic = '%s', value_format = 'JSON', partitions = 1, location = 'b')"
                  .formatted(KafkaServer.shared().newName())
              : "CREATE TABLE seen (what TEXT)");
      String consume =
          "INSERT INTO seen SELECT __change_type FROM consumed WHERE __change_type IN ('UPDATE_AFTER', 'DELETE');";
      assertThat(sql.lines(consume + consume + "SELECT what FROM seen ORDER BY what"))
          .containsExactly("DELETE", "UPDATE_AFTER");
      sql.run("DROP CDC TABLE mirror; DROP STREAM followed; DROP STREAM consumed");
    }
  }
}
