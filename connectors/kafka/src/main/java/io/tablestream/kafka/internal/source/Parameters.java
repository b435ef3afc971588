package io.tablestream.kafka.internal.source;

import io.tablestream.internal.spi.Topic;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Reads what a source's address says of its topics' messages. */
final class Parameters {
  /** The words of a target's address are taken too. */
  private static final Set<String> UPSERTS = Set.of("UPSERT_JSON", "UPSERT");

  private Parameters() {}

  /** Returns a declaration with no columns. */
  static Topic of(Map<String, String> parameters) {
    String key = parameters.get("key");
    Topic topic =
        Topic.declaring(
            List.of(),
            key == null ? List.of() : Stream.of(key.split(",", -1)).map(String::strip).toList());
    String format = parameters.get("format");
    if (format != null && UPSERTS.contains(Topic.spelling(format))) {
      topic =
          topic
              .with(Topic.Setting.FORMAT, Topic.Format.JSON)
              .with(Topic.Setting.UPSERT, true)
              .with(Topic.Setting.KEY_IN_VALUE, true);
    } else if ("debezium".equalsIgnoreCase(format)) {
      topic = topic.with(Topic.Setting.FORMAT, Topic.Format.DEBEZIUM_JSON);
    } else if (format != null) {
      topic = topic.choosing(Topic.Setting.FORMAT, "format", format);
    }
    for (Topic.Setting setting :
        List.of(
            Topic.Setting.KEY_FORMAT,
            Topic.Setting.DELIMITER,
            Topic.Setting.ON_ERROR,
            Topic.Setting.ON_GAP)) {
      String name = setting.name().toLowerCase(Locale.ROOT).replace('_', '-');
      String value = parameters.get(name);
      topic = value == null ? topic : topic.choosing(setting, name, value);
    }
    return topic;
  }
}
