package io.tablestream.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.tablestream.testkit.Cli;
import io.tablestream.testkit.MySqlDatabase;
import io.tablestream.testkit.MySqlServer;
import io.tablestream.testkit.PostgresServer;
import io.tablestream.testkit.TestDatabase;
import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class BoundedMemoryTest {
  private static final String FINGERPRINT =
      "SELECT count(*), sum(hashtextextended(t::text, 0)) FROM t";

  @Test
  void aTableAndATransactionMayBeLargerThanTheHeapButARowIsRefused() {
    try (TestDatabase source = PostgresServer.source().newDatabase();
        TestDatabase target = PostgresServer.target().newDatabase();
        Cli cli = new Cli()) {
      cli.env("TABLESTREAM_JAVA_OPTS", "-Xmx160m");
      String[] once = {
        "replicate", "--from", source.address(), "--to", target.address(), "--tables", "t", "--once"
      };
      source.execute(
          "CREATE TABLE t (id int PRIMARY KEY, pad text)",
          "INSERT INTO t SELECT n, repeat('x', 1000) FROM generate_series(1, 250000) n");
      cli.run(once).assertSuccess();
      source.execute("UPDATE t SET pad = repeat('y', 1000)");
      cli.run(once).assertSuccess();

      assertThat(target.rows(FINGERPRINT)).isEqualTo(source.rows(FINGERPRINT));

      source.execute("INSERT INTO t VALUES (0, repeat('z', 100 << 20))");
      assertThat(cli.run(once).assertCode(2).stderr()).contains("memory", "-Xmx");
      cli.env("TABLESTREAM_JAVA_OPTS", "");
      cli.run(once).assertSuccess();
      assertThat(target.rows(FINGERPRINT)).isEqualTo(source.rows(FINGERPRINT));
    }
  }

  @Test
  @Tag("soak")
  void aTableAndATransactionOfMySqlMayBeFarLargerThanTheHeap() {
    try (MySqlDatabase source = MySqlServer.shared().newDatabase();
        MySqlDatabase target = MySqlServer.shared().newDatabase();
        Cli cli = new Cli().env("TABLESTREAM_JAVA_OPTS", "-Xmx160m")) {
      String plain = "?sslMode=DISABLED";
      String[] once = {
        "replicate",
        "--from",
        source.address() + plain,
        "--to",
        target.address() + plain,
        "--tables",
        "t",
        "--once"
      };
      source.execute(
          "CREATE TABLE t (id int PRIMARY KEY, pad text)",
          "SET cte_max_recursion_depth = 100000",
          """
          INSERT INTO t WITH RECURSIVE s (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s WHERE n < 100000)
          SELECT n, repeat('x', 4000) FROM s
          """);
      cli.start(once).awaitExit(Duration.ofMinutes(8)).assertSuccess();

      source.execute("UPDATE t SET pad = concat(id, repeat('y', 4000))");
      cli.start(once).awaitExit(Duration.ofMinutes(8)).assertSuccess();

      String fingerprint = "SELECT count(*), sum(crc32(concat(id, pad))) FROM t";
      assertThat(target.rows(fingerprint)).isEqualTo(source.rows(fingerprint));
    }
  }
}
