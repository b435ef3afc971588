package io.tablestream.e2e.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tablestream.internal.support.FailurePoint;
import io.tablestream.jdbc.internal.Sql;
import io.tablestream.jobs.ChangeSink;
import io.tablestream.jobs.ChangeSource;
import io.tablestream.jobs.Replication;
import io.tablestream.jobs.ReplicationJob;
import io.tablestream.testkit.MiniFlink;
import io.tablestream.testkit.PostgresServer;
import io.tablestream.testkit.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A load is one snapshot that matches the log's position, for all tables or for some. */
class LoadsTest extends TwoDatabases {
  @BeforeEach
  void createTables() {
    source.execute(
        """
        CREATE TABLE a (n int);
        CREATE TABLE b (n int);
        ALTER TABLE a REPLICA IDENTITY FULL;
        ALTER TABLE b REPLICA IDENTITY FULL;
        INSERT INTO a VALUES (1);
        INSERT INTO b VALUES (1)
        """);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "ALTER TABLE a ALTER COLUMN n TYPE int USING n + 1",
        "ALTER TABLE a ALTER COLUMN n TYPE bigint",
        "ALTER TABLE a RENAME COLUMN n TO k",
        "ALTER TABLE a DROP COLUMN n, ADD COLUMN n int DEFAULT 5",
        "TRUNCATE a; INSERT INTO a VALUES (2)"
      })
  @Tag("soak")
  void aTableThatIsAlteredAfterTheSnapshotIsLoadedFromANewOne(String change) {
    points.onceAt(FailurePoint.SNAPSHOT_TAKEN, () -> source.execute(change));
    catchUp("a,b");

    assertCopied("a", "b");
    assertThat(rows(target, "a")).hasSize(1);
  }

  @Test
  void aLargeTableIsReadInSeveralRangesWhileItIsWritten() {
    source.execute(
        "CREATE TABLE big (id int PRIMARY KEY, pad text) WITH (fillfactor = 10)",
        "INSERT INTO big SELECT n, repeat('x', 700) FROM generate_series(1, 5000) n");
    AtomicInteger ranges = new AtomicInteger();
    FailurePoint.RANGE_READ.arm(
        () -> {
          int range = ranges.incrementAndGet();
          source.execute(
              "UPDATE big SET id = -id WHERE id % 10 = " + range,
              "DELETE FROM big WHERE id % 100 = 5" + range);
        });
    try (ReplicationJob job = replication("big").build().start()) {
      MiniFlink.eventually(job.client(), () -> assertThat(ranges).hasValue(3));
      awaitCopied(job, "big");
    }
  }

  @Test
  void largeValuesCountWhenATableIsCutIntoRanges() {
    source.execute(
        "CREATE TABLE big (id int PRIMARY KEY, pad text)",
        "ALTER TABLE big ALTER pad SET STORAGE EXTERNAL",
        "INSERT INTO big SELECT n, repeat('x', 40000) FROM generate_series(1, 450) n");
    AtomicInteger ranges = new AtomicInteger();
    FailurePoint.RANGE_READ.arm(ranges::incrementAndGet);
    catchUp("big");

    assertThat(ranges).hasValue(2);
    String digest = "SELECT count(*) || md5(string_agg(md5(big::text), '' ORDER BY id)) FROM big";
    assertThat(target.value(digest)).isEqualTo(source.value(digest));
  }

  @Test
  void aSnapshotSaysWhichOpenTransactionItWaitsFor() throws SQLException {
    try (Connection application = source.connect()) {
      application.setAutoCommit(false);
      Sql open = new Sql(application);
      open.execute("INSERT INTO a VALUES (2)");
      String pid = open.text("SELECT pg_backend_pid()::text");
      try (ReplicationJob job = replication("a").once().build().start()) {
        MiniFlink.eventually(
            job.client(),
            () -> assertThat(notices).anyMatch(notice -> notice.contains("process " + pid)));
        application.commit();
        job.await();
      }
    }
    assertCopied("a");
  }

  /** Every transaction writes to both tables, so they are equal in every state of the source. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aTableThatIsAddedOrReloadedAppearsInStepWithTheOthers(boolean reloaded) {
    catchUp(reloaded ? "a,b" : "a");
    source.execute("INSERT INTO a VALUES (2); INSERT INTO b VALUES (2)");
    points.onceAt(
        FailurePoint.SNAPSHOT_TAKEN,
        () -> source.execute("INSERT INTO a VALUES (3); INSERT INTO b VALUES (3)"));
    List<Boolean> inStep = new CopyOnWriteArrayList<>();
    FailurePoint.AFTER_COMMIT.arm(() -> inStep.add(rows(target, "a").equals(rows(target, "b"))));
    List<List<String>> loaded = writers("a");

    Replication.Builder both = reloaded ? replication("a,b").reload("b") : replication("a,b");
    try (ReplicationJob job = both.build().start()) {
      MiniFlink.eventually(job.client(), () -> assertThat(rows(target, "b")).hasSize(3));
      source.execute("INSERT INTO a VALUES (4); INSERT INTO b VALUES (4)");
      awaitCopied(job, "a", "b");
    }
    assertThat(inStep).isNotEmpty().containsOnly(true);
    assertThat(writers("a")).containsAll(loaded);
  }

  @Test
  void aReloadHappensOnceInARunHoweverOftenItRestarts() {
    catchUp("a,b");
    AtomicInteger snapshots = new AtomicInteger();
    FailurePoint.SNAPSHOT_TAKEN.arm(snapshots::incrementAndGet);
    CompletableFuture<Void> failed = points.failOnceAt(FailurePoint.AFTER_COMMIT);
    try (ReplicationJob job = replication("a,b").reload("b").build().start()) {
      MiniFlink.eventually(job.client(), () -> assertThat(failed).isDone());
      source.execute("INSERT INTO b VALUES (2)");
      awaitCopied(job, "b");
    }
    assertThat(snapshots).hasValue(1);
  }

  @Test
  void aTableThatWasLeftOutForATimeKeepsItsCopyAndIsLoadedAgainWhenItComesBack() {
    catchUp("a,b");
    source.execute("INSERT INTO b VALUES (2)");
    catchUp("a");

    assertThat(notices)
        .anyMatch(notice -> notice.contains("public.b is no longer among the tables"));
    assertThat(source.rows("SELECT tablename::text FROM pg_publication_tables"))
        .containsExactly(List.of("a"));
    assertThat(rows(target, "b")).containsExactly("(1)");
    List<List<String>> loaded = writers("a");

    points.failOnceAt(FailurePoint.SNAPSHOT_TAKEN);
    catchUp("a,b");

    assertCopied("a", "b");
    assertThat(writers("a")).isEqualTo(loaded);
    assertThat(target.lines("TABLE _tablestream.wanted")).isEmpty();
  }

  @Test
  void aReloadThatWouldLackASlotIsRefusedBeforeItChangesAnything() {
    try (PostgresServer tight = PostgresServer.start(Map.of("max_replication_slots", "1"))) {
      TestDatabase database = tight.newDatabase();
      database.execute("CREATE TABLE a (n int PRIMARY KEY)", "CREATE TABLE b (n int PRIMARY KEY)");
      Replication.Builder once =
          MiniFlink.replication(database.address(), target.address()).tables("a,b").once();
      Replication plain = once.build();
      plain.run();

      assertThatThrownBy(once.reload("b").build()::run)
          .hasMessageContaining("no room for a second replication slot");
      database.execute("INSERT INTO b VALUES (1)");
      plain.run();
      assertThat(rows(target, "b")).containsExactly("(1)");
    }
  }

  @Test
  void aDroppedTargetTableIsLoadedAgainEvenIfItOnceStartedEmpty() {
    Replication latest = replication("a").startLatest().once().build();
    latest.run();
    assertThat(rows(target, "a")).isEmpty();
    target.execute("DROP TABLE a");
    latest.run();

    assertCopied("a");
  }

  @Test
  void aReaderWhoseSnapshotIsFromTheMiddleOfALoadFindsNoneOfIt() throws SQLException {
    try (Connection reader = target.connect()) {
      reader.setAutoCommit(false);
      reader.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
      Sql old = new Sql(reader);
      points.onceAt(
          FailurePoint.LOAD_WRITTEN,
          () -> assertThatCode(() -> old.text("SELECT 1")).doesNotThrowAnyException());
      catchUp("a,b");

      assertThat(old.texts("TABLE a UNION ALL TABLE b")).isEmpty();
    }
    assertCopied("a", "b");
  }

  @Test
  void aCreatedTableGetsTheDefaultPrivilegesOfItsSchema() {
    target.execute(
        "ALTER DEFAULT PRIVILEGES IN SCHEMA public GRANT SELECT ON TABLES TO pg_monitor");
    catchUp("a");

    assertThat(target.value("SELECT has_table_privilege('pg_monitor', 'a', 'SELECT')"))
        .isEqualTo("t");
  }

  @Test
  void aTargetTableThatIsDroppedUnderAJobWithOperatorsIsLoadedAgain() throws Exception {
    catchUp("a,b");
    StreamExecutionEnvironment env = MiniFlink.environment(new Configuration());
    ChangeSink.builder()
        .to(target.address())
        .build()
        .write(ChangeSource.builder().from(source.address()).tables("a,b").build().read(env));
    JobClient job = env.executeAsync();
    source.execute("INSERT INTO b VALUES (2)");
    MiniFlink.eventually(job, () -> assertCopied("b"));
    target.execute("DROP TABLE a");
    source.execute("INSERT INTO a VALUES (2)");

    MiniFlink.eventually(job, () -> assertCopied("a"));
    job.cancel().join();
  }

  @Test
  @Tag("soak")
  void moreTablesThanTheTargetCanLockAreAClearStop() {
    Map<String, String> few =
        Map.of(
            "max_locks_per_transaction",
            "10",
            "max_connections",
            "10",
            "max_wal_senders",
            "0",
            "wal_level",
            "minimal",
            "max_replication_slots",
            "0");
    try (PostgresServer small = PostgresServer.start(few)) {
      source.execute(
          IntStream.range(0, 600)
              .mapToObj(i -> "CREATE TABLE t" + i + " (id int PRIMARY KEY, v text)")
              .toArray(String[]::new));
      Replication all =
          MiniFlink.replication(source.address(), small.address("postgres"))
              .tables("t*")
              .once()
              .build();

      assertThatThrownBy(all::run).hasMessageContaining("Raise max_locks_per_transaction");
    }
  }

  @Test
  void aTableIsNeverCopiedOntoItself() {
    Replication onto =
        MiniFlink.replication(source.address(), source.address()).tables("a").reload("a").build();

    assertThatThrownBy(onto::run).hasMessageContaining("public.a would be copied onto itself");
  }

  @Test
  void aParentOfInheritingTablesIsCopiedWithoutTheirRowsAndTheyStayWritable() {
    source.execute("CREATE TABLE child () INHERITS (a)", "INSERT INTO child VALUES (2)");
    catchUp("a");
    source.execute("UPDATE a SET n = n + 10");
    catchUp("a");

    assertThat(rows(target, "a")).containsExactly("(11)");
    assertThat(notices).anyMatch(notice -> notice.contains("inherit from public.a"));
  }
}
