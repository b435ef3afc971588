package io.tablestream.kafka.internal.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tablestream.internal.format.Cells;
import io.tablestream.internal.format.Json;
import io.tablestream.internal.format.Unreadable;
import io.tablestream.internal.model.Column;
import io.tablestream.internal.model.Columns;
import io.tablestream.internal.model.Kind;
import io.tablestream.internal.model.Values;
import io.tablestream.internal.spi.Topic;
import java.nio.ByteBuffer;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads the columns that a message's key holds. */
final class Keys {
  private Keys() {}

  /** Returns a value for each of the key's columns. */
  static List<@Nullable String> read(Topic topic, List<Column> columns, byte[] key) {
    Column first = columns.get(0);
    Topic.KeyFormat format = topic.keyFormat();
    Cells text = new Cells(Cells.Spelling.TEXT, false, ZoneOffset.UTC);
    List<@Nullable String> values = new ArrayList<>();
    Payload object =
        format == Topic.KeyFormat.AUTO || format == Topic.KeyFormat.JSON ? object(key) : null;
    Map<String, Json> fields = object == null ? null : object.fields();
    if (object != null
        && fields != null
        && (columns.size() > 1 || Json.field(fields, first.name()) != null)) {
      Cells cells =
          new Cells(
              topic.format() == Topic.Format.DEBEZIUM_JSON
                  ? Cells.Spelling.DEBEZIUM
                  : Cells.Spelling.JSON,
              false,
              ZoneOffset.UTC);
      Map<String, ConnectType> types = object.types(false);
      for (Column column : columns) {
        Json value = Objects.requireNonNullElse(Json.field(fields, column.name()), Json.NULL);
        ConnectType type = types.get(column.name().toLowerCase(Locale.ROOT));
        values.add(cells.read(column, type == null ? value : type.plain(column, value)));
      }
    } else if (columns.size() > 1) {
      throw new Unreadable(
          "has a key that is no JSON object, which a key of several columns must be");
    } else if (format == Topic.KeyFormat.JSON
        || (format == Topic.KeyFormat.AUTO && repeatsValue(topic) && isJson(key))) {
      Json value = Payload.unwrap(Json.parse(Unreadable.text(key, "a key", false)));
      if (value.type() == Json.Type.OBJECT && repeatsValue(topic)) {
        throw new Unreadable("has a key with no field for the column " + first.name());
      }
      values.add(text.read(first, value));
    } else if (first.kind() == Kind.BYTES) {
      values.add(Values.print(first, key));
    } else if (width(first) > 0
        && (format == Topic.KeyFormat.KAFKA
            || (format == Topic.KeyFormat.AUTO
                && key.length == width(first)
                && !isPrintable(key)))) {
      values.add(binary(first, key));
    } else {
      values.add(text.read(first, Json.string(Unreadable.text(key, "a key", true))));
    }
    return values;
  }

  /** Such a key must give what the value's field gives, or its tombstone would delete nothing. */
  private static boolean repeatsValue(Topic topic) {
    return topic.is(Topic.Setting.KEY_IN_VALUE) || topic.format() == Topic.Format.DEBEZIUM_JSON;
  }

  private static boolean isJson(byte[] key) {
    try {
      return key.length > 0
          && (key[0] == '"' || key[0] == '{')
          && Json.parse(Unreadable.text(key, "a key", false)).type() != Json.Type.NULL;
    } catch (Unreadable text) {
      return false;
    }
  }

  /** Returns the key if it is a JSON object, else null. */
  static @Nullable Payload object(byte[] key) {
    try {
      return key.length > 0 && key[0] == '{' ? Payload.of(key) : null;
    } catch (Unreadable text) {
      return null;
    }
  }

  /** Returns how many bytes Kafka's serializer for a column writes, or 0 if it writes text. */
  static int width(Column column) {
    return switch (column.kind()) {
      case INTEGER -> Integer.BYTES;
      case BIGINT, DOUBLE -> Long.BYTES;
      default -> 0;
    };
  }

  private static boolean isPrintable(byte[] key) {
    return IntStream.range(0, key.length).allMatch(i -> key[i] >= ' ')
        || new String(key, UTF_8).matches("-?\\d+\r?\n");
  }

  private static String binary(Column column, byte[] key) {
    if (key.length != width(column)) {
      throw new Unreadable(
          "has a key of %s bytes, and the column %s takes %s"
              .formatted(key.length, column.name(), width(column)));
    }
    ByteBuffer bytes = ByteBuffer.wrap(key);
    return switch (column.kind()) {
      case INTEGER -> Integer.toString(bytes.getInt());
      case BIGINT -> Long.toString(bytes.getLong());
      default -> Double.toString(bytes.getDouble());
    };
  }

  /** Returns a key as text. One that is no text is shown as its bytes. */
  static String show(byte[] key) {
    try {
      String text = Unreadable.text(key, "a key", true);
      return text.indexOf(0) < 0 ? text : Values.print(Columns.of("", Kind.BYTES), key);
    } catch (Unreadable binary) {
      return Values.print(Columns.of("", Kind.BYTES), key);
    }
  }
}
