package io.tablestream.e2e.connector;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import io.tablestream.internal.support.FailurePoint;
import io.tablestream.sql.internal.client.TableStreamCatalogFactory;
import io.tablestream.sql.internal.connector.TableStreamFactory;
import io.tablestream.testkit.Checkout;
import io.tablestream.testkit.MiniFlink;
import java.nio.file.Files;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.table.api.ExplainDetail;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.types.Row;
import org.apache.flink.util.CloseableIterator;
import org.apache.flink.util.ExceptionUtils;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** {@code 'connector' = 'tablestream'} as a source. */
@Timeout(180)
class ConnectorSourceTest extends TableApi {
  private static final String KEYED = "id INT PRIMARY KEY NOT ENFORCED, ";
  private static final String SLOTS_IN_USE =
      "SELECT count(*) FROM pg_replication_slots WHERE database = current_database() AND confirmed_flush_lsn IS NOT NULL";

  @Test
  void aSelectGivesRowsAndThenChangesWithTheirMetadataAndLeavesNothingBehind() throws Exception {
    tracked("items", "id int PRIMARY KEY, \"Label\" text, unread point", "VALUES (1, 'a')");
    open("execution.checkpointing.interval", "");
    from(
        "items",
        KEYED
            + "label STRING, __change_type STRING, sequence BIGINT METADATA FROM 'change_sequence',"
            + " __commit_version BIGINT METADATA, __commit_timestamp TIMESTAMP_LTZ(6) METADATA");
    try (CloseableIterator<Row> result = submit("SELECT * FROM items").collect()) {
      Row loaded = result.next();
      assertThat(heldInSource()).containsExactly("temporary slot", "publication");
      source.execute(
          "BEGIN; UPDATE items SET \"Label\" = 'b'; UPDATE items SET id = 2; DELETE FROM items; COMMIT");
      List<Row> changes = Stream.generate(result::next).limit(5).toList();

      assertThat(Stream.concat(Stream.of(loaded), changes.stream()))
          .map(row -> Row.project(row, new int[] {0, 1, 2, 3}).toString())
          .containsExactly(
              "+I[1, a, INSERT, 0]",
              "-U[1, a, UPDATE_BEFORE, 0]",
              "+U[1, b, UPDATE_AFTER, 1]",
              "-D[1, b, DELETE, 2]",
              "+I[2, b, INSERT, 3]",
              "-D[2, b, DELETE, 4]");
      assertThat(changes)
          .map(row -> row.<Long>getFieldAs(4))
          .containsOnly(changes.get(0).<Long>getFieldAs(4));
      assertThat(changes.get(0).<Long>getFieldAs(4)).isGreaterThan(loaded.<Long>getFieldAs(4));
      assertThat(changes.get(0).<Instant>getFieldAs(5))
          .isBetween(loaded.<Instant>getFieldAs(5), Instant.now());
    }
    await().atMost(Duration.ofMinutes(1)).until(() -> heldInSource().isEmpty());
  }

  @Test
  void eachStatementHasOneSourceForADatabaseAndExplainChangesNothing() {
    tracked("a", "id int PRIMARY KEY, n int", "VALUES (1, 1)");
    tracked("b", "id int PRIMARY KEY, n int", "VALUES (1, 1)");
    open();
    from("a", KEYED + "n INT");
    declare("b", KEYED + "n INT", source.address() + "?ApplicationName=other", "public.B");
    into("sums", "n INT");

    for (String query : List.of("SELECT a.n + b.n FROM a JOIN b USING (id)", "SELECT n FROM b")) {
      String plan =
          flink.explainSql("INSERT INTO sums " + query, ExplainDetail.JSON_EXECUTION_PLAN);
      assertThat(plan).containsOnlyOnce("\"Data Source\"").doesNotContain("postgresql:");
    }
    assertThat(flink.explainSql("SELECT n FROM a")).contains("project=[n]");
    assertThat(heldInSource()).isEmpty();
    assertThat(target.value("SELECT to_regnamespace('_tablestream')::text")).isNull();
  }

  @Test
  void aDeclarationThatDoesNotFitIsRefusedWithItsRemedyAndNoPassword() {
    source.execute("CREATE TABLE t (id int PRIMARY KEY, n float8)");
    String url = source.address().replace("postgres@", "postgres:hunter2@");
    open();
    Map<List<String>, String> refusals =
        Map.of(
            List.of("id INT"), "ALTER TABLE public.t REPLICA IDENTITY FULL;",
            List.of(KEYED + "m INT"), "public.t has no column m",
            List.of(KEYED + "n INT"), "Declare it as DOUBLE",
            List.of("n DOUBLE PRIMARY KEY NOT ENFORCED"), "Declare PRIMARY KEY (id)",
            List.of(KEYED + "n DOUBLE", "strat=latest"), "strat",
            List.of(KEYED + "n DOUBLE", "start=soon"), "'start'",
            List.of(KEYED + "n DOUBLE", "parallelism=0"), "Choose 1 to 128",
            List.of(KEYED + "n DOUBLE", "mode=append"), "Declare no primary key");
    refusals.forEach(
        (declaration, remedy) -> {
          declare(
              "t",
              declaration.get(0),
              url,
              "t",
              declaration.stream().skip(1).toArray(String[]::new));
          assertThatThrownBy(() -> flink.executeSql("SELECT * FROM t"))
              .extracting(ExceptionUtils::stringifyException)
              .asString()
              .contains(remedy)
              .doesNotContain("hunter2");
        });
  }

  @Test
  void aValueThatItsTypeCannotHoldNamesItsRowUnlessTheQueryLeavesItOut() {
    source.execute(
        "CREATE TABLE t (id int PRIMARY KEY, price numeric)", "INSERT INTO t VALUES (7, 1.005)");
    open("execution.runtime-mode", "batch");
    from("t", "id INT, price DECIMAL(5, 2)");

    assertThatThrownBy(() -> run("SELECT price FROM t"))
        .hasMessageContainingAll("DECIMAL(5, 2)", "public.t.price", "id = 7");
    assertThat(submit("SELECT id FROM t").collect().next()).hasToString("+I[7]");
  }

  @Test
  @Tag("soak")
  void aTableWithoutOldRowsGivesUpsertsUntilALargeValueIsMissing() {
    source.execute(
        "CREATE TABLE t (id int PRIMARY KEY, n int NOT NULL, body text)",
        "INSERT INTO t VALUES (1, 1), (2, 2), (3, 3)");
    open();
    from("t", KEYED + "n INT NOT NULL, body STRING");
    into("copy", KEYED + "n INT NOT NULL, body STRING");
    into("total", "n INT");
    into("by_key", KEYED + "n INT");
    into("by_n", "id INT, n INT PRIMARY KEY NOT ENFORCED");
    assertThatThrownBy(
            () -> run("INSERT INTO copy SELECT * FROM t /*+ OPTIONS('start' = 'latest') */"))
        .hasMessageContaining("public.copy would miss deletes");
    Map<String, JobClient> copies = new HashMap<>();
    for (String table : List.of("by_key", "by_n")) {
      copies.put(table, start("INSERT INTO " + table + " SELECT id, n FROM t"));
    }
    copies.forEach((table, copy) -> awaitResult(copy, table, "SELECT id, n FROM t"));
    JobClient job =
        start(
            "EXECUTE STATEMENT SET BEGIN INSERT INTO copy SELECT * FROM t;"
                + " INSERT INTO total SELECT sum(n) FROM t; END");
    awaitRows(job, "total", "(6)");

    source.execute(
        "UPDATE t SET n = 10, id = 4 WHERE id = 1",
        "DELETE FROM t WHERE id = 2",
        "UPDATE t SET n = 5, body = (SELECT string_agg(md5(i::text), '') FROM generate_series(1, 999) i) WHERE id = 3");
    awaitRows(job, "total", "(15)");
    awaitResult(job, "copy", "SELECT * FROM t");
    copies.forEach((table, copy) -> awaitResult(copy, table, "SELECT id, n FROM t"));

    source.execute("UPDATE t SET n = 6 WHERE id = 3");
    assertThatThrownBy(() -> MiniFlink.end(job))
        .hasMessageContainingAll(
            "unchanged large value of body", "id = 3", "REPLICA IDENTITY FULL");
  }

  @Test
  void aSelectFromLatestIsStoppedByAFailureSinceItsSlotIsGone() throws Exception {
    tracked("t", "n int", "VALUES (1)");
    open();
    from("t", "n INT", "start=latest");
    TableResult select = submit("SELECT * FROM t");
    await().atMost(Duration.ofMinutes(1)).until(() -> source.value(SLOTS_IN_USE).equals("1"));
    source.execute("INSERT INTO t VALUES (2)");
    assertThat(select.collect().next()).hasToString("+I[2]");

    CompletableFuture<Void> failed = points.failOnceAt(FailurePoint.LOG_READ);
    source.execute("INSERT INTO t VALUES (3)");
    assertThatThrownBy(() -> MiniFlink.end(select.getJobClient().orElseThrow()))
        .hasMessageContainingAll("temporary slot", "'name'");
    assertThat(failed).isDone();
    await().atMost(Duration.ofMinutes(1)).until(() -> heldInSource().isEmpty());
  }

  @Test
  void aTruncateStopsTheJobAndANewOneComputesTheResultAnew() {
    tracked("t", "n int", "VALUES (1), (2)");
    open();
    from("t", "n INT");
    into("copy", "n INT");
    JobClient job = start("INSERT INTO copy SELECT * FROM t");
    awaitRows(job, "copy", "(1)", "(2)");

    source.execute("TRUNCATE t");
    assertThatThrownBy(() -> MiniFlink.end(job))
        .hasMessageContainingAll(
            "public.t was truncated", "Run the statement again", "on-truncate");
    awaitRows(start("INSERT INTO copy SELECT * FROM t"), "copy");
  }

  @Test
  void aNamedSlotCarriesEachChangeOnceIntoAForeignSinkAcrossAFailure() throws Exception {
    tracked("t", "n int", "VALUES (1)");
    open();
    from(
        "t",
        "n INT, __change_type STRING METADATA",
        "name=audit",
        "mode=append",
        "start=latest",
        "on-truncate=ignore");
    try (CloseableIterator<Row> result = submit("SELECT * FROM t").collect()) {
      await().atMost(Duration.ofMinutes(1)).until(() -> source.value(SLOTS_IN_USE).equals("1"));
      source.execute("INSERT INTO t VALUES (2)");
      assertThat(result.next()).hasToString("+I[2, INSERT]");

      CompletableFuture<Void> failed = points.failOnceAt(FailurePoint.LOG_READ);
      source.execute("DELETE FROM t WHERE n = 1", "TRUNCATE t", "INSERT INTO t VALUES (3)");
      assertThat(Stream.generate(result::next).limit(2))
          .map(Row::toString)
          .containsExactly("+I[1, DELETE]", "+I[3, INSERT]");
      assertThat(failed).isDone();
    }
    assertThat(heldInSource()).containsExactly("slot", "publication");
  }

  @Test
  void aUserWhoOwnsNoTableIsToldThePublicationThatTheOwnerMustMake() {
    tracked("t", "n int", "VALUES (1)");
    String user = "reader_" + source.name();
    source.execute(
        "CREATE ROLE " + user + " LOGIN REPLICATION PASSWORD 'reads'",
        "GRANT SELECT ON t TO " + user);
    open();
    declare("t", "n INT", source.address().replace("postgres@", user + ":reads@"), "t");
    into("copy", "n INT");

    String error = catchThrowable(() -> run("INSERT INTO copy SELECT * FROM t")).getMessage();
    Matcher statement = Pattern.compile("CREATE PUBLICATION [^;]*").matcher(error);
    assertThat(statement.find()).as(error).isTrue();
    source.execute(statement.group());
    awaitRows(start("INSERT INTO copy SELECT * FROM t"), "copy", "(1)");
  }

  @Test
  void everyOptionIsDescribedInTheManual() throws Exception {
    String manual = Files.readString(Checkout.root().resolve("docs/flink-sql-client.md"));
    TableStreamFactory factory = new TableStreamFactory();
    assertThat(
            Stream.of(
                    factory.requiredOptions(),
                    factory.optionalOptions(),
                    new TableStreamCatalogFactory().optionalOptions())
                .flatMap(Set::stream))
        .allSatisfy(
            option -> {
              assertThat(option.description().getBlocks()).isNotEmpty();
              assertThat(manual).contains("| `" + option.key() + "` |");
            });
  }
}
