package io.tablestream.e2e.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.tablestream.udf.LatestByOffset;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Queries that follow a table's stream. */
class EmitChangesTest extends WithSql {

  @AfterEach
  void reset() {
    sql.run("RESET 'auto.offset.reset'");
  }

  @Test
  void aQueryGivesTheInitialRowsThenEachChangeAsItComesAndMovesNothing() {
    createParcels();
    shop.execute("INSERT INTO parcels VALUES (1, 'new', 1)");
    createMoves("SHOW_INITIAL_ROWS", "TRUE");
    shop.execute("INSERT INTO parcels VALUES (2, 'new', 2), (3, 'lost', 3)");
    try (Followed query =
        new Followed(
            sql, "SELECT __change_type, id, state FROM moves WHERE id <> 3 EMIT CHANGES")) {
      query.awaitRows("INSERT|1|new", "INSERT|2|new");
      shop.execute("UPDATE parcels SET state = 'sent' WHERE id = 2");
      query.awaitRows("UPDATE_BEFORE|2|new", "UPDATE_AFTER|2|sent");
      shop.execute("DELETE FROM parcels WHERE id = 1");
      query.awaitRows("DELETE|1|new");
    }
    assertThat(sql.lines("SELECT id FROM moves LIMIT 2 EMIT CHANGES")).containsExactly("1", "2");
    assertThat(moves()).containsExactly("INSERT|1|new");
  }

  @Test
  void aGroupsRowIsGivenAtEachChangeAndATombstoneOnceItIsGone() {
    createParcels();
    sql.run("CREATE STREAM s TABLE = 'parcels'");
    shop.execute("INSERT INTO parcels VALUES (1, 'old', 1)");
    sql.run(
        "SET 'auto.offset.reset' = 'latest'; CREATE FUNCTION newest AS '%s'"
            .formatted(LatestByOffset.class.getName()));
    try (Followed query =
        new Followed(
            sql,
            """
            SELECT UPPER(state), COUNT(*), EARLIEST_BY_OFFSET(id), newest(kg) FROM s
            GROUP BY upper(state) HAVING COUNT(*) < 3 EMIT CHANGES""")) {
      shop.execute("INSERT INTO parcels VALUES (2, 'a', 2), (3, 'b', 3), (4, 'A', 4)");
      query.awaitRows("A|1|2|2.0", "B|1|3|3.0", "A|2|2|4.0");
      shop.execute("INSERT INTO parcels VALUES (5, 'a', 5)");
      query.awaitRows("A|null|null|null");
    }
  }

  @Test
  void whatCannotBeFollowedIsRefusedAndAFailureEndsTheQuery() {
    createParcels();
    createMoves();
    refused("SELECT * FROM parcels EMIT CHANGES").hasMessageContaining("reads neither");
    refused("SET 'auto.offset.reset' = 'first'").hasMessageContaining("'earliest' or 'latest'");
    refused("SELECT * FROM moves ORDER BY id EMIT CHANGES").hasMessageContaining("Flink refuses");
    refused("CREATE TABLE w AS SELECT id, COUNT(*) FROM moves GROUP BY id EMIT CHANGES")
        .hasMessageContaining("only from a stream on a topic");
    assertThat(sql.run("EXPLAIN SELECT id, COUNT(*) FROM moves GROUP BY id EMIT CHANGES").text())
        .contains("GroupAggregate");
    shop.execute("TRUNCATE parcels");
    refused("SELECT * FROM moves EMIT CHANGES").hasMessageContaining("holds a TRUNCATE");
  }
}
