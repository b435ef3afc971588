package io.tablestream.e2e.connector;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tablestream.testkit.MiniFlink;
import io.tablestream.udf.LatestByOffset;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.test.junit5.MiniClusterExtension;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** LATEST_BY_OFFSET and EARLIEST_BY_OFFSET in Flink's own SQL. */
class ByOffsetTest {
  @RegisterExtension static final MiniClusterExtension FLINK = MiniFlink.cluster();

  private static final int ROWS = 3000;
  private static final int KEYS = 5;

  /** The view s has the offsets o in order, with the key o % 5. The first and last n are NULL. */
  private static StreamTableEnvironment flink(EnvironmentSettings mode) {
    StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment();
    env.setParallelism(3);
    StreamTableEnvironment flink = StreamTableEnvironment.create(env, mode);
    flink.createTemporaryView(
        "s",
        env.fromSequence(0, ROWS - 1)
            .setParallelism(1)
            .map(
                o -> Row.of(o % KEYS, o, o < KEYS || o >= ROWS - KEYS ? null : o),
                Types.ROW_NAMED(new String[] {"k", "o", "n"}, Types.LONG, Types.LONG, Types.LONG))
            .setParallelism(1));
    return flink;
  }

  /** Returns the last row of each value of the first column. */
  private static List<String> last(StreamTableEnvironment flink, String query) {
    Map<String, String> rows = new TreeMap<>();
    flink
        .executeSql(query)
        .collect()
        .forEachRemaining(
            row -> {
              row.setKind(RowKind.INSERT);
              rows.put(String.valueOf(row.getField(0)), row.toString());
            });
    return List.copyOf(rows.values());
  }

  private static void assertEnds(StreamTableEnvironment flink, String order, String from) {
    assertThat(
            last(
                flink,
                """
                SELECT k, LATEST_BY_OFFSET(n%1$s), earliest_by_offset(n%1$s),
                  LATEST_BY_OFFSET(n, FALSE%2$s), EARLIEST_BY_OFFSET(n, FALSE%2$s)
                FROM %3$s GROUP BY k"""
                    .formatted(order.isEmpty() ? "" : ", TRUE" + order, order, from)))
        .isEqualTo(
            IntStream.range(0, KEYS)
                .mapToObj(
                    k -> "+I[%s, %s, %s, null, null]".formatted(k, ROWS - 2 * KEYS + k, KEYS + k))
                .toList());
  }

  @Test
  void inStreamingModeRowsCountAsTheyArriveInOnePhaseAndInTwo() {
    StreamTableEnvironment flink = flink(EnvironmentSettings.inStreamingMode());
    flink.executeSql("LOAD MODULE tablestream");
    assertEnds(flink, "", "s");
    flink
        .getConfig()
        .set("table.exec.mini-batch.enabled", "true")
        .set("table.exec.mini-batch.allow-latency", "1s")
        .set("table.exec.mini-batch.size", "7");
    assertThat(flink.explainSql("SELECT k, LATEST_BY_OFFSET(n) FROM s GROUP BY k"))
        .contains("LocalGroupAggregate");
    assertEnds(flink, "", "s");
  }

  @Test
  void inBatchModeTheOrderMustBeNamedAndThenHoldsForShuffledRows(@TempDir Path home) {
    StreamTableEnvironment flink = flink(EnvironmentSettings.inBatchMode());
    flink.executeSql(
        "CREATE CATALOG ts WITH ('type' = 'tablestream', 'home' = '%s')".formatted(home));
    flink.executeSql("USE CATALOG ts");
    String s = "default_catalog.default_database.s";
    assertEnds(
        flink,
        ", CAST(o / 1000 AS STRING), o",
        "(SELECT k, o, MAX(n) AS n FROM " + s + " GROUP BY k, o)");
    assertThatThrownBy(() -> assertEnds(flink, "", s))
        .rootCause()
        .hasMessageContaining("Name the columns that order them");
  }

  @Test
  @Tag("soak")
  void aValueMayBeOfAnyType() {
    StreamTableEnvironment flink = flink(EnvironmentSettings.inBatchMode());
    flink.executeSql("CREATE FUNCTION l AS '%s'".formatted(LatestByOffset.class.getName()));
    assertThat(
            last(
                flink,
                """
                SELECT k, l('v' || CAST(o AS STRING), TRUE, o), l(CAST(o AS DECIMAL(30, 2)), TRUE, o),
                  l(ARRAY[o, n], TRUE, o), l(MAP['o', o], TRUE, o), l(ROW(o, 'x'), TRUE, o),
                  l(TIMESTAMP '2020-01-01 00:00:00.123456789', TRUE, o), l(x'01ff', TRUE, o),
                  l(o > 7, TRUE, o), l(CAST(NULL AS INT), TRUE, o)
                FROM s WHERE k = 4 GROUP BY k"""))
        .containsExactly(
            "+I[4, v2999, 2999.00, [2999, null], {o=2999}, +I[2999, x], 2020-01-01T00:00:00.123456789, [1, -1], true, null]");
    assertThatThrownBy(() -> flink.sqlQuery("SELECT l(n, 3) FROM s"))
        .hasStackTraceContaining("ignoreNulls");
  }
}
