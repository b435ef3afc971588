package io.tablestream.udf.internal;

import static java.util.Objects.requireNonNull;
import static org.apache.flink.table.types.inference.InputTypeStrategies.ANY;
import static org.apache.flink.table.types.inference.InputTypeStrategies.logical;
import static org.apache.flink.table.types.inference.InputTypeStrategies.or;
import static org.apache.flink.table.types.inference.InputTypeStrategies.sequence;
import static org.apache.flink.table.types.inference.InputTypeStrategies.varyingSequence;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.catalog.DataTypeFactory;
import org.apache.flink.table.functions.AggregateFunction;
import org.apache.flink.table.functions.FunctionContext;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.inference.ArgumentTypeStrategy;
import org.apache.flink.table.types.inference.TypeInference;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the value at one end of a group. The accumulator holds the row's place with its value, so
 * partial results may be merged in any order.
 */
public abstract class ByOffset extends AggregateFunction<Object, Row> {
  private static final long serialVersionUID = 1L;

  private static final int VALUE = 0;

  /** When the row was seen. NULL while there is none. */
  private static final int ARRIVAL = 1;

  private static final int ORDER = 2;

  /** Which end. */
  protected enum End {
    EARLIEST,
    LATEST
  }

  private final End end;

  private transient boolean sorted;
  private transient long lastArrival;

  protected ByOffset(End end) {
    this.end = end;
  }

  /** Only its operator's name tells an aggregate function that it runs after an unstable sort. */
  @Override
  public void open(FunctionContext context) {
    sorted =
        context
            .getMetricGroup()
            .getAllVariables()
            .getOrDefault("<operator_name>", "")
            .matches("(?s)(\\[\\d+]:)?(Local)?Sort(Window)?Aggregate.*");
  }

  @Override
  public Row createAccumulator() {
    return new Row(ORDER + 1);
  }

  public void accumulate(Row kept, @Nullable Object value) {
    take(kept, value, true, null);
  }

  public void accumulate(
      Row kept, @Nullable Object value, @Nullable Boolean ignoreNulls, @Nullable Object... order) {
    take(kept, value, ignoreNulls == null || ignoreNulls, order.length == 0 ? null : Row.of(order));
  }

  private void take(Row kept, @Nullable Object value, boolean ignoreNulls, @Nullable Row order) {
    if (order == null && sorted) {
      throw new ValidationException(
          "In batch mode Flink sorts a group's rows, which loses the order in which they came. Name the columns that order them, as in %s_BY_OFFSET(x, TRUE, `offset`)."
              .formatted(end));
    }
    if (value == null && ignoreNulls) {
      return;
    }
    // The clock carries the order over a restart, and from one phase of an aggregation to the next.
    lastArrival =
        Math.max(lastArrival + 1, TimeUnit.MILLISECONDS.toNanos(System.currentTimeMillis()));
    offer(kept, Row.of(value, lastArrival, order), true);
  }

  public void merge(Row kept, Iterable<Row> others) {
    for (Row other : others) {
      if (other.getField(ARRIVAL) != null) {
        Object arrival = kept.getField(ARRIVAL);
        offer(kept, other, compare(other.getField(ARRIVAL), arrival) >= 0);
      }
    }
  }

  private void offer(Row kept, Row other, boolean arrivedLater) {
    if (kept.getField(ARRIVAL) != null) {
      int order = Arrays.compare(order(other), order(kept), ByOffset::compare);
      boolean later = order == 0 ? arrivedLater : order > 0;
      if (later != (end == End.LATEST)) {
        return;
      }
    }
    for (int field = 0; field <= ORDER; field++) {
      kept.setField(field, other.getField(field));
    }
  }

  private static Object[] order(Row accumulator) {
    Object[] values =
        new Object[accumulator.getField(ORDER) instanceof Row row ? row.getArity() : 0];
    Arrays.setAll(values, i -> ((Row) requireNonNull(accumulator.getField(ORDER))).getField(i));
    return values;
  }

  /** NULL comes first. */
  @SuppressWarnings("unchecked") // The type inference admits only such types.
  private static int compare(@Nullable Object one, @Nullable Object other) {
    return one == null || other == null
        ? Boolean.compare(one != null, other != null)
        : ((Comparable<Object>) one).compareTo(other);
  }

  public void resetAccumulator(Row kept) {
    kept.clear();
  }

  @Override
  public @Nullable Object getValue(Row kept) {
    return kept.getField(VALUE);
  }

  @Override
  public TypeInference getTypeInference(DataTypeFactory types) {
    ArgumentTypeStrategy order =
        or(
            logical(LogicalTypeFamily.NUMERIC),
            logical(LogicalTypeFamily.DATETIME),
            logical(LogicalTypeFamily.CHARACTER_STRING));
    return TypeInference.newBuilder()
        .inputTypeStrategy(
            or(
                sequence(new String[] {"x"}, new ArgumentTypeStrategy[] {ANY}),
                varyingSequence(
                    new String[] {"x", "ignoreNulls", "order"},
                    new ArgumentTypeStrategy[] {ANY, logical(LogicalTypeRoot.BOOLEAN), order})))
        .accumulatorTypeStrategy(call -> Optional.of(accumulator(call.getArgumentDataTypes())))
        .outputTypeStrategy(call -> Optional.of(call.getArgumentDataTypes().get(0).nullable()))
        .build();
  }

  private static DataType accumulator(List<DataType> arguments) {
    DataType[] order = arguments.stream().skip(2).map(DataType::nullable).toArray(DataType[]::new);
    return DataTypes.ROW(
        DataTypes.FIELD("value", arguments.get(0).nullable()),
        DataTypes.FIELD("arrival", DataTypes.BIGINT()),
        DataTypes.FIELD("order", order.length == 0 ? DataTypes.BOOLEAN() : DataTypes.ROW(order)));
  }
}
