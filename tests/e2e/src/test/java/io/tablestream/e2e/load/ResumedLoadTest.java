package io.tablestream.e2e.load;

import static org.assertj.core.api.Assertions.assertThat;

import io.tablestream.TableName;
import io.tablestream.internal.support.FailurePoint;
import io.tablestream.jobs.Replication;
import io.tablestream.testkit.FailurePoints;
import io.tablestream.testkit.MiniFlink;
import io.tablestream.testkit.contract.DuckDbFixture;
import io.tablestream.testkit.contract.MongoDbSourceFixture;
import io.tablestream.testkit.contract.MySqlSourceFixture;
import io.tablestream.testkit.contract.MySqlTargetFixture;
import io.tablestream.testkit.contract.PostgresSourceFixture;
import io.tablestream.testkit.contract.PostgresTargetFixture;
import io.tablestream.testkit.contract.SourceFixture;
import io.tablestream.testkit.contract.TargetFixture;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.apache.flink.test.junit5.MiniClusterExtension;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A load goes on where it was interrupted, from every source and into every database. */
class ResumedLoadTest {
  @RegisterExtension static final MiniClusterExtension FLINK = MiniFlink.cluster();
  @RegisterExtension final FailurePoints points = new FailurePoints();
  @TempDir private Path directory;

  @ParameterizedTest
  @CsvSource({"postgres,mysql", "mysql,duckdb", "mongodb,postgres"})
  void finishedTablesAreNotReadAgainAndAppearInStepWithTheRest(String from, String to) {
    resume(from, to);
  }

  @ParameterizedTest
  @CsvSource({
    "postgres,postgres",
    "postgres,duckdb",
    "mysql,postgres",
    "mysql,mysql",
    "mongodb,mysql",
    "mongodb,duckdb"
  })
  @Tag("soak")
  void soItIsBetweenTheOtherDatabases(String from, String to) {
    resume(from, to);
  }

  /** Every transaction writes the same to all tables, so they are equal in every real state. */
  private void resume(String from, String to) {
    try (SourceFixture source = source(from);
        TargetFixture target = target(to)) {
      List<TableName> tables = Stream.of("a", "b", "c").map(source::create).toList();
      write(source, tables, (open, table) -> open.insert(table, 1, 3, "v0"));
      Interruption interruption =
          new Interruption(
              2,
              () -> {
                write(source, tables, (open, table) -> open.update(table, 1, "v1"));
                write(source, tables, (open, table) -> open.delete(table, 2));
                write(source, tables, (open, table) -> open.insert(table, 4, 4, "v2"));
              });
      List<List<List<String>>> states = new CopyOnWriteArrayList<>();
      FailurePoint.AFTER_COMMIT.arm(
          () -> states.add(tables.stream().map(table -> values(source, target, table)).toList()));
      List<String> notices = new CopyOnWriteArrayList<>();
      Replication.Builder replication =
          MiniFlink.replication(source.address(), target.address())
              .targetSchema("public")
              .loadRate(Interruption.IN_TURN)
              .onNotice(notices::add)
              .once();
      tables.forEach(table -> replication.tables(table.toString()));

      replication.build().run();

      assertThat(interruption.ranges()).as("after %s", notices).isEqualTo(4);
      assertThat(notices).anyMatch(notice -> notice.contains("The interrupted load goes on"));
      List<String> last = List.of("v0", "v1", "v2");
      assertThat(states).containsOnly(List.of(last, last, last));
      assertThat(target.lines("SELECT source_table FROM " + target.own("finished"))).isEmpty();
      assertThat(target.lines("SELECT loaded_rows FROM " + target.own("tables")))
          .containsExactly("3", "3", "3");
    }
  }

  private static void write(
      SourceFixture source,
      List<TableName> tables,
      BiConsumer<SourceFixture.Transaction, TableName> change) {
    try (SourceFixture.Transaction open = source.begin()) {
      tables.forEach(table -> change.accept(open, table));
      open.commit();
    }
  }

  private static List<String> values(SourceFixture source, TargetFixture target, TableName table) {
    return target
        .lines("SELECT %s FROM public.%s".formatted(source.columns().get(1), table.table()))
        .stream()
        .map(value -> value.replaceFirst(".*(v\\d).*", "$1"))
        .sorted()
        .toList();
  }

  private static SourceFixture source(String kind) {
    return switch (kind) {
      case "postgres" -> new PostgresSourceFixture();
      case "mysql" -> new MySqlSourceFixture();
      default -> new MongoDbSourceFixture();
    };
  }

  private TargetFixture target(String kind) {
    return switch (kind) {
      case "postgres" -> new PostgresTargetFixture();
      case "mysql" -> new MySqlTargetFixture();
      default -> new DuckDbFixture(directory.resolve("copy.duckdb")).keptOpen();
    };
  }
}
