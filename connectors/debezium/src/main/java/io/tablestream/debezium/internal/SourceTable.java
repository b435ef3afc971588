package io.tablestream.debezium.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.tablestream.TableName;
import io.tablestream.internal.model.Column;
import io.tablestream.internal.model.Columns;
import io.tablestream.internal.model.RowBuilder;
import io.tablestream.internal.model.Rows;
import io.tablestream.internal.model.Table;
import io.tablestream.internal.spi.Run;
import io.tablestream.internal.support.Fatal;
import java.nio.ByteBuffer;
import java.time.DateTimeException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** A table as the schemas of its records show it, and how their rows become ours. */
final class SourceTable {
  /** What Debezium gives for a large value that an update has left out of the log. */
  private static final String UNAVAILABLE = "__debezium_unavailable_value";

  private static final ByteBuffer UNAVAILABLE_BYTES = ByteBuffer.wrap(UNAVAILABLE.getBytes(UTF_8));

  private final String database;
  private final boolean postgres;
  private final List<Field> fields;
  private final List<Type> types = new ArrayList<>();
  private final Table definition;
  private final RowBuilder builder = new RowBuilder(1024);
  private final Schema rows;
  private final @Nullable Schema key;

  SourceTable(
      TableName name, String database, boolean postgres, Schema rows, @Nullable Schema key) {
    this.database = database;
    this.postgres = postgres;
    this.rows = rows;
    this.key = key;
    this.fields = rows.fields();
    List<Integer> keyIndexes = new ArrayList<>();
    for (Field part : key == null ? List.<Field>of() : key.fields()) {
      if (rows.field(part.name()) == null) {
        throw new Fatal(
            "The records of %s lack its key column %s.".formatted(name, part.name()),
            "Take the column out of Debezium's column.exclude.list.");
      }
      keyIndexes.add(rows.field(part.name()).index());
    }
    List<Column> columns = new ArrayList<>();
    for (Field field : fields) {
      Type type = Types.of(field.schema(), postgres);
      types.add(type);
      // Only a key is NOT NULL, so that a constraint which the source drops is no change.
      columns.add(Columns.like(type.column(), field.name(), !keyIndexes.contains(field.index())));
    }
    definition =
        new Table(name, List.copyOf(columns), List.copyOf(keyIndexes), false, "Debezium", 0, false);
  }

  Table definition() {
    return definition;
  }

  String database() {
    return database;
  }

  /** Debezium makes a table's schemas anew whenever it reads its definition, and only then. */
  @SuppressWarnings("ReferenceEquality")
  boolean isOf(Schema otherRows, @Nullable Schema otherKey) {
    return rows == otherRows && key == otherKey;
  }

  String howToLogRows() {
    return postgres
        ? "In the source, run: ALTER TABLE %s REPLICA IDENTITY FULL; Then start the job without a checkpoint, and reload all tables."
            .formatted(definition.name())
        : "Make the source log whole rows. Then start the job without a checkpoint, and reload all tables.";
  }

  byte[] whole(Struct row) {
    return encode(row, index -> false);
  }

  /** Returns the old row of an update. */
  byte[] replaced(Struct row) {
    return encode(row, index -> !isKey(index) && isUnavailable(value(row, index)));
  }

  /**
   * Returns the old row of a delete. Where PostgreSQL logs only the key, Debezium makes up the
   * other values, and nothing in the record says so.
   */
  byte[] deleted(Struct row) {
    if (!definition.isKeyed()) {
      return whole(row);
    }
    return postgres ? encode(row, index -> !isKey(index)) : replaced(row);
  }

  /** Returns the new row of an update. Beside an old value, the placeholder is a user's text. */
  byte[] updated(Struct row, @Nullable Struct old) {
    if (old == null) {
      requireNoLostValue(row);
    }
    return encode(
        row,
        index ->
            !isKey(index)
                && isUnavailable(value(row, index))
                && (old == null || isUnavailable(value(old, index))));
  }

  /** Returns the new row of a changed key. */
  byte[] moved(Struct row, @Nullable Struct old) {
    if (old == null || !isSurelyWhole(old)) {
      requireNoLostValue(row);
    }
    return replaced(row);
  }

  /** Returns a record's key as a row of its own. */
  byte[] key(Struct values) {
    builder.begin(definition.key().size());
    definition.key().forEach(index -> builder.add(text(values, index)));
    return builder.take();
  }

  /** Debezium makes up no value for a column that may be NULL. */
  private boolean isSurelyWhole(Struct old) {
    return IntStream.range(0, fields.size())
        .anyMatch(
            index ->
                !isKey(index)
                    && fields.get(index).schema().isOptional()
                    && value(old, index) != null);
  }

  /** Only a text and bytes have a placeholder. Other large values become NULL. */
  private void requireNoLostValue(Struct row) {
    for (int index = 0; postgres && index < fields.size(); index++) {
      if (types.get(index).isLostIfUnchanged() && value(row, index) == null) {
        throw new Fatal(
            "An update gives NULL for %s, in the row with %s. Debezium gives the same for a large value that is unchanged."
                .formatted(columnName(index), identify(row)),
            howToLogRows());
      }
    }
  }

  private byte[] encode(Struct row, IntPredicate unknown) {
    builder.begin(fields.size());
    for (int index = 0; index < fields.size(); index++) {
      if (!unknown.test(index)) {
        builder.add(text(row, index));
      } else if (definition.isKeyed()) {
        builder.length(Rows.UNKNOWN);
      } else {
        throw new Fatal(
            "The log lacks the value of %s, in the row with %s, and the table has no key to find it by."
                .formatted(columnName(index), identify(row)),
            "Give the table a primary key, or add the column to Debezium's column.exclude.list.");
      }
    }
    return builder.take();
  }

  private @Nullable String text(Struct row, int index) {
    Object value = value(row, index);
    try {
      if (value == null && !fields.get(index).schema().isOptional()) {
        throw new IllegalArgumentException("Debezium could not read it, and says why in its log");
      }
      return value == null ? null : types.get(index).printer().apply(value);
    } catch (IllegalArgumentException | ArithmeticException | DateTimeException unfit) {
      throw new Fatal(
          "The value of %s cannot be carried exactly, in the row with %s. %s."
              .formatted(columnName(index), identify(row), unfit.getMessage()),
          "Change the value or its type in the source, or add the column to Debezium's column.exclude.list. Then start the job without a checkpoint, and reload all tables.",
          unfit);
    }
  }

  private @Nullable Object value(Struct row, int index) {
    return Decoder.get(row, fields.get(index).name());
  }

  private boolean isKey(int index) {
    return definition.key().contains(index);
  }

  private static boolean isUnavailable(@Nullable Object value) {
    return UNAVAILABLE.equals(value)
        || UNAVAILABLE_BYTES.equals(value instanceof byte[] bytes ? ByteBuffer.wrap(bytes) : value);
  }

  private String columnName(int index) {
    return Run.columnName(definition.name(), fields.get(index).name());
  }

  /** Names a row in a message: by its key, or for want of one by its first values. */
  private String identify(Struct row) {
    List<Integer> shown =
        definition.isKeyed()
            ? definition.key()
            : IntStream.range(0, Math.min(fields.size(), 4)).boxed().toList();
    return shown.stream()
        .map(index -> "%s = %.80s".formatted(fields.get(index).name(), show(row, index)))
        .collect(joining(", "));
  }

  private String show(Struct row, int index) {
    Object value = value(row, index);
    try {
      return value == null ? "NULL" : types.get(index).printer().apply(value);
    } catch (IllegalArgumentException | ArithmeticException | DateTimeException unfit) {
      return Objects.toString(value);
    }
  }
}
