package io.tablestream.mysql.internal.source;

import io.tablestream.internal.model.Column;
import io.tablestream.internal.model.RowChange;
import io.tablestream.internal.model.Rows;
import io.tablestream.internal.model.Table;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What the log has done to one table while the snapshots of a load were opened. Every other row is
 * the same in all of them. So a load leaves these rows out, and adds them as the log ends them.
 * Keys are only tested for equal bytes, and a full row image has them as they are stored.
 */
final class Overlay {
  private final Table table;

  /** The rows that are left, or null for one that is gone, by their keys. */
  private final Map<ByteBuffer, byte @Nullable []> rows = new HashMap<>();

  Overlay(Table table) {
    this.table = table;
  }

  void add(RowChange change) {
    rows.put(ByteBuffer.wrap(change.keyRow()), change.op().addsRow() ? change.row() : null);
  }

  /** Returns whether a snapshot's row, of some of the table's columns, is to be left out. */
  boolean covers(Table read, byte[] row) {
    return !rows.isEmpty() && rows.containsKey(ByteBuffer.wrap(Rows.select(row, read.key())));
  }

  /** Gives some columns of the rows that are left. */
  void forEach(Table read, Consumer<byte[]> out) {
    List<Integer> columns = read.columns().stream().map(Column::name).map(table::indexOf).toList();
    for (byte[] row : rows.values()) {
      if (row != null) {
        out.accept(Rows.select(row, columns));
      }
    }
  }
}
