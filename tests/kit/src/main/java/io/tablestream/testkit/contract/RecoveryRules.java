package io.tablestream.testkit.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.tablestream.internal.support.FailurePoint;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** No failure loses or repeats a change. The table has no key, so nothing would hide a repeat. */
interface RecoveryRules extends Rules {
  String APPEND = "INSERT INTO log SELECT max(n) + generate_series(1, 5) FROM log";

  default void createLog() {
    rig()
        .source()
        .execute(
            "CREATE TABLE log (n int)",
            "ALTER TABLE log REPLICA IDENTITY FULL",
            "INSERT INTO log SELECT generate_series(1, 100)");
  }

  @ParameterizedTest(name = "into an existing table: {0}")
  @ValueSource(booleans = {false, true})
  @Tag("soak")
  default void aFailureAtEachStepOfALoadLeavesEveryRowOnce(boolean existing) {
    createLog();
    if (existing) {
      rig().prepareTarget("CREATE TABLE public.log (n int)");
    }
    Set<FailurePoint> ofStream =
        EnumSet.of(FailurePoint.LOG_READ, FailurePoint.STAGE_WRITTEN, FailurePoint.TABLE_APPLIED);
    List<CompletableFuture<Void>> failed =
        FailurePoint.ofReplication().stream()
            .filter(point -> !ofStream.contains(point))
            .map(failures()::failOnceAt)
            .toList();

    rig().follow();
    rig().write(APPEND);

    assertThat(failed).allMatch(CompletableFuture::isDone);
    rig().assertEqual();
  }

  @Test
  default void aFailureAtEachStepOfACommitLeavesEveryRowOnce() {
    createLog();
    rig().follow();

    for (FailurePoint point : EnumSet.range(FailurePoint.LOG_READ, FailurePoint.AFTER_COMMIT)) {
      if (point != FailurePoint.LOAD_REVEALED) {
        CompletableFuture<Void> failed = failures().failOnceAt(point);
        rig().source().execute(APPEND);
        rig().eventually(() -> assertThat(failed).as("the failure at %s", point).isDone());
        rig().write(APPEND);
        rig().assertEqual();
      }
    }
  }
}
