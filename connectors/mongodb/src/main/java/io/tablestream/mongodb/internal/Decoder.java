package io.tablestream.mongodb.internal;

import io.tablestream.TableName;
import io.tablestream.internal.model.Commit;
import io.tablestream.internal.model.RowChange;
import io.tablestream.internal.model.Table;
import io.tablestream.internal.spi.Doubt;
import io.tablestream.internal.spi.Log;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.bson.RawBsonDocument;
import org.jspecify.annotations.Nullable;

/** Turns the events of a change stream into changes. */
final class Decoder {
  private final Log.Request request;
  private final Runnable verify;
  private final Map<TableName, Table> tables = new HashMap<>();
  private long version;
  private long sequence;

  /** Takes what throws a doubt if the catalog gives reason for one. */
  Decoder(Log.Request request, Runnable verify) {
    this.request = request;
    this.verify = verify;
    request.tables().forEach(table -> tables.put(table.name(), table));
  }

  void decode(Event event, Commit commit, Consumer<RowChange> out) {
    if (commit.version() != version) {
      version = commit.version();
      sequence = 0;
    }
    String operation = event.operation();
    Table table = followed(event.collection("ns"));
    if (table == null && operation.equals("rename")) {
      table = followed(event.collection("to"));
    }
    if (table == null) {
      return;
    }
    Table changed = table;
    BiConsumer<RowChange.Op, byte[]> emit =
        (op, row) -> out.accept(new RowChange(changed, op, row, null, commit, sequence++));
    TableName name = table.name();
    switch (operation) {
      case "insert" -> emit.accept(RowChange.Op.INSERT, Documents.row(name, after(name, event)));
      case "update", "replace" -> update(name, event, emit);
      case "delete" -> emit.accept(RowChange.Op.DELETE, before(name, event));
      default -> {
        verify.run(); // It can say what has become of the collection.
        throw new Doubt.Raised(
            new Doubt(
                name,
                "has been through a " + operation + ", so the log may lack changes of it",
                Doubt.About.REPLACED));
      }
    }
  }

  /** Returns the table, unless it is not read or a load already holds this commit. */
  private @Nullable Table followed(TableName name) {
    return version > request.loaded().getOrDefault(name, 0L) ? tables.get(name) : null;
  }

  private static void update(TableName name, Event event, BiConsumer<RowChange.Op, byte[]> emit) {
    RawBsonDocument after = after(name, event);
    byte[] row = Documents.row(name, after);
    // A replacement may turn the id 1 into 1.0. To MongoDB that is the same key, and to us another.
    if (!Documents.id(name, after).equals(Documents.id(name, event.key()))) {
      emit.accept(RowChange.Op.DELETE, before(name, event));
      emit.accept(RowChange.Op.INSERT, row);
      return;
    }
    if (event.before() != null) {
      emit.accept(RowChange.Op.UPDATE_BEFORE, before(name, event));
    }
    emit.accept(RowChange.Op.UPDATE_AFTER, row);
  }

  private static byte[] before(TableName name, Event event) {
    RawBsonDocument image = event.before();
    return image == null ? Documents.keyOnly(name, event.key()) : Documents.row(name, image);
  }

  private static RawBsonDocument after(TableName name, Event event) {
    RawBsonDocument image = event.after();
    if (image == null) {
      throw new Doubt.Raised(
          new Doubt(
              name,
              "had the document %s updated, and the post-image has expired or was not kept"
                  .formatted(Documents.id(name, event.key())),
              Doubt.About.ROWS));
    }
    return image;
  }
}
