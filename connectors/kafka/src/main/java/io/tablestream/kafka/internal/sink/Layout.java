package io.tablestream.kafka.internal.sink;

import io.tablestream.TableName;
import io.tablestream.internal.model.Table;
import io.tablestream.internal.support.Fatal;
import io.tablestream.kafka.internal.Brokers;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.admin.NewTopic;
import org.jspecify.annotations.Nullable;

/**
 * What an address asks of the target: the names of the topics, their settings and their format. A
 * prefix makes a database of its own, with its own replications.
 */
final class Layout {
  static final int LONGEST_NAME = 249;
  static final String POLICY = "cleanup.policy";

  private static final String OWN = "_tablestream.";
  private static final String PROGRESS = ".progress";
  private static final String TOPIC = "topic.";
  private static final String ILLEGAL = "[^A-Za-z0-9._-]";

  /** Only a closed segment is compacted or removed. */
  private static final String SEGMENT = String.valueOf(Duration.ofMinutes(10).toMillis());

  private static final String WEEK = String.valueOf(Duration.ofDays(7).toMillis());

  private final Format format;
  private final String prefix;
  private final Optional<Integer> partitions;
  private final Optional<Short> replicas;
  private final Map<String, String> settings = new HashMap<>();

  Layout(Map<String, String> parameters) {
    format = format(parameters.getOrDefault("format", Format.DEBEZIUM.toString()));
    String given = parameters.getOrDefault("prefix", "").replaceFirst("\\.$", "");
    if (!given.matches("[A-Za-z0-9._-]{0,100}")) {
      throw new Fatal(
          "'" + given + "' cannot be the prefix of a topic.",
          "Use up to 100 letters, digits, '.', '_' or '-'.");
    }
    prefix = given.isEmpty() ? "" : given + ".";
    partitions = count(parameters, "partitions");
    replicas = count(parameters, "replicas").map(Integer::shortValue);
    parameters.forEach(
        (name, value) -> {
          if (name.startsWith(TOPIC)) {
            settings.put(name.substring(TOPIC.length()), value);
          }
        });
  }

  private static Format format(String name) {
    for (Format each : Format.values()) {
      if (each.toString().equalsIgnoreCase(name)) {
        return each;
      }
    }
    throw new Fatal(
        "A Kafka target has no format '" + name + "'.", "Use debezium, upsert or append.");
  }

  private static Optional<Integer> count(Map<String, String> parameters, String name) {
    String text = parameters.get(name);
    if (text != null && !text.matches("[1-9][0-9]{0,3}")) {
      throw new Fatal(
          "A Kafka address has " + name + "=" + text + ".", "Give a number from 1 to 9999.");
    }
    return Optional.ofNullable(text).map(Integer::valueOf);
  }

  Format format() {
    return format;
  }

  /** Returns the prefix with its dot, or nothing. */
  String prefix() {
    return prefix;
  }

  /** Returns the name that a target table's topic would have if Kafka took every character. */
  String plainName(TableName table) {
    return prefix
        + (table.schema().equals(Brokers.SCHEMA) ? "" : table.schema() + ".")
        + table.table();
  }

  String topic(TableName table) {
    return plainName(table).replaceAll(ILLEGAL, "_");
  }

  /** Returns what is equal for two topics that Kafka does not let exist together. */
  static String fold(String topic) {
    return topic.replace('.', '_');
  }

  static boolean isOwn(String topic) {
    return topic.contains(OWN);
  }

  String transactionalId(String replication) {
    return prefix + OWN + replication;
  }

  /** Returns the replication whose progress a topic holds, if it is such a topic. */
  @Nullable String replicationOf(String topic) {
    int start = (prefix + OWN).length();
    int end = topic.length() - PROGRESS.length();
    return topic.startsWith(prefix + OWN) && topic.endsWith(PROGRESS) && start < end
        ? topic.substring(start, end)
        : null;
  }

  /** Each replication has its own, since an open transaction holds up all readers of a topic. */
  NewTopic progress(String replication) {
    return new NewTopic(prefix + OWN + replication + PROGRESS, Optional.of(1), replicas)
        .configs(
            Map.of(POLICY, "compact", "segment.ms", SEGMENT, "max.message.bytes", "" + (8 << 20)));
  }

  /** The committer removes what it has applied, and nothing else may. */
  NewTopic stage(String replication) {
    Map<String, String> all = keepingAll();
    all.put("segment.ms", SEGMENT);
    all.put("max.message.bytes", String.valueOf(2 * Piece.BYTES));
    return new NewTopic(prefix + OWN + replication + ".stage", Optional.of(1), replicas)
        .configs(all);
  }

  /** Returns the topic to create for a table. */
  NewTopic data(TableName target, Table table) {
    Map<String, String> all = table.isKeyed() ? new HashMap<>() : keepingAll();
    if (table.isKeyed()) {
      all.put(POLICY, "compact");
      // A reader that is away for longer misses deletes, and nothing tells it so.
      all.put("delete.retention.ms", WEEK);
      if (format == Format.DEBEZIUM) {
        // Each message builds on the one before it, so a reader must not miss any.
        all.put("min.compaction.lag.ms", WEEK);
      }
    }
    all.putAll(settings);
    return new NewTopic(topic(target), table.isKeyed() ? partitions : Optional.of(1), replicas)
        .configs(all);
  }

  private static Map<String, String> keepingAll() {
    return new HashMap<>(Map.of(POLICY, "delete", "retention.ms", "-1", "retention.bytes", "-1"));
  }
}
