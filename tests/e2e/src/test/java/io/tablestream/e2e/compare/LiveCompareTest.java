package io.tablestream.e2e.compare;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.mongodb.client.MongoCollection;
import com.mongodb.client.MongoDatabase;
import io.tablestream.internal.spi.Connector;
import io.tablestream.internal.spi.Target;
import io.tablestream.internal.support.Address;
import io.tablestream.internal.support.FailurePoint;
import io.tablestream.jobs.Difference;
import io.tablestream.jobs.Replication;
import io.tablestream.jobs.ReplicationJob;
import io.tablestream.jobs.TableReport;
import io.tablestream.testkit.FailurePoints;
import io.tablestream.testkit.MiniFlink;
import io.tablestream.testkit.MongoDbServer;
import io.tablestream.testkit.MySqlDatabase;
import io.tablestream.testkit.SqlDatabase;
import io.tablestream.testkit.TestDatabase;
import io.tablestream.testkit.pgbench.Pgbench;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.test.junit5.MiniClusterExtension;
import org.awaitility.Awaitility;
import org.bson.BsonDocument;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Comparisons and repairs while a replication runs and its source is written. */
@Timeout(300)
class LiveCompareTest extends Databases {
  @RegisterExtension static final MiniClusterExtension FLINK = MiniFlink.cluster();
  @RegisterExtension final FailurePoints points = new FailurePoints();

  private Replication.Builder replication(SqlDatabase from, SqlDatabase to, String tables) {
    return MiniFlink.replication(from.address(), to.address()).tables(tables).parallelism(1);
  }

  private ReplicationJob follow(SqlDatabase from, SqlDatabase to, String tables) {
    return follow(replication(from, to, tables), to);
  }

  private ReplicationJob follow(Replication.Builder replication, SqlDatabase to) {
    ReplicationJob job = keep(replication.build().start());
    MiniFlink.eventually(job.client(), () -> assertThat(step(to)).isPositive());
    return job;
  }

  private static long step(SqlDatabase to) {
    Address address = new Address(to.address());
    try (Target target = Connector.of(address).target(address, notice -> {})) {
      return target.progress().stream().mapToLong(progress -> progress.position().step()).sum();
    }
  }

  private static void awaitLines(
      ReplicationJob job, SqlDatabase target, String query, String... lines) {
    MiniFlink.eventually(
        job.client(), () -> assertThat(target.lines(query)).containsExactly(lines));
  }

  @Test
  void underPgbenchOnlyRowsThatWereChangedByHandAreFound() {
    underPgbench(Product.POSTGRES, 2);
  }

  @Test
  @Tag("soak")
  void underPgbenchTwentyComparesReportNothingAndTheNextFindsARowThatWasChangedByHand() {
    underPgbench(Product.POSTGRES, 20);
  }

  @Tag("soak")
  @ParameterizedTest
  @EnumSource(names = {"MYSQL", "DUCKDB"})
  void underPgbenchIntoAnotherKindOfDatabase(Product product) {
    underPgbench(product, 3);
  }

  private void underPgbench(Product product, int compares) {
    TestDatabase source = (TestDatabase) source(Product.POSTGRES);
    SqlDatabase target = target(product);
    Pgbench pgbench = new Pgbench(source);
    // No transaction picks this one, and so mends it.
    source.execute("INSERT INTO pgbench_accounts VALUES (0, 1, 0, '')");
    pgbench.start();
    follow(source, target, "public.*");

    long fetched = 0;
    for (int run = 0; run < compares; run++) {
      for (Found found : compareAll(source.address(), target, "public.*")) {
        assertThat(found.lines()).as("run %s", run).isEmpty();
        assertThat(found.report().live()).isTrue();
        fetched += found.report().fetched();
      }
    }
    assertThat(fetched).as("rows that were in flight").isPositive().isLessThan(compares * 10_000L);

    String schema = product == Product.MYSQL ? "" : "public.";
    target.execute(
        "UPDATE %spgbench_accounts SET abalance = 1 WHERE aid = 0".formatted(schema),
        "INSERT INTO %1$spgbench_history SELECT * FROM %1$spgbench_history LIMIT 1"
            .formatted(schema));
    assertThat(
            compareAll(source.address(), target, "public.*", "repair").stream()
                .flatMap(found -> found.differences().stream()))
        .extracting(each -> each.type() + " " + each.table().table() + each.changed())
        .containsExactly("UPDATE pgbench_accounts[abalance]", "DELETE pgbench_history[]");
    assertThat(compareAll(source.address(), target, "public.*"))
        .allSatisfy(found -> assertThat(found.lines()).isEmpty());
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRES", "MYSQL"})
  void changesBetweenTheSnapshotsAreNoDifferencesButOneThatTheTargetMissedIs(Product product) {
    SqlDatabase source = source(product);
    SqlDatabase target = target(Product.POSTGRES);
    source.execute(
        "CREATE TABLE t (k varchar(9), day date, m decimal(5,2), n int, PRIMARY KEY (k, day, m))",
        "CREATE TABLE bag (n int)",
        product == Product.POSTGRES ? "ALTER TABLE bag REPLICA IDENTITY FULL" : "DO 0",
        "INSERT INTO t VALUES ('é😀', '2020-01-01', 1.50, 0), ('moves', '2020-01-01', 0, 0), ('goes', '2020-01-01', 10, 0), ('stuck', '2020-01-01', -1, 0)",
        "INSERT INTO bag VALUES (1), (1), (2)");
    follow(source, target, "t,bag");
    target.execute(
        """
        CREATE FUNCTION lose() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END';
        CREATE TRIGGER lose BEFORE UPDATE ON t FOR EACH ROW WHEN (OLD.k = 'stuck') EXECUTE FUNCTION lose();
        ALTER TABLE t ENABLE ALWAYS TRIGGER lose
        """);
    points.onceAt(
        FailurePoint.SOURCE_PINNED,
        () ->
            source.execute(
                "UPDATE t SET n = n + 1",
                "UPDATE t SET k = 'moved' WHERE k = 'moves'",
                "DELETE FROM t WHERE k = 'goes'",
                "INSERT INTO t VALUES ('new', '2020-01-02', 0.5, 5)",
                "INSERT INTO bag VALUES (1), (3)",
                "DELETE FROM bag WHERE n = 2"));

    List<Found> found = compareAll(source.address(), target, "t,bag");

    // Both snapshots hold that row alike: only the log tells that the target should differ.
    assertThat(found.get(0).lines())
        .containsExactly("UPDATE [stuck, 2020-01-01, -1.00, 1] [stuck, 2020-01-01, -1.00, 0]");
    assertThat(found.get(0).report().unchanged()).isEqualTo(3);
    assertThat(found.get(1).lines()).isEmpty();
    assertThat(found.get(1).report().unchanged()).isEqualTo(4);
  }

  /** The log leaves an unchanged large value out, so no update of its row ever mends it. */
  @Test
  void aWrongValueOfARowThatIsNeverStillIsFoundAndRepaired() {
    TestDatabase source = (TestDatabase) source(Product.POSTGRES);
    SqlDatabase target = target(Product.POSTGRES);
    source.execute(
        "CREATE TABLE t (id int PRIMARY KEY, n int, body text)",
        "ALTER TABLE t ALTER body SET STORAGE EXTERNAL",
        "INSERT INTO t VALUES (1, 0, repeat('x', 9000))");
    follow(source, target, "t");
    target.execute("UPDATE t SET body = 'wrong'");
    FailurePoint.SOURCE_PINNED.arm(() -> source.execute("UPDATE t SET n = n + 1"));
    FailurePoint.DIFFERENCES_FOUND.arm(() -> source.execute("UPDATE t SET n = n + 1"));

    assertThat(repair(source, target, "t").differences())
        .singleElement()
        .extracting(Difference::changed)
        .isEqualTo(List.of("body"));
  }

  @Test
  void aRepairWritesWhatTheReplicationHasReachedSinceAndNothingThatItHasYetToApply() {
    repairWhileItMoves(Product.POSTGRES);
  }

  @Tag("soak")
  @ParameterizedTest
  @EnumSource(names = {"MYSQL", "DUCKDB"})
  void aRepairOfAnotherKindOfDatabaseFollowsTheReplicationToo(Product product) {
    repairWhileItMoves(product);
  }

  private void repairWhileItMoves(Product product) {
    SqlDatabase source = source(Product.POSTGRES);
    SqlDatabase target = target(product);
    source.execute(
        "CREATE TABLE t (id int PRIMARY KEY, v text)",
        "CREATE TABLE bag (v text)",
        "ALTER TABLE bag REPLICA IDENTITY FULL",
        "INSERT INTO t VALUES (1, 'old'), (2, 'old'), (4, 'old')",
        "INSERT INTO bag VALUES ('a'), ('b')");
    String schema =
        Map.of(Product.POSTGRES, "public", Product.DUCKDB, "main")
            .getOrDefault(product, target instanceof MySqlDatabase mySql ? mySql.name() : "");
    ReplicationJob job = follow(replication(source, target, "t,bag").targetSchema(schema), target);
    target.execute(
        "UPDATE t SET v = 'wrong'",
        "DELETE FROM t WHERE id = 2",
        "INSERT INTO t VALUES (3, 'extra')",
        "DELETE FROM bag");
    String rows = "SELECT id, v FROM t UNION ALL SELECT 9, v FROM bag ORDER BY 1, 2";
    points.onceAt(
        FailurePoint.DIFFERENCES_FOUND,
        () -> {
          source.execute(
              "BEGIN; UPDATE t SET v = 'new' WHERE id = 1; DELETE FROM t WHERE id = 2; INSERT INTO t VALUES (3, 'new');"
                  + "INSERT INTO bag VALUES ('a'); DELETE FROM bag WHERE v = 'b'; COMMIT");
          awaitLines(job, target, rows, "1|new", "3|new", "4|wrong", "9|a");
          job.close();
          source.execute("UPDATE t SET v = 'pending' WHERE id = 4", "INSERT INTO bag VALUES ('a')");
        });

    compareAll(source.address(), target, "t,bag", "repair");

    assertThat(target.lines(rows)).containsExactly("1|new", "3|new", "4|old", "9|a", "9|a");
  }

  @Test
  void noCommitOfTheReplicationSlipsBetweenARepairsLookAtProgressAndItsEnd() {
    SqlDatabase source = source(Product.POSTGRES);
    SqlDatabase target = target(Product.POSTGRES);
    source.execute(
        "CREATE TABLE t (id int PRIMARY KEY, v text)", "INSERT INTO t VALUES (1, 'old')");
    ReplicationJob job = follow(source, target, "t");
    target.execute("DELETE FROM t");
    points.onceAt(
        FailurePoint.EDITS_MADE,
        () -> {
          // Let through, this would find no row to delete, and the repair would bring it back.
          source.execute("DELETE FROM t", "INSERT INTO t VALUES (2, 'later')");
          MiniFlink.eventually(
              job.client(),
              () ->
                  assertThat(
                          target.lines(
                              "SELECT 1 FROM t UNION ALL SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'"))
                      .isNotEmpty());
        });

    compare(source, target, "t", "repair");

    awaitLines(job, target, "SELECT v FROM t WHERE id = 2", "later");
    assertThat(target.lines("SELECT id FROM t")).containsExactly("2");
  }

  @Test
  void whatAStoppedReplicationHasYetToApplyIsReportedButNotRepaired() {
    SqlDatabase source = source(Product.POSTGRES);
    SqlDatabase target = target(Product.POSTGRES);
    source.execute("CREATE TABLE t (id int PRIMARY KEY, v text)", "INSERT INTO t VALUES (1, 'a')");
    ReplicationJob job = follow(source, target, "t");
    assertThatThrownBy(() -> compare(source, target, "t", "key=v"))
        .hasMessageContaining("only by the key (id)");
    job.close();
    Awaitility.await()
        .until(
            () ->
                source
                    .lines(
                        "SELECT 1 FROM pg_locks WHERE locktype = 'advisory' AND database = (SELECT oid FROM pg_database WHERE datname = current_database())")
                    .isEmpty());
    target.execute("UPDATE t SET v = 'wrong'");
    assertThat(repair(source, target, "t").report().live()).isFalse();

    source.execute("UPDATE t SET v = 'b'");
    assertThat(compare(source, target, "t").lines()).containsExactly("UPDATE [1, b] [1, a]");
    assertThat(notices).anyMatch(notice -> notice.contains("is not running"));
    assertThatThrownBy(() -> compare(source, target, "t", "repair"))
        .hasMessageContainingAll("has yet to apply", "--once");
  }

  @Test
  @Tag("soak")
  void aCollectionIsReadWholeAndComparedLiveToo() {
    MongoDbServer server = MongoDbServer.shared();
    MongoDatabase source = server.newDatabase();
    keep((AutoCloseable) source::drop);
    String address = server.newReader(source);
    SqlDatabase target = target(Product.POSTGRES);
    MongoCollection<BsonDocument> docs = MongoDbServer.create(source, "docs", "{}");
    Stream.of("{_id: 1, a: 1}", "{_id: 2, a: 2}").map(BsonDocument::parse).forEach(docs::insertOne);
    String table = source.getName() + ".docs";
    follow(MiniFlink.replication(address, target.address()).tables(table), target);
    target.execute("UPDATE docs SET doc = '{}' WHERE _id LIKE '%2%'");
    FailurePoint.SOURCE_PINNED.arm(
        () -> docs.updateOne(BsonDocument.parse("{_id: 1}"), BsonDocument.parse("{$inc: {a: 1}}")));

    assertThat(repair(address, target, table).report())
        .extracting(TableReport::updates, TableReport::unchanged, TableReport::live)
        .containsExactly(1L, 1L, true);
  }
}
