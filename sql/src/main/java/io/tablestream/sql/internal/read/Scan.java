package io.tablestream.sql.internal.read;

import io.tablestream.internal.model.Column;
import java.io.Serializable;
import java.util.List;
import java.util.Set;
import org.apache.flink.api.common.functions.FlatMapFunction;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.RowType;

/** Something that a query reads to its end. */
public interface Scan {
  List<Column> columns();

  /** Returns the names of the columns that a query gets only if it names them. */
  default Set<String> hidden() {
    return Set.of();
  }

  /** Returns whether a column's values are of its type only once Flink has them as that type. */
  default boolean converts(Column column) {
    return false;
  }

  /**
   * Returns the columns by which a row replaces or deletes an earlier one; none if all rows are
   * new.
   */
  default List<String> upsertKey() {
    return List.of();
  }

  /** Adds it to a job, giving the projection's columns. A query's plan is final by then. */
  DataStream<RowData> rows(StreamExecutionEnvironment env, Projection projection);

  /**
   * Some columns, by their indexes, and the types as which Flink wants them.
   *
   * @param type has a field for each index
   */
  record Projection(List<Integer> indexes, RowType type) implements Serializable {
    InternalTypeInfo<RowData> info() {
      return InternalTypeInfo.of(type);
    }
  }

  /**
   * Runs a function once, in one subtask. It gives all its rows for a single record, so no
   * checkpoint falls among them, and none needs to hold a place.
   */
  static <T> SingleOutputStreamOperator<T> once(
      StreamExecutionEnvironment env,
      String name,
      FlatMapFunction<Long, T> function,
      TypeInformation<T> type) {
    return env.fromSequence(1, 1)
        .name(name)
        .setParallelism(1)
        .setMaxParallelism(1)
        .flatMap(function, type)
        .name("Read")
        .forceNonParallel();
  }
}
