package io.tablestream.sql.internal.read;

import io.tablestream.internal.model.Column;
import io.tablestream.sql.internal.types.FlinkValues;
import java.util.List;
import java.util.function.Supplier;
import org.apache.flink.api.common.functions.FlatMapFunction;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.connector.Projection;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/**
 * A few rows that the client has made, such as those of {@code information_schema}.
 *
 * @param values gives them, in text form, once a query is about to run
 */
public record ListScan(List<Column> columns, Supplier<List<List<@Nullable String>>> values)
    implements Scan {
  @Override
  public DataStream<RowData> rows(StreamExecutionEnvironment env, Projection projection) {
    return Scan.once(env, "Listing", new Reader(values.get(), projection), projection.info());
  }

  @Override
  public boolean converts(Column column) {
    return true;
  }

  private record Reader(List<List<@Nullable String>> rows, Projection projection)
      implements FlatMapFunction<Long, RowData> {
    @Override
    public void flatMap(Long once, Collector<RowData> out) {
      for (List<@Nullable String> row : rows) {
        GenericRowData data = new GenericRowData(projection.indexes().size());
        for (int i = 0; i < data.getArity(); i++) {
          String text = row.get(projection.indexes().get(i));
          data.setField(
              i, text == null ? null : FlinkValues.parse(projection.type().getTypeAt(i), text));
        }
        out.collect(data);
      }
    }
  }
}
