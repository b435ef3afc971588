package io.tablestream.e2e.strategy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Schema changes after which a table looks right by its columns, and may hold wrong values. */
@Tag("soak")
class SchemaHazardsTest extends WithSchemaChanges {
  private static final String THEN = "2020-01-02 03:04:05";

  @Test
  void underIgnoreAColumnThatIsRenamedOntoAnUnwrittenOneBringsItsValues() {
    open(Database.POSTGRES, "on_schema_change=ignore");
    once();
    once("ALTER TABLE t ADD better varchar(5), DROP b", "UPDATE t SET better = 'b' || id");
    once("ALTER TABLE t RENAME better TO b");

    rig.assertEqual();
  }

  @Test
  void anAlterThatMySqlHasRefusedIsNotTakenForMadeThoughTheNamesAreTheSame() {
    open(Database.MYSQL, "on_schema_change=sync_all_columns");
    once("ALTER TABLE t DROP b");
    rig.target().execute("ALTER TABLE t ADD CONSTRAINT mine CHECK (a <> id)");
    assertThatThrownBy(
            () ->
                once(
                    "ALTER TABLE t DROP a; ALTER TABLE t RENAME gone TO a; ALTER TABLE t ADD gone int DEFAULT 7"))
        .hasMessageContaining("mine");

    rig.target().execute("ALTER TABLE t DROP CONSTRAINT mine");
    once();

    assertHolds("id|a|gone", "1|5|7", "2|6|7");
    assertThat(rig.notices()).noneMatch(notice -> notice.contains("loaded again"));
  }

  @Test
  void aKeyThatIsDroppedAndAddedAgainLosesNoRowThatSharedIt() {
    open(Database.POSTGRES, "strategy=merge");
    follow();
    String around =
        "BEGIN; ALTER TABLE t DROP CONSTRAINT t_pkey; %s; ALTER TABLE t ADD PRIMARY KEY (id); COMMIT";
    String duplicate =
        """
        ALTER TABLE t REPLICA IDENTITY FULL;
        INSERT INTO t VALUES (1, 0, 'twice', 0); DELETE FROM t WHERE b = 'twice';
        ALTER TABLE t REPLICA IDENTITY DEFAULT
        """;

    rig.write(around.formatted(duplicate));
    rig.assertEqual();

    rig.stop();
    rig.source().execute(around.formatted(duplicate));
    follow();
    rig.assertEqual();

    assertThat(loadsAfter(around.formatted("TRUNCATE t; INSERT INTO t VALUES (3, 3, 'z', 3)")))
        .isFalse();
    assertThat(loadsAfter("ALTER TABLE t REPLICA IDENTITY FULL", "UPDATE t SET a = 4")).isFalse();
    rig.assertEqual();
  }

  @Test
  void inMySqlAColumnThatStampsUpdatesKeepsTheSourcesTime() {
    open(Database.MYSQL, "strategy=merge");
    prepareStamped();
    once("ALTER TABLE t RENAME a TO n");
    assertThat(stamps()).containsExactly(THEN, THEN);

    once("ALTER TABLE t ALTER n TYPE bigint");
    assertThat(stamps()).containsExactly(THEN, THEN);
  }

  @Test
  void soItDoesWhereAStrategyMarksItsRow() {
    open(Database.MYSQL, "strategy=soft_delete");
    prepareStamped();
    once("DELETE FROM t WHERE id = 2");

    assertThat(stamps()).containsExactly(THEN, THEN);
  }

  private void prepareStamped() {
    once("ALTER TABLE t ADD changed timestamp(0) DEFAULT '%s'".formatted(THEN));
    rig.target().execute("ALTER TABLE t MODIFY changed datetime ON UPDATE CURRENT_TIMESTAMP");
  }

  private Iterable<String> stamps() {
    return rig.target().lines("SELECT CAST(changed AS char) FROM t");
  }

  @Test
  void oldRowsDoNotGetTheDefaultOfTheTargetsDomain() {
    open(Database.POSTGRES, "strategy=merge");
    rig.onBoth("CREATE DOMAIN score AS int DEFAULT 7");
    once();
    once("ALTER TABLE t ADD c score DEFAULT NULL, ADD d score");

    assertHolds("id|a|b|gone|c|d", "1|10|x|5|<null>|7", "2|20|y|6|<null>|7");
  }

  @Test
  void inDuckDbChangesThatAreAppliedOneByOneTakeNoJsonColumnForAnAlias() {
    open(Database.DUCKDB, "strategy=merge");
    String json = "json DEFAULT '{\"c0\": 2, \"op\": \"W\"}'";
    rig.prepareTarget(
        "CREATE TABLE public.t (id int PRIMARY KEY, a int UNIQUE, gone int, own int, s json, t json, b json)");
    once("ALTER TABLE t DROP b, ADD s %1$s, ADD t %1$s, ADD b %1$s".formatted(json));
    once(
        "UPDATE t SET gone = 0 WHERE id = 1; UPDATE t SET id = 4 WHERE id = 1",
        "DELETE FROM t WHERE id = 2; INSERT INTO t VALUES (3, 30, 7)");

    assertThat(rig.target().lines("SELECT id, a, gone FROM public.t"))
        .containsExactly("3|30|7", "4|10|0");
    assertEqual(comparison());
  }

  @Test
  void aGeneratedColumnFollowsItsExpression() {
    open(Database.POSTGRES, "on_schema_change=sync_all_columns");
    once("ALTER TABLE t ADD twice int GENERATED ALWAYS AS (a * 2) STORED");
    rig.target().execute("CREATE VIEW v AS SELECT twice FROM t");
    once("ALTER TABLE t RENAME a TO n");
    rig.assertEqual();

    rig.target().execute("DROP VIEW v");
    once("ALTER TABLE t ADD z int DEFAULT 3; ALTER TABLE t ALTER twice SET EXPRESSION AS (n * z)");
    assertHolds("id|n|b|gone|z|twice", "1|10|x|5|3|30", "2|20|y|6|3|60");

    assertThatThrownBy(() -> once("ALTER TABLE t ALTER twice DROP EXPRESSION; UPDATE t SET n = 1"))
        .hasMessageContainingAll("\"twice\"", "ordinary column");
    rig.target().execute("ALTER TABLE t ALTER twice DROP EXPRESSION");
    once();
    rig.assertEqual();
  }

  @Test
  void underFailAnotherExpressionStopsUntilTheTargetHasIt() {
    open(Database.POSTGRES, "on_schema_change=fail");
    String change = "ALTER TABLE t ALTER twice SET EXPRESSION AS (a * 3)";
    once("ALTER TABLE t ADD twice int GENERATED ALWAYS AS (a * 2) STORED");
    assertThatThrownBy(() -> once(change)).hasMessageContainingAll("\"twice\"", "(a * 3)");

    rig.target().execute(change);
    once();
    rig.assertEqual();
  }
}
