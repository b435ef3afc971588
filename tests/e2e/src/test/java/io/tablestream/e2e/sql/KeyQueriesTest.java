package io.tablestream.e2e.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.tablestream.TableName;
import io.tablestream.internal.model.Rows;
import io.tablestream.internal.model.Table;
import io.tablestream.internal.spi.Match;
import io.tablestream.internal.spi.Store;
import io.tablestream.sql.internal.catalog.Catalog;
import io.tablestream.testkit.MySqlDatabase;
import io.tablestream.testkit.MySqlServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** A query by key reads only the rows of that key. */
class KeyQueriesTest extends WithSql {
  private static final String UUID = "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a1";

  @Test
  void postgresFindsTheRowsThroughItsIndexAndThePlanSaysSo() {
    shop.execute(
        "CREATE TABLE t (k varchar(9) PRIMARY KEY, n int)",
        "INSERT INTO t SELECT 'k' || i, i FROM generate_series(1, 5000) i",
        "ANALYZE t");
    String query = "SELECT n FROM t WHERE k IN ('k7', 'k4000', 'no') AND n > 7";
    assertThat(sql.run("EXPLAIN " + query).text())
        .containsPattern("TableSourceScan\\(.*filter=\\[OR\\(.*=\\(k, [^)]*'k4000'");
    assertThat(sql.lines(query)).containsExactly("4000");
    await()
        .atMost(Duration.ofMinutes(1))
        .untilAsserted(
            () ->
                assertThat(inShop("SELECT idx_tup_fetch, seq_tup_read FROM pg_stat_user_tables"))
                    .containsExactly("2|0"));
  }

  @Test
  void aKeyChangesNoResult() {
    shop.execute(
        "CREATE TABLE t (a int, k text, ts timestamptz, d numeric(6,2), PRIMARY KEY (a, k))",
        """
        INSERT INTO t SELECT i % 3, repeat('x', i % 4) || repeat(' ', i / 12),
          '2020-01-01 00:00:00.000001+00'::timestamptz + i * interval '1 hour', i / 4.0
        FROM generate_series(0, 23) i""",
        "CREATE VIEW keyless AS TABLE t");
    List<String> conditions =
        List.of(
            "a = 1 AND k = 'x'",
            "2 = a AND k IN ('', 'xx ', 'xxx')",
            "a IN (0, 2, 9999999999) AND d <> 0.5",
            "a = 1 OR k = 'xx'",
            "a = 1.5 OR a = 2.0",
            "NOT a = 1 AND k LIKE 'x_'",
            "a = 0 AND ts > CAST('2020-01-01 14:00:00' AS TIMESTAMP_LTZ(6)) - INTERVAL '2' HOUR",
            "ts = CAST('2020-01-01 09:30:00.000001' AS TIMESTAMP_LTZ(6))",
            "CASE WHEN d BETWEEN 1 AND 2.25 THEN a END = 1");
    List<String> parts = new ArrayList<>();
    for (String condition : conditions) {
      parts.add("SELECT %s, a, k FROM @ WHERE %s".formatted(parts.size(), condition));
    }
    String query =
        "SET 'table.local-time-zone' = 'Asia/Kolkata'; " + String.join(" UNION ALL ", parts);
    List<String> expected = sql.lines(query.replace("@", "keyless"));
    assertThat(expected.stream().map(line -> line.charAt(0)).distinct()).hasSize(parts.size());
    assertThat(sql.lines(query.replace("@", "t"))).containsExactlyInAnyOrderElementsOf(expected);
    sql.run("RESET 'table.local-time-zone'");
  }

  @Test
  void eachStoreTakesEachKindOfKey() {
    assertLooksUp(shop.name());
    assertLooksUp("local");
    try (MySqlDatabase mysql = MySqlServer.shared().newDatabase()) {
      sql.run("CREATE LOCATION my WITH (SOURCE = MYSQL, URL = '%s')".formatted(mysql.address()));
      assertLooksUp("my");
      mysql.execute(
          "CREATE TABLE folds (k varchar(9) CHARACTER SET latin1 PRIMARY KEY)",
          "INSERT INTO folds VALUES ('a'), ('b'), ('é'), ('?')");
      assertThat(sql.lines("SELECT * FROM folds WHERE k IN ('A', 'b', 'é', '世')"))
          .containsExactlyInAnyOrder("b", "é");
    }
  }

  private void assertLooksUp(String location) {
    sql.run(
        """
        USE LOCATION %1$s;
        CREATE TABLE kinds (n INT, t VARCHAR(20), d DECIMAL(5, 2), u UUID, day DATE);
        INSERT INTO kinds VALUES (1, 'plain', 1.5, '%2$s1', '2020-01-01'),
          (2, 'it''s "a", {b}\\?', 2.25, '%2$s2', '1500-03-01'), (3, 'NULL', 3, '%2$s3', '2020-01-03')"""
            .formatted(location, UUID));
    Map<String, List<String>> keys =
        Map.of(
            "n", List.of("2", "3", "70000"),
            "t", List.of("it's \"a\", {b}\\?", "NULL", "' OR ''='"),
            "d", List.of("2.25", "3.00"),
            "u", List.of(UUID + 2, UUID + 3),
            "day", List.of("1500-03-01", "2020-01-03"));
    try (Catalog catalog = sql.site().open(notice -> {});
        Store store = catalog.locations().get(location).store(notice -> {})) {
      Table table = store.describe(new TableName(store.defaultSchema(), "kinds"));
      keys.forEach(
          (column, values) -> {
            List<String> found = new ArrayList<>();
            store.scan(
                table,
                List.of(0),
                List.of(new Match(table.columns().get(table.indexOf(column)), values)),
                store.snapshot(),
                row -> found.add(Rows.text(row, Rows.field(row, 0, 0))));
            assertThat(found).as(location + " " + column).containsExactlyInAnyOrder("2", "3");
          });
    }
  }

  @Test
  void thePlanShowsTheLookUpOfEveryKindOfKey() {
    shop.execute(
        "CREATE TABLE t (a smallint, b bigint, c numeric(5,2), d uuid, e date, PRIMARY KEY (a, b, c, d, e))");
    assertThat(
            sql.run(
                    "EXPLAIN SELECT * FROM t WHERE a = 1 AND b = 2 AND c = 3.5 AND d = '%s1' AND e = DATE '2020-01-01'"
                        .formatted(UUID))
                .text())
        .containsPattern("filter=\\[.*a AS INTEGER.*=\\(b, .*=\\(c, .*=\\(d, .*=\\(e, ");
    assertThat(sql.run("EXPLAIN SELECT * FROM t WHERE b = 2").text()).contains("filter=[]");
  }
}
