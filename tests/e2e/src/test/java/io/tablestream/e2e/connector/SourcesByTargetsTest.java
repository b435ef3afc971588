package io.tablestream.e2e.connector;

import static org.assertj.core.api.Assertions.assertThat;

import io.tablestream.TableName;
import io.tablestream.internal.spi.Connector;
import io.tablestream.internal.spi.Progress;
import io.tablestream.internal.spi.Target;
import io.tablestream.internal.spi.Topic;
import io.tablestream.internal.support.Address;
import io.tablestream.jobs.Replication;
import io.tablestream.jobs.ReplicationJob;
import io.tablestream.testkit.Checkout;
import io.tablestream.testkit.KafkaServer;
import io.tablestream.testkit.MiniFlink;
import io.tablestream.testkit.SqlSession;
import io.tablestream.testkit.contract.CopyFixture;
import io.tablestream.testkit.contract.DuckDbFixture;
import io.tablestream.testkit.contract.KafkaSourceFixture;
import io.tablestream.testkit.contract.KafkaTargetFixture;
import io.tablestream.testkit.contract.MongoDbSourceFixture;
import io.tablestream.testkit.contract.MySqlSourceFixture;
import io.tablestream.testkit.contract.MySqlTargetFixture;
import io.tablestream.testkit.contract.PostgresSourceFixture;
import io.tablestream.testkit.contract.PostgresTargetFixture;
import io.tablestream.testkit.contract.SourceFixture;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.test.junit5.MiniClusterExtension;
import org.apache.flink.util.IOUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs each cell of the table of sources by targets, which it reads from the manual. */
class SourcesByTargetsTest {
  @RegisterExtension static final MiniClusterExtension FLINK = MiniFlink.cluster();

  private static final Pattern VALUE = Pattern.compile("v\\d+");

  @TempDir Path directory;
  private SourceFixture source;
  private CopyFixture target;
  private TableName table;

  static Stream<Arguments> cells() throws IOException {
    List<List<String>> rows =
        Files.readAllLines(Checkout.root().resolve("docs/sources-and-targets.md")).stream()
            .dropWhile(line -> !line.startsWith("| From"))
            .takeWhile(line -> line.startsWith("|"))
            .map(
                line ->
                    List.of(line.replaceAll("\\(.*?\\)|[\\[\\] ]", "").substring(1).split("\\|")))
            .toList();
    List<String> targets = rows.get(0);
    return rows.stream()
        .skip(2)
        .flatMap(
            row ->
                IntStream.range(1, targets.size())
                    .filter(i -> row.get(i).equals("yes"))
                    .mapToObj(i -> Arguments.of(row.get(0), targets.get(i))));
  }

  private void open(String from, String to) {
    source =
        switch (from) {
          case "PostgreSQL" -> new PostgresSourceFixture();
          case "MySQL" -> new MySqlSourceFixture();
          case "MongoDB" -> new MongoDbSourceFixture();
          case "Kafka" -> new KafkaSourceFixture();
          default -> throw new AssertionError("No fixture for the source " + from);
        };
    target =
        switch (to) {
          case "PostgreSQL" -> new PostgresTargetFixture();
          case "MySQL" -> new MySqlTargetFixture();
          case "DuckDB" -> new DuckDbFixture(directory.resolve("copy.duckdb"));
          case "Kafka" -> new KafkaTargetFixture("");
          default -> throw new AssertionError("No fixture for the target " + to);
        };
    table = source.create("t");
    try (SourceFixture.Transaction first = source.begin()) {
      first.insert(table, 1, 1, "v1");
      first.insert(table, 2, 2, "v2");
      first.commit();
    }
  }

  private void change() {
    try (SourceFixture.Transaction second = source.begin()) {
      second.update(table, 1, "v10");
      second.delete(table, 2);
      second.insert(table, 3, 3, "v3");
      second.commit();
    }
  }

  @AfterEach
  void close() {
    IOUtils.closeAllQuietly(source, target);
  }

  private Progress progress() {
    Address address = new Address(target.address());
    try (Target database = Connector.of(address).target(address, notice -> {})) {
      return database.progress().stream().findAny().orElse(null);
    }
  }

  /** Returns the values in the one table that the target keeps. MongoDB's stand in a document. */
  private List<String> copied() {
    Progress progress = progress();
    if (progress == null || progress.asOf() == 0) {
      return List.of();
    }
    TableName copy = progress.tables().values().iterator().next().target();
    return target.read(copy, List.of(source.columns().get(1))).stream()
        .map(row -> VALUE.matcher(row.get(0)).results().findAny().orElseThrow().group())
        .sorted()
        .toList();
  }

  private void awaitLoadAndChanges(JobClient job) {
    MiniFlink.eventually(job, () -> assertThat(copied()).containsExactly("v1", "v2"));
    change();
    MiniFlink.eventually(job, () -> assertThat(copied()).containsExactly("v10", "v3"));
  }

  private String name() {
    return Topic.isTopic(table) ? table.table() : table.toString();
  }

  @ParameterizedTest(name = "{0} to {1}")
  @MethodSource("cells")
  void aReplicationIsCheckedLoadsFollowsAndHasAStatus(String from, String to) {
    open(from, to);
    Replication replication =
        MiniFlink.replication(source.address(), target.address())
            .tables(name())
            .parallelism(1)
            .build();

    assertThat(replication.check()).isEmpty();
    try (ReplicationJob job = replication.start()) {
      awaitLoadAndChanges(job.client());
    }

    assertThat(progress().lastError()).isNull();
    assertThat(progress().tables().get(table).changes()).isGreaterThanOrEqualTo(3);
  }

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

  @Tag("soak")
  @ParameterizedTest(name = "{0} to {1}")
  @MethodSource("cells")
  void aQueryOfFlinksTableApiReadsTheOneAndWritesTheOther(String from, String to) {
    open(from, to);
    TableEnvironment flink =
        TableEnvironment.create(
            Configuration.fromMap(
                Map.of("parallelism.default", "2", "execution.checkpointing.interval", "50ms")));
    String declaration =
        "CREATE TABLE %s (`%s` %s PRIMARY KEY NOT ENFORCED, `%s` STRING) WITH ('connector' = 'tablestream', 'url' = '%s', 'table' = '%s')";
    String key = source.columns().get(0);
    String type = from.equals("MongoDB") ? "STRING" : "INT";
    String value = source.columns().get(1);
    flink.executeSql(declaration.formatted("a", key, type, value, source.address(), name()));
    flink.executeSql(declaration.formatted("b", key, type, value, target.address(), "result"));

    JobClient job = flink.executeSql("INSERT INTO b SELECT * FROM a").getJobClient().orElseThrow();
    try {
      awaitLoadAndChanges(job);
    } finally {
      TableApi.cancel(job);
    }
  }
}
