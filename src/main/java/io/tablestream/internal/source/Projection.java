package io.tablestream.internal.source;

import io.tablestream.internal.model.Column;
import io.tablestream.internal.model.Columns;
import io.tablestream.internal.model.Redefinition;
import io.tablestream.internal.model.RowChange;
import io.tablestream.internal.model.Rows;
import io.tablestream.internal.model.Table;
import io.tablestream.internal.spi.Findings;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Some columns of a source table, in an order of the user's. */
record Projection(Table table, List<Integer> indexes) {
  /** Picks the named columns. If that cannot be done, says why, and keeps them all. */
  static Projection of(Table whole, List<String> names, Findings findings) {
    List<Integer> indexes = names.stream().map(whole::indexOf).toList();
    List<String> missing = names.stream().filter(name -> whole.indexOf(name) < 0).toList();
    if (!missing.isEmpty()) {
      findings.problem(
          "The source table %s has no column %s."
              .formatted(whole.name(), String.join(", ", missing)),
          "Add it to the table, or leave it out of the list of columns.");
    } else if (!indexes.containsAll(whole.key())) {
      findings.problem(
          "The columns to copy of %s lack a part of its key (%s)."
              .formatted(whole.name(), String.join(", ", whole.keyNames())),
          "Add the key to the list of columns.");
    } else {
      return new Projection(narrow(whole, indexes), indexes);
    }
    return new Projection(whole, IntStream.range(0, whole.columns().size()).boxed().toList());
  }

  /** Picks columns among which is the key. */
  static Projection of(Table whole, List<Integer> indexes) {
    return new Projection(narrow(whole, indexes), indexes);
  }

  private static Table narrow(Table whole, List<Integer> indexes) {
    boolean all = indexes.size() == whole.columns().size();
    List<Column> columns = new ArrayList<>();
    for (int index : indexes) {
      Column column = whole.columns().get(index);
      // What computes it may name a column that is left out, so its values are copied if they can
      // be.
      boolean plain = !all && column.expression() != null && column.logged();
      columns.add(plain ? Columns.like(column, column.name(), column.nullable()) : column);
    }
    return new Table(
        whole.name(),
        columns,
        whole.key().stream().map(indexes::indexOf).toList(),
        whole.deferrable(),
        whole.product(),
        whole.version(),
        false);
  }

  /**
   * Returns a schema change as it bears on these columns, which were read by these names before.
   */
  Redefinition apply(Redefinition change) {
    Table before = change.before();
    List<Integer> read =
        new ArrayList<>(
            table.columns().stream()
                .map(column -> before.indexOf(column.name()))
                .filter(index -> index >= 0)
                .toList());
    before.key().stream().filter(index -> !read.contains(index)).forEach(read::add);
    return change.narrow(narrow(before, read), table);
  }

  RowChange apply(RowChange change) {
    byte[] row = change.isTruncate() ? change.row() : Rows.select(change.row(), indexes);
    return new RowChange(
        table, change.op(), row, change.origin(), change.commit(), change.sequence());
  }
}
