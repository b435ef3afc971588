package io.tablestream.internal.cut;

import io.tablestream.internal.model.Column;
import io.tablestream.internal.model.LoadRows;
import io.tablestream.internal.model.RowBuilder;
import io.tablestream.internal.model.Rows;
import io.tablestream.internal.model.Table;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * A filter for the blocks of a load.
 *
 * @param read the columns to read: those of {@code shown}, and then those that only the filter
 *     needs
 */
public record LoadFilter(String filter, Table read, Table shown) implements Serializable {

  public static LoadFilter of(String filter, Table whole, Table shown) {
    List<Column> columns = new ArrayList<>(shown.columns());
    new RowFilter(filter, whole)
        .columns().stream()
            .map(whole.columns()::get)
            .filter(column -> shown.indexOf(column.name()) < 0)
            .forEach(columns::add);
    return new LoadFilter(
        filter,
        new Table(
            shown.name(),
            List.copyOf(columns),
            shown.key(),
            shown.deferrable(),
            shown.product(),
            shown.version(),
            false),
        shown);
  }

  /** Returns what takes blocks of {@link #read}, and gives blocks of {@link #shown}. */
  public Consumer<LoadRows> into(Consumer<LoadRows> out) {
    RowFilter bound = new RowFilter(filter, read);
    int[] fields = new int[read.columns().size()];
    int width = shown.columns().size();
    RowBuilder kept = new RowBuilder(1024);
    return block -> {
      byte[] rows = block.rows();
      int count = 0;
      for (int start = 0; start < rows.length; ) {
        start = Rows.split(rows, start, fields);
        if (bound.judge(rows, fields) == RowFilter.Verdict.IN) {
          kept.begin(width).raw(rows, fields[0], Rows.next(rows, fields[width - 1]) - fields[0]);
          count++;
        }
      }
      if (count > 0) {
        out.accept(new LoadRows(shown, block.snapshot(), kept.take(), count));
      }
    };
  }
}
