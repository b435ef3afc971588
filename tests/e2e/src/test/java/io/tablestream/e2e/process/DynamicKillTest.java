package io.tablestream.e2e.process;

import static org.assertj.core.api.Assertions.assertThat;

import io.tablestream.internal.support.FailurePoint;
import io.tablestream.testkit.ChildProcess;
import io.tablestream.testkit.Cli;
import io.tablestream.testkit.Exit;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A dynamic table whose process ends as under {@code kill -9}. */
@Tag("soak")
class DynamicKillTest {
  static final String QUERY =
      "SELECT MOD(id, 3) AS kind, COUNT(*) AS n, SUM(price) AS total FROM items GROUP BY MOD(id, 3)";

  @AutoClose private final Shop shop = new Shop();
  @AutoClose private final Cli cli = new Cli();

  /**
   * Returns the script that keeps {@link #QUERY} in {@code totals}, in the source's own database.
   */
  static String create(Shop shop, String interval) {
    return """
        CREATE LOCATION shop WITH (SOURCE = POSTGRES, URL = '%s'); USE LOCATION shop;
        ALTER TABLE items SET PROPERTIES ('change_tracking' = 'true');
        CREATE DYNAMIC TABLE totals REFRESH INTERVAL %s AS %s"""
        .formatted(shop.from, interval, QUERY);
  }

  static boolean isEqual(Shop shop) {
    return shop.source
        .lines("TABLE totals ORDER BY 1")
        .equals(shop.source.lines(QUERY + " ORDER BY 1"));
  }

  @Test
  void itGoesOnFromItsCheckpointWithoutLoadingAgain() {
    cli.run("sql", "-e", create(shop, "200 MILLISECONDS")).assertSuccess();
    int id = 10;
    for (FailurePoint point :
        List.of(FailurePoint.PARTS_JOINED, FailurePoint.BEFORE_COMMIT, FailurePoint.AFTER_COMMIT)) {
      shop.source.execute(
          "INSERT INTO items VALUES (%d, 5); UPDATE items SET price = price + 1".formatted(id++));
      Exit halted =
          cli.startHaltingAt(point, 2, "sql", "--follow", "-e", "SHOW LOCATIONS").awaitExit();
      assertThat(halted.assertCode(137).stderr()).doesNotContain("anew");
    }
    shop.source.execute("DELETE FROM items WHERE id = 1");
    ChildProcess following = cli.start("sql", "--follow", "-e", "SHOW LOCATIONS");
    following.await("the result", () -> isEqual(shop));
    shop.source.execute("UPDATE items SET price = 0 WHERE id = 2");
    following.kill();

    Exit refreshed =
        cli.run("sql", "-e", "ALTER DYNAMIC TABLE shop.public.totals REFRESH").assertSuccess();
    assertThat(isEqual(shop)).isTrue();
    assertThat(refreshed.stderr()).doesNotContain("anew");
    assertThat(shop.source.value("SELECT loaded_fence FROM _tablestream.tables")).isEqualTo("1");
  }
}
