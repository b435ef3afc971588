package io.tablestream.postgres.internal.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.tablestream.TableName;
import io.tablestream.internal.model.Commit;
import io.tablestream.internal.model.RowBuilder;
import io.tablestream.internal.model.RowChange;
import io.tablestream.internal.model.Rows;
import io.tablestream.internal.model.Table;
import io.tablestream.internal.spi.Doubt;
import io.tablestream.internal.spi.Log;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Turns the messages of {@code pgoutput}, protocol version 1, into changes. */
final class Decoder {
  /** PostgreSQL counts time from the year 2000. */
  private static final long EPOCH_MICROS = 946_684_800_000_000L;

  /** The prefix of the message that {@link PostgresSource#now} emits. */
  private static final ByteBuffer BEACON = UTF_8.encode("tablestream\0");

  private final Log.Request request;
  private final CatalogWatch catalog;
  private final Map<TableName, Table> tables = new HashMap<>();
  private final Map<Long, LogRelation> relations = new HashMap<>();
  private final RowBuilder rows = new RowBuilder(1024);
  private @Nullable Commit commit;
  private long sequence;
  private long lastCommitMicros;
  private boolean sawBeacon;

  /** For a relation that is none of ours now, the tables that it may have been a partition of. */
  private final Map<Long, List<TableName>> strays = new HashMap<>();

  private final boolean needsEveryChange;

  /**
   * Takes whether the changes of a partition that has come and gone matter, though they leave no
   * row.
   */
  Decoder(Log.Request request, CatalogWatch catalog, boolean needsEveryChange) {
    this.needsEveryChange = needsEveryChange;
    this.request = request;
    this.catalog = catalog;
    request.tables().forEach(table -> tables.put(table.name(), table));
  }

  boolean inTransaction() {
    return commit != null;
  }

  boolean takeBeacon() {
    boolean was = sawBeacon;
    sawBeacon = false;
    return was;
  }

  long lastCommitMicros() {
    return lastCommitMicros;
  }

  /** Returns whether the message begins a transaction that was committed after a version. */
  static boolean beginsAfter(ByteBuffer message, long version) {
    return message.get(message.position()) == 'B'
        && message.getLong(message.position() + 1) > version;
  }

  /** Decodes one message. Returns the LSN after its transaction if it ends one, else 0. */
  long decode(ByteBuffer message, Consumer<RowChange> out) {
    byte type = message.get();
    switch (type) {
      case 'B' -> {
        commit = new Commit(message.getLong(), message.getLong() + EPOCH_MICROS, oid(message), 0);
        sequence = 0;
      }
      case 'C' -> {
        lastCommitMicros = requireNonNull(commit).micros();
        commit = null;
        message.get(); // Flags.
        message.getLong(); // Where the commit's record starts.
        return message.getLong();
      }
      case 'R' -> describe(message);
      case 'I', 'U', 'D' -> change(type, message, out);
      case 'T' -> truncate(message, out);
      case 'M' -> sawBeacon |= isBeacon(message);
      case 'O', 'Y' -> {} // Origins and type names say nothing of rows.
      default ->
          throw new IllegalStateException("pgoutput sent a message of type '" + (char) type + "'");
    }
    return 0;
  }

  private static boolean isBeacon(ByteBuffer message) {
    int prefix = message.position() + 1 + Long.BYTES; // After its flags and its LSN.
    return message.limit() - prefix >= BEACON.limit()
        && message.slice(prefix, BEACON.limit()).equals(BEACON);
  }

  private static long oid(ByteBuffer message) {
    return Integer.toUnsignedLong(message.getInt());
  }

  private void describe(ByteBuffer message) {
    long oid = oid(message);
    SourceTable table = catalog.tableOf(oid, requireNonNull(commit));
    if (table != null) {
      Table read = requireNonNull(tables.get(table.name()));
      Lift lift = catalog.liftOf(table.name(), requireNonNull(commit));
      relations.put(oid, new LogRelation(message, read, table, oid, lift));
    } else if (needsEveryChange) {
      strays.put(oid, catalog.formerParents(oid, LogRelation.columns(message)));
    }
  }

  /** Returns null for a table that is no longer ours, or whose load already holds this commit. */
  private @Nullable LogRelation followed(long oid) {
    LogRelation relation = relations.get(oid);
    if (relation == null) {
      for (TableName parent : strays.getOrDefault(oid, List.of())) {
        if (!isLoaded(parent)) {
          throw doubt(
              requireNonNull(tables.get(parent)),
              "had a partition for a time that is now detached or dropped");
        }
      }
      return null;
    }
    return isLoaded(relation.table().name()) ? null : relation;
  }

  private boolean isLoaded(TableName table) {
    Long loaded = request.loaded().get(table);
    return loaded != null && requireNonNull(commit).version() <= loaded;
  }

  private void change(byte type, ByteBuffer message, Consumer<RowChange> out) {
    LogRelation relation = followed(oid(message));
    if (relation == null) {
      return;
    }
    Table table = relation.table();
    if (!relation.matches()) {
      throw doubt(table, "had other columns for a time, and the log does not say which they were");
    }
    if (type != 'I' && !relation.isIdentified(requireNonNull(commit))) {
      throw doubt(table, "had another key or replica identity for a time");
    }
    byte tuple = message.get();
    if (type == 'U' && tuple == 'O' && !request.oldRows()) {
      byte[] row = relation.readNewRowAlone(message, rows);
      if (row != null) {
        emit(table, RowChange.Op.UPDATE_AFTER, row, null, out);
        return;
      }
    }
    byte[] first = read(relation, message, tuple == 'K');
    if (type == 'I') {
      emit(table, RowChange.Op.INSERT, first, null, out);
    } else if (type == 'D') {
      emit(table, RowChange.Op.DELETE, first, null, out);
    } else if (tuple == 'N') {
      emit(table, RowChange.Op.UPDATE_AFTER, first, null, out);
    } else {
      message.get();
      update(table, first, tuple == 'O', read(relation, message, false), out);
    }
  }

  private byte[] read(LogRelation relation, ByteBuffer message, boolean keyOnly) {
    byte[] row = relation.read(message, keyOnly, rows);
    if (relation.hasEnumArrays() && request.lifting() != null) {
      catalog.verifyBefore(requireNonNull(commit));
    }
    if (!relation.knowsLabels(row)) {
      catalog.verify();
      relation.learnLabels(catalog.current(relation.table().name()));
      if (!relation.knowsLabels(row)) {
        throw doubt(relation.table(), "holds an enum whose labels were renamed");
      }
    }
    return row;
  }

  /** Emits an update for which the log holds the old row, or else the old key. */
  private void update(
      Table table, byte[] old, boolean whole, byte[] logged, Consumer<RowChange> out) {
    byte[] row =
        Rows.lacking(table, logged).isEmpty()
            ? logged
            : Rows.fill(logged, old, table.columns().size());
    boolean sameKey = table.isKeyed() && Rows.agree(old, row, table.key());
    if (whole && (request.oldRows() || !sameKey)) {
      emit(table, RowChange.Op.UPDATE_BEFORE, old, null, out);
    }
    if (whole || sameKey) {
      emit(table, RowChange.Op.UPDATE_AFTER, row, null, out);
    } else {
      byte[] oldKey = Rows.select(old, table.key());
      emit(table, RowChange.Op.MOVE_OUT, old, null, out);
      emit(
          table, RowChange.Op.INSERT, row, Rows.lacking(table, row).isEmpty() ? null : oldKey, out);
    }
  }

  private void emit(
      Table table, RowChange.Op op, byte[] row, byte @Nullable [] origin, Consumer<RowChange> out) {
    out.accept(new RowChange(table, op, row, origin, requireNonNull(commit), sequence++));
  }

  private void truncate(ByteBuffer message, Consumer<RowChange> out) {
    int count = message.getInt();
    message.get(); // CASCADE and RESTART IDENTITY: each table is listed anyway.
    Map<Table, Set<Long>> emptied = new LinkedHashMap<>();
    for (int i = 0; i < count; i++) {
      long oid = oid(message);
      LogRelation relation = followed(oid);
      if (relation != null) {
        if (relation.mayPrecedeKey(requireNonNull(commit))) {
          throw doubt(relation.table(), "was truncated around a change of its key");
        }
        emptied.computeIfAbsent(relation.table(), table -> new HashSet<>()).add(oid);
      }
    }
    emptied.forEach(
        (table, leaves) -> {
          Commit open = requireNonNull(commit);
          if (leaves.size()
              < requireNonNull(catalog.tableOf(leaves.iterator().next(), open)).leaves().size()) {
            throw doubt(table, "had a partition truncated");
          }
          out.accept(RowChange.truncate(table, open, sequence++));
        });
  }

  /** The catalog may know of a lasting change, which says more. */
  private Doubt.Raised doubt(Table table, String reason) {
    catalog.verify();
    return new Doubt.Raised(new Doubt(table.name(), reason, Doubt.About.ROWS));
  }
}
