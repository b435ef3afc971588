package io.tablestream.sql.internal.connector;

import io.tablestream.internal.support.Fatal;
import java.io.IOException;
import java.lang.reflect.Field;
import java.util.List;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.core.io.GenericInputSplit;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.functions.source.legacy.SourceFunction;
import org.apache.flink.streaming.api.operators.SimpleInputFormatOperatorFactory;
import org.apache.flink.streaming.api.operators.SimpleOperatorFactory;
import org.apache.flink.streaming.api.operators.StreamSource;
import org.apache.flink.streaming.api.transformations.LegacySourceTransformation;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.operators.values.ValuesInputFormat;

/**
 * Gives a query's constant rows before its first checkpoint, and never again. Flink's own source of
 * them has no state, so a job that is restored from that checkpoint would get them twice.
 */
final class ValuesOnce extends StreamSource<RowData, SourceFunction<RowData>> {
  private static final long serialVersionUID = 1L;

  private final ValuesInputFormat values;
  private transient boolean given;

  private ValuesOnce(ValuesInputFormat values) {
    super(new Nothing());
    this.values = values;
  }

  /** Takes the place of each of Flink's sources of constant rows, in a streaming query. */
  static void putBefore(DataStream<RowData> rows) {
    for (Transformation<?> step : rows.getTransformation().getTransitivePredecessors()) {
      if (step instanceof LegacySourceTransformation<?> source
          && source.getOperatorFactory() instanceof SimpleInputFormatOperatorFactory<?> factory) {
        Object format = factory.getInputFormat();
        if (format instanceof ValuesInputFormat values) {
          replace(source, new ValuesOnce(values));
          source.setChainingStrategy(factory.getChainingStrategy());
        }
      }
    }
  }

  /** A sink is shown the steps before it, but Flink has no method that changes one. */
  private static void replace(LegacySourceTransformation<?> source, ValuesOnce operator) {
    try {
      Field factory = LegacySourceTransformation.class.getDeclaredField("operatorFactory");
      factory.setAccessible(true);
      factory.set(source, SimpleOperatorFactory.of(operator));
    } catch (ReflectiveOperationException e) {
      throw new Fatal(
          "This version of Flink would repeat the query's VALUES after a failure.",
          "Use Flink 2.2, or keep those rows in a table.",
          e);
    }
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    super.initializeState(context);
    // Only an operator that has state is told that it is restored.
    ListState<Boolean> state =
        context
            .getOperatorStateStore()
            .getListState(new ListStateDescriptor<>("given", Types.BOOLEAN));
    given = state.get().iterator().hasNext();
    state.update(List.of(true));
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpoint) throws IOException {
    finish();
  }

  @Override
  public void finish() throws IOException {
    if (!given) {
      given = true;
      values.setRuntimeContext(getRuntimeContext());
      values.open(new GenericInputSplit(0, 1));
      while (!values.reachedEnd()) {
        output.collect(new StreamRecord<>(values.nextRecord(new GenericRowData(0))));
      }
    }
  }

  private static final class Nothing implements SourceFunction<RowData> {
    private static final long serialVersionUID = 1L;

    @Override
    public void run(SourceContext<RowData> context) {}

    @Override
    public void cancel() {}
  }
}
