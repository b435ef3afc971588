package io.tablestream.internal.sink;

import static java.util.Objects.requireNonNull;

import io.tablestream.internal.spi.Run;
import io.tablestream.internal.support.FailurePoint;
import io.tablestream.internal.support.Fatal;
import java.util.Objects;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.streaming.api.connector.sink2.CommittableMessage;
import org.apache.flink.streaming.api.connector.sink2.CommittableSummary;
import org.apache.flink.streaming.api.connector.sink2.CommittableWithLineage;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;

/**
 * Makes one commit of all writers' parts. Flink's committer would otherwise apply one writer's part
 * alone. A barrier arrives here only after every writer's part, so nothing is left for state.
 */
final class Joiner extends AbstractStreamOperator<CommittableMessage<Part>>
    implements OneInputStreamOperator<CommittableMessage<Part>, CommittableMessage<Part>> {
  private static final long serialVersionUID = 1L;

  private final Run run;
  private transient @Nullable Pulser pulser;
  private transient @Nullable Part joined;
  private transient long lastCheckpoint;

  Joiner(Run run) {
    this.run = run;
  }

  /** Every job that writes to a target has exactly one joiner, so the pulse is kept here. */
  @Override
  public void open() throws Exception {
    super.open();
    pulser = new Pulser(run);
  }

  @Override
  public void close() throws Exception {
    if (pulser != null) {
      pulser.close();
    }
    super.close();
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    super.initializeState(context);
    lastCheckpoint = context.getRestoredCheckpointId().orElse(0);
  }

  @Override
  public void processElement(StreamRecord<CommittableMessage<Part>> element) {
    if (element.getValue() instanceof CommittableWithLineage<Part> part) {
      joined = Objects.requireNonNullElse(joined, Part.EMPTY).plus(part.getCommittable());
    }
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpoint) {
    emit(checkpoint);
  }

  @Override
  public void finish() {
    emit(lastCheckpoint + 1);
  }

  private void emit(long checkpoint) {
    lastCheckpoint = checkpoint;
    if (joined == null) {
      return;
    }
    if (joined.advance() == null) {
      throw new Fatal(
          "An operator between source and sink emitted a change after the checkpoint that held its transaction.",
          "Use operators that emit at once: no timers, windows or asynchronous calls.");
    }
    FailurePoint.PARTS_JOINED.pass();
    requireNonNull(pulser).committing();
    Part commit = new Part(joined.advance(), joined.staged(), checkpoint);
    joined = null;
    output.collect(new StreamRecord<>(new CommittableSummary<>(0, 1, checkpoint, 1, 0)));
    output.collect(new StreamRecord<>(new CommittableWithLineage<>(commit, checkpoint, 0)));
  }
}
