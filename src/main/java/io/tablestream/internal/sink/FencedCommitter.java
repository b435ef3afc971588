package io.tablestream.internal.sink;

import static java.util.Objects.requireNonNull;

import io.tablestream.internal.spi.Run;
import io.tablestream.internal.spi.Target;
import io.tablestream.internal.support.FailurePoint;
import java.util.Collection;
import org.apache.flink.api.connector.sink2.Committer;
import org.apache.flink.metrics.MetricGroup;
import org.jspecify.annotations.Nullable;

/** Applies each checkpoint's commit in one fenced transaction of the target. */
final class FencedCommitter implements Committer<Part> {
  private final Run run;
  private final long restoredCheckpoint;
  private final MetricGroup operator;
  private @Nullable CommitMetrics metrics;
  private @Nullable Target target;

  FencedCommitter(Run run, long restoredCheckpoint, MetricGroup operator) {
    this.operator = operator;
    this.run = run;
    this.restoredCheckpoint = restoredCheckpoint;
  }

  @Override
  public void commit(Collection<CommitRequest<Part>> requests) {
    for (CommitRequest<Part> request : requests) {
      run.guard(() -> commit(request));
    }
  }

  private void commit(CommitRequest<Part> request) {
    Part part = request.getCommittable();
    if (target == null) {
      target = run.connect();
      target.claim(run); // A restored commit may come before the source has claimed.
    }
    if (metrics == null) {
      metrics = new CommitMetrics(operator, run.name());
    }
    long start = System.nanoTime();
    FailurePoint.BEFORE_COMMIT.pass();
    if (target.commit(run, requireNonNull(part.advance()), part.staged())) {
      metrics.applied(part.staged(), System.nanoTime() - start);
      FailurePoint.AFTER_COMMIT.pass();
    } else if (part.checkpoint() <= restoredCheckpoint || isApplied(target, part)) {
      // It was applied before the restart, or else the source reads its range again.
      request.signalAlreadyCommitted();
    } else {
      throw run.overtaken();
    }
  }

  /** In batch mode, Flink gives a restarted committer the same commit, with no checkpoint. */
  private boolean isApplied(Target database, Part part) {
    return run.route() == Run.Route.QUERY
        && run.requireCurrent(database.progress(run.name()))
            .position()
            .equals(requireNonNull(part.advance()).to());
  }

  @Override
  public void close() {
    if (target != null) {
      target.close();
    }
  }
}
