package io.tablestream.e2e.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import io.tablestream.testkit.ChildProcess;
import io.tablestream.testkit.Cli;
import io.tablestream.testkit.PostgresServer;
import io.tablestream.testkit.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Tag("soak")
class LargeTransactionTest {
  private static final String FINGERPRINT = "SELECT count(*), sum(id), sum(n) FROM t";

  @Test
  @Timeout(value = 30, unit = TimeUnit.MINUTES)
  void tenMillionRowsReachATargetThatStallsOnASmallHeapThoughTheServerIsImpatient()
      throws SQLException {
    try (TestDatabase source = PostgresServer.source().newDatabase();
        TestDatabase target = PostgresServer.target().newDatabase();
        Cli cli = new Cli().env("TABLESTREAM_JAVA_OPTS", "-Xmx160m")) {
      String[] once = {
        "replicate",
        "--from",
        source.address() + "?timeout=2s",
        "--to",
        target.address(),
        "--tables",
        "t",
        "--once"
      };
      // The address's time-out becomes the session's wal_sender_timeout.
      source.execute("CREATE TABLE t (id int PRIMARY KEY, n int)");
      cli.run(once).assertSuccess();
      source.execute("INSERT INTO t SELECT n, n % 7 FROM generate_series(1, 10000000) n");

      ChildProcess job = cli.start(once);
      stallWriters(job, target);

      assertThat(job.awaitExit(Duration.ofMinutes(20)).assertSuccess().stderr())
          .doesNotContain("Retrying");
      assertThat(target.rows(FINGERPRINT)).isEqualTo(source.rows(FINGERPRINT));
    }
  }

  private static void stallWriters(ChildProcess job, TestDatabase target) throws SQLException {
    String large =
        """
        SELECT coalesce(max(oid::regclass::text), '') FROM pg_class
        WHERE relnamespace = '_tablestream'::regnamespace AND relkind = 'r' AND pg_relation_size(oid) > 5e6
        """;
    job.await("staged rows", () -> !"".equals(target.value(large)));
    try (Connection connection = target.connect();
        Statement statement = connection.createStatement()) {
      statement.execute(
          "BEGIN; LOCK TABLE %s; SELECT pg_sleep(15); COMMIT".formatted(target.value(large)));
    }
  }
}
