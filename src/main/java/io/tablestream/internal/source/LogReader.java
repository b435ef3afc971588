package io.tablestream.internal.source;

import io.tablestream.TableStreamException;
import io.tablestream.internal.model.Event;
import io.tablestream.internal.spi.Run;
import io.tablestream.internal.spi.Source;
import io.tablestream.internal.support.Failures;
import io.tablestream.internal.support.Fatal;
import io.tablestream.internal.support.Retry;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.runtime.execution.CancelTaskException;
import org.apache.flink.util.WrappingRuntimeException;
import org.jspecify.annotations.Nullable;

/** One subtask of the source. It reads the ranges that it is given, and may be the lead. */
final class LogReader implements SourceReader<Event, LogSplit> {
  private final SourceReaderContext context;
  private final SourceSpec spec;
  private final @Nullable Run run;
  private final @Nullable Tenure tenure;
  private final Deque<Signal.ReadRange> ranges = new ArrayDeque<>();
  private volatile CompletableFuture<Void> available = new CompletableFuture<>();
  private final ReaderMetrics metrics;
  private @Nullable Lead lead;
  private @Nullable Monitor monitor;
  private @Nullable Source loader;
  private boolean ended;

  LogReader(
      SourceReaderContext context, SourceSpec spec, @Nullable Run run, @Nullable Tenure tenure) {
    this.context = context;
    this.spec = spec;
    this.run = run;
    this.tenure = tenure;
    this.metrics = new ReaderMetrics(context.metricGroup(), spec.name());
  }

  @Override
  public void start() {
    if (lead == null) {
      context.sendSplitRequest();
    }
  }

  @Override
  public void addSplits(List<LogSplit> splits) {
    for (LogSplit split : splits) {
      Ledger ledger = ledger();
      monitor =
          new Monitor(spec, run, tenure, ledger, metrics, context::sendSourceEventToCoordinator);
      lead =
          new Lead(
              spec,
              ledger,
              split,
              context::sendSourceEventToCoordinator,
              this::wake,
              context.currentParallelism());
    }
    wake();
  }

  private Ledger ledger() {
    if (tenure != null) {
      return new QueryLedger(spec, tenure);
    }
    return run == null ? new CheckpointLedger(spec) : new TargetLedger(run);
  }

  @Override
  public void handleSourceEvents(SourceEvent event) {
    if (event instanceof Signal.ReadRange range) {
      ranges.add(range);
    } else if (lead != null) {
      lead.hear((Signal) event);
    }
    wake();
  }

  @Override
  public void notifyNoMoreSplits() {
    ended = true;
    wake();
  }

  @Override
  public InputStatus pollNext(ReaderOutput<Event> output) {
    // Renewed before looking for work, so that no wake-up between the two is lost.
    if (available.isDone()) {
      available = new CompletableFuture<>();
    }
    metrics.startPoll();
    try {
      if (lead != null) {
        lead.noteRanges(); // Before a range of its own, which may take long.
      }
      Signal.ReadRange range = ranges.poll();
      if (range != null) {
        read(range, output);
        return InputStatus.MORE_AVAILABLE;
      }
      if (lead != null && lead.poll(event -> metrics.emit(event, output))) {
        return InputStatus.MORE_AVAILABLE;
      }
    } catch (WrappingRuntimeException | CancelTaskException | UncheckedIOException downstream) {
      // A query's first operators run in this thread, and have no other way to tell the target.
      if (tenure != null && downstream.getCause() instanceof Fatal ours) {
        TableStreamException unused = failed(ours);
      }
      throw downstream;
    } catch (RuntimeException | OutOfMemoryError e) {
      throw failed(e);
    }
    return ended ? InputStatus.END_OF_INPUT : InputStatus.NOTHING_AVAILABLE;
  }

  private void read(Signal.ReadRange range, ReaderOutput<Event> output) {
    if (loader == null) {
      loader = spec.connect();
    }
    context.sendSourceEventToCoordinator(
        range.read(loader, null, event -> metrics.emit(event, output)));
  }

  @Override
  public List<LogSplit> snapshotState(long checkpoint) {
    try {
      closeLoader(); // No checkpoint falls inside a load.
      if (monitor != null) {
        monitor.checkpoint(checkpoint);
      }
      // Nothing can go on from a temporary slot. The enumerator keeps that there is no need to.
      boolean spent = tenure != null && tenure.temporary();
      return lead == null || (spent && lead.hasEnded())
          ? List.of()
          : List.of(lead.checkpoint(checkpoint));
    } catch (RuntimeException e) {
      throw failed(e);
    }
  }

  @Override
  public void notifyCheckpointComplete(long checkpoint) {
    if (monitor != null) {
      monitor.completed(checkpoint);
    }
    if (lead != null) {
      lead.completed(checkpoint);
      wake();
    }
  }

  private TableStreamException failed(Throwable thrown) {
    TableStreamException failure = Failures.classify(thrown);
    if (failure instanceof Retry retry && retry.isPlanned()) {
      return failure;
    }
    if (monitor != null && failure.isRetryable()) {
      monitor.beforeRetry();
    }
    Run told = tenure == null ? run : tenure.sink();
    if (told == null) {
      spec.notices().retrying(failure);
    } else {
      told.report(failure);
    }
    return failure;
  }

  @Override
  public CompletableFuture<Void> isAvailable() {
    return available;
  }

  private void wake() {
    available.complete(null);
  }

  private void closeLoader() {
    if (loader != null) {
      loader.close();
      loader = null;
    }
  }

  @Override
  public void close() {
    if (monitor != null) {
      monitor.close();
    }
    closeLoader();
    if (lead != null) {
      lead.close();
    }
  }
}
