package io.tablestream.testkit.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tablestream.TableStreamException;
import io.tablestream.internal.spi.Run;
import io.tablestream.internal.spi.Target;
import io.tablestream.internal.support.FailurePoint;
import io.tablestream.internal.support.Fatal;
import io.tablestream.internal.support.Retry;
import io.tablestream.jobs.ReplicationJob;
import io.tablestream.jobs.internal.RunningReplication;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** A commit is applied whole and once, whatever is done to a SQL target meanwhile. */
interface CommitRules extends RecoveryRules {
  private List<String> count() {
    return rig().target().lines("SELECT count(*) FROM public.log");
  }

  /** Acts before the first commit that follows the staging of some changes. */
  private void beforeTheirCommit(Runnable action) {
    AtomicBoolean staged = new AtomicBoolean();
    AtomicBoolean done = new AtomicBoolean();
    FailurePoint.STAGE_WRITTEN.arm(() -> staged.set(true));
    FailurePoint.BEFORE_COMMIT.arm(
        () -> {
          if (staged.get() && !done.getAndSet(true)) {
            action.run();
          }
        });
  }

  @Test
  default void aLoadAppearsAtOnceInAllTables() {
    createLog();
    rig()
        .source()
        .execute("CREATE TABLE fresh AS TABLE log", "ALTER TABLE fresh ADD PRIMARY KEY (n)");
    rig().prepareTarget("CREATE TABLE public.log (n int)", "INSERT INTO public.log VALUES (-1)");
    List<String> seen = new CopyOnWriteArrayList<>();
    String look =
        """
        SELECT count(*), min(n),
          (SELECT count(*) FROM information_schema.tables WHERE table_name = 'fresh')
        FROM public.log
        """;
    for (FailurePoint point :
        List.of(
            FailurePoint.LOAD_WRITTEN, FailurePoint.LOAD_REVEALED, FailurePoint.PROGRESS_MOVED)) {
      point.arm(() -> seen.addAll(rig().target().lines(look)));
    }

    runInOneCommit(rig().replication().reload("log"));

    assertThat(seen).hasSizeGreaterThan(3).containsOnly("1|-1|0");
    assertThat(rig().target().lines(look)).containsExactly("100|1|1");
  }

  @Test
  default void aReaderWithAnOlderSnapshotStillSeesTheRowsOfATruncatedTable() throws SQLException {
    createLog();
    rig().follow();
    try (Connection reader = rig().target().connect()) {
      reader.setTransactionIsolation(rig().target().snapshotIsolation());
      reader.setAutoCommit(false);
      assertThat(Results.lines(reader, "SELECT count(*) FROM public.mark")).containsExactly("1");

      rig().write("TRUNCATE log; INSERT INTO log VALUES (1)");

      assertThat(count()).containsExactly("1");
      assertThat(Results.lines(reader, "SELECT count(*) FROM public.log")).containsExactly("100");
    }
  }

  @Test
  default void aBrokenConstraintStopsTheJobAndNothingIsLostOnceItIsMended() {
    createLog();
    rig().source().execute("CREATE TABLE t (id int PRIMARY KEY, v text)");
    rig().prepareTarget("CREATE TABLE public.t (id int PRIMARY KEY, v text UNIQUE)");
    rig().follow();
    rig().target().execute("INSERT INTO public.t VALUES (99, 'taken')");

    rig().source().execute(APPEND + "; INSERT INTO t VALUES (1, 'taken')");

    assertThatThrownBy(rig().job()::await)
        .isInstanceOfSatisfying(
            TableStreamException.class, failure -> assertThat(failure.isRetryable()).isFalse())
        .hasMessageContainingAll("public.t", "taken", "Remedy: Change the constraint")
        .hasMessageNotContaining("Exception");
    assertThat(count()).containsExactly("100");
    rig().target().execute("DELETE FROM public.t WHERE id = 99");
    rig().runOnce();
    rig().assertEqual();
  }

  @Test
  default void theCommitOfAnEarlierAttemptIsDroppedAndItsRangeReadAgain() {
    createLog();
    rig().follow();
    beforeTheirCommit(
        () ->
            rig()
                .target()
                .execute(
                    "UPDATE " + rig().target().own("progress") + " SET attempt = attempt + 1"));

    rig().write(APPEND);

    assertThat(rig().notices())
        .anyMatch(notice -> notice.contains("not where this attempt left it"));
    rig().assertEqual();
  }

  @Test
  default void theCommitOfAFencedRunIsNotApplied() {
    createLog();
    rig().follow();
    beforeTheirCommit(
        () ->
            rig()
                .target()
                .execute(
                    "UPDATE "
                        + rig().target().own("progress")
                        + " SET fence = fence + 1, run = 'newer'"));

    rig().source().execute(APPEND);

    assertThatThrownBy(rig().job()::await).hasMessageContaining("has taken over the target");
    assertThat(count()).containsExactly("100");
    rig().runOnce();
    rig().assertEqual();
  }

  @Test
  default void rowsThatTheTargetLostFromALoadTableOrAStageAreReadAgain() {
    createLog();
    Consumer<String> empty =
        letters ->
            rig()
                .hiddenTables(letters)
                .forEach(table -> rig().target().execute("DELETE FROM " + table));
    AtomicBoolean written = new AtomicBoolean();
    AtomicBoolean lost = new AtomicBoolean();
    FailurePoint.LOAD_WRITTEN.arm(() -> written.set(true));
    FailurePoint.PARTS_JOINED.arm(
        () -> {
          if (written.get() && !lost.getAndSet(true)) {
            empty.accept("load");
          }
        });
    rig().follow();
    assertThat(rig().notices()).anyMatch(notice -> notice.contains("are read again"));
    rig().notices().clear();

    beforeTheirCommit(() -> empty.accept("stage"));
    rig().write(APPEND);

    assertThat(rig().notices()).anyMatch(notice -> notice.contains("are read again"));
    rig().assertEqual();
  }

  @Test
  default void anErrorThatEndsAJobIsNotHiddenByOneThatWouldBeRetried() {
    rig().source().execute("CREATE TABLE t (id int PRIMARY KEY)");
    try (ReplicationJob job = rig().replication().once().build().start()) {
      job.await();
      Run run = ((RunningReplication) job).run();
      run.report(new Retry("First."));
      run.report(new Retry("Second."));
      try (Target target = run.connect()) {
        assertThat(run.requireCurrent(target.progress(run.name())).lastError())
            .isEqualTo("Second.");
      }
      run.report(new Fatal("Third.", "Mend it."));
      run.report(new Retry("Fourth."));
      try (Target target = run.connect()) {
        assertThat(run.requireCurrent(target.progress(run.name())).lastError())
            .startsWith("Third.");
      }
    }
  }
}
