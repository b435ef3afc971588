package io.tablestream.e2e.mysql;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.tablestream.internal.support.FailurePoint;
import io.tablestream.jobs.Replication;
import io.tablestream.testkit.FailurePoints;
import io.tablestream.testkit.MiniFlink;
import io.tablestream.testkit.MySqlDatabase;
import io.tablestream.testkit.MySqlServer;
import io.tablestream.testkit.PostgresServer;
import io.tablestream.testkit.TestDatabase;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.test.junit5.MiniClusterExtension;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Jobs that write to MySQL, each from end to end. */
@Timeout(180)
class IntoMySqlTest {
  @RegisterExtension static final MiniClusterExtension FLINK = MiniFlink.cluster();
  @RegisterExtension final FailurePoints points = new FailurePoints();

  private final MySqlDatabase target = MySqlServer.shared().newDatabase();

  @AfterEach
  void dropDatabase() {
    target.close();
  }

  static List<String> lines(MySqlDatabase database, String query) {
    return database.rows(query).stream()
        .map(row -> row.stream().map(String::valueOf).collect(joining("|")))
        .sorted()
        .toList();
  }

  @Test
  void everyTypeOfMySqlArrivesAsItIsByLoadAndByLog() {
    List<String> samples =
        List.of(
            "tinyint(1);5;-1",
            "tinyint unsigned;255;0",
            "mediumint;-8388608;1",
            "int(5) unsigned zerofill;4294967295;7",
            "bigint;-9223372036854775808;1",
            "bigint unsigned;18446744073709551615;9223372036854775808",
            "bit(1);1;0",
            "bit(7);49;0",
            "bit(64);18446744073709551615;1",
            "year;0;2155",
            "decimal(65,30);'-" + "9".repeat(35) + "." + "9".repeat(30) + "';0",
            "float;1.0000001;3.402823466e38",
            "float(7,2);0.1;-99999.99",
            "double;5e-324;-0e0",
            "double(9,3);0.001;1",
            "char(3) CHARSET latin1;'é€';''",
            "varchar(9) CHARSET utf16;'😀 ';'\\0'",
            "tinytext CHARSET sjis;'漢';'\\\\'",
            "longtext CHARSET utf8mb4;repeat('😀', 20000);''",
            "enum('2','1','','it''s');'1';''",
            "set('a','b','1');'a,1';''",
            "binary(3);x'00ff';''",
            "varbinary(3);x'2000';''",
            "mediumblob;x'5c00';''",
            "date;'0000-00-00';'2020-02-30'",
            "date;'2020-00-15';'0000-01-01'",
            "datetime(6);'0000-00-00';'9999-12-31 23:59:59.999999'",
            "timestamp(3) NULL;0;'2038-01-19 03:14:07.999'",
            "time(6);'-838:59:59';'-00:00:00.000001'",
            "json;'{\"b\": [1.5, 18446744073709551615, \"\\\\u0000\"], \"a\": null}';'null'",
            "point;ST_SRID(Point(1.5, 2), 4326);NULL",
            "geometry;ST_GeomFromText('LINESTRING(0 0, 1 1)');NULL");
    IntFunction<String> part =
        place ->
            IntStream.range(0, samples.size())
                .mapToObj(
                    i -> (place == 0 ? "c" + i + " " : "") + samples.get(i).split(";", -1)[place])
                .collect(joining(", "));
    String insert =
        "INSERT INTO @ VALUES (#1, %s); INSERT INTO @ VALUES (#2, %s)"
            .formatted(part.apply(1), part.apply(2));
    try (MySqlDatabase source = MySqlServer.shared().newDatabase()) {
      Consumer<String> onBoth =
          statements ->
              source.execute(
                  "SET sql_mode = 'ANSI_QUOTES,STRICT_ALL_TABLES,ALLOW_INVALID_DATES'",
                  statements.replace("@", "keyed"),
                  statements.replace("@", "keyless"));
      onBoth.accept(
          "CREATE TABLE @ (id int, "
              + part.apply(0)
              + ") ROW_FORMAT = DYNAMIC;"
              + insert.replace("#", ""));
      source.execute(
          "ALTER TABLE keyed ADD PRIMARY KEY (id)",
          "CREATE TABLE words (a text, b varchar(9), n int, PRIMARY KEY (b, a(9))) COLLATE utf8mb4_0900_ai_ci",
          "INSERT INTO words VALUES ('a', 'b', 1), (repeat('x', 2000), 'b', 2)");
      Replication replication =
          MiniFlink.replication(source.address(), target.address())
              .tables(source.name() + ".*")
              .once()
              .build();
      replication.run();
      assertSameTables(source);

      onBoth.accept(
          insert.replace("#", "1")
              + "; DELETE FROM @ WHERE id = 1; UPDATE @ SET id = 3 WHERE id = 2");
      source.execute("UPDATE words SET a = 'Á' WHERE n = 1; UPDATE words SET n = 3 WHERE n = 2");
      replication.run();
      assertSameTables(source);
    }
  }

  private void assertSameTables(MySqlDatabase source) {
    for (String table : List.of("keyed", "keyless", "words")) {
      String columns =
          """
          SELECT column_name, column_type, collation_name, is_nullable FROM information_schema.columns
          WHERE table_schema = database() AND table_name = '%s'
          """
              .formatted(table);
      assertThat(lines(target, columns)).isEqualTo(lines(source, columns));
      String query =
          source.rows(columns).stream()
              .map(
                  column ->
                      String.format(
                          column.get(1).startsWith("float")
                              ? "CAST(%s AS DOUBLE)"
                              : "hex(left(CAST(%1$s AS BINARY), 99)), length(%1$s)",
                          column.get(0)))
              .collect(joining(", ", "SELECT ", " FROM " + table));
      assertThat(lines(target, query)).as(table).isEqualTo(lines(source, query));
    }
  }

  @Test
  void theSinkOfTheTableApiKeepsAQuerysResultAcrossFailures() {
    try (TestDatabase source = PostgresServer.source().newDatabase()) {
      source.execute(
          "CREATE TABLE t (n int); ALTER TABLE t REPLICA IDENTITY FULL; INSERT INTO t VALUES (1), (1), (2)");
      TableEnvironment flink =
          TableEnvironment.create(
              Configuration.fromMap(
                  Map.of(
                      "parallelism.default",
                      "2",
                      "execution.checkpointing.interval",
                      "50ms",
                      "restart-strategy.type",
                      "fixed-delay",
                      "restart-strategy.fixed-delay.attempts",
                      "50",
                      "restart-strategy.fixed-delay.delay",
                      "20ms")));
      String declare =
          "CREATE TABLE %1$s (%2$s) WITH ('connector' = 'tablestream', 'url' = '%3$s', 'table' = '%1$s')";
      flink.executeSql(declare.formatted("t", "n INT", source.address()));
      flink.executeSql(declare.formatted("counts", "n INT, times BIGINT", target.address()));
      CompletableFuture<Void> inLoad = points.failOnceAt(FailurePoint.PROGRESS_MOVED);
      JobClient job =
          flink
              .executeSql("INSERT INTO counts SELECT n, count(*) FROM t GROUP BY n")
              .getJobClient()
              .orElseThrow();
      try {
        MiniFlink.eventually(
            job, () -> assertThat(lines(target, "SHOW TABLES")).contains("counts"));
        assertThat(inLoad).isDone();
        assertThat(lines(target, "SELECT * FROM counts")).containsExactly("1|2", "2|1");

        CompletableFuture<Void> afterCommit = points.failOnceAt(FailurePoint.AFTER_COMMIT);
        source.execute("DELETE FROM t WHERE n = 1; INSERT INTO t VALUES (2)");
        MiniFlink.eventually(job, () -> assertThat(afterCommit).isDone());
        source.execute("INSERT INTO t VALUES (3)");
        MiniFlink.eventually(
            job,
            () -> assertThat(lines(target, "SELECT * FROM counts")).containsExactly("2|2", "3|1"));
      } finally {
        job.cancel()
            .thenCompose(asked -> job.getJobExecutionResult())
            .handle((done, failure) -> true)
            .join();
      }
    }
  }
}
