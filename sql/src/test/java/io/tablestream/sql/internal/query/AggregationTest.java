package io.tablestream.sql.internal.query;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tablestream.internal.support.Fatal;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AggregationTest {

  private static Aggregation of(String query) {
    return Aggregation.of(Shop.query(query), stream -> List.of("k", "n"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          SELECT k, latest_by_offset(n) AS n FROM s GROUP BY k | KEY LATEST
          SELECT COUNT(*), s.K FROM a.b.s WHERE n > 1 GROUP BY "k" | COUNT KEY
          SELECT n + 1 AS m, k, EARLIEST_BY_OFFSET(n, false) FROM s AS t GROUP BY m, 2 | KEY KEY EARLIEST_OR_NULL
          SELECT k, MIN(n) FILTER (WHERE n > 0) m, LATEST_BY_OFFSET(n, TRUE) FROM s GROUP BY k | KEY MIN LATEST
          """)
  void eachColumnIsAKeyOrAnAggregate(String query, String parts) {
    assertThat(of(query).items().stream().map(item -> item.part().name()).collect(joining(" ")))
        .isEqualTo(parts);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          SELECT k, n FROM s | without FROM and GROUP BY
          SELECT k FROM s GROUP BY k | no aggregate
          SELECT COUNT(*) FROM s GROUP BY k | not one of the query's columns
          SELECT UPPER(k) AS k, COUNT(*) FROM s GROUP BY k | not one of the query's columns
          SELECT k, AVG(n) FROM s GROUP BY k | the function AVG
          SELECT k, SUM(n) + 1 FROM s GROUP BY k | neither a key nor one aggregate
          SELECT k, COUNT(DISTINCT n) FROM s GROUP BY k | DISTINCT values
          SELECT k, LATEST_BY_OFFSET(n, TRUE, n) FROM s GROUP BY k | this form of
          SELECT k, LATEST_BY_OFFSET(n, n > 0) FROM s GROUP BY k | this form of
          SELECT k, LATEST_BY_OFFSET(n, FALSE) FILTER (WHERE n > 0) FROM s GROUP BY k | this form of
          SELECT k, SUM(n) FROM s GROUP BY k HAVING SUM(n) > 1 | a HAVING clause
          SELECT k, SUM(n) FROM s JOIN t USING (k) GROUP BY k | one stream after FROM
          SELECT k, SUM(n) FROM s WHERE k IN (SELECT k FROM t) GROUP BY k | a second query
          SELECT k, SUM(n) FROM s GROUP BY k LIMIT 1 | an order or a limit
          SELECT DISTINCT k, SUM(n) FROM s GROUP BY k | not one plain SELECT
          SELECT k, FROM GROUP BY | one stream after FROM
          """)
  void anyOtherQueryIsRefusedWithItsReason(String query, String reason) {
    assertThatThrownBy(() -> of(query)).isInstanceOf(Fatal.class).hasMessageContaining(reason);
  }
}
