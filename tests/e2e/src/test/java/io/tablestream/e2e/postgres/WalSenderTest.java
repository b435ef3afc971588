package io.tablestream.e2e.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import io.tablestream.internal.support.FailurePoint;
import io.tablestream.jobs.ReplicationJob;
import io.tablestream.testkit.MiniFlink;
import io.tablestream.testkit.PostgresServer;
import io.tablestream.testkit.TestDatabase;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the server's end of the log makes of a job, and where its versions differ. */
@Tag("soak")
class WalSenderTest extends TwoDatabases {
  private static final String CONFIRMED =
      "SELECT confirmed_flush_lsn >= ?::pg_lsn FROM pg_replication_slots";

  private static TestDatabase withTable(PostgresServer server) {
    TestDatabase database = server.newDatabase();
    database.execute("CREATE TABLE t (id int PRIMARY KEY)", "INSERT INTO t VALUES (1)");
    return database;
  }

  private ReplicationJob start(TestDatabase from) {
    ReplicationJob job = replication("t").from(from.address()).build().start();
    awaitRows(job, "(1)");
    return job;
  }

  private void awaitRows(ReplicationJob job, String... expected) {
    MiniFlink.eventually(
        job.client(), () -> assertThat(rows(target, "t")).containsExactly(expected));
  }

  /** Until a job has moved its slot once, the server has heard of no flush position. */
  private static void awaitConfirmed(ReplicationJob job, TestDatabase from) {
    from.execute("CREATE TABLE noise ()");
    String written = from.value("SELECT pg_current_wal_lsn()::text");
    MiniFlink.eventually(
        job.client(), () -> assertThat(from.value(CONFIRMED, written)).isEqualTo("t"));
  }

  @Test
  void aJobThatIsHeldUpDoesNotKeepTheSourceFromShuttingDown() {
    try (PostgresServer server = PostgresServer.start(Map.of())) {
      TestDatabase from = withTable(server);
      try (ReplicationJob job = start(from)) {
        awaitConfirmed(job, from);
        CompletableFuture<Void> waiting = new CompletableFuture<>();
        CompletableFuture<Void> proceed = new CompletableFuture<>();
        // As under back pressure, the source's task does not run, and so notices nothing.
        points.onceAt(
            FailurePoint.LOG_READ,
            () -> {
              waiting.complete(null);
              proceed.join();
            });
        try {
          from.execute("INSERT INTO t VALUES (2)");
          assertThat(waiting).succeedsWithin(Duration.ofMinutes(1));

          assertThat(CompletableFuture.runAsync(server::stop))
              .succeedsWithin(Duration.ofSeconds(20));
        } finally {
          proceed.complete(null);
        }
        server.start();
        awaitRows(job, "(1)", "(2)");
      }
    }
  }

  @Test
  void aJobIsNotTheSynchronousStandbyThatAStarAsksForAndCheckWarnsOfIt() {
    Map<String, String> settings =
        Map.of("synchronous_standby_names", "FIRST 1 (east, *)", "synchronous_commit", "local");
    try (PostgresServer server = PostgresServer.start(settings)) {
      TestDatabase from = withTable(server);
      try (ReplicationJob job = start(from)) {
        awaitConfirmed(job, from);
        Awaitility.await()
            .untilAsserted(
                () ->
                    assertThat(from.lines("SELECT sync_state FROM pg_stat_replication"))
                        .containsExactly("async"));
      }

      assertThat(replication("t").from(from.address()).build().check()).isEmpty();
      assertThat(notices).anyMatch(notice -> notice.contains("synchronous_standby_names"));

      from.execute("ALTER SYSTEM SET synchronous_standby_names = 'east, tablestream_dr'");
      server.restart();
      notices.clear();
      assertThat(replication("t").from(from.address()).build().check()).isEmpty();
      assertThat(notices).noneMatch(notice -> notice.contains("synchronous_standby_names"));
    }
  }

  /** Up to 17 the server fails at a change that had no publication. From 18 it leaves it out. */
  @ParameterizedTest
  @ValueSource(ints = {17, 18})
  void noRowIsMissedThatWasWrittenWhileThePublicationWasGone(int version) {
    try (PostgresServer server = PostgresServer.start(version, Map.of())) {
      TestDatabase from = withTable(server);
      String drop;
      try (ReplicationJob job = start(from)) {
        drop = "DROP PUBLICATION " + from.value("SELECT pubname::text FROM pg_publication");
        from.execute(drop, "INSERT INTO t VALUES (2)");
        awaitRows(job, "(1)", "(2)");
      }

      from.execute(drop, "DELETE FROM t WHERE id = 1");
      try (ReplicationJob job = replication("t").from(from.address()).build().start()) {
        awaitRows(job, "(2)");
        from.execute("INSERT INTO t VALUES (3)");
        awaitRows(job, "(2)", "(3)");
      }
    }
  }
}
