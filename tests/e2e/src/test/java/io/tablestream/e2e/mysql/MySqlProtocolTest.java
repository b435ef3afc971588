package io.tablestream.e2e.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import io.tablestream.TableName;
import io.tablestream.internal.edit.Fit;
import io.tablestream.internal.model.Column;
import io.tablestream.internal.model.Columns;
import io.tablestream.internal.model.Kind;
import io.tablestream.internal.model.Order;
import io.tablestream.internal.model.Table;
import io.tablestream.internal.spi.Progress;
import io.tablestream.internal.spi.StageRow;
import io.tablestream.internal.spi.Staged;
import io.tablestream.internal.support.FailurePoint;
import io.tablestream.internal.support.Fatal;
import io.tablestream.internal.support.Retry;
import io.tablestream.jdbc.internal.Sql;
import io.tablestream.testkit.FailurePoints;
import io.tablestream.testkit.MySqlDatabase;
import io.tablestream.testkit.MySqlServer;
import java.io.IOException;
import java.sql.Connection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What MySQL does otherwise than other targets: DDL that commits, databases, rights and values. */
@Timeout(120)
class MySqlProtocolTest {
  private static final Column ID = Columns.of("id", Kind.INTEGER);
  private static final Table FRESH = TargetRig.table("fresh", ID);
  private static final Table OLD = TargetRig.table("old", ID);

  @RegisterExtension final FailurePoints points = new FailurePoints();

  private final MySqlDatabase database = MySqlServer.shared().newDatabase();

  @AfterEach
  void dropDatabase() {
    database.close();
  }

  private List<String> lines(String query) {
    return database.rows(query).stream().map(row -> String.join("|", row)).sorted().toList();
  }

  private List<String> tables(String like) {
    return lines(
        "SELECT table_name FROM information_schema.tables WHERE table_schema = database() AND table_name LIKE '"
            + like
            + "'");
  }

  private static void loadBoth(TargetRig rig, String id) {
    rig.begin();
    rig.prepare(FRESH, OLD);
    assertThat(rig.commit(rig.load(FRESH, id), rig.load(OLD, id))).isTrue();
  }

  @Test
  @Tag("soak")
  void aClientThatDiesAfterAnyStatementThatCommitsLeavesALoadWholeOrAbsent() throws IOException {
    int statements = 0;
    Set<List<String>> states = new HashSet<>();
    for (boolean tripped = true; tripped; ) {
      tables("%").forEach(table -> database.execute("DROP TABLE " + table));
      database.execute("CREATE TABLE old (id int PRIMARY KEY); INSERT INTO old VALUES (0)");
      try (Tripwire wire = new Tripwire(database, ++statements);
          TargetRig dying = new TargetRig(wire.address())) {
        Throwable failure = catchThrowable(() -> loadBoth(dying, "1"));
        tripped = wire.tripped();
        assertThat(failure != null).as("%s", failure).isEqualTo(tripped);
      }
      await()
          .pollDelay(Duration.ZERO)
          .pollInterval(Duration.ofMillis(5))
          .until(
              () ->
                  lines("SELECT id FROM information_schema.processlist WHERE db = database()")
                          .size()
                      == 1);
      try (TargetRig next = new TargetRig(database.address())) {
        Progress progress = next.target.progress("r");
        states.add(
            List.of(
                "moved " + (progress != null && !progress.position().isNone()),
                "old " + lines("SELECT id FROM old"),
                "fresh " + (tables("fresh").isEmpty() ? "absent" : lines("SELECT id FROM fresh"))));
        loadBoth(next, "2");
      }
      assertThat(lines("SELECT * FROM old, fresh")).containsExactly("2|2");
      assertThat(tables("_tablestream_r%")).as("the two stages alone").hasSize(2);
    }

    assertThat(statements).isGreaterThan(10);
    assertThat(states)
        .containsExactlyInAnyOrder(
            List.of("moved false", "old [0]", "fresh absent"),
            List.of("moved true", "old [1]", "fresh [1]"));
  }

  @ParameterizedTest(name = "its name stays taken: {0}")
  @ValueSource(booleans = {false, true})
  void aLoadThatIsCommittedButNotRenamedAppearsAtTheNextStartUnlessItsNameIsTaken(boolean taken) {
    try (TargetRig first = new TargetRig(database.address())) {
      first.begin();
      first.prepare(FRESH);
      points.onceAt(
          FailurePoint.PROGRESS_MOVED,
          () -> database.execute("CREATE TABLE fresh AS SELECT 7 AS id"));
      assertThatThrownBy(() -> first.commit(first.load(FRESH, "1")))
          .hasMessageContaining("already exists");
    }
    if (!taken) {
      database.execute("DROP TABLE fresh");
    }
    try (TargetRig next = new TargetRig(database.address())) {
      Progress.OfTable known = next.begin().tables().get(FRESH.name());

      assertThat(lines("SELECT id FROM fresh")).containsExactly(taken ? "7" : "1");
      assertThat(known.shape()).isEqualTo(taken ? null : "shape");
      assertThat(known.loadedFence()).isEqualTo(taken ? 0 : 1);
    }
  }

  @Test
  void theServerBearsSilenceForAMinuteInsideACommitAndForEverBetweenTwo() {
    String limits =
        """
        SELECT DISTINCT variable_value FROM performance_schema.variables_by_thread
        JOIN performance_schema.threads USING (thread_id)
        WHERE processlist_db = database() AND processlist_id <> connection_id()
          AND variable_name = 'wait_timeout' AND variable_value <> @@global.wait_timeout
        """;
    List<String> seen = new ArrayList<>();
    points.onceAt(FailurePoint.FENCE_CHECKED, () -> seen.addAll(lines(limits)));
    try (TargetRig rig = new TargetRig(database.address())) {
      loadBoth(rig, "1");

      assertThat(seen).containsExactly("60");
      assertThat(lines(limits)).containsExactly("2147483");
    }
  }

  @Test
  @Tag("soak")
  void aRunThatFallsSilentInsideACommitLosesItsLocksToTheNext() {
    points.onceAt(
        FailurePoint.PROGRESS_MOVED,
        () -> {
          try (TargetRig next = new TargetRig(database.address())) {
            loadBoth(next, "2");
          }
        });
    try (TargetRig silent = new TargetRig(database.address())) {
      assertThatThrownBy(() -> loadBoth(silent, "1")).isInstanceOf(Retry.class);
    }

    assertThat(lines("SELECT id FROM fresh")).containsExactly("2");
  }

  @Test
  void aNewRunWaitsForTheDdlOfAnOlderOneWhichThenChangesNothing() throws Exception {
    try (TargetRig older = new TargetRig(database.address());
        Connection reader = database.connect()) {
      older.begin();
      older.prepare(FRESH);
      Staged late = older.load(FRESH, "1");
      reader.setAutoCommit(false);
      new Sql(reader).texts("SELECT id FROM " + tables("%load%").get(0));
      older.begin();
      CompletableFuture<Void> preparing =
          CompletableFuture.runAsync(() -> older.prepare(FRESH), work -> new Thread(work).start());
      awaitSession("Waiting for table metadata lock");
      try (TargetRig newer = new TargetRig(database.address())) {
        CompletableFuture<Progress> claiming =
            CompletableFuture.supplyAsync(newer::begin, work -> new Thread(work).start());
        await().until(() -> claiming.isDone() || hasSession("User lock"));
        assertThat(claiming).isNotDone();
        reader.commit();
        CompletableFuture.allOf(preparing, claiming).join();
        newer.prepare(FRESH);
        Staged loaded = newer.load(FRESH, "2");

        assertThatThrownBy(() -> older.prepare(FRESH)).hasMessageContaining("has taken over");
        assertThatThrownBy(() -> older.commit(late)).hasMessageContaining("has taken over");
        assertThat(newer.commit(loaded)).isTrue();
      }
    }
    assertThat(lines("SELECT id FROM fresh")).containsExactly("2");
  }

  private boolean hasSession(String state) {
    return lines(
            "SELECT coalesce(state, '') FROM information_schema.processlist WHERE db = database()")
        .contains(state);
  }

  private void awaitSession(String state) {
    await().pollDelay(Duration.ZERO).until(() -> hasSession(state));
  }

  @Test
  void aUserWithRightsOnOneDatabaseWorksThereApartFromAnother() {
    String user = "writer_" + database.name();
    database.execute(
        "CREATE USER %1$s; GRANT SELECT, INSERT ON %2$s.* TO %1$s"
            .formatted(user, database.name()));
    try (MySqlDatabase other = MySqlServer.shared().newDatabase()) {
      try (TargetRig elsewhere = new TargetRig(other.address())) {
        loadBoth(elsewhere, "7");
      }
      try (TargetRig lacking = new TargetRig(database.address(user, ""))) {
        Matcher grant =
            Pattern.compile("GRANT UPDATE, DELETE, CREATE, .*;")
                .matcher(lacking.findings(FRESH).toString());
        assertThat(grant.find()).as("%s", lacking.findings(FRESH)).isTrue();
        database.execute(grant.group());
      }
      try (TargetRig rig = new TargetRig(database.address(user, ""));
          TargetRig beyond = new TargetRig(database.address(user, ""), other.name())) {
        assertThat(rig.findings(FRESH)).isEmpty();
        assertThat(beyond.findings(FRESH))
            .singleElement()
            .asString()
            .contains("lacks a right on `" + other.name());
        loadBoth(rig, "1");
        assertThat(rig.run.fence()).isEqualTo(1);
      }
      assertThat(lines("SELECT * FROM fresh, " + other.name() + ".fresh AS o"))
          .containsExactly("1|7");
    }
  }

  @Test
  void tablesThatWouldLoseOrBendRowsAreRefusedAtTheStart() {
    database.execute(
        """
        CREATE TABLE padded (id varchar(9) COLLATE utf8mb4_bin PRIMARY KEY);
        CREATE TABLE plain (id int PRIMARY KEY) ENGINE = MyISAM;
        CREATE TABLE typed (id int unsigned PRIMARY KEY, doc json, word text CHARSET latin1, c char(9) CHARSET utf8mb4, d double(9,2));
        CREATE TABLE watched (id int PRIMARY KEY);
        CREATE TRIGGER one BEFORE INSERT ON watched FOR EACH ROW SET @seen = 1
        """);
    try (TargetRig rig = new TargetRig(database.address())) {
      List<String> found =
          rig.findings(
              TargetRig.table("padded", Columns.of("id", Kind.TEXT)),
              TargetRig.table("plain", ID),
              TargetRig.table(
                  "typed",
                  ID,
                  Columns.of("doc", Kind.JSON),
                  Columns.of("word", Kind.TEXT),
                  Columns.of("c", Kind.TEXT, 9, 0),
                  Columns.of("d", Kind.DOUBLE)),
              TargetRig.table("watched", ID),
              TargetRig.table("_tablestream_progress", ID),
              TargetRig.table(
                  "twins", ID, Columns.of("ID", Kind.TEXT), Columns.of("😀", Kind.TEXT)));

      assertThat(found).hasSize(11);
      assertThat(found.toString())
          .contains(
              "padded takes texts for equal",
              "stored by MyISAM",
              "is int unsigned",
              "is json",
              "latin1",
              "is char(9)",
              "is double(9,2)",
              "MODIFY `doc` longtext",
              "triggers of",
              "TableStream's own tables",
              "cannot tell apart",
              "beyond U+FFFF");
    }
  }

  @Test
  void aValueThatMySqlCannotHoldIsAnErrorThatNamesTableColumnAndKey() {
    database.execute(
        """
        CREATE TABLE t (id int PRIMARY KEY, d double, n decimal(5,2), day date, ts timestamp(6) NULL,
          word varchar(3), small tinytext, y longblob) CHARSET utf8mb4
        """);
    Table table =
        TargetRig.table(
            "t",
            ID,
            Columns.of("d", Kind.DOUBLE),
            Columns.of("n", Kind.DECIMAL, 5, 2),
            Columns.of("day", Kind.DATE),
            Columns.of("ts", Kind.TIMESTAMPTZ),
            Columns.of("word", Kind.TEXT),
            Columns.of("small", Kind.TEXT),
            Columns.of("y", Kind.BYTES));
    database.execute("SET GLOBAL max_allowed_packet = 65536");
    TargetRig small;
    try {
      small = new TargetRig(database.address());
    } finally {
      database.execute("SET GLOBAL max_allowed_packet = DEFAULT");
    }
    try (TargetRig rig = small) {
      assertThat(rig.findings(table)).isEmpty();
      rig.begin();
      rig.prepare(table);
      for (String unfit :
          List.of(
              "d=NaN",
              "d=-Infinity",
              "n=NaN",
              "day=infinity",
              "day=-infinity",
              "day=0044-03-15 BC",
              "day=10000-01-01",
              "ts=2038-01-19 03:14:08+00",
              "ts=1970-01-01 00:00:00.5+00",
              "word=abc ",
              "small=" + "é".repeat(128),
              "y=\\x" + "00".repeat(65536))) {
        String[] parts = unfit.split("=", 2);
        String[] row = new String[table.columns().size()];
        row[0] = "42";
        row[table.indexOf(parts[0])] = parts[1];
        for (ThrowingCallable write :
            List.<ThrowingCallable>of(
                () -> rig.load(table, row), () -> rig.stage(table, written(1, row)))) {
          assertThatThrownBy(write)
              .isInstanceOf(Fatal.class)
              .hasMessageContainingAll(
                  "s.t." + parts[0],
                  "id = 42",
                  Fit.show(parts[1]),
                  parts[0].equals("y") ? "max_allowed_packet" : "--replace-unfit");
        }
      }
      Staged loaded =
          rig.load(
              table,
              "0",
              null,
              null,
              "0001-01-01",
              "2038-01-19 03:14:07.999999+00",
              "😀😀 ",
              null,
              null);
      StageRow[] large =
          IntStream.rangeClosed(1, 9)
              .mapToObj(
                  i ->
                      written(
                          i,
                          "" + i,
                          null,
                          null,
                          null,
                          null,
                          null,
                          null,
                          "\\x" + "ff".repeat(7000 * i)))
              .toArray(StageRow[]::new);
      rig.commit(loaded.plus(rig.stage(table, large)));
    }
    assertThat(lines("SELECT CAST(day AS CHAR), CAST(ts AS CHAR), word FROM t WHERE id = 0"))
        .containsExactly("0001-01-01|2038-01-19 03:14:07.999999|😀😀 ");
    assertThat(lines("SELECT count(*) FROM t WHERE length(y) = 7000 * id")).containsExactly("9");
  }

  private static StageRow written(long order, String... values) {
    return new StageRow(StageRow.Action.WRITE, TargetRig.row(values), new Order(1, order), 0, null);
  }

  @Test
  void aTextKeyHoldsWhatAnIndexDoesAndALongerOneIsNamed() {
    Table table =
        new Table(
            new TableName("s", "t"),
            List.of(Columns.of("a", Kind.TEXT), ID, Columns.of("b", Kind.BYTES)),
            List.of(1, 0, 2),
            false,
            "other",
            1,
            false);
    String longest = "😀".repeat(383);
    try (TargetRig rig = new TargetRig(database.address())) {
      rig.begin();
      rig.prepare(table);
      assertThatThrownBy(() -> rig.load(table, longest + " ", "1", "\\x"))
          .hasMessageContainingAll("varchar(383)", "s.t.a", "id = 1");
      rig.commit(rig.load(table, longest, "1", "\\x" + "00".repeat(1534)));

      assertThat(rig.findings(table)).isEmpty();
    }
    assertThat(lines("SELECT a, length(b) FROM t")).containsExactly(longest + "|1534");
  }

  @Test
  void aRowWithNoKeyGoesOnceAndItsEqualsKeepTheTargetsOwnValues() {
    database.execute("CREATE TABLE t (own int AUTO_INCREMENT PRIMARY KEY, r float)");
    Table table =
        new Table(
            new TableName("s", "t"),
            List.of(Columns.of("r", Kind.REAL)),
            List.of(),
            false,
            "other",
            1,
            false);
    try (TargetRig rig = new TargetRig(database.address())) {
      rig.begin();
      rig.prepare(table);
      rig.commit(rig.load(table, "1.0000001"));
      database.execute(
          "DELETE FROM t; INSERT INTO t VALUES (11, 1), (12, 1.0000001), (13, 1.0000001), (14, 1)");
      rig.commit(
          rig.stage(
              table,
              new StageRow(
                  StageRow.Action.REMOVE, TargetRig.row("1.0000001"), new Order(1, 1), 0, null)));
    }
    assertThat(lines("SELECT own IN (12, 13), r > 1 FROM t")).containsExactly("0|0", "0|0", "1|1");
  }

  @Test
  void foreignKeysOfTheTargetNeitherRefuseAnOrderNorCascade() {
    database.execute(
        """
        CREATE TABLE old (id int PRIMARY KEY, u int UNIQUE);
        CREATE TABLE fresh (id int PRIMARY KEY, FOREIGN KEY (id) REFERENCES old (id) ON DELETE CASCADE)
        """);
    Table parent = TargetRig.table("old", ID, Columns.of("u", Kind.INTEGER));
    try (TargetRig rig = new TargetRig(database.address())) {
      rig.begin();
      rig.prepare(FRESH, parent);
      rig.commit(rig.load(FRESH, "1"), rig.load(parent, "1", "1"));
      rig.commit(rig.stage(parent, written(1, "1", "2")));
    }
    assertThat(lines("SELECT * FROM old JOIN fresh USING (id)")).containsExactly("1|2");
  }
}
