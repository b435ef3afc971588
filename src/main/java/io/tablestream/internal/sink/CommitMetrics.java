package io.tablestream.internal.sink;

import io.tablestream.internal.spi.Staged;
import io.tablestream.internal.support.Names;
import java.util.List;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.MetricGroup;

/** The metrics of the one committer that gets commits. */
final class CommitMetrics {
  private final Counter commits;
  private final Counter millis;
  private final Counter changes;
  private volatile long lastMillis;

  CommitMetrics(MetricGroup operator, String replication) {
    MetricGroup group = Names.metrics(operator, replication);
    commits = group.counter("commits");
    millis = group.counter("commitTimeTotal");
    changes = group.counter("changesApplied");
    group.gauge("lastCommitTime", () -> lastMillis);
  }

  void applied(List<Staged> staged, long nanos) {
    lastMillis = Math.round(nanos / 1e6);
    commits.inc();
    millis.inc(lastMillis);
    staged.forEach(table -> changes.inc(table.changes()));
  }
}
