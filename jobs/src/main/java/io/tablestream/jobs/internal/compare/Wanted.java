package io.tablestream.jobs.internal.compare;

import static java.util.Objects.requireNonNull;

import io.tablestream.internal.model.Column;
import io.tablestream.internal.model.RowChange;
import io.tablestream.internal.model.Rows;
import io.tablestream.internal.support.Fatal;
import org.jspecify.annotations.Nullable;

/** What the target should hold of one key: the input's row, as the log has changed it since. */
final class Wanted {
  private final Pairing table;
  private final Request request;
  private @Nullable Entry chosen;

  /** An input row that nothing puts before or after the chosen one. */
  private @Nullable Entry rival;

  private byte[] row = new byte[0];
  private long copies;
  private boolean judged;

  private Wanted(Pairing table, Request request) {
    this.table = table;
    this.request = request;
  }

  /** Takes all of a key's entries that come before the target's. */
  static Wanted read(Pairing table, Request request, Sorter entries, byte[] key) {
    Wanted wanted = new Wanted(table, request);
    for (Entry entry = entries.next(key, Entry.Tag.LOGGED);
        entry != null;
        entry = entries.next(key, Entry.Tag.LOGGED)) {
      switch (entry.tag()) {
        case INPUT -> wanted.choose(entry);
        case WANTED -> {
          wanted.row = entry.row();
          wanted.copies = entry.number();
          wanted.judged = true;
        }
        default -> wanted.change(entry);
      }
    }
    if (wanted.rival != null) {
      throw wanted.duplicate(requireNonNull(wanted.chosen), wanted.rival);
    }
    return wanted;
  }

  long copies() {
    return copies;
  }

  /** Returns whether it came from an earlier judgement. */
  boolean wasJudged() {
    return judged;
  }

  /** Returns the row. If there are no copies, it is the last one that there was, or is empty. */
  byte[] row() {
    return row;
  }

  /** Fails if the log has left the row without some of its values. */
  byte[] wholeRow() {
    for (int i = 0, field = Rows.FIRST;
        i < table.pairs().size();
        i++, field = Rows.next(row, field)) {
      if (Rows.length(row, field) == Rows.UNKNOWN) {
        throw new Fatal(
            "A row of %s got the key %s during the comparison, and the log lacks its large value of %s."
                .formatted(table.input(), table.showKey(row), table.pairs().get(i).source().name()),
            "Run it again. If that keeps happening, give the table REPLICA IDENTITY FULL.");
      }
    }
    return row;
  }

  private void choose(Entry entry) {
    if (table.multiset()) {
      row = entry.row();
      copies++;
      return;
    }
    int order = chosen == null ? 1 : order(entry.row(), chosen.row());
    if (order > 0 || (order == 0 && request.is(Request.DUPLICATES, "last"))) {
      chosen = entry;
      rival = null;
    } else if (order == 0
        && rival == null
        && !request.has(Request.DUPLICATES)
        && (table.orderBy() == null || !table.values(entry.row()).equals(table.values(row)))) {
      rival = entry;
    }
    row = requireNonNull(chosen).row();
    copies = 1;
  }

  private int order(byte[] one, byte[] other) {
    Column column = table.orderBy();
    int field = table.pairs().size();
    return column == null
        ? 0
        : Ordering.compare(
            column,
            Rows.text(one, Rows.field(one, 0, field)),
            Rows.text(other, Rows.field(other, 0, field)));
  }

  /**
   * A change that the input's snapshot holds already is applied again, which a key makes harmless.
   */
  private void change(Entry entry) {
    RowChange.Op op = RowChange.Op.of((int) entry.number());
    if (table.multiset()) {
      row = entry.row();
      copies += op.addsRow() ? 1 : -1;
      return;
    }
    if (op == RowChange.Op.UPDATE_AFTER && row.length > 0) {
      row = Rows.fill(entry.row(), row, table.pairs().size());
    } else if (op.addsRow() || row.length == 0) {
      row = entry.row();
    }
    copies = op.addsRow() ? 1 : 0;
  }

  private Fatal duplicate(Entry first, Entry second) {
    boolean file = request.file() != null;
    Column order = table.orderBy();
    return new Fatal(
        "%s has several rows with the key %s%s%s."
            .formatted(
                table.input(),
                table.showKey(first.row()),
                order == null ? "" : " that differ and have the same greatest " + order.name(),
                file ? ", in lines %s and %s".formatted(first.number(), second.number()) : ""),
        "Say which wins with --order-by %s%s, or name a longer --key. Nothing was changed."
            .formatted(
                order == null ? "COLUMN (the greatest)" : "and another column",
                file ? " or with --duplicates last|first" : ""));
  }
}
