package io.tablestream.kafka.internal.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.tablestream.TableName;
import io.tablestream.internal.model.Column;
import io.tablestream.internal.model.Columns;
import io.tablestream.internal.model.Kind;
import io.tablestream.internal.model.RowChange;
import io.tablestream.internal.spi.Topic;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Decodes messages for a test, and shows what they give. */
final class Reading {
  private static final TableName NAME = Topic.name("t");

  private final Decoder decoder;
  private long offset = 7;

  Reading(Topic topic, Decoder.Reader reader) {
    decoder = new Decoder(NAME, topic, reader);
  }

  /** Returns a topic whose columns are written as {@code name KIND[ precision[ scale]][ key]}. */
  static Topic topic(Topic.Format format, String... columns) {
    List<Column> all = new ArrayList<>();
    List<String> key = new ArrayList<>();
    for (String column : columns) {
      String[] words = column.replace(" key", "").split(" ");
      Kind kind = Kind.valueOf(words[1]);
      all.add(
          words.length == 2
              ? Columns.of(words[0], kind)
              : Columns.of(
                  words[0],
                  kind,
                  Integer.parseInt(words[2]),
                  words.length > 3 ? Integer.parseInt(words[3]) : 0));
      if (column.endsWith(" key")) {
        key.add(words[0]);
      }
    }
    return new Topic(all, key, Map.of()).with(Topic.Setting.FORMAT, format);
  }

  static Reading of(Topic.Format format, String... columns) {
    return new Reading(topic(format, columns), Decoder.Reader.STREAM);
  }

  String read(String value) {
    return read(null, value);
  }

  String read(String key, String value) {
    return read(bytes(key), bytes(value), false);
  }

  String read(byte[] key, byte[] value, boolean afterHole) {
    return decode(key, value, afterHole).stream().map(Reading::show).collect(joining("; "));
  }

  List<RowChange> decode(byte[] key, byte[] value, boolean afterHole) {
    Message message = new Message("t", 3, offset, 1_700_000_000_000L, key, value, afterHole);
    return decoder.decode(message, offset++).changes();
  }

  static byte[] bytes(String text) {
    return text == null ? null : text.getBytes(UTF_8);
  }

  private static String show(RowChange change) {
    return change.isTruncate()
        ? "T"
        : change.op().code()
            + " "
            + change.columns().stream()
                .map(each -> change.has(each) ? change.getText(each) : "?")
                .collect(joining("|"));
  }
}
