package io.tablestream.e2e.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.tablestream.testkit.SqlSession;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Tables that follow a stream. The class's session is like a script's: it runs no job between
 * statements.
 */
class CdcTableTest extends WithSql {
  private static final String CREATE = "CREATE CDC TABLE mirror FROM STREAM moves";
  private static final String STATE = "SELECT state FROM information_schema.cdc_ingests";
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  @BeforeEach
  void createStream() {
    createParcels();
    shop.execute("INSERT INTO parcels VALUES (1, 'a', 1), (2, 'b', 2)");
    createMoves();
  }

  private List<String> mirrored() {
    return inShop("SELECT id, state FROM mirror ORDER BY id");
  }

  private SqlSession shell() {
    SqlSession shell = new SqlSession(sql.site());
    shell.session().runJobTables();
    shell.use(shop);
    return shell;
  }

  @Test
  void itIsLoadedByItsCreationCatchesUpOnRefreshAndGivesItsStreamBackWhereItStands() {
    assertThat(sql.run(CREATE).text()).contains("--follow");
    assertThat(mirrored()).containsExactly("1|a", "2|b");
    assertThat(slots()).hasSize(1);
    shop.execute("TRUNCATE parcels; INSERT INTO parcels VALUES (3, 'c', 3)");

    sql.run("ALTER CDC TABLE mirror REFRESH");

    assertThat(mirrored()).containsExactly("3|c");
    assertThat(
            sql.lines(
                "SELECT table_name, stream_name, state, rows_applied > 2, lag_seconds < 600, last_error FROM information_schema.cdc_ingests"))
        .containsExactly("mirror|moves|STOPPED|t|t|null");
    shop.execute("INSERT INTO parcels VALUES (4, 'd', 4)");
    assertThat(moves()).containsExactly("INSERT|4|d");
    refused(MERGE).hasMessageContaining("while a CDC table runs");
    refused("DROP STREAM moves")
        .hasMessageContainingAll("while a CDC table runs", "DROP CDC TABLE ", ".mirror;");
    refused("CREATE CDC TABLE second FROM STREAM moves").hasMessageContaining("a stream for each");
    refused("DELETE FROM mirror").hasMessageContaining("is a CDC table");

    sql.run("DROP CDC TABLE mirror; DROP CDC TABLE IF EXISTS mirror");
    assertThat(mirrored()).containsExactly("3|c");
    assertThat(sql.run(MERGE).consumed()).isEqualTo(1);
    assertThat(inShop("SELECT * FROM _tablestream.progress")).isEmpty();
    sql.run("DROP STREAM moves");
    assertThat(slots()).isEmpty();
  }

  @Test
  @Tag("soak")
  void itKeepsUpWhileAnyShellIsOpenAndStandsStillWhileSuspended() {
    try (SqlSession second = shell()) {
      try (SqlSession first = shell()) {
        first.run(CREATE);
        shop.execute("UPDATE parcels SET state = 'c' WHERE id = 1");
        await().atMost(PATIENCE).until(() -> mirrored().contains("1|c"));
        assertThat(sql.lines(STATE)).containsExactly("RUNNING");
        assertThat(sql.lines("SELECT stale FROM information_schema.streams")).containsExactly("f");
        assertThat(shop.value("SELECT fence FROM _tablestream.progress"))
            .as("runs so far")
            .isEqualTo("1");
      }
      shop.execute("DELETE FROM parcels WHERE id = 2");
      await().atMost(PATIENCE).until(() -> mirrored().size() == 1);

      sql.run("ALTER CDC TABLE mirror SUSPEND");
      shop.execute("INSERT INTO parcels VALUES (5, 'e', 5)");
      assertThat(sql.lines(STATE)).containsExactly("SUSPENDED");
      assertThat(
              inShop(
                  "SELECT * FROM pg_replication_slots WHERE active AND NOT temporary AND database = current_database()"))
          .isEmpty();
      assertThat(moves()).containsExactly("INSERT|5|e");

      second.run("ALTER CDC TABLE mirror RESUME; ALTER CDC TABLE mirror REFRESH");
      assertThat(mirrored()).containsExactly("1|c", "5|e");
      shop.execute("DROP TABLE mirror");
      second.run("ALTER CDC TABLE mirror REFRESH");
      shop.execute("UPDATE mirror SET state = 'by hand'");
      sql.run("ALTER CDC TABLE mirror RELOAD");
      assertThat(mirrored()).containsExactly("1|c", "5|e");
      sql.run("DROP CDC TABLE mirror");
      assertThat(second.notices()).noneMatch(notice -> notice.contains("stands still"));
    }
  }

  @Test
  @Tag("soak")
  void aFailureIsListedAndAReloadMendsALostSlot() {
    sql.run(CREATE);
    shop.execute(
        "DELETE FROM parcels WHERE id = 1",
        "SELECT pg_drop_replication_slot('%s')".formatted(slots().get(0)));

    try (SqlSession shell = shell()) {
      assertThatThrownBy(() -> shell.run("ALTER CDC TABLE mirror REFRESH"))
          .hasMessageContainingAll("is gone from the source", "mirror RELOAD");
      assertThat(sql.lines("SELECT state, last_error FROM information_schema.cdc_ingests"))
          .singleElement()
          .asString()
          .startsWith("FAILED|")
          .contains("is gone");

      shell.run("ALTER CDC TABLE mirror RELOAD");

      assertThat(mirrored()).containsExactly("2|b");
      assertThat(sql.lines(STATE)).containsExactly("RUNNING");
    }
  }

  @Test
  void itHasItsStreamsColumnsInAnyLocationAndKeepsAnUnchangedLargeValue() {
    shop.execute(
        "CREATE TABLE docs (secret text, id int PRIMARY KEY, n int, body text)",
        "INSERT INTO docs SELECT 's', 1, 0, string_agg(md5(n::text), '') FROM generate_series(1, 3000) n");
    sql.run(
        "CREATE STREAM edits (id BIGINT, body TEXT, n INT) TABLE = 'docs'; CREATE CDC TABLE local.main.docs FROM STREAM edits");
    shop.execute("UPDATE docs SET n = 1");

    assertThat(
            sql.lines(
                "ALTER CDC TABLE local.main.docs REFRESH; SELECT id, CHAR_LENGTH(body), n FROM local.main.docs"))
        .containsExactly("1|96000|1");
    assertThat(sql.run("DESC local.main.docs").rows())
        .extracting(row -> row.get(0) + " " + row.get(1))
        .containsExactly("id BIGINT", "body VARCHAR", "n INTEGER");
  }

  @Test
  void aRefusedCreationLeavesTheStreamAndTheRowsAsTheyWere() {
    shop.execute(
        "CREATE TABLE mirror (LIKE parcels INCLUDING ALL); INSERT INTO mirror VALUES (9, 'mine', 0)",
        "DELETE FROM parcels WHERE id = 1");

    refused(CREATE).hasMessageContainingAll("already holds rows", "'reload' = 'true'");
    refused("CREATE CDC TABLE parcels FROM STREAM moves").hasMessageContaining("onto itself");
    refused(CREATE + " WITH PROPERTIES ('strategy' = 'guess')").hasMessageContaining("'merge'");

    assertThat(sql.lines("SHOW CDC TABLES")).isEmpty();
    assertThat(moves()).containsExactly("DELETE|1|a");
    assertThat(mirrored()).containsExactly("9|mine");
    sql.run(CREATE + " WITH PROPERTIES ('strategy' = 'merge', 'reload' = 'true')");
    assertThat(mirrored()).containsExactly("2|b");
  }
}
