package io.tablestream.e2e.process;

import static io.tablestream.e2e.process.Messages.assertOneError;
import static io.tablestream.e2e.process.Messages.statementsIn;
import static org.assertj.core.api.Assertions.assertThat;

import io.tablestream.internal.spi.Connector;
import io.tablestream.internal.spi.Pulse;
import io.tablestream.internal.spi.Target;
import io.tablestream.internal.support.Address;
import io.tablestream.jobs.ReplicationJob;
import io.tablestream.testkit.Checkout;
import io.tablestream.testkit.ChildProcess;
import io.tablestream.testkit.Cli;
import io.tablestream.testkit.Exit;
import io.tablestream.testkit.MiniFlink;
import io.tablestream.testkit.PostgresServer;
import io.tablestream.testkit.TestDatabase;
import io.tablestream.testkit.contract.CopyFixture;
import io.tablestream.testkit.contract.KafkaTargetFixture;
import io.tablestream.testkit.contract.MySqlTargetFixture;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code status} tells a stopped job from an idle one, and {@code check} warns of a full disk. */
class StatusTest {
  @AutoClose private final Shop shop = new Shop();

  private ReplicationJob start() {
    return MiniFlink.replication(shop.from, shop.to).tables("public.*").build().start();
  }

  private void assertJob(String text, String json) {
    assertThat(shop.status().stdout()).contains("\nJob          " + text + "\n");
    assertThat(shop.status("--format=json").stdout()).contains(json);
  }

  private void assertRunning() {
    assertJob("running", "\"job\":\"running\",\"stop_reason\":null");
    shop.status("--require-running").assertSuccess();
  }

  private void assertStopped(String text, String reason) {
    assertJob("stopped (" + text + ")", "\"job\":\"stopped\",\"stop_reason\":\"" + reason + "\"");
    shop.status("--require-running").assertCode(1);
  }

  private void assertEachEndIsTold() {
    shop.once("--interval=100ms").assertSuccess();
    assertStopped("finished", "finished");
    shop.status().assertSuccess();

    try (ReplicationJob job = start()) {
      MiniFlink.eventually(job.client(), this::assertRunning);
    }
    assertStopped("cancelled", "cancelled");
  }

  @Test
  void postgresTellsAJobThatRunsFromOneThatHasFinishedWasCancelledOrHasFailed() {
    assertEachEndIsTold();

    shop.target.execute("ALTER TABLE items ADD CHECK (price < 100)");
    shop.source.execute("INSERT INTO items VALUES (4, 400)");
    shop.once("--interval=100ms").assertCode(2);
    assertStopped("failed", "failed");
  }

  @Test
  @Tag("soak")
  void soDoesDuckDb(@TempDir Path directory) {
    shop.to = "duckdb:" + directory.resolve("shop.duckdb");
    assertEachEndIsTold();
  }

  @Test
  @Tag("soak")
  void soDoesMySql() {
    try (CopyFixture target = new MySqlTargetFixture()) {
      shop.to = target.address();
      assertEachEndIsTold();
    }
  }

  @Test
  @Tag("soak")
  void soDoesKafka() {
    try (CopyFixture target = new KafkaTargetFixture("")) {
      shop.to = target.address();
      assertEachEndIsTold();
    }
  }

  @Test
  @Tag("soak")
  void anIdleJobWritesAboutOneRowInFiveSecondsHoweverShortItsInterval() {
    try (ReplicationJob job = start()) {
      MiniFlink.eventually(
          job.client(), () -> assertThat(shop.status().stdout()).contains("streaming", "Log held"));
      shop.target.execute(
          "CREATE TABLE writes (of text, xid xid8 DEFAULT pg_current_xact_id())",
          """
          CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql
          AS 'BEGIN INSERT INTO public.writes VALUES (TG_TABLE_NAME); RETURN NULL; END'
          """);
      for (String table :
          shop.target.lines("SELECT tablename FROM pg_tables WHERE schemaname = '_tablestream'")) {
        shop.target.execute(
            "CREATE TRIGGER note AFTER INSERT OR UPDATE OR DELETE ON _tablestream.%s FOR EACH ROW EXECUTE FUNCTION note()"
                .formatted(table),
            "ALTER TABLE _tablestream.%s ENABLE ALWAYS TRIGGER note".formatted(table));
      }
      Instant since = Instant.now();

      MiniFlink.eventually(
          job.client(),
          () ->
              assertThat(shop.target.rows("SELECT DISTINCT * FROM writes"))
                  .hasSizeGreaterThanOrEqualTo(5));

      assertThat(Duration.between(since, Instant.now())).isGreaterThan(Duration.ofSeconds(15));
      assertRunning();
    }
  }

  @Test
  @Tag("soak")
  void aJobThatCommitsSeldomStaysRunningAndOneThatIsKilledFallsSilent() {
    try (Cli cli = new Cli()) {
      ChildProcess job = cli.start(shop.arguments("replicate", "--interval=1d"));
      job.await("a first sign", () -> shop.status().stdout().contains("running"));
      Awaitility.await()
          .pollInSameThread()
          .pollInterval(Duration.ofSeconds(1))
          .during(Duration.ofSeconds(25))
          .atMost(Duration.ofSeconds(40))
          .untilAsserted(this::assertRunning);

      job.kill();

      Awaitility.await()
          .pollInSameThread()
          .pollInterval(Duration.ofSeconds(1))
          .atMost(Duration.ofMinutes(1))
          .untilAsserted(() -> assertStopped("no sign of life", "silent"));
    }
  }

  @Test
  void watchShowsEachStateInTurnAndEndsWellAtASignal() {
    try (Cli cli = new Cli()) {
      ChildProcess watch = cli.start("status", "--to", shop.to, "--watch=100ms", "--format=json");
      watch.awaitStdout("{\"replications\":[]}\n");
      shop.once("--interval=100ms").assertSuccess();
      watch.awaitStdout("\"stop_reason\":\"finished\"");

      shop.target.rows(
          "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()");
      watch.awaitStderr("Retrying.");
      int seen = watch.stdout().length();
      shop.drop().assertSuccess();
      watch.await("the drop", () -> watch.stdout().substring(seen).contains(":[]}\n"));

      assertThat(watch.terminate().assertSuccess().stdout().lines())
          .allMatch(line -> line.matches("\\{\"replications\":\\[.*]}"));
    }
  }

  @Test
  @Tag("soak")
  void watchClearsOnlyAScreenAndEndsWhenItsReaderLeaves() {
    shop.once().assertSuccess();
    try (Cli cli = new Cli().env("TO", shop.to)) {
      Exit piped = cli.runInBash("$TS status --to $TO --watch 100ms | head -n 40").assertSuccess();
      assertThat(piped.stdout()).contains("stopped (finished)").doesNotContain("\033");

      ChildProcess screen = cli.startOnTerminal("$TS status --to $TO --watch");
      screen.awaitStdout("stopped (finished)");
      assertThat(screen.stdout()).contains("\033[2J");
      screen.type("\003");
      screen.awaitExit();
    }
  }

  @Test
  void watchRefusesAWrongTimeAndATargetThatHasNeverAnswered() {
    assertOneError(shop.status("--watch=5"), "--watch cannot be '5'");
    assertOneError(shop.status("--watch=1ms"), "out of range");
    assertOneError(shop.status("--watch", "--require-running"), "one of them");
    shop.to = PostgresServer.target().address("absent");
    assertOneError(shop.status("--watch"), "absent");
  }

  @Test
  void checkWarnsUntilSomethingLimitsTheWalOfASlot() {
    try (PostgresServer server = PostgresServer.start(Map.of());
        TestDatabase source = server.newDatabase()) {
      source.execute("CREATE TABLE items (id int PRIMARY KEY)");
      shop.from = source.address();

      String warning = shop.check().assertSuccess().stderr();

      assertThat(warning).startsWith("Warning: Nothing limits the WAL");
      source.execute(statementsIn(warning)[0], "SELECT pg_reload_conf()");
      Awaitility.await().untilAsserted(() -> assertThat(shop.check().stderr()).isEmpty());
    }
  }

  @Test
  void pulsesInFormatOneAreRead() throws IOException {
    shop.target.execute(
        Files.readString(
            Checkout.root().resolve("tests/e2e/src/test/resources/formats/1/pulses.sql")));
    Address address = new Address(shop.to);
    try (Target target = Connector.of(address).target(address, notice -> {})) {
      assertThat(target.pulses("default"))
          .containsExactlyInAnyOrder(
              new Pulse(Pulse.Kind.HOLDING, "a run", 1_000_000, 4096),
              new Pulse(Pulse.Kind.CANCELLED, "a run", 2_000_000, 0));
    }
  }
}
