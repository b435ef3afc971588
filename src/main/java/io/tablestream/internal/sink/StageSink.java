package io.tablestream.internal.sink;

import io.tablestream.internal.model.Parcel;
import io.tablestream.internal.spi.Run;
import org.apache.flink.api.connector.sink2.Committer;
import org.apache.flink.api.connector.sink2.CommitterInitContext;
import org.apache.flink.api.connector.sink2.CommittingSinkWriter;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SupportsCommitter;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.streaming.api.connector.sink2.CommittableMessage;
import org.apache.flink.streaming.api.connector.sink2.SupportsPreCommitTopology;
import org.apache.flink.streaming.api.datastream.DataStream;

/** A target as a Flink sink: parallel writers, one joiner, one committer. */
public class StageSink
    implements Sink<Parcel>, SupportsCommitter<Part>, SupportsPreCommitTopology<Part, Part> {
  private static final long serialVersionUID = 1L;

  private final boolean shuffled;
  private Run run;

  public StageSink(Run run) {
    this(run, true);
  }

  private StageSink(Run run, boolean shuffled) {
    this.run = run;
    this.shuffled = shuffled;
  }

  /** Returns one for writers that follow a source's subtasks, of which only one has changes. */
  public static StageSink unshuffled(Run run) {
    return new StageSink(run, false);
  }

  protected final Run run() {
    return run;
  }

  /** Changes the run, before the job is submitted. */
  protected final void setRun(Run changed) {
    run = changed;
  }

  @Override
  public CommittingSinkWriter<Parcel, Part> createWriter(WriterInitContext context) {
    int withChanges = shuffled ? context.getTaskInfo().getNumberOfParallelSubtasks() : 1;
    return new StageWriter(run, withChanges, context.metricGroup());
  }

  /** The second {@code global} makes the committer a task of its own, beside the next decoding. */
  @Override
  public DataStream<CommittableMessage<Part>> addPreCommitTopology(
      DataStream<CommittableMessage<Part>> parts) {
    return parts
        .global()
        .transform("Join parts", parts.getType(), new Joiner(run))
        .uid("join")
        .setParallelism(1)
        .setMaxParallelism(1)
        .global();
  }

  @Override
  public Committer<Part> createCommitter(CommitterInitContext context) {
    return new FencedCommitter(
        run, context.getRestoredCheckpointId().orElse(-1), context.metricGroup());
  }

  @Override
  public SimpleVersionedSerializer<Part> getWriteResultSerializer() {
    return Part.FORMAT;
  }

  @Override
  public SimpleVersionedSerializer<Part> getCommittableSerializer() {
    return Part.FORMAT;
  }
}
