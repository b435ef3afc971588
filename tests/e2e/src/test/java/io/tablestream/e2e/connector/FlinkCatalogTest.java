package io.tablestream.e2e.connector;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.tablestream.internal.support.Address;
import io.tablestream.sql.internal.catalog.Catalog;
import io.tablestream.testkit.ChildProcess;
import io.tablestream.testkit.KafkaServer;
import io.tablestream.testkit.MiniFlink;
import io.tablestream.testkit.SqlSession;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.types.Row;
import org.apache.flink.util.ExceptionUtils;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** {@code 'type' = 'tablestream'}: the catalog and its procedures. */
@Timeout(180)
class FlinkCatalogTest extends TableApi {
  private static final String PARCELS =
      """
      CREATE TABLE parcels (id INT PRIMARY KEY, state STRING);
      ALTER TABLE parcels SET PROPERTIES ('change_tracking' = 'true');
      CREATE TABLE STREAM moves ON TABLE parcels;
      """;

  @TempDir Path home;

  private void openCatalog(String... options) {
    open(options);
    flink.executeSql(
        "CREATE CATALOG ts WITH ('type' = 'tablestream', 'home' = '%s', 'catalog' = '')"
            .formatted(home));
    flink.useCatalog("ts");
  }

  private void useShop() {
    call(
        """
        CREATE LOCATION shop WITH (SOURCE = POSTGRES, URL = '%s');
        CREATE LOCATION reports WITH (SOURCE = POSTGRES, URL = '%s');
        USE LOCATION shop
        """
            .formatted(
                source.address().replace("postgres@", "postgres:hunter2@"), target.address()));
  }

  private List<String> call(String statements) {
    return select("CALL sys.run('" + statements.replace("'", "''") + "')");
  }

  private List<String> select(String statement) {
    List<String> lines = new ArrayList<>();
    flink.executeSql(statement).collect().forEachRemaining(row -> lines.add(line(row)));
    return lines;
  }

  private static String line(Row row) {
    return IntStream.range(0, row.getArity())
        .mapToObj(i -> String.valueOf(row.getField(i)))
        .collect(joining("|"));
  }

  private static String shownByTheClient(Throwable thrown) {
    return thrown.getCause() == null ? thrown.getMessage() : shownByTheClient(thrown.getCause());
  }

  private void assertRefused(String statement, String... parts) {
    assertThatThrownBy(() -> select(statement))
        .satisfies(e -> assertThat(ExceptionUtils.stringifyException(e)).doesNotContain("hunter2"))
        .extracting(FlinkCatalogTest::shownByTheClient)
        .asString()
        .contains(parts);
  }

  @Test
  void aStreamIsPreviewedInBothModesAndMovedOnlyByAProcedure() {
    openCatalog();
    useShop();
    call(PARCELS + "CREATE TABLE copy (id INT, state STRING)");
    source.execute(
        "CREATE TABLE bag (n int); ALTER TABLE bag REPLICA IDENTITY FULL",
        "INSERT INTO bag VALUES (1), (5)");
    call("CREATE TABLE STREAM \"Bagged\" ON TABLE bag");
    source.execute(
        "INSERT INTO parcels VALUES (1, 'packed'), (2, 'packed')",
        "UPDATE parcels SET state = 'sent' WHERE id = 1",
        "DELETE FROM parcels WHERE id = 2",
        "DELETE FROM bag WHERE n = 1; INSERT INTO bag VALUES (1), (2); UPDATE bag SET n = 6 WHERE n = 5");
    target.execute("CREATE TABLE seen (id int)");

    for (String mode : List.of("streaming", "batch")) {
      openCatalog("execution.runtime-mode", mode);
      assertThat(select("SELECT __change_type, id, state FROM shop.moves"))
          .containsExactly("INSERT|1|sent");
      assertThat(select("SELECT __change_type, n FROM shop.bagged"))
          .containsExactlyInAnyOrder("INSERT|2", "UPDATE_BEFORE|5", "UPDATE_AFTER|6");
      run("INSERT INTO reports.seen SELECT id FROM shop.moves");
    }
    assertThat(rows(target, "seen")).containsExactly("(1)", "(1)");
    assertThat(select("SELECT name, has_data FROM information_schema.streams WHERE name = 'moves'"))
        .containsExactly("moves|true");

    call("USE LOCATION shop");
    assertThat(call("INSERT INTO copy SELECT * FROM moves"))
        .containsExactly(
            "shop.public.copy: 1 inserted, 0 updated, 0 deleted, 0 matched no clause.",
            "Consumed 1 change.");
    assertThat(rows(source, "copy")).containsExactly("(1,sent)");
    assertThat(select("SELECT id FROM shop.moves")).isEmpty();
    assertThat(select("CALL sys.maintain()"))
        .singleElement()
        .asString()
        .startsWith("shop: released");
  }

  @Test
  void aQueryReadsEachTopicToItsOwnEnd() {
    KafkaServer kafka = KafkaServer.shared();
    openCatalog();
    call(
        """
        CREATE LOCATION bus WITH (SOURCE = KAFKA, BROKERS = '%s');
        CREATE STREAM a (n INT) TOPIC = '%s' TYPE = 'JSON'; INSERT INTO a VALUES (1), (2);
        CREATE STREAM b (n INT) TOPIC = '%s' TYPE = 'JSON'; INSERT INTO b VALUES (3)
        """
            .formatted(kafka.brokers(), kafka.newTopic(1), kafka.newTopic(1)));

    assertThat(select("SELECT n FROM bus.a UNION ALL SELECT n FROM bus.b"))
        .containsExactlyInAnyOrder("1", "2", "3");
  }

  @Test
  @Tag("soak")
  void theStreamsOfOneQueryEndAtOneCommit() throws IOException {
    tracked("a", "n int", "VALUES (0)");
    tracked("b", "n int", "VALUES (0)");
    openCatalog("execution.runtime-mode", "batch");
    useShop();
    call("CREATE TABLE STREAM of_a ON TABLE a; CREATE TABLE STREAM of_b ON TABLE b");
    Path both =
        Files.writeString(
            home.resolve("both.sql"),
            "WITH one AS (INSERT INTO a VALUES (1)) INSERT INTO b VALUES (-1);");

    try (ChildProcess writer =
        source.pgbench("-n", "-T", "600", "-R", "500", "-f", both.toString())) {
      writer.await("a commit", () -> rows(source, "a").size() > 1);
      assertThat(
              select(
                  "SELECT SUM(n) FROM (SELECT n FROM shop.of_a UNION ALL SELECT n FROM shop.of_b)"))
          .containsExactly("0");
    }
  }

  @Test
  @Tag("soak")
  void aLocationsTablesAreFollowedAndWrittenThroughTheConnector() {
    source.execute(
        "CREATE SCHEMA \"Sales\"",
        "CREATE TABLE \"Sales\".\"a,b\" (id int PRIMARY KEY, n int NOT NULL, twice int GENERATED ALWAYS AS (n * 2) STORED)",
        "INSERT INTO \"Sales\".\"a,b\" VALUES (1, 1), (2, 2)",
        "CREATE VIEW big AS SELECT id FROM \"Sales\".\"a,b\" WHERE n > 5");
    target.execute("CREATE TABLE copy (id int PRIMARY KEY, n int NOT NULL)");
    openCatalog();
    useShop();
    assertThat(select("SHOW DATABASES"))
        .containsExactlyInAnyOrder("local", "reports", "shop", "information_schema", "sys");
    assertThat(select("SHOW TABLES FROM `shop.sales`")).containsExactly("a,b");
    assertThat(select("SHOW CREATE TABLE `shop.sales`.`a,b`").get(0))
        .contains("PRIMARY KEY")
        .doesNotContain("hunter2");

    JobClient job = start("INSERT INTO reports.copy SELECT * FROM `shop.Sales`.`a,b`");
    awaitRows(job, "copy", "(1,1)", "(2,2)");
    source.execute(
        "UPDATE \"Sales\".\"a,b\" SET n = 9 WHERE id = 1",
        "DELETE FROM \"Sales\".\"a,b\" WHERE id = 2");
    awaitRows(job, "copy", "(1,9)");
    MiniFlink.cancel(job);
    assertRefused("SELECT * FROM `shop.sales`.`a,b` /*+ OPTIONS('strat' = 'latest') */", "strat");

    openCatalog("execution.runtime-mode", "batch");
    call("CREATE TABLE kept (id INT)");
    run("INSERT INTO kept SELECT id FROM shop.big");
    assertThat(select("SELECT * FROM kept")).containsExactly("1");
  }

  @Test
  void aProcedureGivesRowsAsCsvAndStopsAtTheFirstStatementThatFails() throws IOException {
    openCatalog();
    useShop();
    Path script =
        Files.writeString(
            home.resolve("script.sql"),
            "\uFEFFCREATE TABLE t (id INT, s STRING);\r\nINSERT INTO t VALUES (1, 'ä,\";'), (2, ''), (3, NULL);\r\nSELECT * FROM t ORDER BY id");
    assertThat(select("CALL sys.run_file('" + script + "')"))
        .endsWith("id,s", "1,\"ä,\"\";\"", "2,\"\"", "3,");

    assertThatThrownBy(
            () -> call("DELETE FROM t WHERE id = 1;\nDROP STREAM nothing;\nDELETE FROM t"))
        .rootCause()
        .hasMessageContainingAll("Statement 2 has failed", "Line 2", "There is no stream nothing");
    assertThat(rows(source, "t")).hasSize(2);
    assertThatThrownBy(() -> call("SELECT REPEAT('x', 1000000) FROM t a, t b, t c, t d, t e"))
        .hasMessageContaining("larger than the 16 MiB");
    assertRefused("CALL sys.run_file('" + home.resolve("none") + "')", "cannot be read");
    assertRefused("CALL sys.`execute`(CAST(NULL AS STRING))", "is NULL");
    assertThat(select("SHOW PROCEDURES FROM sys"))
        .containsExactly("compare", "execute", "maintain", "run", "run_file");
  }

  @Test
  void aCdcTableKeepsUpAfterItsCallAndIgnoresTheClientsSavepoint() {
    openCatalog("execution.state-recovery.path", home.resolve("none").toUri().toString());
    useShop();
    call(PARCELS + "CREATE CDC TABLE reports.public.live FROM STREAM moves");
    source.execute("INSERT INTO parcels VALUES (1, 'sent')");
    await()
        .atMost(Duration.ofMinutes(1))
        .until(() -> rows(target, "live").equals(List.of("(1,sent)")));

    openCatalog();
    assertThat(select("SELECT state FROM information_schema.cdc_ingests"))
        .singleElement()
        .asString()
        .isEqualToIgnoringCase("running");
    call("DROP CDC TABLE reports.public.live");
  }

  @Test
  void aSharedCatalogIsThatOfTheCommandAndWrongUseShowsNoPassword() {
    String shared = target.address().replace("postgres@", "postgres:hunter2@");
    try (SqlSession command =
        new SqlSession(new Catalog.Site(home.resolve("other"), new Address(shared)))) {
      command.run(
          "CREATE LOCATION shop WITH (SOURCE = POSTGRES, URL = '%s'); USE LOCATION shop; %s"
              .formatted(source.address(), PARCELS));
    }
    open();
    String create =
        "CREATE CATALOG ts WITH ('type' = 'tablestream', 'home' = '"
            + home
            + "', 'catalog' = '%s'%s)";
    assertRefused(create.formatted(shared, ", 'hoem' = ''"), "hoem");
    assertRefused(create.formatted(shared + "_missing", ""), "_missing", "Remedy");
    flink.executeSql(create.formatted(shared, ""));

    assertThat(select("SHOW TABLES FROM ts.shop")).containsExactly("moves", "parcels");
    assertRefused("CREATE TABLE ts.shop.t (n INT)", "sys.run");
    assertRefused("INSERT INTO ts.shop.moves (id) VALUES (1)", "cannot be written");
    assertRefused(
        "SELECT * FROM ts.shop.moves /*+ OPTIONS('start' = 'latest') */", "takes no options");
    assertRefused("SELECT * FROM ts.shop.nothing", "not found");
  }
}
