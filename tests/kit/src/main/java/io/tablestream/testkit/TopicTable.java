package io.tablestream.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * The table that a {@code read_committed} reader makes of a topic of the Kafka target. It is
 * strict: an envelope whose old row is not the one that the reader holds fails the test, so a
 * message that is lost or doubled shows even under a key.
 */
public final class TopicTable {
  private static final JsonFactory JSON = new JsonFactory();

  private final Map<String, Map<String, @Nullable String>> keyed = new HashMap<>();
  private final Map<Map<String, @Nullable String>, Integer> keyless = new HashMap<>();

  private TopicTable() {}

  /** Returns the rows, with each value as it is spelled, less the quotes of a string. */
  public static List<Map<String, @Nullable String>> rows(KafkaServer kafka, String topic) {
    TopicTable table = new TopicTable();
    kafka.read(topic).forEach(table::apply);
    List<Map<String, @Nullable String>> rows = new ArrayList<>(table.keyed.values());
    table.keyless.forEach((row, copies) -> rows.addAll(Collections.nCopies(copies, row)));
    return rows;
  }

  /** Returns the messages in short: the key, and the operation with its rows or the row. */
  public static List<String> outline(KafkaServer kafka, String topic) {
    List<String> lines = new ArrayList<>();
    for (ConsumerRecord<byte[], byte[]> each : kafka.read(topic)) {
      Message message = Message.of(each);
      StringBuilder line = new StringBuilder();
      line.append(each.key() == null ? "" : parse(each.key(), new HashMap<>()).values() + " ");
      line.append(message.op.isEmpty() ? "" : message.op + " ");
      line.append(message.before == null ? "" : message.before.values() + " ");
      line.append(message.after == null ? "" : message.after.values());
      lines.add(line.append(each.value() == null ? "tombstone" : "").toString().strip());
    }
    return lines;
  }

  private record Message(
      String op,
      @Nullable Map<String, @Nullable String> before,
      @Nullable Map<String, @Nullable String> after,
      boolean envelopes) {
    static Message of(ConsumerRecord<byte[], byte[]> message) {
      byte[] format = message.headers().lastHeader("tablestream.format").value();
      boolean envelopes = new String(format, UTF_8).startsWith("debezium");
      if (message.value() == null) {
        return new Message("", null, null, envelopes);
      }
      Map<String, Map<String, @Nullable String>> objects = new HashMap<>();
      Map<String, @Nullable String> top = parse(message.value(), objects);
      return envelopes
          ? new Message(
              requireNonNull(top.get("op")), objects.get("before"), objects.get("after"), true)
          : new Message("", null, top, false);
    }
  }

  private void apply(ConsumerRecord<byte[], byte[]> record) {
    Message message = Message.of(record);
    String where = record.topic() + "-" + record.partition() + "@" + record.offset();
    if (!message.op.isEmpty()) {
      String rows =
          (message.before == null ? "" : "before") + (message.after == null ? "" : "after");
      assertThat(message.op + rows).as(where).isIn("rafter", "cafter", "ubeforeafter", "dbefore");
    }
    if (record.key() == null) {
      if (message.before != null) {
        assertThat(keyless.merge(message.before, -1, Integer::sum)).as(where).isNotNegative();
      }
      if (message.after != null) {
        keyless.merge(message.after, 1, Integer::sum);
      }
      return;
    }
    String key = new String(record.key(), UTF_8);
    var held = message.after == null ? keyed.remove(key) : keyed.put(key, message.after);
    if (message.envelopes && !Objects.equals(message.before, held)) {
      assertThat(message.before).as("the old row at %s", where).isEqualTo(held);
    }
  }

  private static Map<String, @Nullable String> parse(
      byte[] json, Map<String, Map<String, @Nullable String>> objects) {
    try (JsonParser parser = JSON.createParser(json)) {
      parser.nextToken();
      return members(parser, objects);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Map<String, @Nullable String> members(
      JsonParser parser, Map<String, Map<String, @Nullable String>> objects) throws IOException {
    Map<String, @Nullable String> values = new LinkedHashMap<>();
    while (parser.nextToken() == JsonToken.FIELD_NAME) {
      String name = parser.currentName();
      JsonToken token = parser.nextToken();
      if (token == JsonToken.START_OBJECT) {
        objects.put(name, members(parser, objects));
      } else {
        values.put(name, token == JsonToken.VALUE_NULL ? null : parser.getText());
      }
    }
    return values;
  }
}
