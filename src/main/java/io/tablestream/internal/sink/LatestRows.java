package io.tablestream.internal.sink;

import io.tablestream.internal.model.Rows;
import io.tablestream.internal.spi.StageRow;
import java.util.ArrayList;
import java.util.List;

/**
 * One row for each key, numbered in the order in which the keys came. A {@code HashMap} would take
 * two more objects for each, and following and collecting those costs more than all other netting.
 */
final class LatestRows {
  private final List<Integer> key;
  private final List<StageRow> rows = new ArrayList<>();

  /** Open addressing: a key's hash above its row's number plus one, or 0. At most half are used. */
  private long[] slots = new long[16];

  LatestRows(List<Integer> key) {
    this.key = key;
  }

  /** Returns the number of the row that has this one's key. If none has, adds it and returns -1. */
  int findOrAdd(StageRow row) {
    int hash = Rows.hash(row.row(), key);
    int at = first(hash);
    for (; slots[at] != 0; at = next(at)) {
      int number = (int) slots[at] - 1;
      if (hashOf(slots[at]) == hash && Rows.agree(rows.get(number).row(), row.row(), key)) {
        return number;
      }
    }
    rows.add(row);
    slots[at] = (long) hash << Integer.SIZE | rows.size();
    if (rows.size() > slots.length / 2) {
      grow();
    }
    return -1;
  }

  private void grow() {
    long[] old = slots;
    slots = new long[old.length * 2];
    for (long slot : old) {
      if (slot != 0) {
        int at = first(hashOf(slot));
        while (slots[at] != 0) {
          at = next(at);
        }
        slots[at] = slot;
      }
    }
  }

  private static int hashOf(long slot) {
    return (int) (slot >> Integer.SIZE);
  }

  /** The hash's high bits are its best. */
  private int first(int hash) {
    return hash >>> (Integer.numberOfLeadingZeros(slots.length) + 1);
  }

  private int next(int at) {
    return (at + 1) & (slots.length - 1);
  }

  /** Returns the rows by their numbers. One may be replaced by another of its key. */
  List<StageRow> rows() {
    return rows;
  }
}
