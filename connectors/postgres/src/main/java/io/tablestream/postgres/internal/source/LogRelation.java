package io.tablestream.postgres.internal.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tablestream.internal.model.Column;
import io.tablestream.internal.model.Commit;
import io.tablestream.internal.model.RowBuilder;
import io.tablestream.internal.model.Rows;
import io.tablestream.internal.model.Table;
import io.tablestream.postgres.internal.Attribute;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A table or partition as the log describes it, matched to the table that its rows belong to. */
final class LogRelation {
  private final Table table;
  private final @Nullable Lift lift;
  private final boolean full;
  private final boolean matches;
  private final boolean hasKey;

  /** For each of the table's columns, its place in the log's tuples, or {@link Lineage#ABSENT}. */
  private final int[] inTuple;

  /** For each, the field that stands in where the tuples lack it. */
  private final byte[][] standIns;

  private final Map<Integer, Set<ByteBuffer>> labels = new HashMap<>();
  private boolean hasEnumArrays;
  private final int[] starts;
  private final int[] oldStarts;
  private final boolean[] isKey;

  /**
   * Reads the rest of a Relation message, after its OID.
   *
   * @param table some or all of the catalog's columns, by name
   * @param lift null if the rows must have the catalog's columns
   */
  LogRelation(ByteBuffer message, Table table, SourceTable catalog, long oid, @Nullable Lift lift) {
    this.table = table;
    this.lift = lift;
    text(message); // The schema and the name: the OID decides.
    text(message);
    full = message.get() == 'f';
    int count = message.getShort();
    starts = new int[count + 1];
    oldStarts = new int[count + 1];
    List<Lineage.Logged> logged = new ArrayList<>();
    Set<Integer> identity = new HashSet<>();
    for (int i = 0; i < count; i++) {
      if ((message.get() & 1) != 0) {
        identity.add(i);
      }
      logged.add(new Lineage.Logged(text(message), Integer.toUnsignedLong(message.getInt())));
      message.getInt(); // The modifier, a change of which the catalog shows.
    }
    int[] places =
        lift == null || lift.keepsColumns() ? asNow(logged, catalog, oid) : lift.match(logged);
    matches = places != null;
    inTuple = new int[table.columns().size()];
    standIns = new byte[inTuple.length][];
    for (int i = 0; i < inTuple.length; i++) {
      Column column = table.columns().get(i);
      int index = catalog.table().indexOf(column.name());
      inTuple[i] = places == null ? Lineage.ABSENT : places[index];
      standIns[i] = standIn(column, lift);
    }
    learnLabels(catalog);
    hasKey =
        table.isKeyed()
            && identity.equals(
                table.key().stream().map(i -> inTuple[i]).collect(Collectors.toSet()));
    isKey = new boolean[inTuple.length];
    table.key().forEach(column -> isKey[column] = true);
  }

  /** Names decide only where the order does not: two of them may have been swapped for a time. */
  private static int @Nullable [] asNow(List<Lineage.Logged> logged, SourceTable now, long oid) {
    boolean aligned =
        now.leaves().stream().filter(leaf -> leaf.oid() == oid).allMatch(now::isAligned);
    List<String> names = logged.stream().map(Lineage.Logged::name).toList();
    int[] places = new int[now.attributes().size()];
    int found = 0;
    for (int i = 0; i < places.length; i++) {
      Column column = now.table().columns().get(i);
      places[i] = Lineage.ABSENT;
      if (column.logged()) {
        places[i] = aligned ? found : names.indexOf(column.name());
        found++;
        if (places[i] < 0
            || places[i] >= logged.size()
            || !Lineage.readsAlike(
                logged.get(places[i]).type(), now.attributes().get(i).typeOid())) {
          return null;
        }
      }
    }
    return found == logged.size() ? places : null;
  }

  private static byte[] standIn(Column column, @Nullable Lift lift) {
    RowBuilder field = new RowBuilder(Integer.BYTES);
    byte[] fill = lift == null ? null : lift.fill(column.name());
    if (fill != null) {
      field.add(fill, 0, fill.length);
    } else {
      field.length(column.logged() ? Rows.NULL : Rows.UNKNOWN);
    }
    return field.take();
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

  /** Returns whether it is known which column each of the log's values is of. */
  boolean matches() {
    return matches;
  }

  /** Returns whether a commit may be from a time when the table's key did not hold. */
  boolean mayPrecedeKey(Commit commit) {
    return lift != null && lift.isRekeyed() && table.isKeyed() && lift.covers(commit);
  }

  /**
   * Returns whether a commit's updates and deletes say which row they mean. Whole old rows do not
   * tell whether a new key held yet.
   */
  boolean isIdentified(Commit commit) {
    return full
        ? lift == null || !lift.mayHaveSharedKey() || !table.isKeyed() || !lift.covers(commit)
        : hasKey;
  }

  /** Takes the labels of its enums from the catalog. The log announces no new one. */
  void learnLabels(SourceTable catalog) {
    for (Attribute attribute : catalog.attributes()) {
      int column = attribute.labels().isEmpty() ? -1 : table.indexOf(attribute.name());
      if (column >= 0 && attribute.base().endsWith("[]")) {
        hasEnumArrays = true;
      } else if (column >= 0) {
        labels.put(
            column, attribute.labelTexts().stream().map(UTF_8::encode).collect(Collectors.toSet()));
      }
    }
  }

  /** Returns whether it has labels that {@link #knowsLabels} does not look at. */
  boolean hasEnumArrays() {
    return hasEnumArrays;
  }

  /** Returns whether a row holds no enum label that is new, or has since been renamed. */
  boolean knowsLabels(byte[] row) {
    if (labels.isEmpty()) {
      return true;
    }
    for (Map.Entry<Integer, Set<ByteBuffer>> column : labels.entrySet()) {
      int field = Rows.field(row, 0, column.getKey());
      int length = Rows.length(row, field);
      if (length >= 0
          && !column.getValue().contains(ByteBuffer.wrap(row, Rows.value(field), length))) {
        return false;
      }
    }
    return true;
  }

  /**
   * Reads a tuple as a row of the table.
   *
   * @param keyOnly whether the tuple's NULLs outside the key stand for values that it lacks
   */
  byte[] read(ByteBuffer message, boolean keyOnly, RowBuilder row) {
    byte[] bytes = message.array();
    int offset = message.arrayOffset();
    message.position(split(bytes, offset + message.position(), starts) - offset);
    return build(bytes, keyOnly, row);
  }

  /** Makes a row of the tuple that was last split into {@link #starts}. */
  private byte[] build(byte[] bytes, boolean keyOnly, RowBuilder row) {
    row.begin(inTuple.length);
    for (int column = 0; column < inTuple.length; column++) {
      if (keyOnly && !isKey[column]) {
        row.length(Rows.UNKNOWN);
      } else if (inTuple[column] == Lineage.ABSENT) {
        row.copy(standIns[column], 0);
      } else {
        copy(bytes, starts[inTuple[column]], starts[inTuple[column] + 1], row);
      }
    }
    return row.take();
  }

  /**
   * Reads the new row of an update that stands at its old tuple, if that adds nothing: the key
   * stays, and no value is left out as unchanged. Else returns null. The message does not move.
   */
  byte @Nullable [] readNewRowAlone(ByteBuffer message, RowBuilder row) {
    if (!table.isKeyed() || !labels.isEmpty() || hasEnumArrays) {
      return null;
    }
    byte[] bytes = message.array();
    int oldEnd = split(bytes, message.arrayOffset() + message.position(), oldStarts);
    split(bytes, oldEnd + 1, starts); // After its 'N'.
    for (int column = 0; column < inTuple.length; column++) {
      int at = inTuple[column];
      if (at != Lineage.ABSENT
          && (bytes[starts[at]] == 'u'
              || (isKey[column]
                  && !Arrays.equals(
                      bytes,
                      oldStarts[at],
                      oldStarts[at + 1],
                      bytes,
                      starts[at],
                      starts[at + 1])))) {
        return null;
      }
    }
    return build(bytes, false, row);
  }

  /** Notes where each of a tuple's values starts, and after those its end, which it returns. */
  private int split(byte[] bytes, int tuple, int[] values) {
    int count = values.length - 1;
    if (((bytes[tuple] & 0xff) << Byte.SIZE | (bytes[tuple + 1] & 0xff)) != count) {
      throw new IllegalStateException(
          "The log holds a row of " + table.name() + " with other columns than it has announced");
    }
    int at = tuple + Short.BYTES;
    for (int i = 0; i < count; i++) {
      values[i] = at;
      at = bytes[at] == 't' || bytes[at] == 'b' ? Rows.next(bytes, at + 1) : at + 1;
    }
    values[count] = at;
    return at;
  }

  private void copy(byte[] bytes, int start, int end, RowBuilder row) {
    byte form = bytes[start];
    if (form == 'u' || form == 'n') {
      row.length(form == 'n' ? Rows.NULL : Rows.UNKNOWN);
    } else if ((form == 'b') == table.binary()) {
      row.raw(bytes, start + 1, end - start - 1);
    } else {
      throw new IllegalStateException(
          "The log holds a value of " + table.name() + " in the form '" + (char) form + "'");
    }
  }
}
