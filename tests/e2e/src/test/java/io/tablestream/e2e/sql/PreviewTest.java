package io.tablestream.e2e.sql;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class PreviewTest extends WithSql {
  @Test
  void aStandardStreamGivesTheNetDifferenceHoweverOftenItIsRead() {
    createParcels();
    shop.execute(
        "INSERT INTO parcels VALUES (3, 'old', 1), (4, 'old', 1), (5, 'old', 1), (6, 'old', 1)");
    createMoves();
    shop.execute(
        "INSERT INTO parcels VALUES (1, 'packed', 2.5), (2, 'packed', 1)",
        "UPDATE parcels SET state = 'sent' WHERE id IN (1, 3, 4, 5)",
        "UPDATE parcels SET state = 'old' WHERE id = 4",
        "UPDATE parcels SET id = 7 WHERE id = 6",
        "DELETE FROM parcels WHERE id IN (2, 5)");

    for (int time = 0; time < 3; time++) {
      long t = System.nanoTime();
      assertThat(moves())
          .containsExactlyInAnyOrder(
              "INSERT|1|sent",
              "UPDATE_BEFORE|3|old",
              "UPDATE_AFTER|3|sent",
              "DELETE|5|old",
              "DELETE|6|old",
              "INSERT|7|old");
      System.out.println("took " + (System.nanoTime() - t) / 1e6);
    }
    System.out.println(sql.run("SELECT *, __commit_version FROM moves"));
    System.out.println(sql.run("EXPLAIN SELECT id FROM moves"));
    System.out.println(sql.run("SHOW STREAMS"));
    System.out.println(sql.run("SELECT * FROM information_schema.streams"));
    System.out.println(sql.run("DESC STREAM moves"));
    System.out.println(sql.run(MERGE));
    System.out.println(sql.run("SELECT COUNT(*) FROM moves"));
    System.out.println(sql.run("SELECT * FROM parcels_copy"));
  }
}
