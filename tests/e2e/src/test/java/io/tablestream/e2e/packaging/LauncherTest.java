package io.tablestream.e2e.packaging;

import static org.assertj.core.api.Assertions.assertThat;

import io.tablestream.testkit.Checkout;
import io.tablestream.testkit.Cli;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** What the script makes of its surroundings. ./test-release runs it from the archive. */
class LauncherTest {
  @AutoClose private final Cli cli = new Cli();

  @Test
  void bothSpellingsOfPostgresGetTheSameOptions() {
    cli.env("TABLESTREAM_JAVA_OPTS", "-XX:+PrintCommandLineFlags -version");

    assertThat(flags("postgres://a/b", "postgres://a/c"))
        .isEqualTo(flags("postgresql://a/b", "postgresql://a/c"))
        .isEqualTo(flags("postgres://a/b", "jdbc:postgresql://a/c"))
        .contains("-XX:+UseParallelGC");
  }

  @Test
  void theUsersJarsComeLastOnTheClassPath() {
    cli.env("TABLESTREAM_JAVA_OPTS", "-XshowSettings:properties --dry-run");
    cli.env("TABLESTREAM_CLASSPATH", "one.jar:two words.jar");

    assertThat(cli.run().assertSuccess().stderr())
        .containsPattern("/tablestream-.*jar\\s+one.jar\\s+two words.jar\\s+java.class.version");
  }

  @Test
  void lambdasThatNoRehearsalRunsComeFromTheClassDataArchive() {
    cli.env("TABLESTREAM_JAVA_OPTS", "-Xlog:class+load");

    assertThat(cli.run("status", "--to", "duckdb:none.duckdb").stdout().lines())
        .anyMatch(line -> line.matches(".*JdbcTarget\\$\\$Lambda.* source: shared objects file"));
  }

  @Test
  void aCopyOfTheScriptSaysToLinkInstead() throws IOException {
    Path bin = Files.createDirectory(cli.workingDirectory().resolve("bin"));
    Files.copy(Checkout.launcher(), bin.resolve("tablestream"));

    assertThat(cli.runInBash("bash bin/tablestream demo").assertCode(2).stderr())
        .endsWith("Link to bin/tablestream rather than copy it.\n")
        .hasLineCount(1);
  }

  private String flags(String from, String to) {
    return cli.run("replicate", "--once", "--from", from, "--to", to).assertSuccess().stdout();
  }
}
