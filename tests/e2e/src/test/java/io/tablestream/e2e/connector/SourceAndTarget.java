package io.tablestream.e2e.connector;

import static org.assertj.core.api.Assertions.assertThat;

import io.tablestream.TableName;
import io.tablestream.internal.spi.Connector;
import io.tablestream.internal.spi.Progress;
import io.tablestream.internal.spi.Target;
import io.tablestream.internal.spi.Topic;
import io.tablestream.internal.support.Address;
import io.tablestream.testkit.Checkout;
import io.tablestream.testkit.MiniFlink;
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
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.util.IOUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.provider.Arguments;

/** The cells of the table of sources by targets, which it reads from the manual. */
abstract class SourceAndTarget {
  private static final Pattern VALUE = Pattern.compile("v\\d+");

  @TempDir Path directory;
  SourceFixture source;
  CopyFixture target;
  TableName table;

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

  void open(String from, String to) {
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

  void change() {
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

  Progress progress() {
    Address address = new Address(target.address());
    try (Target database = Connector.of(address).target(address, notice -> {})) {
      return database.progress().stream().findAny().orElse(null);
    }
  }

  /** Returns the values in the one table that the target keeps. MongoDB's stand in a document. */
  List<String> copied() {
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

  void awaitLoadAndChanges(JobClient job) {
    MiniFlink.eventually(job, () -> assertThat(copied()).containsExactly("v1", "v2"));
    change();
    MiniFlink.eventually(job, () -> assertThat(copied()).containsExactly("v10", "v3"));
  }

  String name() {
    return Topic.isTopic(table) ? table.table() : table.toString();
  }
}
