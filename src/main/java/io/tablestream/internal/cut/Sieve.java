package io.tablestream.internal.cut;

import io.tablestream.TableName;
import io.tablestream.internal.cut.RowFilter.Verdict;
import io.tablestream.internal.model.RowBuilder;
import io.tablestream.internal.model.RowChange;
import io.tablestream.internal.model.RowChange.Op;
import io.tablestream.internal.model.Rows;
import io.tablestream.internal.model.Table;
import io.tablestream.internal.spi.Doubt;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Turns the changes of a table into those of the rows that its filter passes. A row that leaves is
 * deleted, and one that enters is inserted. The log must give the old rows that it has.
 */
public final class Sieve {
  private final @Nullable RowFilter filter;
  private final List<Integer> shown;
  private final boolean byKey;
  private final boolean oldRows;
  private final @Nullable Departures departures;

  /** The first half of an update. The second follows at once. */
  private @Nullable RowChange before;

  /**
   * Makes one for the changes of a whole table.
   *
   * @param shown the indexes of the columns that are passed on
   * @param oldRows whether an update that keeps its key needs an UPDATE_BEFORE
   * @param departures null unless the receiver notices an update of a row that it does not hold
   */
  public Sieve(
      Table table,
      @Nullable RowFilter filter,
      List<Integer> shown,
      boolean oldRows,
      @Nullable Departures departures) {
    this.filter = filter;
    this.shown = shown;
    this.byKey = filter == null || table.key().containsAll(filter.columns());
    this.oldRows = oldRows;
    this.departures = byKey || !table.isKeyed() ? null : departures;
  }

  /**
   * Raises a doubt where the log does not hold enough of a row to judge it, or to give it whole.
   */
  public void accept(RowChange change, Consumer<RowChange> out) {
    RowChange old = before;
    before = null;
    switch (change.op()) {
      case TRUNCATE -> {
        if (departures != null) {
          departures.truncate(change.table());
        }
        out.accept(change);
      }
      case UPDATE_BEFORE, MOVE_OUT -> before = change;
      case DELETE -> {
        if (judge(change) != Verdict.OUT) {
          remove(change, out);
        }
      }
      case INSERT, UPDATE_AFTER -> write(old, change, out);
    }
  }

  private void write(@Nullable RowChange old, RowChange change, Consumer<RowChange> out) {
    Verdict is = judge(change);
    if (is == Verdict.UNKNOWN) {
      throw new Doubt.Raised(doubt(change.table(), "a large value that its filter reads"));
    }
    Verdict was;
    if (old != null) {
      was = judge(old);
    } else if (change.op() == Op.INSERT) {
      was = Verdict.OUT;
    } else {
      was = byKey ? is : Verdict.UNKNOWN;
    }
    if (is == Verdict.OUT) {
      if (departures != null) {
        departures.addOutside(change);
      }
      if (was != Verdict.OUT) {
        remove(
            old == null ? as(Op.DELETE, change, keyOf(change)) : as(Op.DELETE, old, old.row()),
            out);
      }
      return;
    }
    if (was != Verdict.IN
        && !Collections.disjoint(Rows.lacking(change.definition(), change.row()), shown)
        && (was == Verdict.OUT
            || departures == null
            || departures.mayBeStale(old == null ? change : old))) {
      throw new Doubt.Raised(incomplete(change.table()));
    }
    if (was == Verdict.OUT) {
      out.accept(as(Op.INSERT, change, change.row()));
    } else if (old == null) {
      out.accept(change);
    } else if (!isHidden(old, change)) {
      if (!change.definition().isKeyed() || !Arrays.equals(old.keyRow(), change.keyRow())) {
        remove(old, out);
      } else if (oldRows) {
        out.accept(old);
      }
      out.accept(change);
    }
  }

  private void remove(RowChange removal, Consumer<RowChange> out) {
    if (departures != null) {
      departures.add(removal);
    }
    out.accept(removal);
  }

  /** Returns whether an update has changed only what is not passed on. */
  private boolean isHidden(RowChange old, RowChange change) {
    return shown.size() < change.definition().columns().size()
        && Arrays.equals(Rows.select(old.row(), shown), Rows.select(change.row(), shown))
        && !Arrays.equals(old.row(), change.row());
  }

  private Verdict judge(RowChange change) {
    return filter == null ? Verdict.IN : filter.judge(change.row());
  }

  /** Returns the row as the log gives a deleted one, so that no value from outside travels. */
  private static byte[] keyOf(RowChange change) {
    Table table = change.definition();
    RowBuilder row = new RowBuilder(32).begin(table.columns().size());
    for (int i = 0; i < table.columns().size(); i++) {
      if (table.key().contains(i)) {
        row.copy(change.row(), Rows.field(change.row(), 0, i));
      } else {
        row.length(Rows.UNKNOWN);
      }
    }
    return row.take();
  }

  private static RowChange as(Op op, RowChange change, byte[] row) {
    return new RowChange(change.definition(), op, row, null, change.commit(), change.sequence());
  }

  /** Returns the doubt for a row that has entered a filter without one of its large values. */
  public static Doubt incomplete(TableName table) {
    return doubt(table, "a large value of a row that may have entered its filter");
  }

  private static Doubt doubt(TableName table, String what) {
    return new Doubt(
        table,
        "had an update in which the log lacks " + what + " (REPLICA IDENTITY FULL prevents that)",
        Doubt.About.ROWS);
  }
}
