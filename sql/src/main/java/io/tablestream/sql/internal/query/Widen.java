package io.tablestream.sql.internal.query;

import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.catalog.DataTypeFactory;
import org.apache.flink.table.functions.ScalarFunction;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.inference.TypeInference;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.jspecify.annotations.Nullable;

/**
 * Makes a small integer a BIGINT, and leaves any other value as it is. It stands inside every SUM,
 * whose result in Flink has its argument's type, and wraps around in silence.
 */
public final class Widen extends ScalarFunction {
  /** The name under which a planner for mended queries must know it. */
  public static final String NAME = "tablestream$widen";

  private static final long serialVersionUID = 1L;

  public @Nullable Object eval(@Nullable Object value) {
    return value instanceof Integer || value instanceof Short || value instanceof Byte
        ? (Object) ((Number) value).longValue()
        : value;
  }

  @Override
  public TypeInference getTypeInference(DataTypeFactory types) {
    return TypeInference.newBuilder()
        .outputTypeStrategy(
            call -> call.getArgumentDataTypes().stream().findFirst().map(Widen::widen))
        .build();
  }

  private static DataType widen(DataType type) {
    return type.getLogicalType()
            .isAnyOf(LogicalTypeRoot.TINYINT, LogicalTypeRoot.SMALLINT, LogicalTypeRoot.INTEGER)
        ? DataTypes.BIGINT()
        : type;
  }
}
