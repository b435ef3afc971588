package io.tablestream.e2e.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tablestream.internal.support.FailurePoint;
import io.tablestream.jobs.ReplicationJob;
import io.tablestream.testkit.MiniFlink;
import io.tablestream.testkit.PostgresServer;
import io.tablestream.testkit.TestDatabase;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * The log shows nothing of most that happens to partitions. The target equals the parent anyway.
 */
class PartitionsTest extends TwoDatabases {
  @BeforeEach
  void createPartitions() {
    source.execute(
        """
        CREATE TABLE sales (id int PRIMARY KEY, note text DEFAULT 'none') PARTITION BY RANGE (id);
        CREATE TABLE low PARTITION OF sales FOR VALUES FROM (0) TO (100);
        CREATE TABLE high (note text, gone int, id int NOT NULL);
        ALTER TABLE high DROP COLUMN gone;
        ALTER TABLE sales ATTACH PARTITION high FOR VALUES FROM (100) TO (200);
        INSERT INTO sales VALUES (1, 'a'), (2, 'b'), (101, 'c')
        """);
  }

  @Test
  void partitionsArriveUnderTheParentsNameWhateverTheirColumnOrder() {
    catchUp("public.*");
    source.execute(
        "INSERT INTO sales VALUES (102, 'd')",
        "UPDATE sales SET id = 150 WHERE id = 1",
        "UPDATE high SET note = 'e' WHERE id = 101",
        "DELETE FROM low WHERE id = 2");
    catchUp("public.*");

    assertCopied("sales");
    assertThat(target.rows("SELECT tablename::text FROM pg_tables WHERE schemaname = 'public'"))
        .containsExactly(List.of("sales"));
    assertThat(notices).isEmpty();
  }

  @Test
  void aCreatedPartitionAndATruncateOfTheParentNeedNoLoad() {
    try (ReplicationJob job = replication("sales").build().start()) {
      awaitCopied(job, "sales");
      source.execute(
          "CREATE TABLE later PARTITION OF sales FOR VALUES FROM (200) TO (300) PARTITION BY RANGE (id)",
          "CREATE TABLE deep PARTITION OF later DEFAULT",
          "INSERT INTO sales VALUES (201, 'f')");
      awaitCopied(job, "sales");
      source.execute(
          "VACUUM FULL low",
          "BEGIN",
          "TRUNCATE sales",
          "INSERT INTO sales VALUES (3, 'g')",
          "COMMIT");
      awaitCopied(job, "sales");
    }
    assertThat(notices).isEmpty();
  }

  static Stream<String> hiddenChanges() {
    return Stream.of(
        """
        BEGIN;
        CREATE TABLE more (LIKE sales INCLUDING ALL);
        INSERT INTO more VALUES (201, 'unseen');
        ALTER TABLE sales ATTACH PARTITION more FOR VALUES FROM (200) TO (300);
        COMMIT
        """,
        "ALTER TABLE sales DETACH PARTITION high",
        "DROP TABLE high",
        "TRUNCATE low",
        "ALTER TABLE low SET UNLOGGED; INSERT INTO low VALUES (6, 'unseen'); ALTER TABLE low SET LOGGED",
        """
        CREATE UNLOGGED TABLE more PARTITION OF sales FOR VALUES FROM (200) TO (300);
        INSERT INTO more VALUES (201, 'unseen');
        ALTER TABLE more SET LOGGED
        """,
        """
        ALTER TABLE sales DETACH PARTITION high;
        UPDATE high SET note = 'unseen';
        ALTER TABLE sales ATTACH PARTITION high FOR VALUES FROM (100) TO (200)
        """);
  }

  @ParameterizedTest
  @MethodSource("hiddenChanges")
  @Tag("soak")
  void aChangeWhileTheJobIsStoppedLoadsOnlyThatTableAgain(String change) {
    source.execute("CREATE TABLE other (id int PRIMARY KEY)", "INSERT INTO other VALUES (1)");
    catchUp("sales,other");
    List<List<String>> loaded = writers("other");
    source.execute(change, "INSERT INTO sales VALUES (5, 'after')", "INSERT INTO other VALUES (2)");
    catchUp("sales,other");

    assertCopied("sales", "other");
    assertThat(writers("other")).containsAll(loaded);
    assertThat(notices)
        .anyMatch(notice -> notice.contains("public.sales") && notice.contains("loaded again"));
  }

  @ParameterizedTest
  @MethodSource("hiddenChanges")
  void aLaterChangeIsNeverVisibleWithoutTheHiddenOneBeforeIt(String change) {
    try (ReplicationJob job = replication("sales").build().start()) {
      awaitCopied(job, "sales");
      AtomicBoolean torn = new AtomicBoolean();
      FailurePoint.AFTER_COMMIT.arm(
          () -> {
            List<String> shown = rows(target, "sales");
            torn.compareAndSet(
                false, shown.contains("(5,after)") && !shown.equals(rows(source, "sales")));
          });
      source.execute(change, "INSERT INTO sales VALUES (5, 'after')");
      awaitCopied(job, "sales");
      assertThat(torn).isFalse();
    }
  }

  @Test
  void aPartitionIsFollowedWhoseCommitIsInTheLogBeforeItIsVisible() {
    try (PostgresServer waiting =
        PostgresServer.start(
            Map.of("synchronous_standby_names", "absent", "synchronous_commit", "local"))) {
      TestDatabase database = waiting.newDatabase();
      database.execute("CREATE TABLE p (id int PRIMARY KEY) PARTITION BY LIST (id)");
      try (ReplicationJob job =
          MiniFlink.replication(database.address(), target.address()).tables("p").build().start()) {
        MiniFlink.eventually(
            job.client(),
            () -> assertThat(target.value("SELECT to_regclass('p')::text")).isNotNull());
        CompletableFuture<Void> commit =
            CompletableFuture.runAsync(
                () ->
                    database.execute(
                        "SET synchronous_commit = on",
                        "CREATE TABLE p1 PARTITION OF p DEFAULT; INSERT INTO p VALUES (1)"),
                task -> new Thread(task).start());
        String received =
            """
            SELECT pid FROM pg_stat_activity WHERE wait_event = 'SyncRep' AND EXISTS (
              SELECT FROM pg_stat_replication WHERE write_lsn >= pg_current_wal_flush_lsn())
            """;
        MiniFlink.eventually(job.client(), () -> assertThat(database.rows(received)).hasSize(1));
        database.rows(
            "SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE wait_event = 'SyncRep'");
        commit.join();
        MiniFlink.eventually(
            job.client(), () -> assertThat(rows(target, "p")).containsExactly("(1)"));
      }
    }
  }

  @Test
  void aFullIdentityOnTheParentAloneIsRefusedWithAStatementForEachPartition() {
    source.execute(
        "ALTER TABLE sales DROP CONSTRAINT sales_pkey", "ALTER TABLE sales REPLICA IDENTITY FULL");

    assertThat(replication("sales").build().check())
        .singleElement()
        .asString()
        .contains(
            "ALTER TABLE \"public\".\"low\" REPLICA IDENTITY FULL;",
            "ALTER TABLE \"public\".\"high\" REPLICA IDENTITY FULL;");
  }

  @Test
  void aNewPartitionOfAKeylessTableStopsTheJobAndNotTheApplication() {
    source.execute(
        "ALTER TABLE sales DROP CONSTRAINT sales_pkey",
        "ALTER TABLE low REPLICA IDENTITY FULL",
        "ALTER TABLE high REPLICA IDENTITY FULL");
    catchUp("sales");
    source.execute(
        "CREATE TABLE later PARTITION OF sales FOR VALUES FROM (200) TO (300)",
        "INSERT INTO sales VALUES (201, 'f')",
        "UPDATE sales SET note = 'the application still works'");

    assertThatThrownBy(() -> catchUp("sales"))
        .hasMessageContaining("ALTER TABLE \"public\".\"later\" REPLICA IDENTITY FULL;");
    source.execute("ALTER TABLE later REPLICA IDENTITY FULL");
    catchUp("sales");
    assertCopied("sales");
  }
}
