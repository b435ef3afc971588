package io.tablestream.sql.internal.stream;

import static java.util.Objects.requireNonNull;

import io.tablestream.internal.model.Column;
import io.tablestream.internal.model.Kind;
import io.tablestream.internal.spi.Cursor;
import io.tablestream.internal.spi.MessageHistory;
import io.tablestream.internal.spi.Moment;
import io.tablestream.internal.spi.Topic;
import io.tablestream.internal.support.Fatal;
import io.tablestream.sql.internal.catalog.Catalog;
import io.tablestream.sql.internal.catalog.Locks;
import io.tablestream.sql.internal.catalog.StreamEntry;
import io.tablestream.sql.internal.location.Connections;
import io.tablestream.sql.internal.syntax.Property;
import io.tablestream.sql.internal.syntax.Statement;
import io.tablestream.sql.internal.syntax.StatementOptions;
import io.tablestream.sql.internal.types.Metadata;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Changes what only a stream on a topic has: its offsets, its columns and its settings. */
public final class TopicStreams {

  private final Connections connections;
  private final Catalog catalog;

  public TopicStreams(Connections connections) {
    this.connections = connections;
    this.catalog = connections.catalog();
  }

  public static boolean isKey(Statement.ColumnDefinition declared) {
    return declared.rest().tokens().size() == 1 && declared.rest().tokens().get(0).is("KEY");
  }

  /** Returns a declared column, if a topic can have it. */
  public static Column column(Statement.ColumnDefinition declared) {
    Column column = declared.column();
    if (!declared.rest().tokens().isEmpty() && !isKey(declared)) {
      throw new Fatal(
          "The column %s is declared with more than a type.".formatted(column.name()),
          "Give it a type, and KEY, NULL or NOT NULL.");
    }
    if (Metadata.NAMES.contains(column.name())) {
      throw new Fatal(
          "Every stream has a column %s already.".formatted(column.name()),
          "Leave it out of the list.");
    }
    for (Column metadata : Topic.METADATA) {
      boolean rawKey = metadata.equals(Topic.KEY) && column.kind() == Kind.BYTES;
      if (metadata.name().equals(column.name())
          && (isKey(declared) || !(rawKey || metadata.type().equals(column.type())))) {
        throw new Fatal(
            "The column %s tells of the message, and is %s."
                .formatted(column.name(), metadata.type()),
            "Declare it as just that.");
      }
    }
    return column;
  }

  public void seek(StreamEntry stream, int partition, long offset) {
    move(
        stream,
        now -> {
          Streams.requireNoCdcTable(catalog, now, "moved");
          String place =
              ((MessageHistory) connections.history(now.location()))
                  .seek(now.table(), now.cursor().place(), partition, offset);
          return new Cursor(
              new Moment(place, now.cursor().moment().micros()), now.cursor().shape());
        });
  }

  public void addColumn(StreamEntry stream, Statement.ColumnDefinition declared) {
    Column column = column(declared);
    move(
        stream,
        now -> {
          Streams.requireNoCdcTable(catalog, now, "given a column");
          Topic topic = requireNonNull(now.topic());
          if (topic.columns().stream().anyMatch(each -> each.name().equals(column.name()))) {
            throw new Fatal(
                "The stream %s has a column %s already.".formatted(now.name(), column.name()),
                "Choose another name.");
          }
          if (isKey(declared) || (topic.isRaw() && !Topic.isMetadata(column.name()))) {
            throw new Fatal(
                "The stream %s can be given no further %s."
                    .formatted(
                        now.name(),
                        isKey(declared) ? "key" : "column: its messages are one value each"),
                "Create it anew, and set its offsets with ALTER STREAM.");
          }
          return new Cursor(now.cursor().moment(), topic.adding(column).shape());
        });
  }

  /**
   * Returns the stream's cursor with the settings among some options. A CDC table takes them at its
   * next start.
   */
  static Cursor with(StreamEntry stream, StatementOptions options) {
    Topic topic = requireNonNull(stream.topic());
    topic = choosing(topic, Topic.Setting.ON_ERROR, options.text(Property.ON_ERROR));
    topic = choosing(topic, Topic.Setting.ON_GAP, options.text(Property.ON_GAP));
    return new Cursor(stream.cursor().moment(), topic.shape());
  }

  private static Topic choosing(Topic topic, Topic.Setting setting, @Nullable String value) {
    return value == null ? topic : topic.choosing(setting, setting.name(), value);
  }

  /** Puts a stream at another cursor, once no statement that consumes it is left in doubt. */
  void move(StreamEntry stream, Function<StreamEntry, Cursor> to) {
    try (Locks.Lock unused = catalog.locks().stream(stream)) {
      StreamEntry now = new Consumption(connections).settleLocked(stream);
      catalog.streams().place(now, now.slot(), to.apply(now), now.cdcTable());
    }
  }
}
