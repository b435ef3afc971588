package io.tablestream.e2e.process;

import static io.tablestream.e2e.process.Messages.assertOneError;
import static io.tablestream.e2e.process.Messages.assertPlain;
import static org.assertj.core.api.Assertions.assertThat;

import io.tablestream.testkit.Checkout;
import io.tablestream.testkit.ChildProcess;
import io.tablestream.testkit.Exit;
import io.tablestream.testkit.FlinkCluster;
import io.tablestream.testkit.PostgresServer;
import io.tablestream.testkit.SqlDatabase;
import io.tablestream.testkit.TestDatabase;
import io.tablestream.testkit.pgbench.DuckDbCopy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code flink run tablestream.jar} on a standalone cluster of real processes. */
@Tag("soak")
class ClusterTest {
  @AutoClose private static final FlinkCluster CLUSTER = FlinkCluster.start(2);

  @Test
  void aReplicationSurvivesALostTaskManagerAndEndsWhenItIsCancelled() throws SQLException {
    CLUSTER.resize(2);
    try (Bank bank = Bank.intoPostgres()) {
      ChildProcess client = run("-p 2", bank.replicate());
      bank.awaitStates(client, 3);
      String job = FlinkCluster.jobId(client.stdout());

      CLUSTER.taskManagerOfSource(job).kill();
      bank.awaitStates(client, 3);

      bank.assertEndsEqual(client);
      assertThat(CLUSTER.rest("/jobs/" + job + "/checkpoints"))
          .containsPattern("\"restored\":[1-9]");
      CLUSTER.cancel(job);
      Exit cancelled = ours(client.awaitExit()).assertSuccess();
      assertPlain(cancelled.stderr());
      assertThat(cancelled.stderr()).contains("The job was cancelled.").containsOnlyOnce("Loaded");
    }
  }

  @Test
  void aReplicationSurvivesALostTaskManagerAndRestoresFromSavepoints() throws SQLException {
    CLUSTER.resize(2);
    try (Bank bank = Bank.intoPostgres()) {
      ChildProcess flink = CLUSTER.jobManager();
      Exit submitted = run("--detached -p 2", bank.replicate()).awaitExit().assertSuccess();
      String job = FlinkCluster.jobId(submitted.stdout());
      bank.awaitStates(flink, 10);

      CLUSTER.taskManagerOfSource(job).kill();
      bank.awaitStates(flink, 5);

      String savepoint = stop(job);
      CLUSTER.resize(2);
      ChildProcess resumed = run("-p 3 -s " + savepoint, bank.replicate());
      bank.awaitStates(resumed, 10);
      resumed.awaitStderr("Applying changes to 4 tables");
      assertRestoredFrom(savepoint, resumed);

      // By now the savepoint is old. The auditor would see the copy go back to it.
      ChildProcess restored = run("-p 1 -s " + savepoint, bank.replicate());
      assertOneError(ours(resumed.awaitExit()), "Another run of replication 'default'");
      bank.awaitStates(restored, 5);
      assertRestoredFrom(savepoint, restored);
      bank.assertEndsEqual(restored);

      Exit status = run("", "status", "--to", bank.copy.address()).awaitExit().assertSuccess();
      assertThat(status.stdout()).contains("streaming", "public.pgbench_accounts");
      CLUSTER.flink("cancel", FlinkCluster.jobId(restored.stdout())).assertSuccess();
      Exit cancelled = ours(restored.awaitExit()).assertSuccess();
      assertPlain(cancelled.stderr());
      assertThat(cancelled.stderr()).contains("The job was cancelled.").doesNotContain("Load");
    }
  }

  @Test
  void aDuckDbTargetNeedsAClusterWithOneTaskManager(@TempDir Path directory) throws SQLException {
    SqlDatabase copy = new DuckDbCopy(directory.resolve("shop.duckdb"));
    try (Shop shop = new Shop()) {
      shop.to = copy.address();
      String[] once = shop.arguments("replicate", "--once");
      CLUSTER.resize(2);
      assertOneError(ours(run("", once).awaitExit()), "the cluster has 2 task managers");
      assertThat(directory).isEmptyDirectory();

      CLUSTER.resize(1);
      Exit loaded = ours(run("", once).awaitExit()).assertSuccess();
      shop.source.execute("UPDATE items SET price = 11 WHERE id = 1");
      Exit applied = ours(run("", once).awaitExit()).assertSuccess();

      assertPlain(loaded.stderr() + applied.stderr());
      assertThat(loaded.stderr()).contains("Loaded 3 rows of 1 table");
      assertThat(applied.stderr()).contains("Applied 1 change in");
      assertThat(copy.lines("SELECT * FROM public.items ORDER BY id"))
          .containsExactly("1|11", "2|20", "3|30");
    }
  }

  @Test
  void aScriptRunsItsQueriesOnTheCluster(@TempDir Path directory) throws IOException {
    try (Shop shop = new Shop()) {
      String example = Files.readString(Checkout.root().resolve("sql/examples/parcels.sql"));
      Path script = directory.resolve("parcels.sql");
      Files.writeString(script, example.replace("${env:SHOP}", shop.from));

      Exit exit =
          run("", "sql", "-f", script.toString(), "--format", "csv", "--catalog", shop.to)
              .awaitExit();

      assertThat(exit.assertSuccess().stdout()).matches("id,.*\n1,sent,2.5,INSERT,.*\ncount\n0\n");
      assertThat(shop.source.rows("TABLE parcels_copy"))
          .containsExactly(List.of("1", "sent", "2.5"));
      assertThat(CLUSTER.rest("/jobs/overview")).contains("SELECT COUNT");
    }
  }

  @Test
  void aCdcTableStaysOnTheClusterUntilItIsSuspended() {
    try (Shop shop = new Shop()) {
      String create =
          "CREATE LOCATION shop WITH (SOURCE = POSTGRES, URL = '%s'); USE LOCATION shop; CREATE STREAM s TABLE = 'items'; CREATE CDC TABLE mirror FROM STREAM s";
      Exit created =
          run("", "sql", "--catalog", shop.to, "-e", create.formatted(shop.from))
              .awaitExit()
              .assertSuccess();
      shop.source.execute("DELETE FROM items WHERE id > 1");
      CLUSTER.jobManager().await("the delete", () -> shop.source.rows("TABLE mirror").size() == 1);

      Exit suspended =
          run(
                  "",
                  "sql",
                  "--catalog",
                  shop.to,
                  "-e",
                  "SHOW CDC TABLES; ALTER CDC TABLE shop.public.mirror SUSPEND")
              .awaitExit()
              .assertSuccess();

      assertThat(suspended.stdout()).contains("RUNNING");
      assertThat(created.stdout()).doesNotContain("--follow");
      CLUSTER
          .jobManager()
          .await(
              "the job's end",
              () ->
                  CLUSTER
                      .rest("/jobs/overview")
                      .matches(".*\"name\":\"TableStream cdc-mirror[^}]*\"state\":\"CANCELED\".*"));
    }
  }

  @Test
  void aDynamicTableStaysOnTheClusterAndGoesOnFromItsCheckpoint(@TempDir Path checkpoints) {
    CLUSTER.resize(2);
    try (Shop shop = new Shop()) {
      Function<String, Exit> sql =
          script ->
              run(
                      "-p 2 -Dexecution.checkpointing.dir=" + checkpoints.toUri(),
                      "sql",
                      "--catalog",
                      shop.to,
                      "-e",
                      script)
                  .awaitExit();
      String alter = "ALTER DYNAMIC TABLE shop.public.totals ";
      sql.apply(DynamicKillTest.create(shop, "1 HOUR")).assertSuccess();
      assertThat(DynamicKillTest.isEqual(shop)).isTrue();

      CLUSTER.killTaskManager(0);
      CLUSTER.addTaskManager();
      shop.source.execute("UPDATE items SET price = 7");
      assertThat(
              sql.apply(alter + "REFRESH; SHOW DYNAMIC TABLES; " + alter + "SUSPEND")
                  .assertSuccess()
                  .stdout())
          .contains("RUNNING");
      assertThat(DynamicKillTest.isEqual(shop)).isTrue();

      shop.source.execute("DELETE FROM items WHERE id = 2");
      sql.apply(alter + "RESUME; " + alter + "REFRESH").assertSuccess();
      assertThat(DynamicKillTest.isEqual(shop)).isTrue();
      assertThat(shop.source.value("SELECT loaded_fence FROM _tablestream.tables")).isEqualTo("1");

      Exit failed =
          sql.apply(
              "USE LOCATION shop; DROP DYNAMIC TABLE totals; CREATE DYNAMIC TABLE bad AS SELECT 1 / (id - 1) AS n FROM items");
      assertThat(failed.assertCode(2).stderr()).contains("by zero");
      assertThat(shop.slotsAndPublications()).isEmpty();
      assertThat(checkpoints).isEmptyDirectory();
    }
  }

  @Test
  void aJobOnTheClusterIsAskedToReloadAndIsCutOver() {
    CLUSTER.resize(2);
    try (TestDatabase from = PostgresServer.source().newDatabase();
        TestDatabase to = PostgresServer.target().newDatabase()) {
      from.execute("CREATE TABLE t (id serial PRIMARY KEY)", "INSERT INTO t VALUES (DEFAULT)");
      String[] ends = {"--from=" + from.address(), "--to=" + to.address()};
      Exit submitted =
          run("--detached -p 1", "replicate", ends[0], ends[1], "--tables=t")
              .awaitExit()
              .assertSuccess();
      CLUSTER.jobManager().await("the load", () -> to.value("SELECT to_regclass('t')") != null);
      to.execute("DELETE FROM t");

      assertThat(run("-p 1", "cutover", ends[0], ends[1]).awaitExit().assertCode(1).stdout())
          .contains("the copy differs");
      run("-p 1", "reload", ends[1], "--tables=t", "--wait").awaitExit().assertSuccess();
      assertThat(run("-p 1", "cutover", ends[0], ends[1]).awaitExit().assertSuccess().stdout())
          .contains("public.t.id goes on with 2.", "Ready:");
      CLUSTER.cancel(FlinkCluster.jobId(submitted.stdout()));
    }
  }

  private static ChildProcess run(String flinkOptions, String... arguments) {
    List<String> command = new ArrayList<>(List.of(("run " + flinkOptions).split(" ")));
    command.add(Checkout.clusterJar().toString());
    command.addAll(List.of(arguments));
    return CLUSTER.startFlink(command.toArray(String[]::new));
  }

  /** Leaves out the JVM's warnings about the options that Flink's own script gives it. */
  private static Exit ours(Exit exit) {
    return new Exit(
        exit.code(), exit.stdout(), exit.stderr().replaceAll("WARNING: Unknown module.*\n", ""));
  }

  private static void assertRestoredFrom(String savepoint, ChildProcess run) {
    assertThat(CLUSTER.rest("/jobs/" + FlinkCluster.jobId(run.stdout()) + "/checkpoints"))
        .contains("\"is_savepoint\":true,\"external_path\":\"" + savepoint);
  }

  private static String stop(String job) {
    return first("Path: (\\S+)", CLUSTER.flink("stop", job).assertSuccess().stdout());
  }

  private static String first(String pattern, String text) {
    Matcher found = Pattern.compile(pattern).matcher(text);
    assertThat(found.find()).as("%s in %s", pattern, text).isTrue();
    return found.group(1);
  }
}
