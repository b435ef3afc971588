package io.tablestream.e2e.process;

import static io.tablestream.e2e.process.Messages.assertOneError;
import static io.tablestream.e2e.process.Messages.statementsIn;
import static org.assertj.core.api.Assertions.assertThat;

import io.tablestream.testkit.Exit;
import io.tablestream.testkit.MiniFlink;
import io.tablestream.testkit.PostgresServer;
import java.util.Map;
import org.apache.flink.test.junit5.MiniClusterExtension;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A source that is not ready gives one message, whose statements make it ready. */
class SourceProblemsTest {
  @RegisterExtension static final MiniClusterExtension FLINK = MiniFlink.cluster();

  @AutoClose private final Shop shop = new Shop();

  @Test
  void aServerThatDoesNotLogRowsIsRefusedWithTheSettingToChange() {
    try (PostgresServer server = PostgresServer.start(Map.of("wal_level", "replica"));
        Shop own = new Shop(server)) {
      Exit refused = own.once();
      assertOneError(refused, "wal_level = replica", "restart the server");
      own.assertUntouched();

      own.source.execute(statementsIn(refused.stderr()));
      server.stop();
      assertOneError(own.once(), "Cannot connect to the source", "Check that the server runs");
      server.start();

      own.once().assertSuccess();
      own.assertCopied();
    }
  }

  @Test
  void everyMissingTableIsNamed() {
    assertOneError(
        shop.once("--tables", "public.items,public.itmes,sales.*"),
        "The source has no table public.itmes.",
        "The source has no table sales.*");
    shop.assertUntouched();
  }

  @Test
  void aMissingDatabaseIsNamed() {
    shop.from += "_gone";

    assertOneError(shop.once(), shop.source.name() + "_gone\" does not exist");
  }

  @Test
  void aUserWithoutRightsIsGivenTheStatementsThatLetItReplicate() {
    shop.source.execute("CREATE SCHEMA sales", "CREATE TABLE sales.orders (id int PRIMARY KEY)");
    shop.from = shop.source.address(Shop.newRole(shop.source, "pw"), "pw");

    Exit refused = shop.once("--tables", "*.*");
    assertOneError(refused, "REPLICATION", "GRANT SELECT", "GRANT USAGE", "CREATE PUBLICATION");
    shop.assertUntouched();
    shop.source.execute(statementsIn(refused.stderr()));

    shop.once("--tables", "*.*").assertSuccess();
    shop.source.execute("UPDATE items SET price = 0", "INSERT INTO sales.orders VALUES (7)");
    shop.once("--tables", "*.*").assertSuccess();
    shop.assertCopied();
    assertThat(shop.target.value("TABLE sales.orders")).isEqualTo("7");
  }

  @Test
  void aPublicationOfTheTablesOwnerIsTheirsToWidenAndToDrop() {
    String owner = Shop.newRole(shop.source, "pw");
    String reader = Shop.newRole(shop.source, "pw");
    shop.source.execute(
        "ALTER TABLE items OWNER TO " + owner,
        "GRANT CREATE ON SCHEMA public TO " + owner,
        "GRANT CREATE ON DATABASE " + shop.source.name() + " TO " + owner,
        "ALTER ROLE " + reader + " REPLICATION",
        "GRANT pg_read_all_data TO " + reader);
    shop.from = shop.source.address(reader, "pw");

    runAs(owner, shop.once(), "CREATE PUBLICATION");
    shop.once().assertSuccess();

    shop.source.execute(
        "SET ROLE " + owner,
        "CREATE TABLE tags AS SELECT 1 AS id",
        "ALTER TABLE tags ADD PRIMARY KEY (id)",
        "DELETE FROM items WHERE id = 2");
    String skipped = shop.once().assertCode(2).stderr();
    assertThat(skipped).contains("caught up without public.tags", "ALTER PUBLICATION");
    shop.source.execute("SET ROLE " + owner, statementsIn(skipped)[0]);
    shop.once().assertSuccess();
    shop.assertCopied();
    assertThat(shop.target.value("TABLE tags")).isEqualTo("1");

    Exit dropped = shop.drop().assertSuccess();
    assertThat(dropped.stderr()).contains("DROP PUBLICATION");
    assertThat(shop.slotsAndPublications()).hasSize(1);
    shop.status().assertCode(1);
  }

  @Test
  void tablesWithNoIdentityAreListedTogetherAndCanStillBeUpdated() {
    shop.source.execute(
        "CREATE TABLE visits AS SELECT 1 AS n",
        "CREATE TABLE notes (n int PRIMARY KEY)",
        "ALTER TABLE notes REPLICA IDENTITY NOTHING");

    Exit refused = shop.once();

    assertOneError(refused, "public.notes, public.visits", "--exclude-tables");
    shop.assertUntouched();
    shop.source.execute("UPDATE visits SET n = 2", "DELETE FROM notes");

    shop.source.execute(statementsIn(refused.stderr()));
    shop.once().assertSuccess();
    assertThat(shop.target.value("TABLE visits")).isEqualTo("2");
  }

  private void runAs(String role, Exit refused, String expected) {
    assertOneError(refused, expected);
    shop.source.execute("SET ROLE " + role, String.join("", statementsIn(refused.stderr())));
  }
}
