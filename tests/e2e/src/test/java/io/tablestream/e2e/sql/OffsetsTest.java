package io.tablestream.e2e.sql;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** LATEST_BY_OFFSET and EARLIEST_BY_OFFSET on a stream, where they need no declaration. */
class OffsetsTest extends WithSql {

  @Test
  void theStreamsOrderHoldsThroughAJoinAndASortAtAnyParallelism() {
    createParcels();
    createMoves();
    sql.run("CREATE STREAM every TABLE = 'parcels'");
    shop.execute(
        "INSERT INTO parcels SELECT i, 's' || i % 2, nullif(i, 1) FROM generate_series(2000, 1, -1) i",
        "INSERT INTO parcels_copy VALUES (1, 's0'), (2, 's1')");
    String query =
        """
        SELECT c.id, EARLIEST_BY_OFFSET(s.kg), latest_by_offset(s.kg), LATEST_BY_OFFSET(s.kg, false)
        FROM %s s JOIN parcels_copy c USING (state) GROUP BY 1 ORDER BY LATEST_BY_OFFSET(s.id)""";
    sql.run("SET 'parallelism.default' = '3'");
    for (String stream : new String[] {"every", "moves"}) {
      assertThat(sql.lines(query.formatted(stream)))
          .containsExactly("2|1999.0|3.0|null", "1|2000.0|2.0|2.0");
    }
    sql.run("RESET 'parallelism.default'");

    assertThat(sql.lines("DESC every")).noneMatch(line -> line.contains("$"));
    refused("SELECT LATEST_BY_OFFSET(kg) FROM parcels").hasMessageContaining("which has none");
    refused("SELECT LATEST_BY_OFFSET(moves.kg) FROM moves, every")
        .hasMessageContaining("which has several");
    refused("SELECT LATEST_BY_OFFSET(kg, 3) FROM moves").hasMessageContaining("gives one value");
  }
}
