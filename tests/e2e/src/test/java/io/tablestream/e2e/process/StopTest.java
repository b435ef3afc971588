package io.tablestream.e2e.process;

import static io.tablestream.e2e.process.Messages.assertPlain;
import static org.assertj.core.api.Assertions.assertThat;

import io.tablestream.testkit.ChildProcess;
import io.tablestream.testkit.Cli;
import io.tablestream.testkit.Exit;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** SIGTERM comes before a run has copied anything. */
class StopTest {
  private static final String STOPPED = "Stopped. Run again to resume.\n";

  @AutoClose private final Cli cli = new Cli();
  @AutoClose private final Shop shop = new Shop();

  @Test
  void aRunStopsCleanlyBeforeItHasAJob() throws SQLException {
    shop.to = "duckdb:" + cli.workingDirectory().resolve("shop.duckdb");
    try (Connection holder = DriverManager.getConnection("jdbc:" + shop.to)) {
      ChildProcess job = cli.start(shop.arguments("replicate"));
      job.awaitStderr("Waiting for process");

      assertThat(job.terminate().assertSuccess().stderr()).endsWith(STOPPED);
      assertThat(holder.isClosed()).isFalse();
    }
    assertThat(cli.temporaryDirectory()).isEmptyDirectory();
  }

  @Test
  @Tag("soak")
  void aRunOnceThatIsStoppedWhileItWaitsForATransactionFailsAndCanBeRepeated() throws SQLException {
    try (Connection open = shop.source.connect();
        Statement statement = open.createStatement()) {
      open.setAutoCommit(false);
      statement.execute("INSERT INTO items VALUES (4, 40)");
      ChildProcess job = cli.start(shop.arguments("replicate", "--once"));
      job.awaitStderr("waits for the open transaction of process");

      Exit stopped = job.terminate().assertCode(2);

      assertPlain(stopped.stderr());
      assertThat(stopped.stderr()).endsWith(STOPPED).doesNotContain("Retrying");
      open.commit();
    }
    shop.once().assertSuccess();
    shop.assertCopied();
  }
}
