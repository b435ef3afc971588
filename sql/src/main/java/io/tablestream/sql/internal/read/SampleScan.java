package io.tablestream.sql.internal.read;

import io.tablestream.TableName;
import io.tablestream.internal.model.Column;
import io.tablestream.internal.model.Columns;
import io.tablestream.internal.model.Commit;
import io.tablestream.internal.model.Kind;
import io.tablestream.internal.model.RowBuilder;
import io.tablestream.internal.model.RowChange;
import io.tablestream.internal.model.Table;
import io.tablestream.sql.internal.types.Metadata;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;

/** One made-up change, netted as a stream's are, which gives a row of NULLs. It needs no server. */
public final class SampleScan implements Scan {
  public static final Table TABLE =
      new Table(
          new TableName("warm", "up"),
          List.of(Columns.of("id", Kind.BIGINT)),
          List.of(0),
          false,
          "",
          0,
          false);

  @Override
  public List<Column> columns() {
    return Stream.concat(TABLE.columns().stream(), Metadata.COLUMNS.stream()).toList();
  }

  @Override
  public DataStream<RowData> rows(StreamExecutionEnvironment env, Projection projection) {
    return NetChanges.ofKeyed(env, "Sample", TABLE, out -> out.accept(change()))
        .map(packed -> (RowData) new GenericRowData(projection.indexes().size()), projection.info())
        .forceNonParallel();
  }

  private static RowChange change() {
    RowBuilder row = new RowBuilder(8).begin(1);
    row.add("1");
    return new RowChange(TABLE, RowChange.Op.INSERT, row.take(), null, new Commit(1, 0, 0, 0), 0);
  }
}
