package io.tablestream.postgres.internal.dialect;

import io.tablestream.internal.model.RowChange;
import io.tablestream.internal.model.Rows;
import io.tablestream.internal.model.Table;
import io.tablestream.jdbc.internal.Bulk;
import io.tablestream.jdbc.internal.Sql;
import io.tablestream.jdbc.internal.TargetColumn;
import io.tablestream.postgres.internal.PerChange;
import io.tablestream.postgres.internal.source.Replay;
import java.sql.SQLException;
import java.util.List;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.infra.Blackhole;

/** From rows to the bytes of a COPY, which no server is given. */
@SuppressWarnings("NullAway.Init") // JMH calls the set-up.
public class EncodingBenchmark extends PerChange {
  @Param({"true", "false"})
  public boolean binary;

  private Replay replay;
  private Table table;
  private List<RowChange> changes;
  private List<TargetColumn> columns;
  private Sql nowhere;

  @Setup
  public void setUp(Blackhole out) {
    replay = new Replay(binary);
    table = replay.recording().request().tables().get(0);
    changes = replay.changes();
    columns =
        table.columns().stream()
            .map(column -> TargetColumn.like(column, column.type(), null))
            .toList();
    nowhere =
        replay
            .recording()
            .server()
            .call("connect", sql -> new Sql(Drain.before(sql.connection(), out)));
  }

  @Benchmark
  public void encode() throws SQLException {
    int[] fields = new int[columns.size()];
    List<String> names = columns.stream().map(TargetColumn::name).toList();
    try (Bulk bulk = new CopyBulk(nowhere, table.name(), names, binary)) {
      for (RowChange change : changes) {
        Rows.split(change.row(), 0, fields);
        bulk.beginRow();
        for (int i = 0; i < fields.length; i++) {
          if (Rows.length(change.row(), fields[i]) < 0) {
            bulk.add(null);
          } else if (!bulk.add(columns.get(i), change.row(), fields[i])) {
            throw new IllegalStateException("A value of " + names.get(i) + " was refused");
          }
        }
        bulk.endRow();
      }
      bulk.finish();
    }
  }

  @TearDown
  public void tearDown() {
    replay.close();
  }
}
