package io.tablestream.internal.sink;

import static java.util.Objects.requireNonNull;

import io.tablestream.internal.model.Advance;
import io.tablestream.internal.model.Event;
import io.tablestream.internal.model.LoadRows;
import io.tablestream.internal.model.Parcel;
import io.tablestream.internal.model.RowBuilder;
import io.tablestream.internal.model.RowChange;
import io.tablestream.internal.model.Rows;
import io.tablestream.internal.support.Checkpoints;
import io.tablestream.internal.support.Fatal;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.MathUtils;
import org.jspecify.annotations.Nullable;

/** Packs events into parcels, so that all changes of one key reach one writer, in order. */
public final class Router<T> extends AbstractStreamOperator<Parcel>
    implements OneInputStreamOperator<T, Parcel> {
  private static final long serialVersionUID = 1L;
  private static final int PARCEL_BYTES = 64 * 1024;
  private static final int CHANGE_OVERHEAD = 64;

  private final int writers;
  private final boolean needsCheckpoints;
  private transient @Nullable Packing packing;

  /** Only a query that ends does without checkpoints: it commits once, at its end. */
  public Router(int writers, boolean needsCheckpoints) {
    this.writers = writers;
    this.needsCheckpoints = needsCheckpoints;
  }

  @Override
  public void open() throws Exception {
    super.open();
    Configuration job = getContainingTask().getJobConfiguration();
    if (needsCheckpoints || CheckpointingOptions.isCheckpointingEnabled(job)) {
      Checkpoints.requireAligned(job);
    }
    packing = new Packing(getRuntimeContext().getTaskInfo().getIndexOfThisSubtask());
  }

  @Override
  public void processElement(StreamRecord<T> element) {
    if (!(element.getValue() instanceof Event event)) {
      throw new Fatal(
          "The sink was given a change that no TableStream source has made.",
          "Pass on the source's changes, or copies made by Change.with.");
    }
    requireNonNull(packing).add(event);
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpoint) {
    requireNonNull(packing).flush();
  }

  @Override
  public void finish() {
    requireNonNull(packing).flush();
  }

  /** What has not been sent yet. It is empty at every barrier, so it is no state. */
  private final class Packing {
    private final List<List<Event>> parcels = new ArrayList<>();
    private final long[] bytes = new long[writers];
    private final RowBuilder block = new RowBuilder(1024);
    private @Nullable RowChange firstInBlock;
    private int blockRows;
    private @Nullable Advance advance;
    private int nextLoader;

    Packing(int subtask) {
      nextLoader = subtask % writers;
      for (int writer = 0; writer < writers; writer++) {
        parcels.add(new ArrayList<>());
      }
    }

    void add(Event event) {
      if (event instanceof Advance next) {
        advance = Advance.join(advance, next);
      } else if (event instanceof LoadRows rows) {
        sendLoad(rows);
      } else if (event instanceof RowChange change) {
        if (change.isLoad()) {
          addToBlock(change);
        } else {
          addChange(change);
        }
      }
    }

    private void addChange(RowChange change) {
      int writer = writers == 1 ? 0 : writerOf(change);
      parcels.get(writer).add(change);
      bytes[writer] += change.row().length + CHANGE_OVERHEAD;
      if (bytes[writer] >= PARCEL_BYTES) {
        sendParcel(writer);
      }
    }

    private int writerOf(RowChange change) {
      // A TRUNCATE and the rows of a multiset are ordered in the target, so any writer will do.
      boolean byKey = change.definition().isKeyed() && !change.isTruncate();
      int hash =
          byKey ? Rows.hash(change.row(), change.definition().key()) : change.table().hashCode();
      return MathUtils.murmurHash(hash) % writers;
    }

    /** Makes blocks again of the rows that were unpacked for a user's operators. */
    private void addToBlock(RowChange row) {
      if (firstInBlock != null && !firstInBlock.table().equals(row.table())) {
        sendBlock();
      }
      if (firstInBlock == null) {
        firstInBlock = row;
      }
      block.raw(row.row(), 0, row.row().length);
      blockRows++;
      if (block.size() >= LoadRows.BYTES) {
        sendBlock();
      }
    }

    void flush() {
      sendBlock();
      if (advance != null) {
        parcels.get(0).add(advance);
        advance = null;
      }
      for (int writer = 0; writer < writers; writer++) {
        sendParcel(writer);
      }
    }

    private void sendBlock() {
      if (firstInBlock != null) {
        sendLoad(
            new LoadRows(
                firstInBlock.definition(), firstInBlock.commit(), block.take(), blockRows));
        firstInBlock = null;
        blockRows = 0;
      }
    }

    private void sendLoad(LoadRows rows) {
      output.collect(new StreamRecord<>(new Parcel(nextLoader, List.of(rows))));
      nextLoader = (nextLoader + 1) % writers;
    }

    private void sendParcel(int writer) {
      if (!parcels.get(writer).isEmpty()) {
        output.collect(
            new StreamRecord<>(new Parcel(writer, parcels.set(writer, new ArrayList<>()))));
        bytes[writer] = 0;
      }
    }
  }
}
