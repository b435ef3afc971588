package io.tablestream.kafka.internal.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.tablestream.TableName;
import io.tablestream.internal.edit.Fit;
import io.tablestream.internal.format.Cells;
import io.tablestream.internal.format.Csv;
import io.tablestream.internal.format.Json;
import io.tablestream.internal.format.Unreadable;
import io.tablestream.internal.model.Column;
import io.tablestream.internal.model.Kind;
import io.tablestream.internal.model.Values;
import io.tablestream.internal.spi.Topic;
import io.tablestream.internal.support.Fatal;
import java.nio.ByteBuffer;
import java.time.ZoneId;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Writes rows as the messages from which a {@link Decoder} of the same topic reads them. */
public final class Encoder {
  private final TableName name;
  private final Topic topic;
  private final List<Column> columns;
  private final List<Column> valueColumns;
  private final Cells cells;

  /** Takes a time that names no zone for one in {@code zone}. */
  public Encoder(TableName name, Topic topic, ZoneId zone) {
    this.name = name;
    this.topic = topic;
    this.columns =
        topic.table(name).columns().stream()
            .filter(each -> !Topic.isMetadata(each.name()))
            .toList();
    this.valueColumns = RowReader.valueColumns(topic);
    this.cells = new Cells(Cells.Spelling.TEXT, false, zone);
  }

  /** Returns the message for some columns' values, given as text. The other columns are NULL. */
  public Message encode(Map<String, @Nullable String> given) {
    Map<String, Json> row = new HashMap<>();
    for (Column column : columns) {
      row.put(column.name(), value(column, given.get(column.name())));
    }
    return new Message(name.table(), -1, -1, -1, key(row), value(row), false);
  }

  private Json value(Column column, @Nullable String given) {
    if (given == null) {
      if (!column.nullable()) {
        throw new Fatal(
            "The column %s of the topic %s cannot be NULL.".formatted(column.name(), name.table()),
            "Give it a value.");
      }
      return Json.NULL;
    }
    String text;
    try {
      text = requireNonNull(cells.read(column, Json.string(given)));
    } catch (Unreadable misfit) {
      throw Fit.refusal(name, column, given);
    }
    return switch (column.kind()) {
      case BOOLEAN -> new Json(Json.Type.BOOLEAN, Boolean.toString(text.equals("t")));
      case SMALLINT, INTEGER, BIGINT, DECIMAL, REAL, DOUBLE ->
          text.matches("NaN|-?Infinity") ? Json.string(text) : new Json(Json.Type.NUMBER, text);
      case BYTES ->
          Json.string(Base64.getEncoder().encodeToString((byte[]) Values.parse(Kind.BYTES, text)));
      case TIMESTAMP, TIMESTAMPTZ ->
          Json.string(text.endsWith(" BC") ? text : text.replace(' ', 'T').replace("+00", "Z"));
      case JSON -> topic.format() == Topic.Format.JSON ? Json.parse(text) : Json.string(text);
      default -> Json.string(text);
    };
  }

  private byte @Nullable [] key(Map<String, Json> row) {
    List<Column> key =
        columns.stream().filter(column -> topic.key().contains(column.name())).toList();
    if (key.isEmpty()) {
      return null;
    }
    if (key.size() > 1 || topic.format() == Topic.Format.DEBEZIUM_JSON) {
      return object(key, row).getBytes(UTF_8);
    }
    Column column = key.get(0);
    Json value = requireNonNull(row.get(column.name()));
    if (value.type() == Json.Type.NULL) {
      return null;
    } else if (topic.keyFormat() == Topic.KeyFormat.JSON) {
      return value.written().getBytes(UTF_8);
    } else if (column.kind() == Kind.BYTES) {
      return Base64.getDecoder().decode(value.text());
    } else if (topic.keyFormat() != Topic.KeyFormat.KAFKA || Keys.width(column) == 0) {
      return value.text().getBytes(UTF_8);
    }
    ByteBuffer bytes = ByteBuffer.allocate(Keys.width(column));
    return switch (column.kind()) {
      case INTEGER -> bytes.putInt(Integer.parseInt(value.text())).array();
      case BIGINT -> bytes.putLong(Long.parseLong(value.text())).array();
      default -> bytes.putDouble(Double.parseDouble(value.text())).array();
    };
  }

  private byte @Nullable [] value(Map<String, Json> row) {
    List<Json> values =
        valueColumns.stream().map(column -> requireNonNull(row.get(column.name()))).toList();
    return switch (topic.format()) {
      case JSON -> object(valueColumns, row).getBytes(UTF_8);
      case DEBEZIUM_JSON ->
          "{\"before\":null,\"after\":%s,\"op\":\"c\"}"
              .formatted(object(valueColumns, row))
              .getBytes(UTF_8);
      case CSV -> Csv.write(values, topic.delimiter()).getBytes(UTF_8);
      case RAW_TEXT ->
          values.get(0).type() == Json.Type.NULL ? null : values.get(0).text().getBytes(UTF_8);
      case BINARY ->
          values.get(0).type() == Json.Type.NULL
              ? null
              : Base64.getDecoder().decode(values.get(0).text());
    };
  }

  private static String object(List<Column> columns, Map<String, Json> row) {
    return columns.stream()
        .map(
            column ->
                Json.string(column.name()).written()
                    + ":"
                    + requireNonNull(row.get(column.name())).written())
        .collect(joining(",", "{", "}"));
  }
}
