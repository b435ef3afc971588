package io.tablestream.e2e.strategy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Each {@code on_schema_change} in each target, through one job and many changes. */
class SchemaPoliciesTest extends WithSchemaChanges {
  @ParameterizedTest
  @EnumSource(names = {"MYSQL", "DUCKDB"})
  void syncAllColumnsFollowsEveryChangeAndKeepsIndexesAndViews(Database database) {
    open(database, "on_schema_change=sync_all_columns");
    follow();
    rig.target()
        .execute(
            "CREATE UNIQUE INDEX mine ON public.t (a)",
            "CREATE VIEW public.v AS SELECT count(*) AS n FROM public.t");

    assertThat(
            loadsAfter(
                "INSERT INTO t VALUES (3, 30, 'z', 7)",
                """
                ALTER TABLE t ADD c int NOT NULL DEFAULT 7, ALTER b TYPE varchar(9), ALTER a DROP NOT NULL;
                ALTER TABLE t RENAME id TO k;
                INSERT INTO t VALUES (4, NULL, '123456789', 0, 8)
                """))
        .isFalse();
    assertHolds("k|a|b|gone|c", "1|10|x|5|7", "2|20|y|6|7", "3|30|z|7|7", "4|<null>|123456789|0|8");
    rig.write("DELETE FROM t WHERE k > 2");

    assertThat(
            loadsAfter(
                """
                ALTER TABLE t RENAME a TO x; ALTER TABLE t RENAME c TO a; ALTER TABLE t RENAME x TO c;
                ALTER TABLE t DROP gone, DROP b, ADD b date DEFAULT '2026-01-31'
                """))
        .isFalse();
    assertHolds("k|c|a|b", "1|10|7|2026-01-31", "2|20|7|2026-01-31");

    assertThat(
            loadsAfter(
                """
                ALTER TABLE t ADD s serial, ALTER b DROP DEFAULT, ALTER b TYPE int USING extract(day FROM b), ALTER c TYPE bigint;
                ALTER TABLE t DROP CONSTRAINT t_pkey, ADD PRIMARY KEY (s);
                INSERT INTO t VALUES (1, 5000000000, 0, 0)
                """))
        .isTrue();
    rig.write("UPDATE t SET a = 1 WHERE s = 3");
    assertHolds("k|c|a|b|s", "1|10|7|31|1", "1|5000000000|1|0|3", "2|20|7|31|2");

    assertThat(rig.target().lines("SELECT n FROM public.v")).containsExactly("3");
    assertThatThrownBy(() -> rig.target().execute("INSERT INTO public.t VALUES (9, 10, 9, 9, 9)"))
        .hasMessageMatching("(?is).*(duplicate|unique).*");
  }

  @Test
  @Tag("soak")
  void soItDoesInPostgresAndCompareAgrees() {
    syncAllColumnsFollowsEveryChangeAndKeepsIndexesAndViews(Database.POSTGRES);
    assertEqual(comparison());
  }

  @Test
  void appendNewColumnsLosesNoValue() {
    appendNewColumns(Database.POSTGRES);
  }

  @ParameterizedTest
  @EnumSource(names = {"MYSQL", "DUCKDB"})
  @Tag("soak")
  void norDoesItElsewhere(Database database) {
    appendNewColumns(database);
    assertEqual(comparison());
  }

  private void appendNewColumns(Database database) {
    open(database, "strategy=merge");
    follow();
    assertThat(
            loadsAfter(
                """
                ALTER TABLE t ADD c int DEFAULT 7, DROP gone, ALTER b TYPE varchar(9);
                ALTER TABLE t RENAME a TO n
                """))
        .isFalse();
    rig.write("UPDATE t SET n = 11 WHERE id = 1; INSERT INTO t VALUES (3, 30, '123456789', 8)");
    assertHolds(
        "id|n|b|gone|c|a", "1|11|x|5|7|10", "2|20|y|6|7|20", "3|30|123456789|<null>|8|<null>");
    assertThat(rig.notices()).anyMatch(notice -> notice.contains("\"gone\" of public.t keeps"));

    rig.write("DELETE FROM t WHERE id = 3");
    assertThat(loadsAfter("ALTER TABLE t DROP b, ADD b int DEFAULT 1, ADD gone text")).isFalse();
    assertHolds(
        "id|n|b_old|gone_old|c|a|b|gone", "1|11|x|5|7|10|1|<null>", "2|20|y|6|7|20|1|<null>");

    assertThat(
            loadsAfter(
                "ALTER TABLE t ALTER c TYPE text USING 'c' || id; ALTER TABLE t RENAME n TO m"))
        .isTrue();
    assertHolds(
        "id|m|b_old|gone_old|c|a|b|gone|n",
        "1|11|x|5|c1|10|1|<null>|11",
        "2|20|y|6|c2|20|1|<null>|20");
  }

  @ParameterizedTest
  @EnumSource
  @Tag("soak")
  void ignoreAltersNothingAndStopsWhereAValueWouldNotFit(Database database) {
    open(database, "on_schema_change=ignore");
    follow();
    assertThat(
            loadsAfter(
                "ALTER TABLE t ADD c int DEFAULT 7; ALTER TABLE t RENAME b TO k; INSERT INTO t VALUES (3, 30, 'z', 7)"))
        .isFalse();
    assertHolds("id|a|b|gone", "1|10|x|5", "2|20|y|6", "3|30|<null>|7");
    assertThat(rig.notices()).anyMatch(notice -> notice.contains("does not get the column \"c\""));

    assertThat(
            loadsAfter(
                "ALTER TABLE t RENAME a TO x; ALTER TABLE t RENAME gone TO a; ALTER TABLE t RENAME x TO gone"))
        .isTrue();
    assertHolds("id|a|b|gone", "1|5|x|10", "2|6|y|20", "3|7|<null>|30");
    assertThat(loadsAfter("ALTER TABLE t DROP a, ADD a int DEFAULT 4")).isFalse();
    assertHolds("id|a|b|gone", "1|4|x|10", "2|4|y|20", "3|4|<null>|30");
    assertEqual(comparison().columns("a", "gone"));

    rig.source()
        .execute("ALTER TABLE t ALTER a TYPE bigint, DROP gone; UPDATE t SET a = 5000000000");
    Throwable stop = catchThrowable(rig.job()::await);
    assertThat(stop).hasMessageContainingAll("does not hold every bigint", "needs a value");
    mendAsItSays(stop);
    once();
    assertThat(rig.target().lines("SELECT DISTINCT a FROM public.t")).containsExactly("5000000000");
  }

  @Test
  void failStopsBeforeTheChangeAndResumesOnceTheTargetIsMended() {
    fail(Database.POSTGRES);
  }

  @ParameterizedTest
  @EnumSource(names = {"MYSQL", "DUCKDB"})
  @Tag("soak")
  void soItDoesElsewhere(Database database) {
    fail(database);
    assertThatThrownBy(
            () ->
                once(
                    "ALTER TABLE t RENAME n TO x; ALTER TABLE t RENAME c TO n; ALTER TABLE t RENAME x TO c"))
        .hasMessageContainingAll("'fail'", "--reload");
    replication().reload("t").once().build().run();
    assertHolds("id|n|c|b", "1|7|10|3", "2|7|20|3", "3|8|<null>|9");
    assertEqual(comparison());
  }

  private void fail(Database database) {
    open(database, "on_schema_change=fail");
    follow();
    rig.source()
        .execute(
            """
            ALTER TABLE t ADD c int DEFAULT 7, DROP gone, ALTER a DROP NOT NULL, DROP b, ADD b int DEFAULT 3;
            ALTER TABLE t RENAME a TO n
            """);
    Throwable stop = catchThrowable(rig.job()::await);
    assertThat(stop).hasMessageContainingAll("'fail'", "public.t", "\"a\" was renamed to \"n\"");
    assertHolds("id|a|b|gone", "1|10|x|5", "2|20|y|6");

    mendAsItSays(stop);
    rig.notices().clear();
    follow();
    rig.write("INSERT INTO t VALUES (3, NULL, 8, 9)");
    rig.stop();
    assertHolds("id|n|c|b", "1|10|7|3", "2|20|7|3", "3|<null>|8|9");
    assertThat(rig.notices()).noneMatch(notice -> notice.contains("loaded again"));
  }

  private void mendAsItSays(Throwable stop) {
    rig.target()
        .execute(
            String.valueOf(stop.getMessage())
                .lines()
                .filter(line -> line.contains("ALTER TABLE"))
                .map(line -> line.substring(line.indexOf("ALTER TABLE")))
                .toArray(String[]::new));
  }
}
