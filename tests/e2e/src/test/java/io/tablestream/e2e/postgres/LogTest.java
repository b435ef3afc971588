package io.tablestream.e2e.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tablestream.internal.support.FailurePoint;
import io.tablestream.jobs.Replication;
import io.tablestream.jobs.ReplicationJob;
import io.tablestream.testkit.MiniFlink;
import io.tablestream.testkit.PostgresServer;
import io.tablestream.testkit.TestDatabase;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** How far the log is read, and how far it is released. */
class LogTest extends TwoDatabases {
  private static final String CONFIRMED =
      "SELECT confirmed_flush_lsn::text FROM pg_replication_slots WHERE database = current_database()";

  @BeforeEach
  void createTable() {
    source.execute("CREATE TABLE t (id int PRIMARY KEY, pad text)");
  }

  @Test
  void onceReadsACommitThatIsNotYetWrittenToDisk() {
    try (PostgresServer lazy =
        PostgresServer.start(Map.of("synchronous_commit", "off", "wal_writer_delay", "10s"))) {
      TestDatabase database = lazy.newDatabase();
      database.execute("CREATE TABLE t (id int PRIMARY KEY)");
      Replication once =
          MiniFlink.replication(database.address(), target.address()).tables("t").once().build();
      once.run();
      for (int id = 1; id <= 3; id++) {
        database.execute("INSERT INTO t VALUES (" + id + ")");
        once.run();
        assertThat(rows(target, "t")).hasSize(id);
      }
    }
  }

  @Test
  void idleTablesHoldNoLogBackWhileAnotherDatabaseIsWritten() {
    try (TestDatabase busy = source.server().newDatabase();
        ReplicationJob job = replication("t").build().start()) {
      awaitCopied(job, "t");
      busy.execute("CREATE TABLE noise AS SELECT n FROM generate_series(1, 50000) n");
      String written = source.value("SELECT pg_current_wal_lsn()::text");
      MiniFlink.eventually(
          job.client(), () -> assertThat(isAtLeast(source.value(CONFIRMED), written)).isTrue());
    }
  }

  @Test
  void theLogIsReleasedOnlyUpToWhatTheTargetHolds() {
    catchUp("t");
    source.execute("INSERT INTO t VALUES (1)");
    String written = source.value("SELECT pg_current_wal_lsn()::text");
    CompletableFuture<Void> proceed = new CompletableFuture<>();
    points.onceAt(FailurePoint.BEFORE_COMMIT, proceed::join);
    try (ReplicationJob job = replication("t").build().start()) {
      try {
        // The job has read the row and told the server what it has applied, while its commit hangs.
        String told =
            """
            SELECT count(*)::text FROM pg_stat_replication r JOIN pg_replication_slots s ON s.active_pid = r.pid
            WHERE s.database = current_database() AND write_lsn >= ?::pg_lsn
            """;
        MiniFlink.eventually(
            job.client(), () -> assertThat(source.value(told, written)).isEqualTo("1"));
        assertThat(isAtLeast(source.value(CONFIRMED), written)).isFalse();
      } finally {
        proceed.complete(null);
      }
      MiniFlink.eventually(
          job.client(), () -> assertThat(isAtLeast(source.value(CONFIRMED), written)).isTrue());
    }
    assertCopied("t");
  }

  @Test
  void aRunThatEndsHasReleasedAllThatItApplied() {
    catchUp("t");
    source.execute("INSERT INTO t VALUES (1)");
    String written = source.value("SELECT pg_current_wal_lsn()::text");
    catchUp("t");

    assertThat(isAtLeast(source.value(CONFIRMED), written)).isTrue();
  }

  @Test
  void whatIsWrittenAfterARunHasReadItsLastChangeStaysForTheNextRun() {
    catchUp("t");
    source.execute("INSERT INTO t VALUES (0)");
    String written = source.value("SELECT pg_current_wal_lsn()::text");
    writeAfterLastRead("INSERT INTO t SELECT generate_series(1, 20000)");
    catchUp("t");

    assertThat(target.value("SELECT count(*) FROM t")).isEqualTo("1");
    assertThat(isAtLeast(source.value(CONFIRMED), written)).isTrue();
    assertThat(isSlotActive()).isFalse();
    assertThat(notices).isEmpty();
    catchUp("t");
    assertCopied("t");
  }

  @Test
  void theNextRunFreesTheLogThatARunHasRead() {
    // On a shared server, the open transactions of other tests would hold it.
    try (PostgresServer alone = PostgresServer.start(Map.of())) {
      TestDatabase database = alone.newDatabase();
      database.execute("CREATE TABLE t (id int PRIMARY KEY)");
      Replication once =
          MiniFlink.replication(database.address(), target.address()).tables("t").once().build();
      once.run();
      // A slot can start again only at such a record.
      database.execute("CHECKPOINT", "INSERT INTO t VALUES (1)");
      String written = database.value("SELECT pg_current_wal_lsn()::text");
      database.execute("CHECKPOINT");
      once.run();
      once.run();

      assertThat(
              database.value(
                  "SELECT (restart_lsn >= ?::pg_lsn)::text FROM pg_replication_slots", written))
          .isEqualTo("true");
    }
  }

  @Test
  @Tag("soak")
  void aTargetThatStallsInALargeTransactionOutlastsTheServersTimeOut() {
    catchUp("t");
    source.execute("INSERT INTO t SELECT n, repeat('x', 1500) FROM generate_series(1, 130000) n");
    points.onceAt(FailurePoint.STAGE_WRITTEN, () -> target.execute("SELECT pg_sleep(4)"));
    // The address's time-out becomes the session's wal_sender_timeout, whatever the server's.
    replication("t").from(source.address() + "?timeout=2s").parallelism(1).once().build().run();

    assertThat(target.value("SELECT count(*) FROM t")).isEqualTo("130000");
    assertThat(notices).isEmpty();
  }

  @Test
  @Tag("soak")
  void textKeysThatJavaOrdersOtherwiseAreAllLoadedAndFollowed() {
    source.execute(
        "CREATE TABLE words (k text COLLATE \"de-x-icu\" PRIMARY KEY, pad text)",
        """
        INSERT INTO words SELECT (ARRAY['ä', 'B', 'a', 'Z', '_'])[1 + n % 5] || n, repeat('x', 1500)
        FROM generate_series(1, 25000) n
        """);
    points.onceAt(
        FailurePoint.RANGE_READ,
        () ->
            source.execute(
                "DELETE FROM words WHERE k > 'a9' AND k < 'B1'",
                "UPDATE words SET k = upper(k) WHERE k LIKE '%77'"));

    catchUp("words");
    catchUp("words");

    assertThat(source.value("SELECT count(*) FROM words WHERE k LIKE 'A%'")).isNotEqualTo("0");
    String all = "SELECT k FROM words ORDER BY k COLLATE \"C\"";
    assertThat(target.lines(all)).isEqualTo(source.lines(all));
  }

  @Test
  void ourPublicationNeverMakesTheApplicationsWritesFail() {
    catchUp("public.*");
    source.execute(
        "CREATE TABLE keyless (n int)",
        "INSERT INTO keyless VALUES (1)",
        "UPDATE keyless SET n = 2");

    assertThatThrownBy(() -> catchUp("public.*")).hasMessageContaining("public.keyless");
    source.execute("UPDATE keyless SET n = 3", "DELETE FROM keyless");
    assertThat(
            source.rows(
                "SELECT prrelid::regclass::text, prqual IS NULL AND prattrs IS NULL FROM pg_publication_rel"))
        .containsExactly(List.of("t", "t"));
    assertThat(source.rows("SELECT FROM pg_publication_namespace")).isEmpty();
  }

  private boolean isAtLeast(String lsn, String other) {
    return "t".equals(source.value("SELECT ?::pg_lsn >= ?::pg_lsn", lsn, other));
  }
}
