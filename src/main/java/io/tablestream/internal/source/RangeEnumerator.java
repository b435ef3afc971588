package io.tablestream.internal.source;

import io.tablestream.internal.support.Retry;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.jspecify.annotations.Nullable;

/**
 * Hands out the log split and the ranges of a load, and keeps checkpoints out of a load. It opens
 * no connection, and its state is only whether the source of a query has ended.
 */
final class RangeEnumerator implements SplitEnumerator<LogSplit, Boolean> {
  private static final int NOBODY = -1;
  private static final long NOT_YET = Long.MAX_VALUE;

  private final SplitEnumeratorContext<LogSplit> context;
  private final JobMetrics metrics;
  private final boolean ofQuery;
  private final Set<Integer> withoutSplit = new HashSet<>();
  private final Deque<Signal.ReadRange> unread = new ArrayDeque<>();
  private final Set<Integer> busy = new HashSet<>();
  private int loadingLead = NOBODY;
  private int endedLead = NOBODY;

  /** Whether readers have emitted rows of a load that no completed checkpoint covers. */
  private boolean loadAtRisk;

  private long checkpointAfterLoad = NOT_YET;

  /** The lead, once it has emitted its first position. */
  private int leadReader = NOBODY;

  private long checkpointAfterEnd = NOT_YET;

  /** Whether a completed checkpoint holds all that the source will ever emit. */
  private boolean finished;

  RangeEnumerator(
      SplitEnumeratorContext<LogSplit> context,
      String replication,
      boolean ofQuery,
      boolean finished) {
    this.metrics = JobMetrics.of(context.metricGroup(), replication);
    this.context = context;
    this.ofQuery = ofQuery;
    this.finished = finished;
  }

  @Override
  public void start() {}

  @Override
  public void addReader(int reader) {
    if (finished || endedLead != NOBODY) {
      context.signalNoMoreSplits(reader);
    } else if (!unread.isEmpty()) {
      handOut(reader);
    }
  }

  /** A reader asks if it has restored no split. If all have asked, the job starts afresh. */
  @Override
  public void handleSplitRequest(int reader, @Nullable String host) {
    withoutSplit.add(reader);
    if (!finished && withoutSplit.size() == context.currentParallelism()) {
      withoutSplit.remove(0);
      context.assignSplit(LogSplit.FRESH, 0);
    }
  }

  @Override
  public void handleSourceEvent(int reader, SourceEvent event) {
    if (event instanceof Vitals vitals) {
      metrics.hear(vitals);
    } else if (event instanceof Signal.LoadPlanned planned) {
      loadingLead = reader;
      loadAtRisk = true;
      checkpointAfterLoad = NOT_YET;
      unread.addAll(planned.ranges());
      context.registeredReaders().keySet().forEach(this::handOut);
      tellLeadIfAllRead();
    } else if (event instanceof Signal.RangeRead && busy.remove(reader)) {
      context.sendEventToSourceReader(loadingLead, event);
      handOut(reader);
      tellLeadIfAllRead();
    } else if (event instanceof Signal.LoadEmitted) {
      loadingLead = NOBODY;
    } else if (event instanceof Signal.Begun) {
      leadReader = reader;
    } else if (event instanceof Signal.Ended) {
      leadReader = reader;
      endedLead = reader;
      context.registeredReaders().keySet().forEach(context::signalNoMoreSplits);
    }
  }

  private void handOut(int reader) {
    Signal.ReadRange next = unread.poll();
    if (next != null) {
      busy.add(reader);
      context.sendEventToSourceReader(reader, next);
    }
  }

  private void tellLeadIfAllRead() {
    if (unread.isEmpty() && busy.isEmpty()) {
      context.sendEventToSourceReader(loadingLead, new Signal.AllRead());
    }
  }

  /** Flink calls this for every reader that it restarts. */
  @Override
  public void addSplitsBack(List<LogSplit> splits, int reader) {
    if (loadAtRisk && !context.registeredReaders().isEmpty()) {
      // This reader's rows of the load would be lost, or the others' would come twice.
      throw new Retry("A part of the job failed during a load, so the whole job starts again.");
    }
    withoutSplit.remove(reader);
    unread.clear();
    busy.clear();
    loadingLead = NOBODY;
    loadAtRisk = false;
    if (reader == endedLead) {
      endedLead = NOBODY;
      checkpointAfterEnd = NOT_YET;
    }
    if (reader == leadReader) {
      leadReader = NOBODY;
    }
  }

  /**
   * Flink skips a checkpoint whose trigger throws, without counting it as a failure, provided that
   * no IOException is among the causes. Ranges that are handed out after this has returned reach
   * the readers behind the barrier.
   */
  @Override
  public Boolean snapshotState(long checkpoint) {
    // A query's first commit replaces its old result, so it must hold the loads of all its sources.
    boolean starting =
        ofQuery && !finished && leadReader == NOBODY && !context.registeredReaders().isEmpty();
    if (starting || loadingLead != NOBODY) {
      throw new LoadUnderWay();
    }
    if (ofQuery && endedLead != NOBODY) {
      checkpointAfterEnd = Math.min(checkpointAfterEnd, checkpoint);
    }
    checkpointAfterLoad = Math.min(checkpointAfterLoad, checkpoint);
    return finished || checkpointAfterEnd != NOT_YET;
  }

  @Override
  public void notifyCheckpointComplete(long checkpoint) {
    loadAtRisk &= checkpoint < checkpointAfterLoad;
    finished |= checkpoint >= checkpointAfterEnd;
  }

  @Override
  public void close() {}

  private static final class LoadUnderWay extends RuntimeException {
    private static final long serialVersionUID = 1L;

    LoadUnderWay() {
      super("No checkpoint or savepoint is taken during a load.", null, false, false);
    }
  }
}
