package io.tablestream.internal.spi;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.tablestream.TableName;
import io.tablestream.internal.model.Column;
import io.tablestream.internal.model.Columns;
import io.tablestream.internal.model.Kind;
import io.tablestream.internal.model.Table;
import io.tablestream.internal.support.Endpoint;
import io.tablestream.internal.support.Fatal;
import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * How the messages of a topic, which has no columns of its own, are read as rows. Its text is the
 * topic's shape, and so is stored.
 *
 * @param key the columns that a message's key holds
 */
public record Topic(List<Column> columns, List<String> key, Map<Setting, String> settings) {
  public static final Column PARTITION = Columns.of("__partition", Kind.INTEGER);
  public static final Column OFFSET = Columns.of("__offset", Kind.BIGINT);
  public static final Column KEY = Columns.of("__key", Kind.TEXT);
  public static final Column TIMESTAMP = Columns.of("__timestamp", Kind.TIMESTAMPTZ);
  public static final Column SOURCE = Columns.of("__source", Kind.JSON);

  /** The columns that tell of a message, whatever it holds. */
  public static final List<Column> METADATA = List.of(PARTITION, OFFSET, KEY, TIMESTAMP, SOURCE);

  private static final String VERSION = "1";

  /** What a message's value is. */
  public enum Format {
    JSON,
    CSV,
    RAW_TEXT,
    BINARY,
    DEBEZIUM_JSON
  }

  /** What a message's key is. */
  public enum KeyFormat {
    /** Text or a JSON object; or a number in binary, if it is no text. */
    AUTO,
    TEXT,
    JSON,
    /** As Kafka's own serializers write it: a number in binary. */
    KAFKA
  }

  /** What becomes of a message that cannot be read. */
  public enum OnError {
    FAIL,
    SKIP,
    DEAD_LETTER
  }

  /** What happens when retention has removed messages that were not read. */
  public enum OnGap {
    FAIL,
    SKIP
  }

  /** A setting. Its name is stored. */
  public enum Setting {
    FORMAT,
    KEY_FORMAT,
    DELIMITER,
    ON_ERROR,
    ON_GAP,
    /** The key identifies a row, which a message replaces, or with no value deletes. */
    UPSERT,
    /** The key's columns stand in the value too. */
    KEY_IN_VALUE,
    /** Nobody has chosen the columns, so a field that has none must not be left out. */
    INFERRED,
    /** How many of the last columns were added later, so that a row of CSV may lack them. */
    ADDED,
    /** Tells the topic from a later one of its name. */
    ID
  }

  /** Returns the name under which a topic is a source's table. It has no schema. */
  public static TableName name(String topic) {
    return new TableName("", topic);
  }

  public static boolean isTopic(TableName name) {
    return name.schema().isEmpty();
  }

  /** Returns the declaration of a table's columns, which its key identifies if it has one. */
  public static Topic declaring(List<Column> columns, List<String> key) {
    Topic topic = new Topic(columns, key, Map.of());
    return key.isEmpty()
        ? topic
        : topic.with(Setting.UPSERT, true).with(Setting.KEY_IN_VALUE, true);
  }

  /** Returns whether a column tells of a message, and is no part of its value. */
  public static boolean isMetadata(String column) {
    return METADATA.stream().anyMatch(each -> each.name().equals(column));
  }

  public Topic with(Setting setting, Object value) {
    Map<Setting, String> changed = new HashMap<>(settings);
    changed.put(setting, value.toString());
    return new Topic(columns, key, changed);
  }

  /** Returns a user's word as a constant is spelled. */
  public static String spelling(String word) {
    return word.strip().toUpperCase(Locale.ROOT).replace('-', '_');
  }

  /** Returns it with a setting that a user has given under the name of an option, or throws. */
  public Topic choosing(Setting setting, String option, String given) {
    String word = spelling(given);
    if (setting == Setting.DELIMITER) {
      String delimiter = word.equals("TAB") ? "\t" : word.equals("SPACE") ? " " : given;
      if (!delimiter.matches("[^\"\r\n]") || delimiter.length() > 1) {
        throw new Fatal(
            "%s cannot be '%s'.".formatted(option, given), "Give it one character, TAB or SPACE.");
      }
      return with(setting, delimiter);
    }
    List<? extends Enum<?>> choices =
        switch (setting) {
          case FORMAT -> List.of(Format.values());
          case KEY_FORMAT -> List.of(KeyFormat.values());
          case ON_ERROR -> List.of(OnError.values());
          case ON_GAP -> List.of(OnGap.values());
          default -> throw new IllegalArgumentException(setting + " is not a user's to choose");
        };
    String meant = word.equals("DELIMITED") ? Format.CSV.name() : word; // As ksqlDB calls it.
    if (choices.stream().noneMatch(choice -> choice.name().equals(meant))) {
      throw new Fatal(
          "%s cannot be '%s'.".formatted(option, given), "Give it one of " + choices + ".");
    }
    return with(setting, meant);
  }

  public Topic with(List<Column> otherColumns, List<String> otherKey) {
    return new Topic(otherColumns, otherKey, settings);
  }

  /** Returns it with one more column, which older messages may lack. */
  public Topic adding(Column column) {
    Topic wider = with(Stream.concat(columns.stream(), Stream.of(column)).toList(), key);
    return isMetadata(column.name()) ? wider : wider.with(Setting.ADDED, added() + 1);
  }

  public String id() {
    return settings.getOrDefault(Setting.ID, "");
  }

  /** Returns whether a message's value is one column's value. */
  public boolean isRaw() {
    return format() == Format.RAW_TEXT || format() == Format.BINARY;
  }

  public int added() {
    return Integer.parseInt(settings.getOrDefault(Setting.ADDED, "0"));
  }

  public boolean is(Setting flag) {
    return Boolean.parseBoolean(settings.get(flag));
  }

  public Format format() {
    return Format.valueOf(settings.getOrDefault(Setting.FORMAT, Format.JSON.name()));
  }

  public KeyFormat keyFormat() {
    return KeyFormat.valueOf(settings.getOrDefault(Setting.KEY_FORMAT, KeyFormat.AUTO.name()));
  }

  public OnError onError() {
    return OnError.valueOf(settings.getOrDefault(Setting.ON_ERROR, OnError.FAIL.name()));
  }

  public OnGap onGap() {
    return OnGap.valueOf(settings.getOrDefault(Setting.ON_GAP, OnGap.FAIL.name()));
  }

  public char delimiter() {
    return settings.getOrDefault(Setting.DELIMITER, ",").charAt(0);
  }

  /** Returns whether a message may change or remove an earlier one's row. */
  public boolean isChangelog() {
    return format() == Format.DEBEZIUM_JSON || is(Setting.UPSERT);
  }

  /** Returns it as a replication copies it. */
  public Table table(TableName name) {
    List<String> identity = isChangelog() ? key : List.of();
    List<String> names = columns.stream().map(Column::name).toList();
    return new Table(
        name,
        columns.stream()
            .map(
                each ->
                    Columns.like(
                        each, each.name(), each.nullable() && !identity.contains(each.name())))
            .toList(),
        identity.stream().map(names::indexOf).toList(),
        false,
        "topic",
        0,
        false);
  }

  /** Returns it with all metadata after its own columns, as a stream gives it. */
  public Topic withMetadata() {
    List<Column> all = new ArrayList<>(columns);
    for (Column column : METADATA) {
      if (columns.stream().noneMatch(each -> each.name().equals(column.name()))
          && (!column.equals(SOURCE) || format() == Format.DEBEZIUM_JSON)) {
        all.add(column);
      }
    }
    return with(all, key);
  }

  /**
   * Returns the stored form: the version, then an item for each setting, column and part of the
   * key.
   */
  public String shape() {
    StringJoiner text = new StringJoiner("&").add(VERSION);
    new TreeMap<>(settings).forEach((name, value) -> text.add(name + "=" + Endpoint.encode(value)));
    for (Column column : columns) {
      text.add(
          Stream.of(
                  column.name(),
                  column.kind(),
                  column.type(),
                  column.precision(),
                  column.scale(),
                  column.nullable())
              .map(part -> Endpoint.encode(part.toString()))
              .collect(joining(",", "column=", "")));
    }
    key.forEach(column -> text.add("key=" + Endpoint.encode(column)));
    return text.toString();
  }

  public static Topic parse(String shape) {
    String[] items = shape.split("&", -1);
    if (!items[0].equals(VERSION)) {
      throw new Fatal(
          "A topic's declaration is stored in format "
              + items[0]
              + ", which this release does not know.",
          "Use the release that stored it, or a later one.");
    }
    List<Column> columns = new ArrayList<>();
    List<String> key = new ArrayList<>();
    Map<Setting, String> settings = new HashMap<>();
    for (int i = 1; i < items.length; i++) {
      String[] pair = items[i].split("=", 2);
      List<String> parts =
          Stream.of(pair[1].split(",", -1)).map(part -> URLDecoder.decode(part, UTF_8)).toList();
      switch (pair[0]) {
        case "column" -> columns.add(column(parts));
        case "key" -> key.add(parts.get(0));
        default -> settings.put(Setting.valueOf(pair[0]), parts.get(0));
      }
    }
    return new Topic(columns, key, settings);
  }

  private static Column column(List<String> parts) {
    return new Column(
        parts.get(0),
        Kind.valueOf(parts.get(1)),
        parts.get(2),
        Integer.parseInt(parts.get(3)),
        Integer.parseInt(parts.get(4)),
        Boolean.parseBoolean(parts.get(5)),
        null,
        true,
        false,
        false);
  }
}
