package io.tablestream.e2e.mysql;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tablestream.internal.spi.Connector;
import io.tablestream.internal.spi.Target;
import io.tablestream.internal.support.Address;
import io.tablestream.jobs.Replication;
import io.tablestream.jobs.ReplicationJob;
import io.tablestream.testkit.MiniFlink;
import io.tablestream.testkit.MySqlDatabase;
import io.tablestream.testkit.MySqlServer;
import io.tablestream.testkit.PostgresServer;
import io.tablestream.testkit.TestDatabase;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.test.junit5.MiniClusterExtension;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Replications from MySQL. The JVM, MySQL and PostgreSQL are in three time zones. */
class ReplicateTest {
  @RegisterExtension static final MiniClusterExtension FLINK = MiniFlink.cluster();

  private final List<String> notices = new CopyOnWriteArrayList<>();
  private final MySqlDatabase source = MySqlServer.shared().newDatabase();
  private final TestDatabase target = PostgresServer.target().newDatabase();

  @AfterEach
  void close() {
    source.close();
    target.close();
  }

  private Replication.Builder replication(String from, String to) {
    return MiniFlink.replication(from, to).tables("*").onNotice(notices::add);
  }

  private Replication.Builder replication() {
    return replication(source.address(), target.address());
  }

  private List<String> copied(String query) {
    return target.rows(query).stream()
        .map(row -> row.stream().map(String::valueOf).collect(joining("|")))
        .toList();
  }

  private void await(JobClient job, String table, String... rows) {
    MiniFlink.eventually(
        job,
        () -> {
          assertThat(target.value("SELECT to_regclass(?)::text", table)).isNotNull();
          assertThat(copied("SELECT * FROM " + table)).containsExactlyInAnyOrder(rows);
        });
  }

  @Test
  void everyTypeArrivesInEachTargetsDefaultSchemaThroughLoadAndLog(@TempDir Path directory) {
    source.execute(
        Types.create("keyed", "PRIMARY KEY"),
        Types.create("keyless", ""),
        Types.insert("keyed", 0),
        Types.insert("keyless", 0));
    List<String> targets = List.of(target.address(), "duckdb:" + directory.resolve("copy.duckdb"));
    targets.forEach(to -> replication(source.address(), to).once().build().run());
    // The log must find the loaded rows of a table without a key by all their values.
    source.execute(Types.insert("keyed", 100), "UPDATE keyless SET id = id + 100");
    for (String to : targets) {
      replication(source.address(), to).once().build().run();
      Types.assertHeld(to, "keyed", 2);
      Types.assertHeld(to, "keyless", 1);
    }
  }

  @Test
  void aValueThatTheTargetCannotHoldIsNamedOrReplaced() {
    source.execute(
        "CREATE TABLE t (id bigint unsigned PRIMARY KEY, v text, d date NOT NULL)",
        "INSERT INTO t VALUES (18446744073709551615, 'a\\0b', '0000-00-00'), (1, '', '2020-00-15')");
    String table = source.name() + ".t.";

    assertThatThrownBy(replication().replaceUnfit(table + "d", "1970-01-01").once().build()::run)
        .hasMessageContainingAll(table + "v", "id = 18446744073709551615", "--replace-unfit");
    assertThatThrownBy(replication().replaceUnfit(table + "v", "?").once().build()::run)
        .hasMessageContainingAll("2020-00-15", table + "d", "id = 1", "--replace-unfit");

    replication()
        .replaceUnfit(table + "v", "?")
        .replaceUnfit(table + "d", "1970-01-01")
        .once()
        .build()
        .run();
    assertThat(copied("SELECT * FROM t ORDER BY id"))
        .containsExactly("1||1970-01-01", "18446744073709551615|?|-infinity");
  }

  @Test
  void aRunningJobFollowsReloadsASwappedTableAndKnowsAMovedColumn() {
    String odd = "\"Order\"";
    source.execute(
        "CREATE TABLE \"Order\" (\"a\"\"b\" varchar(5) PRIMARY KEY, \"select\" int)",
        "CREATE TABLE bag (n int)",
        "INSERT INTO \"Order\" VALUES ('a', 1); INSERT INTO bag VALUES (7), (7), (NULL)");
    try (ReplicationJob job = replication().build().start();
        MySqlDatabase elsewhere = source.server().newDatabase()) {
      await(job.client(), odd, "a|1");
      source.execute("UPDATE \"Order\" SET \"a\"\"b\" = 'A'; DELETE FROM bag WHERE n = 7 LIMIT 1");
      await(job.client(), "bag", "7", "null");
      await(job.client(), odd, "A|1");

      elsewhere.execute("CREATE TABLE busy (n int)", "INSERT INTO busy VALUES (1)");
      String end = source.value("SELECT @@global.gtid_executed");
      MiniFlink.eventually(
          job.client(),
          () ->
              assertThat(source.value("SELECT gtid_subset(?, ?)", end, appliedGtids()))
                  .isEqualTo("1"));

      elsewhere.execute(
          "CREATE TABLE n LIKE %s.bag; INSERT INTO n VALUES (8)".formatted(source.name()));
      source.execute(
          "RENAME TABLE bag TO %1$s.old, %1$s.n TO bag".formatted(elsewhere.name()),
          "INSERT INTO bag VALUES (9); INSERT INTO \"Order\" VALUES ('b', 2)");
      await(job.client(), "bag", "8", "9");
      await(job.client(), odd, "A|1", "b|2");
      assertThat(notices).anyMatch(notice -> notice.contains("It is loaded again"));

      source.execute(
          "ALTER TABLE \"Order\" MODIFY \"select\" int FIRST; INSERT INTO \"Order\" VALUES (3, 'c')");
      await(job.client(), odd, "A|1", "b|2", "c|3");
    }
  }

  @Test
  @Tag("soak")
  void thePositionOfIdleTablesMovesWhileAnotherDatabaseIsWritten() {
    source.execute("CREATE TABLE t (id int PRIMARY KEY)", "INSERT INTO t VALUES (1)");
    try (MySqlDatabase busy = source.server().newDatabase();
        ReplicationJob job = replication().build().start()) {
      await(job.client(), "t", "1");
      busy.execute("CREATE TABLE noise (n int)", "INSERT INTO noise VALUES (1), (2)");
      String applied = "SELECT gtid_subset('" + busy.lines("SELECT @@gtid_executed").get(0);

      MiniFlink.eventually(
          job.client(),
          () ->
              assertThat(source.lines(applied + "', '" + appliedGtids() + "')"))
                  .containsExactly("1"));
    }
  }

  private String appliedGtids() {
    Address address = new Address(target.address());
    try (Target copy = Connector.of(address).target(address, notice -> {})) {
      return copy.progress("default").position().place().replaceFirst(".*/", "");
    }
  }

  @Test
  void flinkSqlJoinsTwoTablesThroughTheConnector() {
    source.execute(
        "CREATE TABLE a (id int PRIMARY KEY, v text); CREATE TABLE b (id int, n bigint unsigned)",
        "INSERT INTO a VALUES (1, 'x'); INSERT INTO b VALUES (1, 5)");
    Configuration options = new Configuration();
    options.setString("execution.checkpointing.interval", "50ms");
    options.setString("parallelism.default", "2");
    TableEnvironment flink = TableEnvironment.create(options);
    String create =
        "CREATE TABLE %1$s (%2$s) WITH ('connector' = 'tablestream', 'url' = '%3$s', 'table' = '%1$s')";
    flink.executeSql(create.formatted("a", "v STRING, id INT", source.address()));
    flink.executeSql(create.formatted("b", "id INT, n DECIMAL(20, 0)", source.address()));
    flink.executeSql(create.formatted("joined", "v STRING, n DECIMAL(20, 0)", target.address()));
    JobClient job =
        flink
            .executeSql("INSERT INTO joined SELECT v, n FROM a JOIN b ON a.id = b.id")
            .getJobClient()
            .orElseThrow();
    try {
      await(job, "joined", "x|5");
      source.execute("BEGIN; UPDATE a SET v = 'y'; UPDATE b SET n = 18446744073709551615; COMMIT");
      await(job, "joined", "y|18446744073709551615");
    } finally {
      job.cancel().thenCompose(asked -> job.getJobExecutionResult()).handle((r, e) -> true).join();
    }
  }

  @Test
  void aReplicationStartsAtATimeThatTheLogStillHolds() {
    source.execute(
        "SET GLOBAL gtid_purged = '+" + UUID.randomUUID() + ":1'"); // As restoring a dump does.
    source.execute("CREATE TABLE t (id int PRIMARY KEY)", "INSERT INTO t VALUES (1)");
    Instant between = Instant.now();
    source.execute("INSERT INTO t VALUES (2)", "FLUSH BINARY LOGS", "INSERT INTO t VALUES (3)");

    assertThat(replication().startAt(Instant.EPOCH).build().check())
        .singleElement()
        .asString()
        .contains("The earliest time is");
    assertThat(replication().startAt(between.plusSeconds(3600)).build().check())
        .singleElement()
        .asString()
        .contains("in the future");
    replication().startAt(between).once().build().run();
    assertThat(copied("SELECT * FROM t")).containsExactlyInAnyOrder("2", "3");
  }

  @Test
  void checkNamesMissingRightsOtherEnginesAndCascades() {
    String user = source.name() + "_reader";
    source.execute(
        "CREATE TABLE parent (id int PRIMARY KEY, secret int)",
        "CREATE TABLE child (id int, CONSTRAINT of_parent FOREIGN KEY (id) REFERENCES parent (id) ON DELETE CASCADE)",
        "CREATE TABLE plain (id int) ENGINE = MyISAM",
        "CREATE USER %s IDENTIFIED BY 'pw'".formatted(user),
        "GRANT SELECT ON child TO %1$s; GRANT SELECT ON plain TO %1$s; GRANT SELECT (id) ON parent TO %1$s"
            .formatted(user));
    Replication.Builder replication = replication(source.address(user, "pw"), target.address());

    List<String> problems = replication.build().check();

    assertThat(notices).anyMatch(each -> each.contains("of_parent with ON DELETE CASCADE"));
    assertThat(problems).hasSize(3);
    problems.forEach(each -> source.execute(each.split("Remedy: ")[1].lines().findFirst().get()));
    assertThat(replication.build().check()).isEmpty();
  }

  @Test
  @Tag("soak")
  void withoutGtidsAFileAndAnOffsetServeAndAPurgedLogIsAClearStop() {
    try (MySqlServer server =
        MySqlServer.start(
            "--gtid-mode=OFF",
            "--binlog-checksum=NONE",
            "--binlog-format=MIXED",
            "--binlog-row-image=NOBLOB",
            "--binlog-row-metadata=MINIMAL",
            "--binlog-expire-logs-seconds=3600")) {
      MySqlDatabase db = server.newDatabase();
      db.execute("CREATE TABLE t (id int PRIMARY KEY)", "INSERT INTO t VALUES (1)");
      Replication once = replication(db.address(), target.address()).once().build();
      List<String> problems = once.check();
      assertThat(problems).hasSize(3);
      assertThat(notices).anyMatch(each -> each.contains("for only 3600 seconds"));
      problems.forEach(each -> db.execute(each.split("Remedy: ")[1]));

      once.run();
      db.execute("INSERT INTO t VALUES (2)", "CREATE TABLE u AS SELECT * FROM t");
      server.crash();
      server.startAgain("--gtid-mode=OFF");
      db.execute("DELETE FROM t WHERE id = 1");
      once.run();
      assertThat(copied("SELECT * FROM t")).containsExactly("2");
      db.execute(
          "INSERT INTO u VALUES (3); ALTER TABLE u ADD c int DEFAULT 7 FIRST; FLUSH BINARY LOGS");
      db.execute("INSERT INTO u VALUES (8, 4)");
      once.run();
      assertThat(copied("SELECT * FROM u")).containsExactlyInAnyOrder("1|7", "2|7", "3|7", "4|8");
      assertThat(notices).noneMatch(each -> each.contains("loaded again"));

      db.execute("DELETE FROM t", "INSERT INTO t VALUES (3)");
      purge(db);
      assertThatThrownBy(once::run).hasMessageContainingAll("was purged", "--reload '*.*'");
      replication(db.address(), target.address()).reload("*.*").once().build().run();
      assertThat(copied("SELECT * FROM t")).containsExactly("3");
    }
  }

  /** The server purges no file that a reader has open, and notices late that one has gone. */
  private static void purge(MySqlDatabase db) {
    db.execute("FLUSH BINARY LOGS");
    String last = db.rows("SHOW BINARY LOG STATUS").get(0).get(0);
    Awaitility.await()
        .until(
            () -> {
              db.execute("PURGE BINARY LOGS TO '" + last + "'");
              return db.rows("SHOW BINARY LOGS").size() == 1;
            });
  }

  @Test
  void afterAFailoverItGoesOnFromItsGtidsAndKeepsTheirGap() {
    String origin = "aaaaaaaa-aaaa-aaaa-aaaa-aaaaaaaaaaaa";
    String numbered = "SET gtid_next = '" + origin + ":%1$d'; INSERT INTO t VALUES (%1$d)";
    try (MySqlServer primary = MySqlServer.start();
        MySqlServer replica = MySqlServer.start()) {
      MySqlDatabase before = primary.newDatabase();
      MySqlDatabase after = replica.existing(before);
      replica.execute(
          "FLUSH BINARY LOGS",
          "CHANGE REPLICATION SOURCE TO SOURCE_HOST = '127.0.0.1', SOURCE_PORT = %d, SOURCE_AUTO_POSITION = 1"
              .formatted(primary.port()));
      before.execute("CREATE TABLE t (id int)", numbered.formatted(1));
      replicate(before, replica);
      before.execute(numbered.formatted(3));
      replication(before.address(), target.address()).once().build().run();
      assertThat(appliedGtids()).contains(origin + ":1:3");

      Replication promoted = replication(after.address(), target.address()).once().build();
      assertThat(promoted.check()).singleElement().asString().contains("lacks", origin + ":3");
      before.execute("INSERT INTO t VALUES (4); ALTER TABLE t MODIFY id bigint");
      replicate(before, replica);
      primary.crash();
      after.execute(numbered.formatted(2), "SET gtid_next = AUTOMATIC; INSERT INTO t VALUES (5)");
      promoted.run();
      assertThat(copied("SELECT * FROM t ORDER BY 1")).containsExactly("1", "2", "3", "4", "5");
      assertThat(appliedGtids()).contains(origin + ":1-3");
      assertThat(notices).noneMatch(each -> each.contains("loaded again"));

      after.execute("INSERT INTO t VALUES (6)");
      purge(after);
      assertThatThrownBy(promoted::run).hasMessageContaining("no longer holds the transactions");
    }
  }

  private static void replicate(MySqlDatabase from, MySqlServer to) {
    to.execute(
        "START REPLICA USER = 'root'",
        "SELECT wait_for_executed_gtid_set('%s')"
            .formatted(from.value("SELECT @@global.gtid_executed")),
        "STOP REPLICA");
  }
}
