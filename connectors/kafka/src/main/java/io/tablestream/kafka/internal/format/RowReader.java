package io.tablestream.kafka.internal.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.tablestream.internal.edit.Fit;
import io.tablestream.internal.format.Cells;
import io.tablestream.internal.format.Csv;
import io.tablestream.internal.format.Json;
import io.tablestream.internal.format.Unreadable;
import io.tablestream.internal.model.Column;
import io.tablestream.internal.model.Kind;
import io.tablestream.internal.model.RowBuilder;
import io.tablestream.internal.model.Rows;
import io.tablestream.internal.model.Table;
import io.tablestream.internal.model.Values;
import io.tablestream.internal.spi.Topic;
import java.time.ZoneOffset;
import java.util.Base64;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Makes the rows of one topic's table from the parts of a message. */
final class RowReader {
  /**
   * What Debezium writes for a large value that an update has left unchanged, as text and as bytes.
   */
  private static final String UNAVAILABLE = "__debezium_unavailable_value";

  private static final String UNAVAILABLE_BYTES =
      Base64.getEncoder().encodeToString(UNAVAILABLE.getBytes(UTF_8));

  private final Topic topic;
  private final List<Column> columns;
  private final List<Column> keyColumns;
  private final List<Column> valueColumns;
  private final boolean debezium;
  private final boolean keyInValue;
  private final boolean[] metadata;
  private final Set<String> known = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);

  /** The names of the columns that differ from another only in letter case. */
  private final Set<String> twins = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);

  private final Set<String> exact = new HashSet<>();
  private final Cells cells;
  private final RowBuilder row = new RowBuilder(256);
  private Json schema = Json.NULL;
  private Map<String, ConnectType> types = Map.of();

  /** How much of a row a message must give. */
  enum Image {
    /** A missing field is NULL. */
    NEW,
    /** A missing field is not known. */
    OLD
  }

  RowReader(Topic topic, Table table) {
    this.topic = topic;
    this.columns = table.columns();
    this.debezium = topic.format() == Topic.Format.DEBEZIUM_JSON;
    this.keyInValue = debezium || topic.is(Topic.Setting.KEY_IN_VALUE);
    this.keyColumns = topic.key().stream().map(name -> columns.get(table.indexOf(name))).toList();
    this.valueColumns = valueColumns(topic);
    this.metadata = new boolean[columns.size()];
    for (int i = 0; i < metadata.length; i++) {
      metadata[i] = Topic.isMetadata(columns.get(i).name());
      String name = columns.get(i).name();
      exact.add(name);
      if (!known.add(name)) {
        twins.add(name);
      }
    }
    Cells.Spelling spelling =
        debezium
            ? Cells.Spelling.DEBEZIUM
            : topic.format() == Topic.Format.JSON ? Cells.Spelling.JSON : Cells.Spelling.TEXT;
    this.cells = new Cells(spelling, topic.is(Topic.Setting.INFERRED), ZoneOffset.UTC);
  }

  /** Returns the columns that stand in a message's value. */
  static List<Column> valueColumns(Topic topic) {
    boolean all =
        topic.format() == Topic.Format.DEBEZIUM_JSON || topic.is(Topic.Setting.KEY_IN_VALUE);
    return topic.columns().stream()
        .filter(
            column ->
                !Topic.isMetadata(column.name()) && (all || !topic.key().contains(column.name())))
        .toList();
  }

  /** Returns the fields of a value that is not Debezium's, or null if it stands for none. */
  @Nullable Map<String, Json> fields(byte @Nullable [] value) {
    if (value == null) {
      return topic.isRaw() && !topic.is(Topic.Setting.UPSERT) ? Map.of() : null;
    }
    return switch (topic.format()) {
      case RAW_TEXT ->
          Map.of(valueColumns.get(0).name(), Json.string(Unreadable.text(value, "a value", true)));
      case BINARY ->
          Map.of(
              valueColumns.get(0).name(), Json.string(Base64.getEncoder().encodeToString(value)));
      case CSV ->
          byPosition(Csv.parse(Unreadable.text(value, "a value", false), topic.delimiter()));
      case JSON, DEBEZIUM_JSON -> payload(value).fields();
    };
  }

  /** Parses a value, and takes the types of the rows that follow from its schema. */
  Payload payload(byte @Nullable [] value) {
    Payload payload = Payload.of(value);
    if (!payload.schema().equals(schema)) {
      types = payload.types(debezium);
      schema = payload.schema();
    }
    return payload;
  }

  private Map<String, Json> byPosition(List<Json> values) {
    if (values.size() > valueColumns.size()
        || values.size() < valueColumns.size() - topic.added()) {
      throw new Unreadable(
          "has %s fields of CSV, by the delimiter %s, for the %s columns %s"
              .formatted(
                  values.size(),
                  Fit.show(String.valueOf(topic.delimiter())),
                  valueColumns.size(),
                  valueColumns.stream().map(Column::name).collect(joining(", "))));
    }
    Map<String, Json> fields = new HashMap<>();
    for (int i = 0; i < valueColumns.size(); i++) {
      fields.put(valueColumns.get(i).name(), i < values.size() ? values.get(i) : Json.NULL);
    }
    return fields;
  }

  /**
   * Returns a row.
   *
   * @param source Debezium's words on where the change comes from
   */
  byte[] read(Message message, Map<String, Json> fields, Image image, Json source) {
    if (cells.inferred()) {
      requireColumns(fields);
    }
    row.take(); // A message that could not be read has left a part of its row.
    row.begin(columns.size());
    List<@Nullable String> key = null;
    for (int i = 0; i < columns.size(); i++) {
      Column column = columns.get(i);
      int inKey = topic.key().indexOf(column.name());
      Json value =
          metadata[i]
              ? metadata(column, message, source)
              : inKey < 0 || keyInValue ? field(fields, column) : null;
      String text;
      if (value == null && inKey >= 0) {
        if (key == null && message.key() != null) {
          key = Keys.read(topic, keyColumns, message.key());
        }
        text = key == null ? null : key.get(inKey);
      } else if (value == null
          ? image == Image.OLD
          : isUnavailable(value) || isLeftOut(column, value, image, inKey)) {
        row.length(Rows.UNKNOWN);
        continue;
      } else {
        text =
            value == null
                ? null
                : metadata[i] ? textOf(value) : cells.read(column, plain(column, value));
      }
      if (text == null && !column.nullable()) {
        throw new Unreadable(
            "has no value for the column %s, which is %s"
                .formatted(column.name(), inKey < 0 ? "NOT NULL" : "its key"));
      }
      row.add(text);
    }
    return row.take();
  }

  /** A field that one column has by its exact name is no other column's in another letter case. */
  private @Nullable Json field(Map<String, Json> fields, Column column) {
    return twins.contains(column.name())
        ? fields.get(column.name())
        : Json.field(fields, column.name());
  }

  /** Where its source logs only the key of an old row, Debezium writes null for the rest. */
  private static boolean isLeftOut(Column column, Json value, Image image, int inKey) {
    return image == Image.OLD && inKey < 0 && !column.nullable() && value.type() == Json.Type.NULL;
  }

  private boolean isUnavailable(Json value) {
    return debezium
        && (value.text().equals(UNAVAILABLE)
            || value.text().equals(UNAVAILABLE_BYTES)
            || value.text().equals("[\"" + UNAVAILABLE + "\"]"));
  }

  private Json plain(Column column, Json value) {
    ConnectType type = types.isEmpty() ? null : types.get(column.name().toLowerCase(Locale.ROOT));
    return type == null ? value : type.plain(column, value);
  }

  private void requireColumns(Map<String, Json> fields) {
    fields.forEach(
        (name, value) -> {
          if (!isRead(name, fields) && value.type() != Json.Type.NULL) {
            throw new Unreadable(
                "has the field " + Fit.show(name) + ", for which there is no column");
          }
        });
  }

  private boolean isRead(String field, Map<String, Json> fields) {
    return exact.contains(field)
        || (known.contains(field)
            && !twins.contains(field)
            && exact.stream()
                .noneMatch(name -> name.equalsIgnoreCase(field) && fields.containsKey(name)));
  }

  private static @Nullable String textOf(Json value) {
    return value.type() == Json.Type.NULL ? null : value.text();
  }

  private static Json metadata(Column column, Message message, Json source) {
    String name = column.name();
    String text;
    if (name.equals(Topic.PARTITION.name())) {
      text = Integer.toString(message.partition());
    } else if (name.equals(Topic.OFFSET.name())) {
      text = Long.toString(message.offset());
    } else if (name.equals(Topic.TIMESTAMP.name())) {
      text = message.time();
    } else if (name.equals(Topic.KEY.name())) {
      byte[] key = message.key();
      text =
          key == null
              ? null
              : column.kind() == Kind.BYTES ? Values.print(column, key) : Keys.show(key);
    } else {
      text = source.type() == Json.Type.NULL ? null : source.written();
    }
    return text == null ? Json.NULL : Json.string(text);
  }
}
