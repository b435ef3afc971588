package io.tablestream.e2e.process;

import static io.tablestream.e2e.process.Messages.assertOneError;
import static io.tablestream.e2e.process.Messages.assertPlain;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.tablestream.testkit.Checkout;
import io.tablestream.testkit.ChildProcess;
import io.tablestream.testkit.Cli;
import io.tablestream.testkit.Exit;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Scripts through {@code ./tablestream sql}, and {@code maintain}. */
class SqlCommandTest {
  private static final String SECRET = "s3cret";
  private static final String USE_SHOP =
      "CREATE LOCATION shop WITH (SOURCE = POSTGRES, URL = '${env:SHOP}'); USE LOCATION shop;\n";

  @AutoClose private final Shop shop = new Shop();
  @AutoClose private final Cli cli = new Cli().env("SHOP", shop.from);

  @Test
  void theParcelsExamplePreviewsAndConsumesItsStreamAndKeepsItsPassword() throws IOException {
    String role = Shop.newRole(shop.source, SECRET);
    shop.source.execute("ALTER ROLE " + role + " SUPERUSER");
    cli.env("SHOP", shop.source.address(role, SECRET));

    Exit exit = cli.run("sql", "-f", Checkout.root() + "/sql/examples/parcels.sql").assertSuccess();

    assertThat(exit.stderr()).isEmpty();
    assertThat(
            exit.stdout()
                .replaceAll(" +", " ")
                .replaceAll("\\d{4}-\\d\\d-.*\\+00 \\| \\d+", "COMMIT"))
        .containsSubsequence(
            "Created the stream shop.public.moves.\n",
            "shop.public.parcels: 2 rows inserted, 0 updated, 0 deleted.\n",
            "id | state | kg | __change_type | __commit_timestamp | __commit_version\n",
            "-\n 1 | sent | 2.5 | INSERT | COMMIT\n(1 row)\n")
        .endsWith(
            """
            shop.public.parcels_copy: 1 row inserted, 0 updated, 0 deleted, 0 matched no clause.
            Consumed 1 change.
            count
            -----
             0
            (1 row)
            """);
    assertThat(shop.source.rows("TABLE parcels_copy")).containsExactly(List.of("1", "sent", "2.5"));
    assertThat(cli.log()).isNotEmpty().doesNotContain(SECRET);
    assertThat(Files.readString(cli.home().resolve("catalog.db"), StandardCharsets.ISO_8859_1))
        .contains("${env:SHOP}")
        .doesNotContain(SECRET);
    assertThat(cli.temporaryDirectory()).isEmptyDirectory();
  }

  @Test
  @Tag("soak")
  void aPipedScriptOutlivesItsReaderAndStopsAtItsFirstFailure() throws IOException {
    shop.source.execute(
        "CREATE VIEW endless AS SELECT generate_series(1, 1000000000000) AS n, '日本' AS s");
    String script =
        USE_SHOP
            + """
            SELECT * FROM endless;
            UPDATE items SET price = 11 WHERE id = 1;
            DELETE FROM
              missing;
            DELETE FROM items;
            """;
    Files.writeString(
        cli.workingDirectory().resolve("powershell.sql"),
        "\uFEFF" + script.replace("\n", "\r\n"),
        StandardCharsets.UTF_16LE);

    Exit exit = cli.runInBash("LC_ALL=C \"$TS\" sql --format csv <powershell.sql | head -3");

    assertThat(exit.stdout()).isEqualTo("n,s\n1,日本\n2,日本\n");
    assertThat(exit.stderr()).contains("items: 0 rows inserted, 1 updated");
    assertOneError(exit, "Error: standard input, line 4: There is no table missing");
    assertThat(shop.source.value("SELECT sum(price) FROM items")).isEqualTo("61");
  }

  @Test
  void anArgumentKeepsItsCharactersInTheCLocaleAndAFullDiskIsAnError() throws IOException {
    Files.writeString(
        cli.workingDirectory().resolve("text"),
        USE_SHOP + "CREATE TABLE größe (id INT); SHOW TABLES");

    Exit exit = cli.runInBash("LC_ALL=C \"$TS\" sql --format json -e \"$(cat text)\" >/dev/full");

    assertOneError(exit, "Line 2: The result cannot be written to standard output");
    assertThat(shop.source.rows("TABLE größe")).isEmpty();
  }

  @Test
  void sigtermCancelsTheStatementAndRunsNoLaterOne() {
    ChildProcess sql =
        cli.start(
            "sql",
            "-e",
            USE_SHOP + "DELETE FROM items WHERE pg_sleep(10000) IS NOT NULL;\nDROP TABLE items");
    String sleeping =
        "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'PgSleep'";
    sql.await("the DELETE", () -> !shop.source.rows(sleeping).isEmpty());

    assertThat(sql.terminate().assertCode(2).stderr())
        .isEqualTo("Error: Line 2: The statement was cancelled.\n");
    await().atMost(Duration.ofMinutes(1)).until(() -> shop.source.rows(sleeping).isEmpty());
    assertThat(shop.source.rows("TABLE items")).hasSize(3);
  }

  @Test
  @Tag("soak")
  void followKeepsACdcTableRunningUntilItIsStoppedAndMaintainReleasesTheLog() {
    cli.env("TABLESTREAM_CATALOG", shop.to);
    ChildProcess sql =
        cli.start(
            "sql",
            "--follow",
            "-e",
            USE_SHOP
                + """
                CREATE TABLE quiet (id INT PRIMARY KEY);
                ALTER TABLE quiet SET PROPERTIES ('change_tracking' = 'true');
                CREATE TABLE STREAM idle ON TABLE quiet;
                CREATE STREAM s TABLE = 'public.items' LOCATION = 'shop';
                CREATE CDC TABLE copy FROM STREAM s""");
    sql.awaitStderr("Stop with Ctrl-C");
    shop.source.execute("INSERT INTO items VALUES (4, 40)");
    sql.await(
        "the new row",
        () ->
            shop.source.value("SELECT to_regclass('copy')") != null
                && shop.source.rows("TABLE copy").size() == 4);

    Exit stopped = sql.terminate().assertSuccess();

    assertPlain(stopped.stderr());
    assertThat(stopped.stderr()).endsWith("Stopped. Run again to resume.\n");
    assertThat(cli.home().resolve("catalog.db")).doesNotExist();

    String now = shop.source.value("SELECT pg_current_wal_lsn()");
    Exit maintained = cli.env("TABLESTREAM_CATALOG", "").run("maintain", "--catalog", shop.to);

    assertThat(maintained.assertSuccess().stdout()).startsWith("shop: released the log");
    assertThat(
            shop.source.value(
                "SELECT max(confirmed_flush_lsn) >= ?::pg_lsn FROM pg_replication_slots WHERE database = current_database()",
                now))
        .isEqualTo("t");
  }
}
