package io.tablestream.e2e.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import io.tablestream.internal.support.FailurePoint;
import io.tablestream.internal.support.Retry;
import io.tablestream.jdbc.internal.Sql;
import io.tablestream.testkit.ChildProcess;
import io.tablestream.testkit.Cli;
import io.tablestream.testkit.MySqlDatabase;
import io.tablestream.testkit.MySqlServer;
import io.tablestream.testkit.PostgresServer;
import io.tablestream.testkit.SqlDatabase;
import io.tablestream.testkit.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.flink.util.ExceptionUtils;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Money moves between accounts while the process or a server is killed again and again. */
class TransfersTest {
  private static final int KILLED = 137;
  private static final int ACCOUNTS = 50_000;

  /** Each account holds what the transfers, a table without a key, have brought it. */
  private static final String AUDIT =
      """
      SELECT (SELECT count(*) FROM accounts), (SELECT count(*) FROM transfers), count(*)
      FROM (SELECT id FROM (SELECT id, balance FROM accounts WHERE balance <> 0
          UNION ALL SELECT payer, amount FROM transfers
          UNION ALL SELECT payee, -amount FROM transfers) AS entries
        GROUP BY id HAVING sum(balance) <> 0) AS wrong
      """;

  private final AtomicBoolean stop = new AtomicBoolean();
  private final AtomicLong committed = new AtomicLong();
  private final AtomicLong audited = new AtomicLong();

  @Test
  @Tag("soak")
  void everyStateOfTheCopyIsOneThatTheSourceHadWhereverTheProcessDies() throws Exception {
    ExecutorService threads = Executors.newCachedThreadPool();
    try (MySqlDatabase source = MySqlServer.shared().newDatabase();
        TestDatabase target = PostgresServer.target().newDatabase();
        Cli cli = new Cli()) {
      createBank(source);
      List<Future<?>> work =
          List.of(
              threads.submit(() -> transfer(source, 1)),
              threads.submit(() -> transfer(source, 2)),
              threads.submit(() -> audit(target)));
      String[] replicate = {
        "replicate",
        "--from=" + source.address(),
        "--to=" + target.address(),
        "--tables=" + source.name() + ".*",
        "--interval=100ms",
        "--parallelism=3"
      };

      cli.startHaltingAt(FailurePoint.LOAD_WRITTEN, 2, replicate).awaitExit().assertCode(KILLED);
      cli.startHaltingAt(FailurePoint.AFTER_COMMIT, 3, replicate).awaitExit().assertCode(KILLED);
      ChildProcess killed = cli.start(replicate);
      awaitCaughtUp(killed, work);
      killed.kill().assertCode(KILLED);
      cli.deleteHome();

      ChildProcess job = cli.start(replicate);
      awaitCaughtUp(job, work);
      assertEndsEqual(job, work, source, target);
      assertThat(job.terminate().assertSuccess().stderr()).doesNotContain("Load");
    } finally {
      stop.set(true);
      threads.shutdownNow();
    }
  }

  @Test
  @Tag("soak")
  void everyStateOfTheCopyIsOneThatTheSourceHadThoughEitherServerIsKilled() throws Exception {
    ExecutorService threads = Executors.newCachedThreadPool();
    try (MySqlServer from = MySqlServer.start();
        MySqlServer to = MySqlServer.start();
        Cli cli = new Cli()) {
      MySqlDatabase source = from.newDatabase();
      MySqlDatabase target = to.newDatabase();
      createBank(source);
      List<Future<?>> work =
          List.of(
              threads.submit(() -> acrossCrashes(() -> transfer(source, 1))),
              threads.submit(() -> acrossCrashes(() -> transfer(source, 2))),
              threads.submit(() -> acrossCrashes(() -> audit(target))));
      ChildProcess job =
          cli.start(
              "replicate",
              "--from=" + source.address(),
              "--to=" + target.address(),
              "--tables=*",
              "--interval=100ms");

      job.await("the load", () -> !target.rows("SHOW TABLES LIKE '%load%'").isEmpty());
      for (MySqlServer server : List.of(to, from, to, from, to)) {
        server.crash();
        server.startAgain();
        awaitCaughtUp(job, work);
      }

      assertEndsEqual(job, work, source, target);
      assertThat(job.terminate().assertSuccess().stderr())
          .contains("Retrying")
          .containsOnlyOnce("Loaded")
          .doesNotContain("Exception");
    } finally {
      stop.set(true);
      threads.shutdownNow();
    }
  }

  /** Repeats work that has lost its server. */
  private static boolean acrossCrashes(Callable<Boolean> work) throws Exception {
    while (true) {
      try {
        return work.call();
      } catch (SQLException | IllegalStateException e) {
        if (ExceptionUtils.findThrowable(e, SQLException.class)
            .filter(error -> String.valueOf(error.getSQLState()).startsWith("08"))
            .isEmpty()) {
          throw e;
        }
        Retry.pause(Duration.ofMillis(200));
      }
    }
  }

  private static void createBank(MySqlDatabase source) {
    source.execute(
        "CREATE TABLE accounts (id int PRIMARY KEY, balance bigint)",
        "CREATE TABLE transfers (payer int, payee int, amount int)",
        "SET cte_max_recursion_depth = " + ACCOUNTS,
        "INSERT INTO accounts WITH RECURSIVE s (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s WHERE n < %d) SELECT n, 0 FROM s"
            .formatted(ACCOUNTS));
  }

  private void assertEndsEqual(
      ChildProcess job, List<Future<?>> work, SqlDatabase source, SqlDatabase target)
      throws Exception {
    stop.set(true);
    for (Future<?> each : work) {
      each.get();
    }
    String count = source.value("SELECT count(*) FROM transfers");
    job.await(
        "the last transfer", () -> count.equals(target.value("SELECT count(*) FROM transfers")));
    String accounts = "SELECT * FROM accounts ORDER BY id";
    assertThat(target.rows(accounts)).isEqualTo(source.rows(accounts));
  }

  private void awaitCaughtUp(ChildProcess job, List<Future<?>> work) throws Exception {
    long goal = committed.get() + 50;
    job.await(
        goal + " transfers in the copy",
        () -> audited.get() >= goal || work.stream().anyMatch(Future::isDone));
    for (Future<?> each : work) {
      if (each.isDone()) {
        each.get();
      }
    }
  }

  /** Any error fails the test: nothing that we do may make the application's writes fail. */
  private boolean transfer(MySqlDatabase source, int seed) throws SQLException {
    Random random = new Random(seed);
    try (Connection connection = source.connect()) {
      while (!stop.get()) {
        int payer = random.nextInt(1, ACCOUNTS);
        new Sql(connection)
            .execute(
                """
                BEGIN;
                UPDATE accounts SET balance = balance - %3$d WHERE id = %1$d;
                INSERT INTO transfers VALUES (%1$d, %2$d, %3$d);
                UPDATE accounts SET balance = balance + %3$d WHERE id = %2$d;
                DO sleep(0.005);
                COMMIT
                """
                    .formatted(payer, random.nextInt(payer, ACCOUNTS) + 1, random.nextInt(1, 100)));
        committed.incrementAndGet();
      }
    }
    return true;
  }

  private boolean audit(SqlDatabase target) {
    while (!stop.get()) {
      if (!target
          .rows("SELECT 1 FROM information_schema.tables WHERE table_name = 'transfers'")
          .isEmpty()) {
        List<String> state = target.rows(AUDIT).get(0);
        long transfers = Long.parseLong(state.get(1));
        assertThat(state.get(0)).isEqualTo(String.valueOf(ACCOUNTS));
        assertThat(state.get(2)).as("accounts that are wrong").isEqualTo("0");
        assertThat(transfers).isGreaterThanOrEqualTo(audited.getAndSet(transfers));
      }
      Retry.pause(Duration.ofMillis(50));
    }
    return true;
  }
}
