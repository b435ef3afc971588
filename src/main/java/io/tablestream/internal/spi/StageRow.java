package io.tablestream.internal.spi;

import io.tablestream.internal.model.Order;
import io.tablestream.internal.model.RowChange;
import org.jspecify.annotations.Nullable;

/**
 * One or more changes of a row, netted.
 *
 * @param order that of the last of them
 * @param micros the time of its commit; 0 if it has none
 * @param unchanged where to find the values that {@code row} lacks, if it lacks any
 * @param op the change that it is, for a strategy that needs to know
 */
@SuppressWarnings("ArrayRecordComponent") // Rows are never written to, and too many to copy.
public record StageRow(
    Action action,
    byte[] row,
    Order order,
    long micros,
    @Nullable Origin unchanged,
    RowChange.Op op) {
  /** Makes a row of which no more is known than what to do with it. */
  public StageRow(Action action, byte[] row, Order order, long micros, @Nullable Origin unchanged) {
    this(
        action,
        row,
        order,
        micros,
        unchanged,
        action == Action.WRITE ? RowChange.Op.INSERT : RowChange.Op.DELETE);
  }

  /** What to do with the row. */
  public enum Action {
    WRITE,
    REMOVE,
    /** Remove it; but if the very next change writes a row, the two are one update. */
    REPLACE
  }

  /** The row that had this key just before this order. */
  public record Origin(byte[] key, Order before) {}
}
