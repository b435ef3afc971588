package io.tablestream.e2e.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.tablestream.internal.support.FailurePoint;
import io.tablestream.jobs.Replication;
import io.tablestream.jobs.ReplicationJob;
import io.tablestream.testkit.MiniFlink;
import io.tablestream.testkit.PostgresServer;
import io.tablestream.testkit.TestDatabase;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** After a failover an LSN may mean something else. Version 17 is the first with failover slots. */
class FailoverTest extends TwoDatabases {
  private PostgresServer primary;
  private PostgresServer standby;
  private TestDatabase old;
  private TestDatabase promoted;

  @BeforeEach
  void startPair() {
    primary = PostgresServer.start(17, Map.of());
    old = primary.newDatabase();
    old.execute("CREATE TABLE t (id int PRIMARY KEY)", "INSERT INTO t VALUES (1)");
    standby =
        primary.startStandby(
            Map.of(
                "sync_replication_slots",
                "on",
                "hot_standby_feedback",
                "on",
                "wal_receiver_status_interval",
                "1s"));
    promoted = standby.existing(old);
    once(old).build().run();
  }

  @AfterEach
  void stopPair() {
    standby.close();
    primary.close();
  }

  @Test
  void aRunResumesOnTheFailoverSlotOfAPromotedStandby() {
    syncSlot();
    old.execute("INSERT INTO t VALUES (2)");
    awaitStandby();
    promote();
    promoted.execute("INSERT INTO t VALUES (3)");
    List<List<String>> loaded = writers("t");
    once(promoted).build().run();

    assertThat(rows(target, "t")).containsExactly("(1)", "(2)", "(3)");
    assertThat(writers("t")).containsAll(loaded);
  }

  @Test
  void aStandbyWithoutTheSlotIsAClearStop() {
    promote();
    promoted.execute(
        "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE NOT temporary");

    assertThatThrownBy(once(promoted).build()::run)
        .hasMessageContainingAll("is gone from the source", "--reload");
  }

  @Test
  void aStandbyThatLacksCommitsWhichTheTargetHoldsIsAClearStop() {
    syncSlot();
    promote();
    old.execute("INSERT INTO t VALUES (2)");
    once(old).build().run();
    // Its own log now reaches past our position, with other contents.
    promoted.execute("INSERT INTO t SELECT generate_series(10, 5000)");

    assertThatThrownBy(once(promoted).build()::run)
        .hasMessageContaining("has lost commits that were already read");
    once(promoted).reload("t").build().run();
    assertThat(rows(target, "t")).isEqualTo(rows(promoted, "t"));
  }

  @Test
  @Tag("soak")
  void aReloadDoesNotConfirmTheLostServersPositionToItsNewSlot() {
    promote();
    old.execute("INSERT INTO t SELECT generate_series(2, 20000)");
    once(old).build().run();
    // The commit takes longer than the source does between two looks at progress.
    points.onceAt(FailurePoint.BEFORE_COMMIT, () -> target.execute("SELECT pg_sleep(4)"));
    try (ReplicationJob job =
        MiniFlink.replication(promoted.address(), target.address())
            .tables("t")
            .reload("t")
            .build()
            .start()) {
      MiniFlink.eventually(job.client(), () -> assertThat(rows(target, "t")).hasSize(1));
    }
    promoted.execute("INSERT INTO t VALUES (2)");
    once(promoted).build().run();

    assertThat(rows(target, "t")).containsExactly("(1)", "(2)");
  }

  private Replication.Builder once(TestDatabase from) {
    return MiniFlink.replication(from.address(), target.address()).tables("t").once();
  }

  /**
   * A standby keeps a slot only once the primary's has caught up with what the standby still has.
   */
  private void syncSlot() {
    await()
        .pollInSameThread()
        .atMost(Duration.ofMinutes(1))
        .until(
            () -> {
              old.execute("SELECT pg_log_standby_snapshot()");
              once(old).build().run();
              awaitStandby();

              return !promoted
                  .rows("SELECT FROM pg_replication_slots WHERE synced AND NOT temporary")
                  .isEmpty();
            });
  }

  private void awaitStandby() {
    String written = old.value("SELECT pg_current_wal_flush_lsn()::text");
    await()
        .atMost(Duration.ofMinutes(1))
        .until(
            () ->
                "t"
                    .equals(
                        promoted.value("SELECT pg_last_wal_replay_lsn() >= ?::pg_lsn", written)));
  }

  private void promote() {
    promoted.execute("SELECT pg_promote()");
  }
}
