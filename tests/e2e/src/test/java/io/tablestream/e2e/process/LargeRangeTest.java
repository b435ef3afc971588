package io.tablestream.e2e.process;

import static org.assertj.core.api.Assertions.assertThat;

import io.tablestream.sql.internal.catalog.Catalog;
import io.tablestream.testkit.Cli;
import io.tablestream.testkit.Exit;
import io.tablestream.testkit.PostgresServer;
import io.tablestream.testkit.SqlSession;
import io.tablestream.testkit.TestDatabase;
import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("soak")
class LargeRangeTest {
  /**
   * {@code -Dtablestream.range=N} nets N changes on the launcher's usual heap of 1 GiB. Else fewer,
   * wider ones meet a small heap.
   */
  private static final Integer ASKED = Integer.getInteger("tablestream.range");

  @Test
  void aRangeLargerThanTheHeapIsNettedByKey() {
    assertNetted(true);
  }

  @Test
  void aRangeLargerThanTheHeapIsNettedWithNoKey() {
    assertNetted(false);
  }

  private static void assertNetted(boolean keyed) {
    int rows = (ASKED == null ? 200_000 : ASKED) / 5 * 2;
    try (TestDatabase shop = PostgresServer.source().newDatabase();
        Cli cli = new Cli()) {
      shop.execute(
          "CREATE TABLE t (id int %s, n int, pad text); ALTER TABLE t REPLICA IDENTITY FULL"
              .formatted(keyed ? "PRIMARY KEY" : ""));
      try (SqlSession sql = new SqlSession(new Catalog.Site(cli.home(), null))) {
        sql.use(shop);
        sql.run("CREATE TABLE STREAM s ON TABLE t");
      }
      shop.execute(
          "INSERT INTO t SELECT id, 0, repeat('x', %d) FROM generate_series(1, %d) id"
              .formatted(ASKED == null ? 1500 : 200, rows),
          "UPDATE t SET n = 1",
          "DELETE FROM t WHERE id % 2 = 0");

      cli.env("TABLESTREAM_JAVA_OPTS", ASKED == null ? "-Xmx256m" : "");

      Exit netted =
          cli.start(
                  "sql",
                  "--format=csv",
                  "-e",
                  "SELECT __change_type, COUNT(*), SUM(n), MAX(id) FROM s GROUP BY __change_type")
              .awaitExit(Duration.ofMinutes(9));

      assertThat(netted.assertSuccess().stdout().lines().skip(1))
          .containsExactly("INSERT,%1$d,%1$d,%2$d".formatted(rows / 2, rows - 1));
    }
  }
}
