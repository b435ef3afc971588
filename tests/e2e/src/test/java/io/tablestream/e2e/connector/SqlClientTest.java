package io.tablestream.e2e.connector;

import static org.assertj.core.api.Assertions.assertThat;

import io.tablestream.testkit.Checkout;
import io.tablestream.testkit.ChildProcess;
import io.tablestream.testkit.FlinkCluster;
import io.tablestream.testkit.PostgresServer;
import io.tablestream.testkit.TestDatabase;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Flink's own {@code sql-client.sh} on a standalone cluster of real processes. */
class SqlClientTest {
  private static final String TOTAL =
      "SELECT sum(checking + savings) || ' of ' || sum(customers), sum(savings) FROM totals";

  @AutoClose private final TestDatabase bank = PostgresServer.source().newDatabase();
  @AutoClose private final TestDatabase reports = PostgresServer.target().newDatabase();
  private final Set<String> totals = ConcurrentHashMap.newKeySet();
  private final Set<String> states = ConcurrentHashMap.newKeySet();

  @Test
  void theTotalOfAJoinNeverMovesThoughATaskManagerIsLost(@TempDir Path directory) throws Exception {
    Path script = Checkout.root().resolve("sql/examples/flink-sql-client/totals.sql");
    // The script's comment says how to make its tables.
    Files.readAllLines(script).stream()
        .filter(line -> line.matches("-- +(CREATE|ALTER) .*"))
        .forEach(line -> bank.execute(line.substring(2)));
    bank.execute(
        "INSERT INTO checking SELECT i, 'branch ' || i % 7, 100 FROM generate_series(1, 1000) i",
        "INSERT INTO savings SELECT i, 100 FROM generate_series(1, 1000) i");
    Path transfer =
        Files.writeString(
            directory.resolve("transfer.sql"),
            """
            \\set from random(1, 1000)
            \\set to random(1, 1000)
            BEGIN;
            UPDATE checking SET balance = balance - 0.01 WHERE customer = :from;
            UPDATE savings SET balance = balance + 0.01 WHERE customer = :to;
            COMMIT;
            """);
    ScheduledExecutorService auditor = Executors.newSingleThreadScheduledExecutor();
    try (FlinkCluster cluster =
        FlinkCluster.start(
            2,
            Map.of("parallelism.default", "2"),
            Map.of("BANK", bank.address(), "REPORTS", reports.address()))) {
      ChildProcess transfers =
          bank.pgbench("-n", "-T", "600", "-R", "300", "-f", transfer.toString());
      Future<?> audits = auditor.scheduleWithFixedDelay(this::audit, 0, 50, TimeUnit.MILLISECONDS);

      String job = FlinkCluster.jobId(cluster.sqlClient(script).assertSuccess().stdout());
      awaitStates(cluster, 8);
      cluster.taskManagerOfSource(job).kill();
      awaitStates(cluster, 8);
      transfers.close();

      String query =
          "SELECT branch, count(*), sum(c.balance), sum(s.balance) FROM checking c JOIN savings s USING (customer) GROUP BY 1 ORDER BY 1";
      cluster
          .jobManager()
          .await(
              "the source's totals",
              () -> reports.rows("SELECT * FROM totals ORDER BY 1").equals(bank.rows(query)));
      assertThat(audits).isNotDone();
      assertThat(totals).containsExactly("200000.00 of 1000");
      assertThat(cluster.rest("/jobs/" + job + "/checkpoints"))
          .containsPattern("\"restored\":[1-9]");
    } finally {
      auditor.shutdownNow();
    }
  }

  private void audit() {
    if (reports.value("SELECT to_regclass('totals')::text") != null) {
      List<String> seen = reports.rows(TOTAL).get(0);
      totals.add(String.valueOf(seen.get(0)));
      states.add(String.valueOf(seen.get(1)));
    }
  }

  private void awaitStates(FlinkCluster cluster, int more) {
    int wanted = states.size() + more;
    cluster.jobManager().await(more + " new states of the target", () -> states.size() >= wanted);
  }
}
