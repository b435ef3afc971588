package io.tablestream.e2e.process;

import static org.assertj.core.api.Assertions.assertThat;

import io.tablestream.internal.support.FailurePoint;
import io.tablestream.sql.internal.catalog.Catalog;
import io.tablestream.testkit.ChildProcess;
import io.tablestream.testkit.Cli;
import io.tablestream.testkit.PostgresServer;
import io.tablestream.testkit.SqlSession;
import io.tablestream.testkit.TestDatabase;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * A statement that consumes a stream dies with no chance to tidy up. The test's own session then
 * looks at what is left.
 */
@Tag("soak")
class ConsumeKillTest {
  private static final int KILLED = 137;

  private final Cli cli = new Cli();
  private final TestDatabase shop = PostgresServer.source().newDatabase();
  private final SqlSession sql = new SqlSession(new Catalog.Site(cli.home(), null));
  private int rows;

  @BeforeEach
  void createStream() {
    shop.execute(
        "CREATE TABLE events (n int); ALTER TABLE events REPLICA IDENTITY FULL; CREATE TABLE copy (n int)");
    sql.use(shop);
    sql.run("CREATE TABLE STREAM s ON TABLE events; CREATE TABLE local.main.copy (n INT)");
  }

  @AfterEach
  void close() {
    sql.close();
    cli.close();
    shop.close();
  }

  @Test
  void postgresGetsEveryChangeOnceThoughTheStatementDiesJustBeforeAndAfterItsCommit() {
    haltAt(FailurePoint.EDITS_MADE, shop.name() + ".public.copy");
    haltAt(FailurePoint.EDITS_COMMITTED, shop.name() + ".public.copy");

    assertEachOnce(shop.name() + ".public.copy");
  }

  @Test
  void postgresGetsEveryChangeOnceWhereverTheStatementDies() {
    FailurePoint.ofConsumption().forEach(point -> haltAt(point, shop.name() + ".public.copy"));

    assertEachOnce(shop.name() + ".public.copy");
    assertThat(shop.rows("SELECT 1 FROM pg_replication_slots WHERE database = current_database()"))
        .hasSize(1);
  }

  @Test
  void duckDbGetsEveryChangeOnceWhereverTheStatementDies() {
    haltAt(FailurePoint.EDITS_MADE, "local.main.copy");
    haltAt(FailurePoint.EDITS_COMMITTED, "local.main.copy");

    assertEachOnce("local.main.copy");
  }

  @Test
  void twoProcessesThatConsumeAtOnceShareNoChange() {
    String target = shop.name() + ".public.copy";
    String script = (consume(target) + ";").repeat(4);
    ChildProcess first = cli.start("sql", "-e", script);
    ChildProcess second = cli.start("sql", "-e", script);
    first.await(
        "the end of both",
        () -> {
          write();
          return !first.isAlive();
        });
    first.awaitExit().assertSuccess();
    second.awaitExit().assertSuccess();

    assertThat(shop.value("SELECT count(DISTINCT xmin::text) > 2 FROM copy")).isEqualTo("t");
    assertEachOnce(target);
  }

  private void write() {
    shop.execute("INSERT INTO events VALUES (%d), (%d)".formatted(++rows, ++rows));
  }

  private static String consume(String target) {
    return "INSERT INTO " + target + " SELECT n FROM s";
  }

  private void haltAt(FailurePoint point, String target) {
    write();
    cli.startHaltingAt(point, 1, "sql", "-e", consume(target)).awaitExit().assertCode(KILLED);

    boolean committed = point.compareTo(FailurePoint.EDITS_COMMITTED) >= 0;
    List<String> counts =
        sql.run(
                "SELECT (SELECT COUNT(*) FROM s) AS pending, (SELECT COUNT(*) FROM %s) AS copied"
                    .formatted(target))
            .rows()
            .get(0);
    assertThat(counts)
        .as("after %s", point)
        .containsExactly(committed ? "0" : "" + rows, committed ? "" + rows : "0");
  }

  private void assertEachOnce(String target) {
    write();
    sql.run(consume(target));
    assertThat(sql.lines("SELECT COUNT(*), COUNT(DISTINCT n) FROM " + target))
        .containsExactly(rows + "|" + rows);
  }
}
