package io.tablestream.e2e.connector;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tablestream.internal.support.FailurePoint;
import io.tablestream.jobs.Replication;
import io.tablestream.testkit.MiniFlink;
import io.tablestream.testkit.PostgresServer;
import io.tablestream.testkit.TestDatabase;
import io.tablestream.testkit.contract.DuckDbFixture;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.flink.core.execution.JobClient;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code 'connector' = 'tablestream'} as a sink. */
@Timeout(180)
class ConnectorSinkTest extends TableApi {
  private static final String ITEMS = "id INT PRIMARY KEY NOT ENFORCED, kind STRING, n INT";
  private static final List<FailurePoint> COMMIT_POINTS =
      List.of(
          FailurePoint.STAGE_WRITTEN,
          FailurePoint.PARTS_JOINED,
          FailurePoint.BEFORE_COMMIT,
          FailurePoint.PROGRESS_MOVED,
          FailurePoint.AFTER_COMMIT);

  @ParameterizedTest(name = "mini-batch {0}")
  @ValueSource(strings = {"false", "true"})
  @Tag("soak")
  void theResultsOfAStatementSetCommitTogetherAndEndExactAcrossFailures(String miniBatch) {
    tracked(
        "items",
        "id int PRIMARY KEY, kind text, n int UNIQUE",
        "SELECT i, nullif(i % 3, 0)::text, i FROM generate_series(1, 40) i");
    open(
        "parallelism.default", "3",
        "table.exec.mini-batch.enabled", miniBatch,
        "table.exec.mini-batch.allow-latency", "1h",
        "table.exec.mini-batch.size", "1000");
    from("items", ITEMS);
    into("even", ITEMS);
    into("by_n", "n INT PRIMARY KEY NOT ENFORCED, id INT");
    into("kinds", "kind STRING, items BIGINT, total INT");
    Map<String, String> queries =
        Map.of(
            "even", "SELECT * FROM items WHERE mod(n, 2) = 0",
            "by_n", "SELECT n, id FROM items",
            "kinds", "SELECT kind, count(*), sum(n) FROM items GROUP BY kind");
    CompletableFuture<Void> inLoad = points.failOnceAt(FailurePoint.RANGE_READ);
    JobClient job =
        start(
            queries.entrySet().stream()
                .map(query -> "INSERT INTO " + query.getKey() + " " + query.getValue() + ";")
                .collect(joining(" ", "EXECUTE STATEMENT SET BEGIN ", " END")));
    awaitResult(job, "kinds", queries.get("kinds"));
    assertThat(inLoad).isDone();

    Random random = new Random(1);
    AtomicInteger fresh = new AtomicInteger(100);
    for (FailurePoint point : COMMIT_POINTS) {
      CompletableFuture<Void> failed = points.failOnceAt(point);
      MiniFlink.eventually(
          job,
          () -> {
            source.execute(change(random, fresh));
            if (!target
                .value("SELECT (SELECT sum(n) FROM by_n) = (SELECT sum(total) FROM kinds)")
                .equals("t")) {
              throw new IllegalStateException("The tables show different commits of the source.");
            }
            assertThat(failed).isDone();
          });
    }
    queries.forEach((table, query) -> awaitResult(job, table, query));
  }

  /** One transaction that moves a value from row to row, changes a key, and replaces a row. */
  private static String change(Random random, AtomicInteger fresh) {
    return """
        DO $$ DECLARE a items; b items; BEGIN
          SELECT * INTO a FROM items ORDER BY id OFFSET %d LIMIT 1;
          SELECT * INTO b FROM items ORDER BY id OFFSET %d LIMIT 1;
          UPDATE items SET n = %3$d, kind = b.kind WHERE id = a.id;
          UPDATE items SET n = a.n, id = %3$d WHERE id = b.id;
          DELETE FROM items WHERE id = (SELECT min(id) FROM items);
          INSERT INTO items VALUES (b.id, a.kind, b.n);
        END $$
        """
        .formatted(random.nextInt(20), 20 + random.nextInt(20), fresh.incrementAndGet());
  }

  @Test
  void aJobGoesOnFromItsLatestSavepointIsRefusedAnOlderOneAndReplacesItsResultWithoutOne(
      @TempDir Path directory) {
    tracked("t", "n int", "VALUES (1), (1), (2)");
    JobClient first = counts();
    awaitRows(first, "counts", "(1,2)", "(2,1)");
    String savepoint = MiniFlink.stop(first, directory);

    source.execute("INSERT INTO t VALUES (2)");
    String loadedBy = target.value("SELECT xmin::text FROM counts WHERE n = 1");
    JobClient restored = counts("execution.state-recovery.path", savepoint);
    awaitRows(restored, "counts", "(1,2)", "(2,2)");
    assertThat(target.value("SELECT xmin::text FROM counts WHERE n = 1")).isEqualTo(loadedBy);
    MiniFlink.cancel(restored);

    assertThatThrownBy(() -> MiniFlink.end(counts("execution.state-recovery.path", savepoint)))
        .hasMessageFindingMatch("is not the one that the target|no longer holds the log");

    source.execute("DELETE FROM t WHERE n = 1");
    List<List<String>> duringLoad = new CopyOnWriteArrayList<>();
    points.onceAt(FailurePoint.RANGE_READ, () -> duringLoad.add(rows(target, "counts")));
    JobClient anew = counts();
    awaitRows(anew, "counts", "(2,2)");
    assertThat(duringLoad).containsExactly(List.of("(1,2)", "(2,2)"));
    MiniFlink.cancel(anew);

    Replication.builder()
        .from(source.address())
        .to(target.address())
        .tables("t")
        .name("sql-public.counts")
        .build()
        .drop();
    assertThat(heldInSource()).isEmpty();
  }

  private JobClient counts(String... options) {
    open(options);
    from("t", "n INT");
    into("counts", "n INT, times BIGINT");
    return start("INSERT INTO counts SELECT n, count(*) FROM t GROUP BY n");
  }

  @Test
  void aForeignSourceIsAppendedOnceAcrossFailuresAndAnOlderSavepointIsRefused(
      @TempDir Path directory) throws Exception {
    target.execute("CREATE TABLE lines (n int); INSERT INTO lines VALUES (0)");
    Path files = Files.createDirectory(directory.resolve("files"));
    List<String> expected = new ArrayList<>(List.of("(0)"));
    JobClient job = lines(files);
    for (FailurePoint point : COMMIT_POINTS) {
      CompletableFuture<Void> failed = points.failOnceAt(point);
      addLine(files, expected);
      MiniFlink.eventually(job, () -> assertThat(failed).isDone());
      awaitRows(job, "lines", expected.toArray(String[]::new));
    }
    String savepoint = MiniFlink.stop(job, directory);
    addLine(files, expected);
    JobClient restored = lines(files, "execution.state-recovery.path", savepoint);
    awaitRows(restored, "lines", expected.toArray(String[]::new));
    MiniFlink.cancel(restored);

    assertThatThrownBy(
            () -> MiniFlink.end(lines(files, "execution.state-recovery.path", savepoint)))
        .hasMessageContaining("is not the one that the target");
    assertThat(rows(target, "lines")).isEqualTo(expected);
  }

  private static void addLine(Path files, List<String> expected) throws Exception {
    int n = expected.size();
    Files.move(Files.writeString(files.resolve(".new"), n + "\n"), files.resolve("line" + n));
    expected.add("(" + n + ")");
  }

  private JobClient lines(Path files, String... options) {
    open(options);
    flink.executeSql(
        "CREATE TABLE files (n INT) WITH ('connector' = 'filesystem', 'format' = 'csv', 'source.monitor-interval' = '50ms', 'path' = '%s')"
            .formatted(files.toUri()));
    into("lines", "n INT");
    return start("INSERT INTO lines SELECT * FROM files");
  }

  @ParameterizedTest
  @ValueSource(strings = {"streaming", "batch"})
  void aJobThatEndsWithoutCheckpointsCommitsOnceThoughItFailsAfterwards(
      String mode, @TempDir Path directory) throws Exception {
    DuckDbFixture duck = new DuckDbFixture(directory.resolve("out.duckdb"));
    Path file = Files.writeString(directory.resolve("in.csv"), "1\n1\n");
    open("execution.runtime-mode", mode, "execution.checkpointing.interval", "");
    flink.executeSql(
        "CREATE TABLE lines (n INT) WITH ('connector' = 'filesystem', 'format' = 'csv', 'path' = '%s')"
            .formatted(file.toUri()));
    declare("numbers", "n INT", duck.address(), "Numbers");

    CompletableFuture<Void> failed = points.failOnceAt(FailurePoint.AFTER_COMMIT);
    run("INSERT INTO numbers SELECT * FROM lines");
    run("INSERT INTO numbers VALUES (2)");

    assertThat(failed).isDone();
    assertThat(duck.lines("SELECT * FROM numbers")).containsExactly("1", "1", "2");
  }

  @Test
  @Tag("soak")
  void constantRowsCountOnceAfterARestoreFromTheFirstCheckpoint() {
    tracked("t", "n int", "VALUES (1)");
    open();
    from("t", "n INT");
    into("copy", "n INT");
    CompletableFuture<Void> failed = points.failOnceAt(FailurePoint.AFTER_COMMIT);
    JobClient job = start("INSERT INTO copy SELECT n FROM t UNION ALL VALUES (0)");
    MiniFlink.eventually(job, () -> assertThat(failed).isDone());
    source.execute("INSERT INTO t VALUES (2)");
    MiniFlink.eventually(job, () -> assertThat(rows(target, "copy")).contains("(2)"));

    assertThat(rows(target, "copy")).containsExactly("(0)", "(1)", "(2)");
  }

  @Test
  void aResultReplacesOnlyItsOwnRowsUnlessReloadSaysSo() {
    tracked("a", "n int", "VALUES (1)");
    tracked("b", "n int", "VALUES (2)");
    target.execute("CREATE TABLE copy (n int); INSERT INTO copy VALUES (9)");
    open("execution.runtime-mode", "batch");
    from("a", "n INT");
    from("b", "n INT");
    into("copy", "n INT");

    assertThatThrownBy(() -> run("INSERT INTO copy SELECT * FROM a"))
        .hasMessageContainingAll("public.copy already holds rows", "'reload' = 'true'");
    run("INSERT INTO copy /*+ OPTIONS('reload' = 'true') */ SELECT a.n + b.n FROM a, b");
    run("INSERT INTO copy SELECT a.n - b.n FROM a, b");
    assertThatThrownBy(() -> run("INSERT INTO copy SELECT * FROM b"))
        .hasMessageContaining("already holds rows");

    assertThat(rows(target, "copy")).containsExactly("(-1)");
    run("INSERT OVERWRITE copy SELECT * FROM b");
    assertThat(rows(target, "copy")).containsExactly("(2)");
    assertThat(heldInSource()).isEmpty();
  }

  @Test
  void theFirstResultOfTwoDatabasesWaitsForBothLoadsAndASourceThatHasEndedIsNotReadAgain() {
    tracked("t", "n int", "VALUES (1)");
    try (TestDatabase other = PostgresServer.source().newDatabase()) {
      other.execute("CREATE TABLE t (n int PRIMARY KEY); INSERT INTO t VALUES (2)");
      open();
      from("t", "n INT");
      declare("u", "n INT PRIMARY KEY NOT ENFORCED", other.address(), "t", "once=true");
      into("both_tables", "n INT");
      List<List<String>> first = new CopyOnWriteArrayList<>();
      points.onceAt(FailurePoint.AFTER_COMMIT, () -> first.add(rows(target, "both_tables")));
      JobClient job = start("INSERT INTO both_tables SELECT * FROM t UNION ALL SELECT * FROM u");
      MiniFlink.eventually(job, () -> assertThat(first).isNotEmpty());
      assertThat(first).containsExactly(List.of("(1)", "(2)"));

      CompletableFuture<Void> failed = points.failOnceAt(FailurePoint.LOG_READ);
      source.execute("INSERT INTO t VALUES (3)");
      awaitRows(job, "both_tables", "(1)", "(2)", "(3)");
      assertThat(failed).isDone();
      MiniFlink.cancel(job);
    }
  }

  @Test
  void everyTypeArrivesExactlyAndATextGoesIntoTheTargetsOwnType() {
    String columns =
        "a boolean, b smallint, c bigint, d real, e float8, f numeric(20,4), g bytea, h date, i time(3), j timestamp, k timestamptz, \"L\" uuid, m jsonb, n int[], o varchar(5)";
    tracked(
        "t",
        columns,
        """
        VALUES (true, -1, 9007199254740993, 0.1, 'NaN', 1234567890123456.789, '\\x00ff', '0001-01-01',
          '23:59:59.999', '9999-12-31 23:59:59.999999', '1969-12-31 23:59:59.000001+00',
          gen_random_uuid(), '{"k": 9007199254740993}', '{1,NULL}', 'ä\t''\\'), (%s)
        """
            .formatted(String.join(", ", Collections.nCopies(15, "NULL"))));
    target.execute("CREATE TABLE \"Copy\" (" + columns + ")");
    String declared =
        "a BOOLEAN, b SMALLINT, c BIGINT, d FLOAT, e DOUBLE, f DECIMAL(20, 4), g BYTES, h DATE, i TIME(3), j TIMESTAMP(6), k TIMESTAMP_LTZ(6), l STRING, m STRING, n STRING, o STRING";
    open();
    from("t", declared, "once=true");
    into("copy", declared);

    run("INSERT INTO copy SELECT * FROM t");

    assertThat(rows(target, "\"Copy\"")).hasSize(2).isEqualTo(rows(source, "t"));
  }

  @Test
  void aRetractionThatMatchesNoRowIsNeverPassedOver() {
    tracked("t", "n int", "VALUES (1)");
    open();
    from("t", "n INT, __commit_version BIGINT METADATA");
    into("copy", "n INT, noise DOUBLE");
    assertThatThrownBy(() -> run("INSERT INTO copy SELECT * FROM t"))
        .hasMessageContainingAll("reads metadata of public.t", "'mode' = 'append'");

    JobClient job = start("INSERT INTO copy SELECT n, rand() FROM t");
    MiniFlink.eventually(job, () -> assertThat(rows(target, "copy")).hasSize(1));
    source.execute("DELETE FROM t");
    assertThatThrownBy(() -> MiniFlink.end(job))
        .hasMessageContaining("retracts a row that the target table");
  }

  @Test
  void aJoinByKeyWithAFurtherConditionIsRefusedWhereFlinkWouldNotRetractItsRows() {
    tracked("stock", "id int PRIMARY KEY, n int", "VALUES (1, 5), (2, 5)");
    tracked("limits", "k int PRIMARY KEY, m int", "VALUES (1, 1), (2, 1)");
    open();
    from("stock", "id INT PRIMARY KEY NOT ENFORCED, n INT");
    from("limits", "k INT PRIMARY KEY NOT ENFORCED, m INT");
    into("plenty", "id INT PRIMARY KEY NOT ENFORCED, n INT");
    String joined = "INSERT INTO plenty SELECT id, n FROM stock JOIN limits ON id = k";

    assertThat(flink.explainSql(joined)).contains("Join");
    assertThatThrownBy(() -> start(joined + " WHERE n > m"))
        .hasStackTraceContaining("stops meeting the join's condition ((id = k) AND (n > m))");

    into("plenty", "id INT, n INT PRIMARY KEY NOT ENFORCED");
    assertThat(flink.explainSql(joined + " WHERE n > m")).contains("upsertMaterialize=[true]");

    into("plenty", "id INT, n INT");
    JobClient job = start(joined + " WHERE n > m");
    awaitRows(job, "plenty", "(1,5)", "(2,5)");
    source.execute("UPDATE stock SET n = 0 WHERE id = 1");
    awaitRows(job, "plenty", "(2,5)");
  }

  @Test
  @Tag("soak")
  void aNewerJobStopsTheOlderAndNoOtherMayAddToItsResult() {
    tracked("t", "n int", "VALUES (1)");
    JobClient older = counts();
    awaitRows(older, "counts", "(1,1)");
    JobClient newer = counts();
    assertThatThrownBy(() -> MiniFlink.end(older)).hasMessageContaining("Another run");
    source.execute("INSERT INTO t VALUES (1)");
    awaitRows(newer, "counts", "(1,2)");

    assertThatThrownBy(
            () -> run("INSERT INTO counts /*+ OPTIONS('name' = 'other') */ VALUES (7, 7)"))
        .hasMessageContaining("sql-public.counts");
    source.execute("ALTER TABLE t ADD COLUMN m int", "INSERT INTO t VALUES (1)");
    awaitRows(newer, "counts", "(1,3)");
    source.execute("ALTER TABLE t DROP n, ADD n int", "INSERT INTO t (n) VALUES (1)");
    assertThatThrownBy(() -> MiniFlink.end(newer)).hasMessageContaining("public.t");
    assertThat(rows(target, "counts")).containsExactly("(1,3)");
  }

  @Test
  void aJobThatCouldShowATornStateIsRefused() {
    tracked("t", "n int", "VALUES (1)");
    assertThatThrownBy(() -> counts("execution.checkpointing.unaligned.enabled", "true"))
        .hasStackTraceContaining("naligned");
    assertThatThrownBy(() -> counts("execution.checkpointing.mode", "AT_LEAST_ONCE"))
        .hasStackTraceContaining("execution.checkpointing.mode");
    open();
    from("t", "n INT");
    assertThatThrownBy(
            () -> run("SELECT * FROM t UNION ALL SELECT * FROM t /*+ OPTIONS('once' = 'true') */"))
        .hasMessageContaining("differ in the option 'once'");
  }

  @Test
  void aHistoryIsNotReplacedByAJobThatHasForgottenItsSavepoint() {
    tracked("t", "n int", "VALUES (1)");
    open();
    from("t", "n INT, __change_type STRING METADATA", "mode=append");
    into("history", "n INT, what STRING");
    JobClient job = start("INSERT INTO history SELECT * FROM t");
    awaitRows(job, "history", "(1,INSERT)");

    assertThatThrownBy(() -> run("INSERT INTO history SELECT * FROM t"))
        .hasMessageContaining("already holds rows");
    source.execute("DELETE FROM t");
    awaitRows(job, "history", "(1,DELETE)", "(1,INSERT)");
  }
}
