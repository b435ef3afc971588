package io.tablestream.e2e.process;

import static io.tablestream.e2e.process.Messages.assertPlain;
import static org.assertj.core.api.Assertions.assertThat;

import io.tablestream.internal.support.FailurePoint;
import io.tablestream.testkit.ChildProcess;
import io.tablestream.testkit.Exit;
import io.tablestream.testkit.FailurePoints;
import io.tablestream.testkit.MiniFlink;
import io.tablestream.testkit.PostgresServer;
import java.sql.SQLException;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.apache.flink.test.junit5.MiniClusterExtension;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Source or target goes away under a job, and comes back. */
@Tag("soak")
class ServerRestartTest {
  @RegisterExtension static final MiniClusterExtension FLINK = MiniFlink.cluster();
  @AutoClose private static final PostgresServer SOURCE = PostgresServer.start(Map.of());
  @AutoClose private static final PostgresServer TARGET = PostgresServer.start(Map.of());

  @RegisterExtension final FailurePoints points = new FailurePoints();

  @Test
  void aJobSaysThatItRetriesAndGoesOnWhenEitherServerShutsDownOrCrashes() throws SQLException {
    try (Bank bank = Bank.between(SOURCE, TARGET)) {
      ChildProcess job = bank.start();
      bank.awaitStates(job, 2);

      survive(bank, job, "source", SOURCE, PostgresServer::stop);
      survive(bank, job, "target", TARGET, PostgresServer::stop);
      survive(bank, job, "source", SOURCE, PostgresServer::crash);
      survive(bank, job, "target", TARGET, PostgresServer::crash);

      bank.assertEndsEqual(job);
      Command.run("status", "--to", bank.copy.address()).assertSuccess();
      Exit stopped = job.terminate().assertSuccess();
      assertPlain(stopped.stderr());
      assertThat(stopped.stderr()).containsOnlyOnce("Loaded");
    }
  }

  /** A shutdown that waited for our connections would time out, and fail the test. */
  private static void survive(
      Bank bank,
      ChildProcess job,
      String role,
      PostgresServer server,
      Consumer<PostgresServer> end) {
    int said = job.stderr().length();
    end.accept(server);
    Pattern retry = Pattern.compile("Cannot connect to the " + role + " .* Retrying\\.");
    job.await("a retry", () -> retry.matcher(job.stderr().substring(said)).find());
    server.start();
    bank.pgbench.start();
    bank.awaitStates(job, 2);
    job.await(
        "word that it goes on", () -> job.stderr().substring(said).contains("Applying changes"));
  }

  @ParameterizedTest(name = "the {0} at {1}")
  @CsvSource({
    "source, SNAPSHOT_TAKEN",
    "source, RANGE_READ",
    "target, LOAD_WRITTEN",
    "target, BEFORE_COMMIT"
  })
  void aLoadStartsAgainWhenAServerCrashesInIt(String role, FailurePoint point) throws SQLException {
    PostgresServer server = role.equals("source") ? SOURCE : TARGET;
    try (Bank bank = Bank.between(SOURCE, TARGET)) {
      bank.pgbench.stop();
      Runnable crash =
          () -> {
            server.crash();
            server.start();
          };
      // In another thread, since Flink interrupts the task's as soon as another task fails.
      points.onceAt(point, () -> CompletableFuture.runAsync(crash).join());

      Exit exit = Command.run(bank.replicate("--once", "--parallelism=2")).assertSuccess();

      assertPlain(exit.stderr());
      assertThat(exit.stderr()).contains("Retrying.").containsOnlyOnce("Loaded");
      bank.pgbench.assertCopiedTo(bank.copy);
    }
  }
}
