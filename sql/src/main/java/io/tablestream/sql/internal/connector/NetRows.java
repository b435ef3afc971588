package io.tablestream.sql.internal.connector;

import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;

/**
 * Lets a row and its retraction cancel out within a checkpoint. An aggregate gives such a pair for
 * each row that it reads, and the target need stage none of them.
 */
final class NetRows extends AbstractStreamOperator<RowData>
    implements OneInputStreamOperator<RowData, RowData> {
  private static final long serialVersionUID = 1L;
  private static final long MOST_BYTES = 16 << 20;

  /** Roughly what the objects around one row's bytes take. */
  private static final int ROW_OVERHEAD = 150;

  private final RowDataSerializer serializer;
  private final Map<BinaryRowData, Long> counts = new LinkedHashMap<>();
  private transient long bytes;

  NetRows(RowType type) {
    this.serializer = new RowDataSerializer(type);
  }

  @Override
  public void processElement(StreamRecord<RowData> element) {
    RowKind kind = element.getValue().getRowKind();
    BinaryRowData row = serializer.toBinaryRow(element.getValue()).copy();
    row.setRowKind(RowKind.INSERT);
    int before = counts.size();
    counts.merge(
        row,
        kind == RowKind.INSERT || kind == RowKind.UPDATE_AFTER ? 1L : -1L,
        (one, other) -> one + other == 0 ? null : one + other);
    bytes += (counts.size() - before) * ((long) row.getSizeInBytes() + ROW_OVERHEAD);
    if (bytes > MOST_BYTES) {
      finish();
    }
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpoint) {
    finish();
  }

  @Override
  public void finish() {
    counts.forEach(
        (row, count) -> {
          row.setRowKind(count > 0 ? RowKind.INSERT : RowKind.DELETE);
          for (long left = Math.abs(count); left > 0; left--) {
            output.collect(new StreamRecord<>(row));
          }
        });
    counts.clear();
    bytes = 0;
  }
}
