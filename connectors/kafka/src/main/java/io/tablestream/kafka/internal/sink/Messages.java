package io.tablestream.kafka.internal.sink;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tablestream.TableName;
import io.tablestream.internal.model.RowBuilder;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;

/** The messages of one table's topic: how they are made, and how they are read back. */
final class Messages {
  /** Names the format, and tells our messages from those of others. */
  private static final String HEADER = "tablestream.format";

  private static final byte[] NULL = "null".getBytes(UTF_8);

  /** What a message does to the table. The rows are JSON objects. */
  @SuppressWarnings("ArrayRecordComponent") // Never written to.
  record Effect(byte @Nullable [] before, byte @Nullable [] after) {}

  private final String topic;
  private final Standing.Copy copy;
  private final List<Header> headers;
  private final String source;
  private final RowBuilder out = new RowBuilder(1024);

  Messages(String topic, Standing.Copy copy, String replication, TableName table) {
    this.topic = topic;
    this.copy = copy;
    this.headers = List.of(new RecordHeader(HEADER, (copy.format() + "/1").getBytes(UTF_8)));
    this.source =
        ",\"source\":{\"connector\":\"tablestream\",\"name\":%s,\"schema\":%s,\"table\":%s"
            .formatted(
                RowJson.quote(replication),
                RowJson.quote(table.schema()),
                RowJson.quote(table.table()));
  }

  String topic() {
    return topic;
  }

  boolean hasEnvelopes() {
    return copy.format() == Format.DEBEZIUM;
  }

  /** Returns the partition that Kafka's own producer would choose. Only one keeps rows in order. */
  int partition(byte @Nullable [] key) {
    return key == null ? 0 : Utils.toPositive(Utils.murmur2(key)) % copy.partitions();
  }

  ProducerRecord<byte[], byte[]> message(byte @Nullable [] key, byte @Nullable [] value) {
    return new ProducerRecord<>(topic, partition(key), key, value, headers);
  }

  /**
   * Returns Debezium's envelope.
   *
   * @param micros the time of the source's commit, or 0 for now
   */
  byte[] envelope(char op, Effect effect, long micros) {
    long now = Standing.now();
    long committed = micros == 0 ? now : micros;
    text("{\"before\":");
    bytes(effect.before == null ? NULL : effect.before);
    text(",\"after\":");
    bytes(effect.after == null ? NULL : effect.after);
    text(source);
    text(",\"snapshot\":\"" + (op == 'r') + "\",\"ts_ms\":" + committed / 1000);
    text(",\"ts_us\":" + committed + "},\"op\":\"" + op + "\",\"ts_ms\":" + now / 1000 + "}");
    return out.take();
  }

  private void text(String text) {
    bytes(text.getBytes(UTF_8));
  }

  private void bytes(byte[] bytes) {
    out.raw(bytes, 0, bytes.length);
  }

  /** Returns what a message does, or null if it is not one of ours in this format. */
  @Nullable Effect read(ConsumerRecord<byte[], byte[]> message) {
    Header header = message.headers().lastHeader(HEADER);
    if (header == null || !Arrays.equals(header.value(), headers.get(0).value())) {
      return null;
    }
    if (message.value() == null || !hasEnvelopes()) {
      return new Effect(null, message.value());
    }
    Map<String, byte[]> members = RowJson.members(message.value());
    return members == null
        ? null
        : new Effect(present(members.get("before")), present(members.get("after")));
  }

  private static byte @Nullable [] present(byte @Nullable [] value) {
    return Arrays.equals(value, NULL) ? null : value;
  }
}
