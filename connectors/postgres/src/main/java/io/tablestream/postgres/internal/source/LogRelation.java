package io.tablestream.postgres.internal.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tablestream.internal.model.Column;
import io.tablestream.internal.model.RowBuilder;
import io.tablestream.internal.model.Rows;
import io.tablestream.internal.model.Table;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;

/** A table or partition as the log describes it, matched to the table that its rows belong to. */
final class LogRelation {
  private final Table table;
  private final boolean matches;
  private final boolean identified;

  /** For each of the table's columns, its place in the log's tuples, or -1. */
  private final int[] inTuple;

  private final int[] starts;
  private final boolean[] isKey;

  /** Reads the rest of a Relation message, after its OID. */
  LogRelation(ByteBuffer message, Table table, SourceTable catalog) {
    this.table = table;
    text(message); // The schema and the name: the OID decides.
    text(message);
    boolean full = message.get() == 'f';
    starts = new int[message.getShort()];
    inTuple = new int[table.columns().size()];
    Arrays.fill(inTuple, -1);
    boolean same = starts.length == table.columns().stream().filter(Column::logged).count();
    Set<Integer> identity = new HashSet<>();
    for (int i = 0; i < starts.length; i++) {
      boolean inIdentity = (message.get() & 1) != 0;
      int column = table.indexOf(text(message));
      long type = Integer.toUnsignedLong(message.getInt());
      message.getInt(); // The modifier, a change of which the catalog shows.
      if (column < 0 || catalog.attributes().get(column).typeOid() != type) {
        same = false;
      } else {
        inTuple[column] = i;
      }
      if (inIdentity) {
        identity.add(column);
      }
    }
    matches = same;
    identified = full || (table.isKeyed() && identity.equals(Set.copyOf(table.key())));
    isKey = new boolean[inTuple.length];
    table.key().forEach(column -> isKey[column] = true);
  }

  /** Reads the names of the columns from the rest of a Relation message, after its OID. */
  static Set<String> columns(ByteBuffer message) {
    text(message);
    text(message);
    message.get();
    Set<String> names = new HashSet<>();
    for (int left = message.getShort(); left > 0; left--) {
      message.get();
      names.add(text(message));
      message.getLong(); // The type and its modifier.
    }
    return names;
  }

  private static String text(ByteBuffer message) {
    int start = message.position();
    int end = start;
    while (message.get(end) != 0) {
      end++;
    }
    message.position(end + 1);
    return new String(message.array(), message.arrayOffset() + start, end - start, UTF_8);
  }

  Table table() {
    return table;
  }

  /** Returns whether the log's columns are the table's. */
  boolean matches() {
    return matches;
  }

  /** Returns whether its updates and deletes say which row they mean. */
  boolean isIdentified() {
    return identified;
  }

  /**
   * Reads a tuple as a row of the table.
   *
   * @param keyOnly whether the tuple's NULLs outside the key stand for values that it lacks
   */
  byte[] read(ByteBuffer message, boolean keyOnly, RowBuilder row) {
    message.getShort();
    for (int i = 0; i < starts.length; i++) {
      starts[i] = message.position();
      byte form = message.get();
      if (form == 't' || form == 'b') {
        int length = message.getInt();
        message.position(message.position() + length);
      }
    }
    row.begin(inTuple.length);
    for (int column = 0; column < inTuple.length; column++) {
      boolean absent = inTuple[column] < 0 || (keyOnly && !isKey[column]);
      int start = absent ? -1 : starts[inTuple[column]];
      byte form = absent ? (byte) 'u' : message.get(start);
      if (form == 'u' || form == 'n') {
        row.length(form == 'n' ? Rows.NULL : Rows.UNKNOWN);
      } else if ((form == 'b') == table.binary()) {
        row.copy(message.array(), message.arrayOffset() + start + 1);
      } else {
        throw new IllegalStateException(
            "The log holds a value of " + table.name() + " in the form '" + (char) form + "'");
      }
    }
    return row.take();
  }
}
