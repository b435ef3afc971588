package io.tablestream.e2e.process;

import static io.tablestream.e2e.process.Messages.assertOneError;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.tablestream.testkit.ChildProcess;
import java.sql.SQLException;
import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The same replication is started twice. */
@Tag("soak")
class TwoJobsTest {
  private static final String TAKEN_OVER = "Another run of replication 'default' has taken over";

  @Test
  void ofTwoStartedAtOnceOneGoesOnUntilANewerOneTakesOver() throws SQLException {
    try (Bank bank = Bank.intoPostgres()) {
      ChildProcess one = bank.start();
      ChildProcess other = bank.start();
      await().atMost(Duration.ofMinutes(3)).until(() -> !one.isAlive() || !other.isAlive());
      ChildProcess older = one.isAlive() ? one : other;
      assertOneError((older == one ? other : one).awaitExit(), TAKEN_OVER);
      bank.awaitStates(older, 3);

      ChildProcess newer = bank.start();

      assertOneError(older.awaitExit(), TAKEN_OVER, "Nothing is lost");
      bank.awaitStates(newer, 3);
      bank.assertEndsEqual(newer);
      Command.run("status", "--to", bank.copy.address()).assertSuccess();
      assertThat(newer.terminate().assertSuccess().stderr()).doesNotContain("Load", "Retrying");
    }
  }
}
