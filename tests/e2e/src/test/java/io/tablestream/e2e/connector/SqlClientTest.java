package io.tablestream.e2e.connector;

import static org.assertj.core.api.Assertions.assertThat;

import io.tablestream.testkit.Checkout;
import io.tablestream.testkit.ChildProcess;
import io.tablestream.testkit.FlinkCluster;
import io.tablestream.testkit.PostgresServer;
import io.tablestream.testkit.TestDatabase;
import java.io.IOException;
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
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Flink's own {@code sql-client.sh} on a standalone cluster of real processes. */
@Tag("soak")
class SqlClientTest {
  private static final String TOTAL =
      "SELECT sum(checking + savings) || ' of ' || sum(customers), sum(savings) FROM totals";

  private static final Path EXAMPLES = Checkout.root().resolve("sql/examples/flink-sql-client");

  @AutoClose private static final TestDatabase BANK = PostgresServer.source().newDatabase();
  @AutoClose private static final TestDatabase SHOP = PostgresServer.source().newDatabase();
  @AutoClose private static final TestDatabase REPORTS = PostgresServer.target().newDatabase();

  @AutoClose
  private static final FlinkCluster CLUSTER =
      FlinkCluster.start(
          1,
          Map.of("parallelism.default", "2"),
          Map.of("BANK", BANK.address(), "REPORTS", REPORTS.address(), "SHOP", SHOP.address()));

  private final Set<String> totals = ConcurrentHashMap.newKeySet();
  private final Set<String> states = ConcurrentHashMap.newKeySet();

  @Test
  void everyExampleIsRunHere() throws IOException {
    try (Stream<Path> scripts = Files.list(EXAMPLES)) {
      assertThat(scripts)
          .map(script -> script.getFileName().toString())
          .containsOnly("streams.sql", "totals.sql");
    }
  }

  @Test
  void theCatalogPreviewsAStreamAndAProcedureConsumesItOnTheCluster(@TempDir Path directory)
      throws IOException {
    CLUSTER.resize(1);
    // The client loads the jar once for the catalog, and once more for each statement.
    String more =
        """
        CREATE TEMPORARY TABLE declared (id INT) WITH ('connector' = 'tablestream', 'url' = '${env:SHOP}', 'table' = 'parcels');
        EXPLAIN JSON_EXECUTION_PLAN SELECT * FROM declared JOIN shop.parcels USING (id);
        CALL sys.`execute`('SELECT * FROM missing');
        """;
    Path script =
        Files.writeString(
            directory.resolve("more.sql"),
            Files.readString(EXAMPLES.resolve("streams.sql")) + more);

    String out = CLUSTER.sqlClient(script).stdout();
    assertThat(out)
        .containsPattern("\\+I \\| +INSERT \\| +1 \\| +sent \\| +2.5 \\|")
        .contains("Consumed 1 change.", "shop: released the log")
        .containsPattern("moves \\| +FALSE")
        .containsOnlyOnce("\"Data Source\"")
        .containsOnlyOnce("[ERROR]")
        .contains("There is no table or stream missing in the location shop.", "Remedy:");
    assertThat(SHOP.rows("SELECT * FROM parcels_copy"))
        .containsExactly(List.of("1", "sent", "2.5"));
    String jobs = CLUSTER.rest("/jobs/overview");
    assertThat(Pattern.compile("\"state\":\"FINISHED\"").matcher(jobs).results())
        .as("the client's two queries and the procedure's MERGE, in %s", jobs)
        .hasSize(3);

    SHOP.execute("INSERT INTO parcels VALUES (3, 'packed', 4)");
    CLUSTER
        .jobManager()
        .await(
            "the CDC table",
            () -> SHOP.value("SELECT sum(id)::text FROM parcels_live").equals("4"));
    Matcher running = Pattern.compile("\"jid\":\"(\\w+)\"[^{]*\"state\":\"RUNNING\"").matcher(jobs);
    assertThat(running.find()).as(jobs).isTrue();
    CLUSTER.cancel(running.group(1));
  }

  @Test
  void theJarAloneGivesTheFunctionsAndAFollowedQueryLeavesNoJob(@TempDir Path directory)
      throws IOException {
    CLUSTER.resize(1);
    try (TestDatabase database = PostgresServer.source().newDatabase()) {
      database.execute("CREATE TABLE t (id int PRIMARY KEY)");
      String script =
"""
SET 'sql-client.execution.result-mode' = 'tableau';
CREATE TEMPORARY FUNCTION first_one AS 'io.tablestream.udf.EarliestByOffset';
LOAD MODULE tablestream;
SELECT first_one(v) || LATEST_BY_OFFSET(v) FROM (VALUES (1, 'ab'), (1, 'cd'), (1, 'ef')) AS s (k, v) GROUP BY k;
CREATE CATALOG ts WITH ('type' = 'tablestream', 'home' = '%s');
CALL ts.sys.run('CREATE LOCATION db WITH (SOURCE = POSTGRES, URL = ''%s''); USE LOCATION db;
  CREATE STREAM s TABLE = ''t''; INSERT INTO t VALUES (4711), (4712);
  SELECT COUNT(*), LATEST_BY_OFFSET(id) FROM s EMIT CHANGES LIMIT 2');
"""
              .formatted(directory, database.address());
      List<String> before = jobs("\\w+");
      assertThat(CLUSTER.sqlClient(Files.writeString(directory.resolve("f.sql"), script)).stdout())
          .contains("abef", "2,4712")
          .doesNotContain("[ERROR]");
      assertThat(jobs("RUNNING")).isSubsetOf(before);
      assertThat(jobs("CANCEL\\w+")).anyMatch(job -> !before.contains(job));
    }
  }

  /** Returns the ids of the cluster's jobs whose state matches. */
  private static List<String> jobs(String state) {
    return Pattern.compile("\"id\":\"(\\w+)\",\"status\":\"" + state + "\"")
        .matcher(CLUSTER.rest("/jobs"))
        .results()
        .map(job -> job.group(1))
        .toList();
  }

  @Test
  void theTotalOfAJoinNeverMovesThoughATaskManagerIsLost(@TempDir Path directory) throws Exception {
    CLUSTER.resize(2);
    Path script = EXAMPLES.resolve("totals.sql");
    // The script's comment says how to make its tables.
    Files.readAllLines(script).stream()
        .filter(line -> line.matches("-- +(CREATE|ALTER) .*"))
        .forEach(line -> BANK.execute(line.substring(2)));
    BANK.execute(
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
    try (ChildProcess transfers =
        BANK.pgbench("-n", "-T", "600", "-R", "300", "-f", transfer.toString())) {
      Future<?> audits = auditor.scheduleWithFixedDelay(this::audit, 0, 50, TimeUnit.MILLISECONDS);

      String job = FlinkCluster.jobId(CLUSTER.sqlClient(script).assertSuccess().stdout());
      awaitStates(8);
      CLUSTER.taskManagerOfSource(job).kill();
      awaitStates(8);
      transfers.close();

      String query =
          "SELECT branch, count(*), sum(c.balance), sum(s.balance) FROM checking c JOIN savings s USING (customer) GROUP BY 1 ORDER BY 1";
      CLUSTER
          .jobManager()
          .await(
              "the source's totals",
              () -> REPORTS.rows("SELECT * FROM totals ORDER BY 1").equals(BANK.rows(query)));
      assertThat(audits).isNotDone();
      assertThat(totals).containsExactly("200000.00 of 1000");
      assertThat(CLUSTER.rest("/jobs/" + job + "/checkpoints"))
          .containsPattern("\"restored\":[1-9]");
      CLUSTER.cancel(job);
    } finally {
      auditor.shutdownNow();
    }
  }

  private void audit() {
    if (REPORTS.value("SELECT to_regclass('totals')::text") != null) {
      List<String> seen = REPORTS.rows(TOTAL).get(0);
      totals.add(String.valueOf(seen.get(0)));
      states.add(String.valueOf(seen.get(1)));
    }
  }

  private void awaitStates(int more) {
    int wanted = states.size() + more;
    CLUSTER.jobManager().await(more + " new states of the target", () -> states.size() >= wanted);
  }
}
