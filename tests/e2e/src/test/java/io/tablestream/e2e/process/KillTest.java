package io.tablestream.e2e.process;

import static org.assertj.core.api.Assertions.assertThat;

import io.tablestream.internal.support.FailurePoint;
import io.tablestream.testkit.ChildProcess;
import io.tablestream.testkit.Exit;
import io.tablestream.testkit.MySqlDatabase;
import io.tablestream.testkit.MySqlServer;
import java.sql.SQLException;
import java.util.EnumSet;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The process dies with no chance to tidy up. One scenario for each target saves start-ups. */
class KillTest {
  private static final int KILLED = 137;
  private static final long SEED = Long.getLong("tablestream.seed", 1);

  private final Random random = new Random(SEED);

  @Test
  void postgresGetsEveryTransactionOnceThoughTheProcessDiesInTheLoadAndAroundACommit()
      throws SQLException {
    try (Bank bank = Bank.intoPostgres()) {
      haltAt(bank, FailurePoint.LOAD_WRITTEN, 2 + random.nextInt(5));
      haltAt(bank, FailurePoint.AFTER_COMMIT, 3);
      haltAt(bank, FailurePoint.TABLE_APPLIED, 5 + random.nextInt(3));
      killAtARandomMoment(bank);
      assertResumes(bank);
    }
  }

  @Test
  @Tag("soak")
  void postgresGetsEveryTransactionOnceWhereverTheProcessDies() throws SQLException {
    try (Bank bank = Bank.intoPostgres()) {
      killOnceTheLoadHasBegun(bank);
      haltAt(bank, FailurePoint.LOAD_WRITTEN, 2 + random.nextInt(5));
      haltAt(bank, FailurePoint.LOAD_REVEALED, 1);
      for (FailurePoint step :
          EnumSet.range(FailurePoint.STAGE_WRITTEN, FailurePoint.AFTER_COMMIT)) {
        if (step != FailurePoint.LOAD_REVEALED) {
          // A late pass, so that it is not that of the load's commit.
          haltAt(bank, step, 5 + random.nextInt(3));
        }
      }
      killAtARandomMoment(bank);
      killAtARandomMoment(bank);
      assertResumes(bank);
    }
  }

  @Test
  @Tag("soak")
  void duckDbGetsEveryTransactionOnceWhereverTheProcessDies() throws SQLException {
    try (Bank bank = Bank.intoDuckDb()) {
      haltAt(bank, FailurePoint.LOAD_WRITTEN, 2 + random.nextInt(5));
      haltAt(bank, FailurePoint.AFTER_COMMIT, 3);
      haltAt(bank, FailurePoint.TABLE_APPLIED, 5 + random.nextInt(3));
      killAtARandomMoment(bank);
      assertResumes(bank);
    }
  }

  @Test
  @Tag("soak")
  void mySqlGetsEveryTransactionOnceWhereverTheProcessDies() throws SQLException {
    try (MySqlDatabase target = MySqlServer.shared().newDatabase("public");
        Bank bank = Bank.into(target)) {
      haltAt(bank, FailurePoint.LOAD_REVEALED, 2);
      haltAt(bank, FailurePoint.TABLE_APPLIED, 9 + random.nextInt(3));
      killAtARandomMoment(bank);
      assertResumes(bank);
    }
  }

  private void killOnceTheLoadHasBegun(Bank bank) {
    ChildProcess job = bank.start(anyParallelism());
    job.await("the slot", () -> hasSlot(bank, "confirmed_flush_lsn IS NOT NULL"));
    job.kill().assertCode(KILLED);
  }

  /** The moment is that of one of pgbench's transactions, which come at random times. */
  private void killAtARandomMoment(Bank bank) {
    ChildProcess job = bank.start(anyParallelism());
    job.await("the reading of the slot", () -> hasSlot(bank, "active"));
    long moment = bank.pgbench.transactions() + random.nextInt(200);
    job.await("transaction " + moment, () -> bank.pgbench.transactions() >= moment);
    job.kill().assertCode(KILLED);
    bank.cli.deleteHome();
  }

  private void haltAt(Bank bank, FailurePoint point, int pass) {
    Exit halted =
        bank.cli.startHaltingAt(point, pass, bank.replicate(anyParallelism())).awaitExit();
    assertThat(halted.assertCode(KILLED).stderr()).as("before %s", point).doesNotContain("Retry");
    if (random.nextBoolean()) {
      bank.cli.deleteHome();
    }
  }

  private void assertResumes(Bank bank) throws SQLException {
    ChildProcess job = bank.start(anyParallelism());
    bank.awaitStates(job, 3);
    bank.assertEndsEqual(job);
    assertThat(job.terminate().assertSuccess().stderr()).doesNotContain("Load");
  }

  private String anyParallelism() {
    return "--parallelism=" + (1 + random.nextInt(4));
  }

  private static boolean hasSlot(Bank bank, String condition) {
    return !bank.source
        .rows(
            "SELECT 1 FROM pg_replication_slots WHERE database = current_database() AND "
                + condition)
        .isEmpty();
  }
}
