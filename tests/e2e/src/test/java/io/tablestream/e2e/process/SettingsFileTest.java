package io.tablestream.e2e.process;

import static org.assertj.core.api.Assertions.assertThat;

import io.tablestream.e2e.postgres.TwoDatabases;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One file serves every command, and a mistake in it is named with its line. */
class SettingsFileTest extends TwoDatabases {
  @TempDir private Path directory;

  private String file(String text) throws IOException {
    return Files.writeString(directory.resolve("shop.yaml"), text).toString();
  }

  @Test
  void everyCommandTakesTheFileAndAFlagOverridesIt() throws IOException {
    source.execute(
        """
        CREATE TABLE orders (id int PRIMARY KEY, region text, card text);
        INSERT INTO orders VALUES (1, 'eu', 'x'), (2, 'us', 'x');
        CREATE TABLE prices (id int PRIMARY KEY, n int); INSERT INTO prices VALUES (1, 5);
        CREATE TABLE scratch (n int)
        """);
    String file =
        file(
            """
            from: %s
            to: %s
            name: no
            once: true
            interval: 100ms
            exclude-tables: [scratch]
            on-schema-change: fail
            flink:
              parallelism.default: 1
            tables:
              - public.*
              - orders:
                  filter: region = 'eu'
                  exclude-columns: [card]
              - prices:
                  strategy: history
                  check-cols: [n]
            """
                .formatted(source.address(), target.address()));

    Command.run("check", "-f", file).assertSuccess();
    Command.run("replicate", "-f", file).assertSuccess();
    assertThat(rows(target, "orders")).containsExactly("(1,eu)");
    assertThat(target.lines("SELECT n, is_current FROM prices")).containsExactly("5|t");
    Command.run("compare", "--file=" + file).assertSuccess();
    assertThat(Command.run("status", "-f", file).stdout()).containsPattern("Replication +no\n");

    Command.run("replicate", "--filter", "orders: id = 2", "-f", file).assertSuccess();
    assertThat(rows(target, "orders")).containsExactly("(2,us)");
    assertThat(Command.run("drop", "-f", file, "--name", "other").stdout())
        .contains("no replication 'other'");
    assertThat(Command.run("drop", "-f", file).stdout()).contains("Dropped replication 'no'");
  }

  @Test
  @Tag("soak")
  void noFlagLetsThroughWhatTheFileKeepsBackElsewhere() throws IOException {
    for (String table : List.of("a", "b", "scratch", "other")) {
      source.execute(
          "CREATE TABLE %s (id int PRIMARY KEY, ssn text, note text)".formatted(table),
          "INSERT INTO %s SELECT i, 'x', 'y' FROM generate_series(1, 3) i".formatted(table));
    }
    String file =
        file(
            """
            from: %s
            to: %s
            once: true
            exclude-tables: scratch
            exclude-columns: ssn
            filter:
              a: id > 1
              b: id = 1
            tables:
              - public.*
              - a:
                  filter: id < 3
            """
                .formatted(source.address(), target.address()));

    Command.run(
            "replicate",
            "--file=" + file,
            "--filter=b: id = 3",
            "--exclude-columns=note",
            "--exclude-tables=other")
        .assertSuccess();

    assertThat(rows(target, "a")).containsExactly("(2)");
    assertThat(rows(target, "b")).containsExactly("(3)");
    assertThat(rows(target, "scratch")).isEmpty();
    assertThat(rows(target, "other")).isEmpty();
    assertThat(Command.run("check", "-f", file, "--filter=sales.b: id = 3").assertCode(2).stderr())
        .contains("line 8", "may or may not be the same table");
  }

  @Test
  void aMistakeIsNamedWithItsLineAndNoPassword() throws IOException {
    Map<String, String> mistakes =
        Map.ofEntries(
            Map.entry("tabels: t", "line 3: 'tabels' is no key .*Did you mean 'tables'"),
            Map.entry("on_schema_change: fail", "line 3: .*Did you mean 'on-schema-change'"),
            Map.entry("tables:\n  t:\n    fitler: a = 1", "line 5: .*of a table.*mean 'filter'"),
            Map.entry("tables:\n  t:\n    interval: 1s", "line 5: .*Use one of filter, "),
            Map.entry("tables:\n  - t:\n    filter: a = 1", "line 5: .*further indented"),
            Map.entry("tables:\n  t:\n    filter: a > now()", "line 5: .*has now where a number"),
            Map.entry("tables:\n  t:\n    strategy: histroy", "line 4: .*'history'"),
            Map.entry("to: duckdb:b", "line 3: 'to' stands in line 2 too"),
            Map.entry("filter:\n  t: a > now()", "line 4: .*has now where a number"),
            Map.entry("filter: a = 1", "line 3: .*names no table"),
            Map.entry("name: !env NAME", "line 3: 'name' has a tag"),
            Map.entry("name:", "line 3: 'name' has no value"),
            Map.entry("name: [a, b]", "line 3: 'name' takes one value"),
            Map.entry("once: maybe", "line 3: .*true or false"),
            Map.entry("parallelism: many", "line 3: .*whole number"),
            Map.entry("tables: *.*", "line 3, is not valid YAML.*in quotes"),
            Map.entry("name: 'postgresql://u:s3cret@127.0.0.1/d", "is not valid YAML"),
            Map.entry("name: a", "Missing required option: '--tables"));
    for (Map.Entry<String, String> mistake : mistakes.entrySet()) {
      String file =
          file("from: postgresql://u:s3cret@127.0.0.1:1/d\nto: duckdb:a\n" + mistake.getKey());
      assertThat(Command.run("check", "-f", file).assertCode(2).stderr())
          .containsPattern("(?s)" + mistake.getValue())
          .doesNotContain("s3cret", "Exception");
    }
    assertThat(Command.run("status", "-f", directory + "/none.yaml").assertCode(2).stderr())
        .contains("none.yaml cannot be read: there is no such file");
    assertThat(Command.run("status", "-f", file("# nothing")).assertCode(2).stderr())
        .contains("holds no settings");
  }
}
