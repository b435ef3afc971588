package io.tablestream.e2e.process;

import static io.tablestream.e2e.process.Messages.assertOneError;
import static io.tablestream.e2e.process.Messages.assertPlain;
import static io.tablestream.e2e.process.Messages.statementsIn;
import static org.assertj.core.api.Assertions.assertThat;

import io.tablestream.testkit.ChildProcess;
import io.tablestream.testkit.Cli;
import io.tablestream.testkit.Exit;
import io.tablestream.testkit.MiniFlink;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.flink.test.junit5.MiniClusterExtension;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A target that cannot take the rows gives one message, and loses nothing once it can. */
class TargetProblemsTest {
  @RegisterExtension static final MiniClusterExtension FLINK = MiniFlink.cluster();

  @AutoClose private final Shop shop = new Shop();

  @ParameterizedTest(name = "the table exists: {0}")
  @ValueSource(booleans = {false, true})
  void aUserWithoutRightsIsGivenTheStatementsThatLetItWrite(boolean exists) {
    if (exists) {
      shop.target.execute("CREATE TABLE items (id int PRIMARY KEY, price int)");
    }
    shop.to = shop.target.address(Shop.newRole(shop.target, "pw"), "pw");

    assertMendedByItsStatements();
  }

  @Test
  void aSecondUserIsGivenTheStatementsThatLetItShareTheProgressTables() {
    shop.once("--name", "first", "--target-schema", "first").assertSuccess();
    shop.to = shop.target.address(Shop.newRole(shop.target, "pw"), "pw");
    Exit refused = shop.once();
    assertOneError(refused, "GRANT ", "_tablestream");
    shop.target.execute(statementsIn(refused.stderr()));

    assertMendedByItsStatements();
  }

  @Test
  void aTableThatHoldsRowsIsRefusedUnlessItIsReloaded() {
    shop.target.execute(
        "CREATE TABLE items (id int PRIMARY KEY, price int)", "INSERT INTO items VALUES (9, 90)");

    assertOneError(shop.once(), "public.items already holds rows", "--reload 'public.items'");
    shop.assertUntouched();
    assertThat(shop.target.value("SELECT id FROM items")).isEqualTo("9");

    shop.once("--reload", "public.items").assertSuccess();
    shop.assertCopied();
  }

  @Test
  @Tag("soak")
  void aRowThatBreaksAConstraintStopsTheJobAtOnceAndIsNotLost() {
    shop.target.execute(
        "CREATE TABLE items (id int PRIMARY KEY, price int CONSTRAINT not_free CHECK (price > 0))");
    Exit stopped;
    try (Cli cli = new Cli()) {
      ChildProcess job = cli.start(shop.arguments("replicate"));
      job.awaitStderr("Applying changes");
      shop.source.execute("INSERT INTO items VALUES (4, 40), (5, 0)");
      stopped = job.awaitExit();
      assertThat(cli.temporaryDirectory()).isEmptyDirectory();
    }

    assertOneError(stopped, "items", "not_free", "(5, 0)", "Nothing is lost");
    assertThat(stopped.stderr()).doesNotContain("Retrying");
    assertThat(shop.target.value("SELECT count(*) FROM items")).isEqualTo("3");
    String status = shop.status().assertCode(1).stdout();
    assertPlain(status);
    assertThat(status).containsPattern("Phase +error").contains("not_free");

    shop.target.execute("ALTER TABLE items DROP CONSTRAINT not_free");
    shop.once().assertSuccess();
    shop.assertCopied();
    shop.status().assertSuccess();
  }

  @Test
  void aDatabaseIsNotCopiedOntoItself() {
    shop.to = shop.from;

    assertOneError(shop.once("--reload", "*.*"), "public.items would be copied onto itself");
  }

  @Test
  void aFileThatIsNoDuckDbDatabaseIsLeftAsItIs(@TempDir Path directory) throws IOException {
    Path file = Files.writeString(directory.resolve("notes.txt"), "Not a database.");
    shop.to = "duckdb:" + file;

    assertOneError(shop.once(), file.toString(), "not a valid DuckDB database");
    assertThat(file).hasContent("Not a database.");
  }

  private void assertMendedByItsStatements() {
    Exit refused = shop.once();
    assertOneError(refused, "GRANT ");
    shop.target.execute(statementsIn(refused.stderr()));

    shop.once().assertSuccess();
    shop.source.execute(
        "UPDATE items SET price = 0",
        "DELETE FROM items WHERE id = 1",
        "INSERT INTO items VALUES (4, 40)");
    shop.once().assertSuccess();
    shop.assertCopied();
    shop.drop().assertSuccess();
  }
}
