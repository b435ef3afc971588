package io.tablestream.debezium.internal;

import io.tablestream.Change;
import io.tablestream.TableName;
import io.tablestream.internal.model.Commit;
import io.tablestream.internal.model.RowChange;
import io.tablestream.internal.model.RowChange.Op;
import io.tablestream.internal.model.Table;
import io.tablestream.internal.support.Fatal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.header.Header;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/** Turns one subtask's records into changes. It has no state that a restart would need. */
public final class Decoder {
  /** A changed key is a delete and a create, and each names the other's key in a header. */
  private static final String NEW_KEY = "__debezium.newkey";

  private static final String OLD_KEY = "__debezium.oldkey";

  /** The endings of the schema names of records that change no table. */
  private static final List<String> IDLE =
      List.of(".Heartbeat", ".TransactionMetadataValue", ".MessageValue");

  private final Map<TableName, SourceTable> tables = new HashMap<>();

  /** No two changes of a commit may have one place in its order, whichever subtasks read them. */
  private long sequence = ThreadLocalRandom.current().nextLong(Long.MAX_VALUE / 2);

  /** The old row in the first half of a changed key, until the second has come. */
  private @Nullable Struct movedOut;

  public void decode(SourceRecord record, Consumer<Change> out) {
    if (record.value() == null) {
      return; // A tombstone repeats the delete before it.
    }
    if (!(record.value() instanceof Struct value)) {
      throw notAChange(record);
    }
    String kind = String.valueOf(value.schema().name());
    if (kind.endsWith(".SchemaChangeValue")) {
      Statements.requireHarmless(value);
    } else if (IDLE.stream().noneMatch(kind::endsWith)) {
      if (!(get(value, "op") instanceof String op)
          || !(get(value, "source") instanceof Struct source)
          || value.schema().field("after") == null
          || value.schema().field("after").schema().type() != Schema.Type.STRUCT) {
        throw notAChange(record);
      }
      change(record, op, value, source, out);
    }
  }

  private void change(
      SourceRecord record, String op, Struct value, Struct source, Consumer<Change> out) {
    Commit commit = commit(op.equals("r"), value, source);
    if (op.equals("t")) {
      // Its record has no key, so the sink goes by the name alone.
      Table named = new Table(name(source), List.of(), List.of(), false, "Debezium", 0, false);
      out.accept(RowChange.truncate(named, commit, sequence++));
      return;
    }
    SourceTable table = table(record, value, source);
    Struct before = (Struct) get(value, "before");
    Struct after = (Struct) get(value, "after");
    Struct halfDone = movedOut;
    movedOut = null;
    Emitter emit =
        (what, row, origin) ->
            out.accept(new RowChange(table.definition(), what, row, origin, commit, sequence++));
    switch (op) {
      case "r" -> {
        requireAllRows(table.definition(), source);
        emit.change(Op.INSERT, table.whole(require(after, table, "new")), null);
      }
      case "c" -> {
        Struct row = require(after, table, "new");
        if (header(record, OLD_KEY) instanceof Struct oldKey) {
          emit.change(Op.INSERT, table.moved(row, halfDone), table.key(oldKey));
        } else {
          emit.change(Op.INSERT, table.whole(row), null);
        }
      }
      case "u" -> {
        byte[] row = table.updated(require(after, table, "new"), before);
        if (before != null || !table.definition().isKeyed()) {
          emit.change(Op.UPDATE_BEFORE, table.replaced(require(before, table, "old")), null);
        }
        emit.change(Op.UPDATE_AFTER, row, null);
      }
      case "d" -> {
        boolean moves = header(record, NEW_KEY) != null;
        emit.change(
            moves ? Op.MOVE_OUT : Op.DELETE, table.deleted(require(before, table, "old")), null);
        movedOut = moves ? before : null;
      }
      default ->
          throw new Fatal(
              "A record of %s has the operation '%s', which is none that Debezium knows."
                  .formatted(table.definition().name(), op),
              "Give DebeziumChanges the records as the source makes them.");
    }
  }

  /**
   * Flink CDC's incremental sources, but for MySQL's, collect a chunk's rows by their key, and then
   * set their time to 0.
   */
  private static void requireAllRows(Table table, Struct source) {
    if (!table.isKeyed()
        && !"mysql".equals(get(source, "connector"))
        && Long.valueOf(0).equals(get(source, "ts_ms"))) {
      throw new Fatal(
          "%s has no primary key, and Flink CDC's load keeps only one row of each chunk of such a table."
              .formatted(table.name()),
          "Give it a primary key, or leave it out of the source's tables.");
    }
  }

  private interface Emitter {
    void change(Op op, byte[] row, byte @Nullable [] origin);
  }

  private SourceTable table(SourceRecord record, Struct value, Struct source) {
    TableName name = name(source);
    String database = String.valueOf(get(source, "db"));
    Schema rows = value.schema().field("after").schema();
    SourceTable table = tables.get(name);
    if (table != null && !table.database().equals(database)) {
      throw new Fatal(
          "The databases %s and %s both have a table %s."
              .formatted(table.database(), database, name),
          "Read each database with a source and a sink of its own.");
    }
    if (table == null || !table.isOf(rows, record.keySchema())) {
      boolean postgres = "postgresql".equals(get(source, "connector"));
      table = new SourceTable(name, database, postgres, rows, record.keySchema());
      tables.put(name, table);
    }
    return table;
  }

  /** Where a database has no schemas, it stands for one itself. */
  static TableName name(Struct source) {
    for (String part : List.of("schema", "keyspace", "db")) {
      if (get(source, part) instanceof String schema
          && !schema.isEmpty()
          && get(source, "table") instanceof String table) {
        return new TableName(schema, table);
      }
    }
    throw new Fatal(
        "A record does not name its table.", "Leave Debezium's source.struct.version at v2.");
  }

  /** Flink CDC sets the source's time to 0 in a load, which leaves the time of the read. */
  private static Commit commit(boolean loaded, Struct value, Struct source) {
    long millis = get(source, "ts_ms") instanceof Long time ? time : 0;
    if (millis == 0 && get(value, "ts_ms") instanceof Long read) {
      millis = read;
    }
    return loaded
        ? new Commit(0, millis * 1000, 0, 1)
        : new Commit(1, millis * 1000, get(source, "txId") instanceof Long id ? id : 0, 0);
  }

  private static Struct require(@Nullable Struct row, SourceTable table, String which) {
    if (row == null) {
      throw new Fatal(
          "A change of %s lacks the %s row.".formatted(table.definition().name(), which),
          table.howToLogRows());
    }
    return row;
  }

  private static @Nullable Object header(SourceRecord record, String name) {
    Header header = record.headers().lastWithName(name);
    return header == null ? null : header.value();
  }

  /** {@link Struct#get} would give a column's default in place of NULL. */
  static @Nullable Object get(Struct struct, String field) {
    return struct.schema().field(field) == null ? null : struct.getWithoutDefault(field);
  }

  private static Fatal notAChange(SourceRecord record) {
    return new Fatal(
        "A record of the topic %s is not Debezium's change of a table's row."
            .formatted(record.topic()),
        "Use DebeziumChanges with the source of a relational database, and no transformation.");
  }
}
