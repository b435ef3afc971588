package io.tablestream.e2e.compare;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.tablestream.jobs.TableReport;
import io.tablestream.testkit.MySqlDatabase;
import io.tablestream.testkit.SqlDatabase;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** That the databases' hashes spare what is equal, and hide nothing that is not. */
class HashingTest extends Databases {
  private static final Map<Product, String> TYPES =
      Map.of(
          Product.POSTGRES,
          "k text COLLATE \"und-x-icu\", b boolean, n numeric, r real, d double precision, c char(4), y bytea, day date, ts timestamp, tz timestamptz, u uuid, t time",
          Product.MYSQL,
          "k varchar(20) CHARACTER SET utf16, b tinyint(1), n decimal(9,4), r float, d double, c char(4) CHARACTER SET latin1, y blob, day date, ts datetime(6), tz datetime(3), u char(36), t time(2)",
          Product.DUCKDB,
          "k varchar COLLATE NOCASE, b boolean, n decimal(6,2), r float, d double, c varchar, y blob, day date, ts timestamp, tz timestamptz, u uuid, t time");

  private SqlDatabase typed(Product product) {
    SqlDatabase database = target(product);
    String bytes =
        Map.of(
                Product.POSTGRES,
                "'\\x00ff'",
                Product.MYSQL,
                "x'00ff'",
                Product.DUCKDB,
                "'\\x00\\xFF'::blob")
            .get(product);
    database.execute(
        "CREATE TABLE v (" + TYPES.get(product) + ")",
        """
        INSERT INTO v VALUES
          ('Straße 😀|', true, 100.50, 0.1, 0.1, 'é', %s, '0044-03-15', '2020-01-01 10:20:30.5', '2020-06-01 00:00:00%s',
           'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', '23:59:50'),
          ('straße 😀|', false, -0.5, -3, 1e100, '', '', '9999-12-31', '2020-01-10 00:00:00', NULL, NULL, '00:00:00.25'),
          ('', NULL, 0, 0, 0, 'N', NULL, NULL, NULL, NULL, NULL, NULL),
          (NULL, NULL, 100, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL)
        """
            .formatted(bytes, product == Product.MYSQL ? "" : "+00"));
    return database;
  }

  @Test
  void equalValuesHashAlikeInAllDatabasesWhateverTheirTypesAndCollations() {
    List<SqlDatabase> all = Stream.of(Product.values()).map(this::typed).toList();
    for (SqlDatabase from : all) {
      for (SqlDatabase to : all) {
        // A text's value in a typed column cannot be hashed, and MySQL has no type for a UUID.
        boolean parses = from instanceof MySqlDatabase && !(to instanceof MySqlDatabase);
        Found found =
            parses
                ? compare(from, to, "v", "key=k", "columns=b,n,r,d,c,y,day,ts,tz,t")
                : compare(from, to, "v");
        assertThat(found.lines()).as("%s to %s", from.address(), to.address()).isEmpty();
        assertThat(found.report().unchanged()).isEqualTo(4);
        assertThat(found.report().fetched())
            .as("fetched from %s and %s", from.address(), to.address())
            .isZero();
      }
    }
    assertThat(compare(all.get(1), all.get(0), "v").report())
        .extracting(TableReport::unchanged, TableReport::fetched)
        .containsExactly(4L, 8L);
  }

  @ParameterizedTest
  @EnumSource(Product.class)
  @Tag("soak")
  void aRepairWritesAndFindsEveryKindOfValue(Product product) {
    SqlDatabase input = typed(product == Product.POSTGRES ? Product.MYSQL : Product.POSTGRES);
    SqlDatabase target = typed(product);
    target.execute("UPDATE v SET n = 7");

    assertThat(repair(input, target, "v").report())
        .extracting(TableReport::inserts, TableReport::deletes)
        .containsExactly(4L, 4L);

    target.execute(
        "UPDATE v SET b = NULL, n = 1, r = 1, d = 1, c = 'x', y = NULL, day = NULL, ts = NULL, tz = NULL, u = NULL, t = NULL");
    assertThat(repair(input, target, "v", "key=k").report().updates()).isEqualTo(4);
  }

  /** Each pair of rows stands in one range, where a weak hash would let their changes cancel. */
  @ParameterizedTest
  @EnumSource(Product.class)
  void noSmallDifferenceEscapes(Product product) {
    String table =
        "CREATE TABLE t (id bigint PRIMARY KEY, a varchar(9), b varchar(9), n bigint, m decimal(5,2), ts %s(6))";
    String rows =
        "INSERT INTO t VALUES "
            + LongStream.rangeClosed(-6, 6)
                .mapToObj(
                    i ->
                        "(%d, 'x|1:', 'y', 0, 1.5, '2020-01-01'), (%d, '', NULL, 1, NULL, NULL)"
                            .formatted(i << 20, (i << 20) + 1))
                .collect(joining(", "));
    SqlDatabase input = source(Product.POSTGRES);
    SqlDatabase target = target(product);
    input.execute(table.formatted("timestamp"), rows);
    target.execute(table.formatted(product == Product.MYSQL ? "datetime" : "timestamp"), rows);
    List<String> changes =
        List.of(
            "n = 1 - n", // The two rows swap a value.
            "a = b, b = 'x|1:'",
            "a = 'x', b = '1:|1:y'",
            "a = upper(a)",
            "a = concat(a, ' ')",
            "a = nullif(a, '')",
            "b = coalesce(b, '')",
            "b = coalesce(b, 'N')",
            "n = nullif(n, 0)",
            // Its halves cancel in PostgreSQL's hash.
            "n = CASE n WHEN 0 THEN 4294967297 ELSE n END",
            "m = -m",
            "ts = CASE n WHEN 0 THEN TIMESTAMP '2020-01-01 00:00:00.000001' END");
    for (int i = 0; i < changes.size(); i++) {
      target.execute(
          "UPDATE t SET %s WHERE id - (%d) IN (0, 1)".formatted(changes.get(i), (i - 6L) << 20));
    }

    Found found = compare(input, target, "t");

    assertThat(
            found.differences().stream()
                .map(each -> (Long.parseLong(each.input().get("id")) >> 20) + 6)
                .distinct())
        .containsExactlyElementsOf(LongStream.range(0, changes.size()).boxed().toList());
    assertThat(found.report().fetched())
        .as("all but the last pair")
        .isEqualTo(2L * 2 * changes.size());
  }

  @Test
  void jsonIsComparedByItsMeaning() {
    SqlDatabase input = source(Product.POSTGRES);
    SqlDatabase target = target(Product.MYSQL);
    String table = "CREATE TABLE t (id int PRIMARY KEY, doc json)";
    input.execute(
        table,
        "INSERT INTO t VALUES (1, '{\"b\":[1.50,\"\\u00e9\"],  \"a\":null}'), (2, '[1,2]'), (3, 'null')");
    target.execute(
        table,
        "INSERT INTO t VALUES (1, '{\"a\":null,\"b\":[1.5,\"é\"]}'), (2, '[2,1]'), (3, NULL)");

    assertThat(repair(input, target, "t").lines())
        .containsExactly("UPDATE [2, [1,2]] [2, [2, 1]]", "UPDATE [3, null] [3, null]");
  }

  @Test
  void fewRowsAreFetchedToFindAChangedByteAndTwoRowsThatSwappedAValue() {
    findAmong(200_000, Product.POSTGRES, "id");
  }

  @Test
  @Tag("soak")
  void rangesOfATextKeyAreNarrowedToo() {
    findAmong(200_000, Product.DUCKDB, "note");
  }

  @Tag("soak")
  @ParameterizedTest
  @EnumSource(Product.class)
  void aChangedByteAndTwoRowsThatSwappedAValueAreFoundAmongTwoMillion(Product product) {
    findAmong(2_000_000, product, "id");
  }

  private void findAmong(int rows, Product product, String key) {
    String table =
        "CREATE TABLE t (id bigint PRIMARY KEY, n int, note varchar(40), word varchar(9))";
    String fill = "INSERT INTO t SELECT i, i % 1000, md5(concat(i)), 'word' FROM ";
    String series = fill + "generate_series(1, %d) AS s (i)".formatted(rows);
    SqlDatabase input = source(Product.POSTGRES);
    SqlDatabase target = target(product);
    input.execute(table, series);
    target.execute(table);
    if (product == Product.MYSQL) {
      target.execute(
          "SET cte_max_recursion_depth = " + rows,
          "SET sql_log_bin = 0",
          fill
              + "(WITH RECURSIVE s (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM s WHERE i < %d) SELECT i FROM s) AS s"
                  .formatted(rows));
    } else {
      target.execute(series);
    }
    target.execute(
        "UPDATE t SET word = 'wore' WHERE id = 123456",
        "UPDATE t SET n = 21 - n WHERE id IN (10, 11)");

    Found found = compare(input, target, "t", "key=" + key);

    assertThat(found.differences())
        .extracting(each -> each.input().get("id") + each.changed())
        .containsExactlyInAnyOrder("10[n]", "11[n]", "123456[word]");
    assertThat(found.report().unchanged()).isEqualTo(rows - 3);
    assertThat(found.report().fetched()).isLessThan(200);
  }
}
