package io.tablestream.internal.source;

import io.tablestream.internal.codec.StateFormat;
import io.tablestream.internal.model.Event;
import io.tablestream.internal.spi.Run;
import io.tablestream.internal.support.Fatal;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.jspecify.annotations.Nullable;

/** A database's changes as a Flink source. */
public class LogSource
    implements org.apache.flink.api.connector.source.Source<Event, LogSplit, Boolean> {
  private static final long serialVersionUID = 1L;

  private SourceSpec spec;
  private @Nullable Tenure tenure;
  private @Nullable Run run;

  public LogSource(SourceSpec spec) {
    this.spec = spec;
  }

  public SourceSpec spec() {
    return spec;
  }

  /** Makes it the source of a query, or changes what it reads, before the job is submitted. */
  protected final void serve(SourceSpec tables, Tenure slot) {
    spec = tables;
    tenure = slot;
  }

  /** Joins the source to the target that its changes reach, before the job is submitted. */
  public void feed(Run target) {
    if (run != null) {
      throw new Fatal(
          "The source of replication '" + spec.name() + "' already feeds a TableStream sink.",
          "Give each sink a source of its own, with its own name.");
    }
    run = target;
  }

  @Override
  public Boundedness getBoundedness() {
    // Even a replication that ends needs checkpoints, which Flink's batch mode would not take.
    return tenure != null && tenure.bounded()
        ? Boundedness.BOUNDED
        : Boundedness.CONTINUOUS_UNBOUNDED;
  }

  @Override
  public SourceReader<Event, LogSplit> createReader(SourceReaderContext context) {
    return new LogReader(context, spec, run, tenure);
  }

  @Override
  public SplitEnumerator<LogSplit, Boolean> createEnumerator(
      SplitEnumeratorContext<LogSplit> context) {
    return new RangeEnumerator(context, spec.name(), tenure != null, false);
  }

  @Override
  public SplitEnumerator<LogSplit, Boolean> restoreEnumerator(
      SplitEnumeratorContext<LogSplit> context, Boolean finished) {
    return new RangeEnumerator(context, spec.name(), tenure != null, finished && spec.once());
  }

  @Override
  public SimpleVersionedSerializer<LogSplit> getSplitSerializer() {
    return LogSplit.FORMAT;
  }

  @Override
  public SimpleVersionedSerializer<Boolean> getEnumeratorCheckpointSerializer() {
    return new StateFormat<>(
        "The enumerator's state in the checkpoint",
        1,
        (out, finished) -> out.write(new byte[finished ? 1 : 0]),
        in -> in.skipBytes(1) == 1);
  }
}
