package io.tablestream.interop;

import static org.assertj.core.api.Assertions.assertThat;

import io.tablestream.testkit.Checkout;
import io.tablestream.testkit.ChildProcess;
import io.tablestream.testkit.FlinkCluster;
import io.tablestream.testkit.MySqlDatabase;
import io.tablestream.testkit.MySqlServer;
import io.tablestream.testkit.PostgresServer;
import io.tablestream.testkit.SqlDatabase;
import io.tablestream.testkit.TestDatabase;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("soak")
class SharedClusterTest {
  /** Flink CDC and Paimon, with other versions of the clients and drivers that we use too. */
  private static final String OTHERS =
      "(flink-cdc-(base|common)|flink-connector-(debezium|\\w+-cdc)|debezium|mysql|postgresql|kafka|connect"
          + "|jackson|paimon)-.*\\.jar";

  @Test
  void twoJobsShareATaskManagerWithOtherConnectorsInLib(@TempDir Path lib, @TempDir Path files)
      throws IOException {
    Path[] others =
        Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
            .map(Path::of)
            .filter(jar -> jar.getFileName().toString().matches(OTHERS))
            .toArray(Path[]::new);
    assertThat(Stream.of(others).map(Path::toString))
        .anyMatch(jar -> jar.contains("mysql-binlog-connector"))
        .anyMatch(jar -> jar.contains("postgresql"));
    try (FlinkCluster cluster = FlinkCluster.start(1, Map.of(), FlinkCluster.libWith(lib, others));
        TestDatabase postgres = PostgresServer.source().newDatabase();
        MySqlDatabase mySql = MySqlServer.shared().newDatabase()) {
      postgres.execute("CREATE TABLE a (id int PRIMARY KEY)");
      mySql.execute("CREATE TABLE b (id int PRIMARY KEY)");
      ChildProcess there = replicate(cluster, postgres.address(), mySql.address(), "--tables=a");
      ChildProcess back = replicate(cluster, mySql.address(), postgres.address(), "--tables=b");

      for (int id = 1; id <= 2; id++) {
        copy(there, postgres, mySql, "a", id);
        copy(back, mySql, postgres, "b", id);
      }

      // Each job has its own class loader, and DuckDB a native library.
      cluster.cancel(FlinkCluster.jobId(back.stdout()));
      for (String file : List.of("one", "two")) {
        String to = "duckdb:" + files.resolve(file + ".duckdb");
        assertThat(
                replicate(cluster, mySql.address(), to, "--tables=b", "--once")
                    .awaitExit()
                    .assertSuccess()
                    .stderr())
            .contains("Loaded");
      }
      copy(there, postgres, mySql, "a", 3);
    }
  }

  private static ChildProcess replicate(
      FlinkCluster cluster, String from, String to, String... options) {
    String jar = Checkout.clusterJar().toString();
    return cluster.startFlink(
        Stream.concat(
                Stream.of("run", "-p", "1", jar, "replicate", "--from=" + from, "--to=" + to),
                Stream.of(options))
            .toArray(String[]::new));
  }

  private static void copy(
      ChildProcess job, SqlDatabase from, SqlDatabase to, String table, int id) {
    from.execute("INSERT INTO %s VALUES (%s)".formatted(table, id));
    job.await(
        "row " + id + " of " + table,
        () -> {
          try {
            return to.rows("SELECT id FROM " + table).size() == id;
          } catch (IllegalStateException notLoadedYet) {
            return false;
          }
        });
  }
}
