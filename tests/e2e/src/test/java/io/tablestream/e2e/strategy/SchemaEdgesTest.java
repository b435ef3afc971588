package io.tablestream.e2e.strategy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tablestream.testkit.contract.KafkaTargetFixture;
import io.tablestream.testkit.contract.PostgresTargetFixture;
import io.tablestream.testkit.contract.Rig;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Schema changes that meet a strategy, a user's own objects, awkward values, or Kafka. */
@Tag("soak")
class SchemaEdgesTest extends WithSchemaChanges {
  private static final String RENAME_AND_ADD =
      "ALTER TABLE t RENAME id TO k; ALTER TABLE t RENAME a TO n; ALTER TABLE t ADD c int DEFAULT 7;";

  @ParameterizedTest
  @EnumSource
  void oldRowsGetADefaultOfAnyTypeExactly(Database database) {
    open(database, "strategy=merge");
    once();
    once(
        """
        ALTER TABLE t ADD "Se""lect" text DEFAULT E'it''s \\\\ {d ?} \\U0001F600\\n', ADD empty text DEFAULT '',
          ADD short varchar(9) DEFAULT 'NULL', ADD bytes bytea DEFAULT '\\x00ff27', ADD yes boolean DEFAULT true,
          ADD single real DEFAULT 16777215, ADD dbl float8 DEFAULT 0.30000000000000004,
          ADD dec numeric(30, 10) DEFAULT -12345678901234567890.0123456789, ADD big numeric DEFAULT 1e45,
          ADD instant timestamptz DEFAULT now(), ADD wall timestamp DEFAULT '2026-03-29 02:30:00.000001',
          ADD clock time DEFAULT '23:59:59.999999', ADD doc jsonb DEFAULT '{"k": 9007199254740993}',
          ADD u uuid DEFAULT 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', ADD list text[] DEFAULT ARRAY['x,y', NULL],
          ADD padded char(4) DEFAULT 'a', ADD nothing int
        """,
        "INSERT INTO t (id, a, gone, empty) VALUES (3, 0, 0, NULL)");
    assertThat(rig.notices()).noneMatch(notice -> notice.contains("loaded again"));
    assertEqual(comparison());
    rig.target().execute("INSERT INTO public.t (id, a, gone) VALUES (4, 0, 0)");
    assertThat(rig.target().lines("SELECT short, bytes FROM public.t WHERE id = 4"))
        .containsExactly("<null>|<null>");
  }

  @Test
  void aDefaultThatTheTargetCannotHoldIsRefusedOrReplaced() {
    open(Database.MYSQL, "strategy=merge");
    once();
    assertThatThrownBy(() -> once("ALTER TABLE t ADD c date DEFAULT 'infinity'"))
        .hasMessageContainingAll("'infinity'", "public.t.c", "--replace-unfit");
    assertThat(columns()).isEqualTo("id|a|b|gone");
    replication().replaceUnfit("public.t.c", "9999-12-31").once().build().run();
    assertHolds("id|a|b|gone|c", "1|10|x|5|9999-12-31", "2|20|y|6|9999-12-31");
  }

  @ParameterizedTest
  @EnumSource
  void aHistoryKeepsItsVersionsAndIsLoadedOnlyOnRequest(Database database) {
    open(database, "strategy=history on_schema_change=sync_all_columns");
    String versions =
        "SELECT k, n, c, CASE WHEN is_current THEN 'now' ELSE 'then' END FROM public.t";
    once();
    once("UPDATE t SET a = 11 WHERE id = 1", RENAME_AND_ADD, "UPDATE t SET c = 8 WHERE k = 2");
    assertThat(rig.target().lines(versions))
        .containsExactly("1|10|7|then", "1|11|7|now", "2|20|7|then", "2|20|8|now");

    assertThatThrownBy(
            () ->
                once(
                    "ALTER TABLE t ALTER n TYPE bigint, ALTER gone TYPE date USING DATE '2020-01-01' + k, DROP b"))
        .hasMessageContaining("--reload");
    replication().reload("t").once().build().run();
    assertThat(rig.target().lines("SELECT k, n, gone_old, gone FROM public.t"))
        .containsExactly(
            "1|10|5|<null>",
            "1|11|5|<null>",
            "1|11|<null>|2020-01-02",
            "2|20|6|<null>",
            "2|20|6|<null>",
            "2|20|<null>|2020-01-03");
    assertEqual(comparison());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "strategy=append",
        "strategy=soft_delete",
        "strategy=delete+insert",
        "strategy=insert_overwrite partition_by=b",
        "sequence_by=gone"
      })
  void everyStrategyGoesOnAcrossAChange(String strategy) {
    open(Database.values()[strategy.length() % Database.values().length], strategy);
    rig.source().execute("DROP TABLE mark");
    once();
    once("DELETE FROM t WHERE id = 2");
    once(RENAME_AND_ADD, "INSERT INTO t VALUES (3, 30, 'z', 7, 8)");
    once("INSERT INTO t VALUES (2, 21, 'y', 0, 9)");
    assertThat(rig.notices()).noneMatch(notice -> notice.contains("loaded again"));
    List<String> rows = rig.target().lines("SELECT k, n, c FROM public.t");
    if (strategy.startsWith("sequence_by")) {
      assertThat(rows)
          .as("a deleted key's sequence outlives its name")
          .containsExactly("1|10|7", "3|30|8");
    } else {
      assertThat(rows)
          .contains("1|10|7", "2|21|9", "3|30|8")
          .hasSize(strategy.endsWith("append") ? 5 : 3);
    }
  }

  @ParameterizedTest
  @EnumSource
  void aKeyMayGoAndComeBack(Database database) {
    open(database, "strategy=merge");
    once("ALTER TABLE t REPLICA IDENTITY FULL");
    once("ALTER TABLE t DROP CONSTRAINT t_pkey", "INSERT INTO t SELECT * FROM t WHERE id = 1");
    once("ALTER TABLE t ADD c int DEFAULT 7", "DELETE FROM t WHERE id = 2");
    rig.assertEqual();
    once(
        "DELETE FROM t WHERE ctid = (SELECT min(ctid) FROM t)",
        "ALTER TABLE t ADD PRIMARY KEY (b, a)");
    once("INSERT INTO t VALUES (1, 11, 'x', 0)", "UPDATE t SET gone = 9");
    rig.assertEqual();
  }

  @Test
  void inPostgresAViewInTheWayIsNamedAndEnumsGetTheirLabels() {
    open(Database.POSTGRES, "on_schema_change=sync_all_columns");
    rig.onBoth("CREATE TYPE mood AS ENUM ('glad', 'sad')");
    once("ALTER TABLE t ADD m mood, ADD twice int GENERATED ALWAYS AS (gone * 2) STORED");
    rig.target().execute("CREATE VIEW v AS SELECT a, b FROM t", "GRANT SELECT (a) ON t TO PUBLIC");
    once(
        "ALTER TABLE t RENAME a TO n",
        "ALTER TYPE mood ADD VALUE 'it''s calm' BEFORE 'sad'",
        "ALTER TABLE t ADD usual mood DEFAULT 'it''s calm'",
        "UPDATE t SET m = 'it''s calm'");
    rig.assertEqual();
    assertThat(
            rig.target()
                .lines(
                    "SELECT enum_range(NULL::mood), has_column_privilege('public', 't', 'n', 'SELECT')"))
        .containsExactly("{glad,\"it's calm\",sad}|t");

    assertThatThrownBy(() -> once("ALTER TABLE t DROP twice, DROP gone, ALTER b TYPE text"))
        .hasMessageContainingAll("public.t", "view v", "Drop what depends on it");
    rig.target().execute("DROP VIEW v");
    once();
    assertThat(columns()).isEqualTo("id|n|b|m|usual");
    rig.assertEqual();
  }

  @Test
  void aUserWhoDoesNotOwnTheTableIsToldBeforeAnythingIsWritten() {
    open(Database.POSTGRES, "strategy=merge");
    rig.prepareTarget("CREATE TABLE t (id int PRIMARY KEY, a int, b text, gone int)");
    String plain = ((PostgresTargetFixture) rig.target()).addressOfPlainUser();
    replication().to(plain).once().build().run();
    rig.source().execute("ALTER TABLE t ADD c int");
    assertThat(replication().to(plain).build().check())
        .singleElement()
        .asString()
        .contains("may not alter", "OWNER TO");
  }

  @Test
  void inMySqlAColumnKeepsItsDefinitionAndATriggerIsNotLost() {
    open(Database.MYSQL, "on_schema_change=sync_all_columns");
    rig.prepareTarget(
        "CREATE TABLE t (id int PRIMARY KEY, a int NOT NULL DEFAULT 3 COMMENT 'mine, NOT NULL', b varchar(5) DEFAULT 'q', gone int, UNIQUE (b, gone))",
        "CREATE TRIGGER own AFTER INSERT ON t FOR EACH ROW SET @seen = 1");
    once();
    once("ALTER TABLE t ALTER a DROP NOT NULL, ALTER b TYPE varchar(9), DROP gone");
    once("INSERT INTO t VALUES (3, NULL, 'x')");
    assertThat(rig.target().rows("SHOW CREATE TABLE t").get(0).get(1))
        .contains("DEFAULT '3' COMMENT 'mine, NOT NULL'", "varchar(9)", "DEFAULT 'q'");
    assertThatThrownBy(() -> once("ALTER TABLE t ALTER b TYPE date USING NULL"))
        .hasMessageContainingAll("public.t", "triggers");
    rig.target().execute("DROP TRIGGER own");
    once();
    rig.assertEqual();
  }

  @Test
  void inDuckDbATableThatIsMadeAnewKeepsAllThatTheUserGaveIt() {
    open(Database.DUCKDB, "strategy=merge");
    rig.prepareTarget(
        """
        CREATE TABLE public.t (id int PRIMARY KEY, a int CHECK (a > 0), b varchar DEFAULT 'no PRIMARY KEY (',
          gone int, "own one" int DEFAULT 1, twice int GENERATED ALWAYS AS (id * 2))
        """,
        "CREATE UNIQUE INDEX \"on (a)\" ON public.t (abs(a), \"own one\")",
        "COMMENT ON TABLE public.t IS 'it''s mine'",
        "COMMENT ON COLUMN public.t.a IS 'so is this'");
    once();
    rig.target().execute("UPDATE public.t SET \"own one\" = 2 WHERE id = 2");
    once("ALTER TABLE t RENAME a TO \"N n\"");
    once("ALTER TABLE t ALTER gone TYPE bigint");
    assertHolds("id|N n|b|gone|own one|twice|a", "1|10|x|5|1|2|10", "2|20|y|6|2|4|20");
    assertThat(
            rig.target()
                .rows(
                    """
                    SELECT concat(t.sql, t.comment, i.sql, c.comment) FROM duckdb_tables() t, duckdb_indexes() i, duckdb_columns() c
                    WHERE t.table_name = 't' AND c.table_oid = t.table_oid AND c.column_name = 'N n'
                    """)
                .toString())
        .contains(
            "CHECK((\"N n\" > 0))",
            "no PRIMARY KEY (",
            "PRIMARY KEY(id)",
            "it's mine",
            "abs(\"N n\")",
            "so is this");
  }

  @ParameterizedTest
  @ValueSource(strings = {"strategy=merge", "strategy=history"})
  void inDuckDbAJsonColumnMayHaveTheNameOfAnAliasOfOurs(String strategy) {
    open(Database.DUCKDB, strategy);
    once(
        "ALTER TABLE t ADD s json DEFAULT '{}', ADD t json, ADD o json, ADD c json, ADD x json, ADD e json, ADD large text",
        "ALTER TABLE t ALTER large SET STORAGE EXTERNAL",
        "UPDATE t SET large = " + Rig.LARGE);
    once("UPDATE t SET a = a + 1");
    once("UPDATE t SET a = a + 1", "DELETE FROM t WHERE id = 2");
    once("INSERT INTO t VALUES (2, 0, '', 0)", "UPDATE t SET a = a + 1 WHERE id = 1");
    assertEqual(comparison());
    assertThat(rig.target().lines("SELECT a FROM public.t"))
        .hasSize(strategy.endsWith("merge") ? 2 : 8);
  }

  @ParameterizedTest
  @ValueSource(strings = {"&format=debezium", "&format=upsert"})
  void aTopicGetsEachRowAgainWithItsNewColumns(String format) {
    KafkaTargetFixture topics = new KafkaTargetFixture(format);
    rig = new Rig(topics);
    rig.source()
        .execute(
            "CREATE TABLE t (id int PRIMARY KEY, a int, b varchar(5), gone int)",
            "INSERT INTO t VALUES (1, 10, 'x', 5), (2, 20, 'y', 6)");
    rig.follow();
    assertThat(loadsAfter("ALTER TABLE t ALTER b TYPE text")).isFalse();
    assertThat(loadsAfter(RENAME_AND_ADD + "ALTER TABLE t DROP gone")).isTrue();
    rig.write("UPDATE t SET c = 8 WHERE k = 2");
    assertThat(topics.lines("t", "k", "n", "b", "c")).containsExactly("1|10|x|7", "2|20|y|8");

    rig.source().execute("ALTER TABLE t REPLICA IDENTITY FULL, DROP CONSTRAINT t_pkey");
    assertThatThrownBy(rig.job()::await).hasMessageContaining("Delete the topic");
  }
}
