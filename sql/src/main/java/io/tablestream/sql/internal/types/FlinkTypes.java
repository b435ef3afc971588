package io.tablestream.sql.internal.types;

import io.tablestream.internal.model.Column;
import io.tablestream.internal.model.Columns;
import io.tablestream.internal.model.Kind;
import java.util.UUID;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/** Which of Flink's types stands for a column, and the reverse. */
public final class FlinkTypes {
  private static final int MOST_DIGITS = 38;
  private static final int OPEN_SCALE = 18;
  private static final int MILLISECONDS = 3;
  private static final int MICROSECONDS = 6;

  private FlinkTypes() {}

  /** Returns the nullable type with which a query computes. See {@link #holdsAll}. */
  public static DataType of(Column column) {
    return switch (column.kind()) {
      case BOOLEAN -> DataTypes.BOOLEAN();
      case SMALLINT -> DataTypes.SMALLINT();
      case INTEGER -> DataTypes.INT();
      case BIGINT -> DataTypes.BIGINT();
      case REAL -> DataTypes.FLOAT();
      case DOUBLE -> DataTypes.DOUBLE();
      case DECIMAL -> decimal(column);
      case BYTES -> DataTypes.BYTES();
      case DATE -> DataTypes.DATE();
      case TIME -> DataTypes.TIME(Math.min(column.precision(), MILLISECONDS));
      case TIMESTAMP -> DataTypes.TIMESTAMP(column.precision());
      case TIMESTAMPTZ -> DataTypes.TIMESTAMP_LTZ(column.precision());
      case TEXT, UUID, JSON, OTHER -> DataTypes.STRING();
    };
  }

  private static DataType decimal(Column column) {
    if (column.precision() == 0) {
      return DataTypes.DECIMAL(MOST_DIGITS, OPEN_SCALE);
    }
    int scale = Math.max(column.scale(), 0);
    int digits = Math.max(column.precision() - column.scale(), 0) + scale;
    return digits <= MOST_DIGITS
        ? DataTypes.DECIMAL(digits, scale)
        : DataTypes.DECIMAL(MOST_DIGITS, Math.min(scale, OPEN_SCALE));
  }

  /** Returns whether Flink's type has room for every value. It has none for NaN or infinity. */
  public static boolean holdsAll(Column column) {
    return switch (column.kind()) {
      case DECIMAL, DATE, TIME, TIMESTAMP, TIMESTAMPTZ -> false;
      default -> true;
    };
  }

  /** Returns the column for a Flink type; of the kind {@code OTHER} if we have none like it. */
  public static Column column(String name, LogicalType type) {
    return switch (type.getTypeRoot()) {
      case BOOLEAN -> Columns.of(name, Kind.BOOLEAN);
      case TINYINT, SMALLINT -> Columns.of(name, Kind.SMALLINT);
      case INTEGER -> Columns.of(name, Kind.INTEGER);
      case BIGINT -> Columns.of(name, Kind.BIGINT);
      case FLOAT -> Columns.of(name, Kind.REAL);
      case DOUBLE -> Columns.of(name, Kind.DOUBLE);
      case DECIMAL ->
          Columns.of(
              name,
              Kind.DECIMAL,
              LogicalTypeChecks.getPrecision(type),
              LogicalTypeChecks.getScale(type));
      case CHAR, VARCHAR, NULL -> Columns.of(name, Kind.TEXT);
      case BINARY, VARBINARY -> Columns.of(name, Kind.BYTES);
      case DATE -> Columns.of(name, Kind.DATE);
      // Flink keeps milliseconds whatever a TIME declares.
      case TIME_WITHOUT_TIME_ZONE -> Columns.of(name, Kind.TIME, MILLISECONDS, 0);
      case TIMESTAMP_WITHOUT_TIME_ZONE -> Columns.of(name, Kind.TIMESTAMP, digits(type), 0);
      case TIMESTAMP_WITH_LOCAL_TIME_ZONE -> Columns.of(name, Kind.TIMESTAMPTZ, digits(type), 0);
      default -> Columns.of(name, Kind.OTHER);
    };
  }

  private static int digits(LogicalType time) {
    return Math.min(LogicalTypeChecks.getPrecision(time), MICROSECONDS);
  }
}
