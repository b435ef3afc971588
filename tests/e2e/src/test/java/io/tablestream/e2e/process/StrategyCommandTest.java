package io.tablestream.e2e.process;

import static org.assertj.core.api.Assertions.assertThat;

import io.tablestream.internal.support.FailurePoint;
import io.tablestream.testkit.Cli;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The options of a strategy, on the command line. */
@Tag("soak")
class StrategyCommandTest {
  @Test
  void aHistoryThatIsKilledAroundItsCommitHoldsEachVersionOnce() {
    try (Shop shop = new Shop();
        Cli cli = new Cli()) {
      String[] command =
          shop.arguments(
              "replicate",
              "--once",
              "--strategy",
              "history",
              "--history-strategy",
              "check",
              "--check-cols",
              "price",
              "--unique-key",
              "id",
              "--hard-deletes",
              "new_record",
              "--column-prefix",
              "_",
              "--on-schema-change",
              "fail");
      assertThat(cli.run(command).code()).isZero();
      for (FailurePoint point : List.of(FailurePoint.PROGRESS_MOVED, FailurePoint.AFTER_COMMIT)) {
        shop.source.execute("UPDATE items SET price = price + 1 WHERE id = 1");
        assertThat(cli.startHaltingAt(point, 1, command).awaitExit().code()).isEqualTo(137);
      }
      shop.source.execute("DELETE FROM items WHERE id = 1");
      assertThat(cli.run(command).code()).isZero();

      assertThat(
              shop.target.lines(
                  "SELECT price, _is_current, _is_deleted FROM items WHERE id = 1 ORDER BY _valid_from"))
          .containsExactly("10|f|f", "11|f|f", "12|f|f", "12|t|t");
    }
  }
}
