package io.tablestream.internal.sink;

import io.tablestream.internal.model.Order;
import io.tablestream.internal.model.RowChange;
import io.tablestream.internal.model.Rows;
import io.tablestream.internal.model.Table;
import io.tablestream.internal.spi.StageRow;
import io.tablestream.internal.spi.Staged;
import io.tablestream.internal.spi.Stages;
import io.tablestream.internal.support.Fatal;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The changes of one table that a writer has not staged yet. A key's changes become one stage row;
 * those of a multiset, or of a table that the target replays or keeps under a strategy, stay one
 * row each.
 */
final class Netting {
  /** Roughly what the objects around one row's bytes take. */
  private static final int ROW_OVERHEAD = 200;

  private final Table table;
  private final boolean byKey;
  private final boolean isCopy;

  private final LatestRows latest;

  /** The numbers of the latest rows that are right only if their keys' changes arrived in order. */
  private final BitSet needOrder = new BitSet();

  private final List<StageRow> settled = new ArrayList<>();
  private long changes;
  private @Nullable Order truncate;

  Netting(Table table, boolean everyChange) {
    this(table, everyChange, true);
  }

  /** For a table that is no copy, a TRUNCATE is a row too. */
  Netting(Table table, boolean everyChange, boolean isCopy) {
    this.isCopy = isCopy;
    this.table = table;
    this.byKey = table.isKeyed() && !everyChange;
    this.latest = new LatestRows(table.key());
  }

  /** Adds a change, and returns by how many bytes the memory in use has grown. */
  long add(RowChange change) {
    changes++;
    if (!isCopy) {
      return keep(change);
    }
    if (change.isTruncate()) {
      // Nothing is cleared here: the commit skips all rows from before it, of all writers.
      truncate = Order.later(truncate, change.order());
      return 0;
    }
    StageRow row = stageRow(change);
    if (!byKey) {
      settled.add(row);
      return size(row);
    }
    boolean movedOut = change.op() == RowChange.Op.MOVE_OUT;
    boolean needsOrder = movedOut || row.unchanged() != null;
    int known = latest.findOrAdd(row);
    if (known < 0) {
      needOrder.set(latest.rows().size() - 1, needsOrder);
      return size(row);
    }
    StageRow before = latest.rows().get(known);
    if (row.order().compareTo(before.order()) < 0) {
      if (needOrder.get(known)) {
        throw new Fatal(
            "The changes of one row of " + table.name() + " reached the sink out of order.",
            "Between source and sink, keep the parallelism or use keyBy on the table's key; never rebalance.");
      }
      return 0;
    }
    boolean wasWritten = before.action() == StageRow.Action.WRITE;
    if (wasWritten && row.unchanged() != null && change.origin() == null) {
      row = fill(row, before);
    }
    latest.rows().set(known, row);
    needOrder.set(known, needsOrder);
    if (movedOut && wasWritten) {
      // The row's new key, perhaps at another writer, will take its unchanged values from here.
      settled.add(before);
      return size(row);
    }
    return size(row) - size(before);
  }

  /** Keeps a change as a row. Its unchanged values are found here, where that is cheap. */
  private long keep(RowChange change) {
    StageRow row = stageRow(change);
    if (!table.isKeyed() || change.isTruncate()) {
      settled.add(row);
      return size(row);
    }
    int known = latest.findOrAdd(row);
    if (known >= 0) {
      StageRow earlier = latest.rows().get(known);
      settled.add(earlier);
      if (row.unchanged() != null
          && change.origin() == null
          && earlier.action() == StageRow.Action.WRITE
          && earlier.order().compareTo(row.order()) < 0) {
        row = fill(row, earlier);
      }
      latest.rows().set(known, row);
    }
    return size(row);
  }

  private StageRow fill(StageRow row, StageRow earlier) {
    byte[] filled = Rows.fill(row.row(), earlier.row(), table.columns().size());
    StageRow.Origin origin = Rows.lacking(table, filled).isEmpty() ? null : earlier.unchanged();
    return new StageRow(row.action(), filled, row.order(), row.micros(), origin, row.op());
  }

  private StageRow stageRow(RowChange change) {
    StageRow.Action action = StageRow.Action.WRITE;
    StageRow.Origin origin = null;
    if (!change.op().addsRow()) {
      action =
          change.op() == RowChange.Op.DELETE ? StageRow.Action.REMOVE : StageRow.Action.REPLACE;
    } else if (!Rows.lacking(table, change.row()).isEmpty()) {
      byte[] oldKey = change.origin();
      origin = new StageRow.Origin(oldKey == null ? change.keyRow() : oldKey, change.order());
    }
    return new StageRow(
        action, change.row(), change.order(), change.commit().micros(), origin, change.op());
  }

  private static long size(StageRow row) {
    return row.row().length + (long) ROW_OVERHEAD;
  }

  /** Stages what is held, and returns what the committer must know of it. */
  Staged stage(Stages stages, long batch) {
    List<StageRow> rows = new ArrayList<>(settled);
    rows.addAll(latest.rows());
    boolean removes = false;
    SortedSet<Integer> unchanged = new TreeSet<>();
    for (StageRow row : rows) {
      removes |= row.action() != StageRow.Action.WRITE;
      if (row.unchanged() != null) {
        unchanged.addAll(Rows.lacking(table, row.row()));
      }
    }
    if (!rows.isEmpty()) {
      stages.stage(table, batch, rows);
    }
    return new Staged(table, List.of(batch), rows.size(), changes, removes, unchanged, truncate, 0);
  }
}
