package io.tablestream.e2e.process;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.tablestream.testkit.ChildProcess;
import io.tablestream.testkit.Cli;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The SQL shell on a pseudo-terminal. */
@Tag("soak")
class ShellTest {
  private static final String SECRET = "s3cret";
  private static final String CTRL_C = "\u0003";
  private static final String CTRL_D = "\u0004";
  private static final String UP = "\u001bOA";

  @AutoClose private final Shop shop = new Shop();
  @AutoClose private final Cli cli = new Cli();
  private ChildProcess shell;

  @Test
  void aUserTypesCompletesCancelsAndRecallsStatementsAndNoFileButTheCatalogHasThePassword()
      throws IOException {
    String role = Shop.newRole(shop.source, SECRET);
    shop.source.execute(
        "ALTER ROLE " + role + " SUPERUSER",
        "CREATE VIEW slow AS SELECT pg_sleep(10000)::text AS s");
    shell = cli.startOnTerminal("exec \"$TS\" sql --verbose >results");
    shell.awaitStdout("local> ");

    type("help\r", "Ctrl-C cancels", "local> ");
    String create = "CREATE LOCATION shop WITH (SOURCE = POSTGRES, URL = '%s'%s);\r";
    String address = shop.source.address(role, SECRET);
    type(
        create.formatted(address, " oops"),
        "Error: Line 1, column",
        "\tat io.tablestream",
        "local> ");
    type(create.formatted(address, ""), "\n", "local> ");
    type("use location sho\t;\r", "shop> ");
    type("SELECT id, 'a;!\\' AS s\r", "-> ");
    type("FROM ite\twher\tid = 1;\r", "= 1;", "\n", "shop> ");
    assertThat(results()).endsWith("id | s\n---+-----\n 1 | a;!\\\n(1 row)\n");

    type("DROP TABLE items", "items");
    type(CTRL_C, "shop> ");
    shell.type("SELECT * FROM slow; DROP TABLE items;\r");
    shell.await("the query", this::isSleeping);
    type(CTRL_C, "The statement was cancelled.", "shop> ");
    shell.await("the query's end", () -> !isSleeping());
    type("SHOW LOCATIONS;\r", "LOCATIONS;", "\n", "shop> ");
    shell.type(CTRL_D);

    String screen = shell.awaitExit().assertSuccess().stdout();
    assertThat(shop.source.rows("TABLE items")).hasSize(3);
    assertThat(screen.lines().filter(line -> line.contains(SECRET)))
        .as("only what was typed")
        .hasSize(2);
    Path history = cli.home().resolve("history");
    assertThat(Files.readString(history) + cli.log() + results()).doesNotContain(SECRET);
    assertThat(Files.getPosixFilePermissions(history))
        .isEqualTo(PosixFilePermissions.fromString("rw-------"));

    // The next shell has the history, and SIGTERM leaves its terminal as it was.
    shell =
        cli.startOnTerminal(
            "stty -g; sh -c 'echo $$ >pid; exec \"$TS\" sql'; echo code $?; stty -g");
    shell.awaitStdout("local> ");
    type(UP + "\r", "(2 rows)", "local> ");
    long pid = Long.parseLong(Files.readString(cli.workingDirectory().resolve("pid")).strip());
    ProcessHandle.of(pid).orElseThrow().destroy();

    List<String> lines = shell.awaitExit().stdout().lines().toList();
    assertThat(lines.get(lines.size() - 2)).endsWith("code 0");
    assertThat(lines.get(lines.size() - 1)).isEqualTo(lines.get(0));
  }

  /** Presses keys, and waits until these texts have appeared in order. */
  private void type(String keys, String... expected) {
    int before = shell.stdout().length();
    Pattern pattern =
        Pattern.compile(
            Stream.of(expected).map(Pattern::quote).collect(joining(".*")), Pattern.DOTALL);
    shell.type(keys);
    shell.await(pattern.pattern(), () -> pattern.matcher(shell.stdout()).find(before));
  }

  private String results() throws IOException {
    return Files.readString(cli.workingDirectory().resolve("results"));
  }

  private boolean isSleeping() {
    return !shop.source
        .rows(
            "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'PgSleep'")
        .isEmpty();
  }
}
