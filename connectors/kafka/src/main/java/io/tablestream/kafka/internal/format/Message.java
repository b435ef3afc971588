package io.tablestream.kafka.internal.format;

import io.tablestream.internal.model.Values;
import io.tablestream.internal.spi.Topic;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A message of a topic.
 *
 * @param millis its time, or a negative number if it has none
 * @param afterHole whether the offset before its own holds no message, as when compaction has
 *     removed one
 */
@SuppressWarnings("ArrayRecordComponent") // Messages are never written to, and too many to copy.
public record Message(
    String topic,
    int partition,
    long offset,
    long millis,
    byte @Nullable [] key,
    byte @Nullable [] value,
    boolean afterHole) {
  @Nullable String time() {
    return millis < 0 ? null : Values.print(Topic.TIMESTAMP, Instant.ofEpochMilli(millis));
  }

  @Override
  public String toString() {
    return "The message at offset %s of partition %s of the topic %s"
        .formatted(offset, partition, topic);
  }
}
