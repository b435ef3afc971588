package io.tablestream.sql.internal.connector;

import static java.util.Objects.requireNonNull;

import io.tablestream.sql.internal.types.FlinkValues;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/**
 * Stands behind an aggregate without GROUP BY, and gives its row while its input is empty. In
 * streaming mode Flink gives none then, where SQL has a count of 0.
 */
final class EmptyTotal extends AbstractStreamOperator<RowData>
    implements OneInputStreamOperator<RowData, RowData> {
  private static final long serialVersionUID = 1L;

  private final RowType type;
  private final List<@Nullable String> values;
  private transient @Nullable ListState<Boolean> state;
  private transient boolean hasRow;
  private transient boolean standsIn;

  EmptyTotal(RowType type, List<@Nullable String> values) {
    this.type = type;
    this.values = new ArrayList<>(values);
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    super.initializeState(context);
    state =
        context
            .getOperatorStateStore()
            .getListState(new ListStateDescriptor<>("empty", Types.BOOLEAN));
    for (boolean empty : state.get()) {
      standsIn = empty;
      hasRow = !empty;
    }
  }

  @Override
  public void processElement(StreamRecord<RowData> element) {
    RowKind kind = element.getValue().getRowKind();
    hasRow = kind == RowKind.INSERT || kind == RowKind.UPDATE_AFTER;
    output.collect(element);
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpoint) {
    if (standsIn == hasRow) {
      standsIn = !hasRow;
      GenericRowData row =
          new GenericRowData(standsIn ? RowKind.INSERT : RowKind.DELETE, values.size());
      for (int i = 0; i < values.size(); i++) {
        String text = values.get(i);
        row.setField(i, text == null ? null : FlinkValues.parse(type.getTypeAt(i), text));
      }
      output.collect(new StreamRecord<>(row));
    }
  }

  @Override
  public void snapshotState(StateSnapshotContext context) throws Exception {
    super.snapshotState(context);
    requireNonNull(state).update(List.of(standsIn));
  }
}
