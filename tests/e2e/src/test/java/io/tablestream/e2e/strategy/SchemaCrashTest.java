package io.tablestream.e2e.strategy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tablestream.internal.support.FailurePoint;
import io.tablestream.internal.support.Fatal;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A failure in the middle of a schema change, above all in MySQL, where each ALTER commits. */
class SchemaCrashTest extends WithSchemaChanges {
  private static final String SWAP =
      "ALTER TABLE t RENAME a TO x; ALTER TABLE t RENAME gone TO a; ALTER TABLE t RENAME x TO gone;";

  @Test
  void anAlterThatMySqlHasCommittedIsNotMadeTwice() {
    open(Database.MYSQL, "strategy=merge");
    follow();
    assertThat(
            failsAndLoads(
                FailurePoint.TABLE_ALTERED,
                SWAP + "ALTER TABLE t RENAME b TO k; ALTER TABLE t ADD c int DEFAULT 7"))
        .isFalse();
    assertHolds("id|gone|k|a|c|b", "1|10|x|5|7|x", "2|20|y|6|7|y");

    assertThat(
            failsAndLoads(
                FailurePoint.TABLE_REPLACED,
                SWAP + "ALTER TABLE t ALTER k TYPE int USING id + 100"))
        .isTrue();
    assertHolds("id|a|k|gone|c|b", "1|10|101|5|7|x", "2|20|102|6|7|y");
    assertThat(rig.hiddenTables("last")).isEmpty();
  }

  private boolean failsAndLoads(FailurePoint point, String change) {
    CompletableFuture<Void> failed = failures.failOnceAt(point);
    boolean loads = loadsAfter(change);
    rig.eventually(() -> assertThat(failed).as("the failure at %s", point).isDone());
    rig.catchUp();
    return loads;
  }

  @ParameterizedTest
  @EnumSource
  @Tag("soak")
  void noPointOfAChangeOrOfItsLoadLosesAValue(Database database) {
    open(database, "on_schema_change=sync_all_columns");
    follow();
    List<FailurePoint> points =
        List.of(
            FailurePoint.STAGE_WRITTEN,
            FailurePoint.TABLE_ALTERED,
            FailurePoint.TABLE_APPLIED,
            FailurePoint.PROGRESS_MOVED,
            FailurePoint.AFTER_COMMIT);
    for (FailurePoint point : points) {
      rig.stop();
      rig.source()
          .execute(
              SWAP,
              "ALTER TABLE t ADD %s int DEFAULT 7".formatted(point),
              "UPDATE t SET a = a + 1 WHERE id = 1");
      assertThat(failsOnceInARun(point)).noneMatch(notice -> notice.contains("loaded again"));
    }
    for (FailurePoint point :
        List.of(
            FailurePoint.SNAPSHOT_TAKEN, FailurePoint.TABLE_ALTERED, FailurePoint.LOAD_REVEALED)) {
      rig.source()
          .execute(
              SWAP,
              "ALTER TABLE t DROP CONSTRAINT t_pkey, ADD key_%s serial PRIMARY KEY"
                  .formatted(point));
      failsOnceInARun(point);
    }
    assertEqual(comparison());
  }

  private List<String> failsOnceInARun(FailurePoint point) {
    rig.notices().clear();
    CompletableFuture<Void> failed = failures.failOnceAt(point);
    replication().once().build().run();
    assertThat(failed).as("the failure at %s", point).isDone();
    rig.assertEqual();
    return rig.notices();
  }

  @Test
  @Tag("soak")
  void theSourceMayChangeAgainOrBackBeforeTheNextRun() {
    open(Database.MYSQL, "on_schema_change=sync_all_columns");
    once();
    diesOnceAltered(SWAP + "ALTER TABLE t ADD c int DEFAULT 7");
    diesOnceAltered("ALTER TABLE t RENAME c TO d; ALTER TABLE t RENAME a TO c");
    once("ALTER TABLE t DROP b");
    assertHolds("id|gone|c|d", "1|10|5|7", "2|20|6|7");
    assertThat(rig.notices()).noneMatch(notice -> notice.contains("loaded again"));

    String swap =
        "ALTER TABLE t RENAME c TO x; ALTER TABLE t RENAME d TO c; ALTER TABLE t RENAME x TO d";
    diesOnceAltered(swap);
    assertThatThrownBy(() -> once(swap)).hasMessageContainingAll("taken back", "--reload");
    replication().reload("t").once().build().run();
    once("UPDATE t SET c = 1");
    rig.assertEqual();
  }

  private void diesOnceAltered(String change) {
    CompletableFuture<Void> unused =
        failures.onceAt(
            FailurePoint.TABLE_ALTERED,
            () -> {
              throw new Fatal("A test has ended the job.", "Run it again.");
            });
    assertThatThrownBy(() -> once(change)).hasMessageContaining("A test has ended the job.");
  }
}
