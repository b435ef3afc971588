package io.tablestream.testkit.contract;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tablestream.internal.support.FailurePoint;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** However changes fall into transactions and commits, the target ends equal to the source. */
interface SequenceRules extends Rules {
  @Test
  @Tag("soak")
  default void sequencesWithinOneTransactionLeaveTheSourcesRows() {
    List<List<String>> steps = Sequences.prepare(rig());
    rig().follow();

    rig().write("BEGIN", steps.stream().flatMap(List::stream).collect(joining(";")), "COMMIT");

    rig().assertEqual();
  }

  @Test
  default void sequencesWithinOneCommitLeaveTheSourcesRows() {
    List<List<String>> steps = Sequences.prepare(rig());
    rig().runOnce();
    rig().source().execute(steps.stream().flatMap(List::stream).toArray(String[]::new));

    runInOneCommit(rig().replication().parallelism(3));

    rig().assertEqual();
  }

  @Test
  @Tag("soak")
  default void sequencesAcrossCommitsLeaveTheSourcesRowsAfterEachStep() {
    List<List<String>> steps = Sequences.prepare(rig());
    rig().follow();

    for (List<String> step : steps) {
      rig().write(String.join(";", step));
      rig().assertEqual();
    }
  }

  @Test
  default void changesOfOneKeyOnBothSidesOfASpillAreAppliedInOrder() {
    int writers = 8;
    long mostMemoryOfAWriter = Math.min(128L << 20, Runtime.getRuntime().maxMemory() / 6 / writers);
    rig()
        .source()
        .execute(
            "CREATE TABLE t (id int PRIMARY KEY, n int, big text)",
            "ALTER TABLE t ALTER big SET STORAGE EXTERNAL",
            "CREATE TABLE ballast (v text)",
            "ALTER TABLE ballast REPLICA IDENTITY FULL");
    rig().runOnce();
    rig()
        .source()
        .execute(
            "BEGIN",
            "INSERT INTO t SELECT g, 0, repeat(md5(g::text), 100) FROM generate_series(1, 400) g",
            "UPDATE t SET id = -id WHERE id > 300",
            // All rows of a table without a key go to one writer, which has some of each hundred
            // keys.
            "INSERT INTO ballast SELECT repeat('x', 100000) FROM generate_series(0, %s)"
                .formatted(mostMemoryOfAWriter / 100_000),
            "TRUNCATE ballast",
            "UPDATE t SET n = 1 WHERE id BETWEEN 1 AND 100",
            "UPDATE t SET id = id + 200 WHERE id BETWEEN 101 AND 200",
            "DELETE FROM t WHERE id BETWEEN 201 AND 300",
            "UPDATE t SET id = -id - 200 WHERE id < 0",
            "COMMIT");
    Map<Thread, Integer> batches = new ConcurrentHashMap<>();
    FailurePoint.STAGE_WRITTEN.arm(() -> batches.merge(Thread.currentThread(), 1, Integer::sum));

    runInOneCommit(rig().replication().parallelism(writers));

    assertThat(batches).as("a writer has staged both tables twice").containsValue(4);
    rig().assertEqual();
  }

  @Test
  default void anUpdateOfARowThatTheTargetLacksStopsIfItsLargeValueIsNowhere() {
    rig()
        .source()
        .execute(
            "CREATE TABLE t (id int PRIMARY KEY, n int, big text)",
            "ALTER TABLE t ALTER big SET STORAGE EXTERNAL",
            "INSERT INTO t VALUES (41, 0, %s)".formatted(Rig.LARGE));
    rig().start(rig().replication().startLatest().once());
    rig().job().await();
    rig().source().execute("UPDATE t SET n = 1");

    assertThatThrownBy(rig()::runOnce).hasMessageContainingAll("public.t", "(41)", "--reload");

    rig().replication().reload("t").once().build().run();
    rig().assertEqual();
  }
}
