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
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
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

  /** A key's latest row, by which it is also found. */
  private final class Entry {
    private final int hash;
    private StageRow row;

    /** Whether the row is right only if the key's changes arrived in order. */
    private boolean needsOrder;

    Entry(StageRow row, boolean needsOrder) {
      this.hash = Rows.hash(row.row(), table.key());
      this.row = row;
      this.needsOrder = needsOrder;
    }

    @Override
    public int hashCode() {
      return hash;
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Entry that && Rows.agree(row.row(), that.row.row(), table.key());
    }
  }

  private final Table table;
  private final boolean byKey;
  private final boolean isCopy;

  /** In the order of arrival, which is that in memory too. */
  private final Map<Entry, Entry> latest = new LinkedHashMap<>();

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
    Entry fresh = new Entry(row, movedOut || row.unchanged() != null);
    Entry known = latest.putIfAbsent(fresh, fresh);
    if (known == null) {
      return size(row);
    }
    StageRow before = known.row;
    if (row.order().compareTo(before.order()) < 0) {
      if (known.needsOrder) {
        throw new Fatal(
            "The changes of one row of " + table.name() + " reached the sink out of order.",
            "Between source and sink, keep the parallelism or use keyBy on the table's key; never rebalance.");
      }
      return 0;
    }
    boolean wasWritten = before.action() == StageRow.Action.WRITE;
    known.row = row;
    known.needsOrder = fresh.needsOrder;
    if (movedOut && wasWritten) {
      // The row's new key, perhaps at another writer, will take its unchanged values from here.
      settled.add(before);
      return size(row);
    }
    if (wasWritten && row.unchanged() != null && change.origin() == null) {
      known.row = fill(row, before);
    }
    return size(known.row) - size(before);
  }

  /** Keeps a change as a row. Its unchanged values are found here, where that is cheap. */
  private long keep(RowChange change) {
    StageRow row = stageRow(change);
    if (!table.isKeyed() || change.isTruncate()) {
      settled.add(row);
      return size(row);
    }
    Entry fresh = new Entry(row, false);
    Entry known = latest.putIfAbsent(fresh, fresh);
    if (known != null) {
      StageRow earlier = known.row;
      settled.add(earlier);
      if (row.unchanged() != null
          && change.origin() == null
          && earlier.action() == StageRow.Action.WRITE
          && earlier.order().compareTo(row.order()) < 0) {
        row = fill(row, earlier);
      }
      known.row = row;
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
    latest.values().forEach(entry -> rows.add(entry.row));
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
