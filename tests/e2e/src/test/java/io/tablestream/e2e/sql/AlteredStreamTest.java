package io.tablestream.e2e.sql;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A stream on a PostgreSQL table that is altered keeps working, or says how to go on. */
@Tag("soak")
class AlteredStreamTest extends WithSql {
  @Test
  void olderChangesAndInitialRowsComeWithThePresentColumnsUntilARewrite() {
    createParcels();
    shop.execute("INSERT INTO parcels VALUES (1, 'first', 1); CREATE TABLE got (id int, n int)");
    createMoves();
    sql.run(
        "CREATE TABLE STREAM initial ON TABLE parcels WITH PROPERTIES ('SHOW_INITIAL_ROWS' = 'TRUE')");
    shop.execute(
        "INSERT INTO parcels VALUES (2, 'old', 2)",
        "ALTER TABLE parcels DROP kg, ADD n int DEFAULT 7; ALTER TABLE parcels RENAME state TO s",
        "INSERT INTO parcels VALUES (3, 'new', 8)");

    assertThat(sql.lines("SELECT id, s, n FROM initial")).containsExactly("1|first|7");
    assertThat(sql.lines("SELECT id, s, n FROM moves")).containsExactly("2|old|7", "3|new|8");

    sql.run("INSERT INTO got SELECT id, n FROM moves");
    shop.execute("UPDATE parcels SET n = 9 WHERE id = 1", "ALTER TABLE parcels RENAME n TO m");
    assertThat(inShop("SELECT * FROM got ORDER BY id")).containsExactly("2|7", "3|8");
    assertThat(sql.lines("SELECT __change_type, id, m FROM moves"))
        .containsExactlyInAnyOrder("UPDATE_BEFORE|1|7", "UPDATE_AFTER|1|9");

    shop.execute("ALTER TABLE parcels ALTER m TYPE int USING m + 1");
    refused("SELECT * FROM moves").hasMessageContainingAll("is stale", "CREATE OR REPLACE");
  }

  @Test
  void aListedColumnThatIsGoneIsNamedAndItsChangesAreKept() {
    createParcels();
    sql.run("CREATE STREAM listed (id INT, state TEXT) TABLE = 'parcels'");
    shop.execute("INSERT INTO parcels VALUES (1, 'a', 1)", "ALTER TABLE parcels RENAME state TO s");
    refused("SELECT * FROM listed").hasMessageContaining("state");

    shop.execute("ALTER TABLE parcels RENAME s TO state");
    assertThat(sql.lines("SELECT id, state FROM listed")).containsExactly("1|a");
  }

  @Test
  void rowsThatSharedAKeyForATimeAreNotNettedAsOne() {
    createParcels();
    shop.execute("INSERT INTO parcels VALUES (1, 'a', 1)");
    createMoves();
    shop.execute(
        "ALTER TABLE parcels DROP CONSTRAINT parcels_pkey",
        "INSERT INTO parcels VALUES (1, 'twice', 1), (2, 'b', 2); DELETE FROM parcels WHERE state = 'twice'",
        "UPDATE parcels SET state = 'c' WHERE id = 1; INSERT INTO parcels VALUES (1, 'again', 1)",
        "DELETE FROM parcels WHERE state = 'again'; ALTER TABLE parcels ADD PRIMARY KEY (id)");

    assertThat(moves())
        .containsExactlyInAnyOrder("INSERT|2|b", "UPDATE_BEFORE|1|a", "UPDATE_AFTER|1|c");
  }
}
