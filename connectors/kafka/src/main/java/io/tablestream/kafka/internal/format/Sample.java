package io.tablestream.kafka.internal.format;

import static java.util.Objects.requireNonNull;

import io.tablestream.internal.format.Cells;
import io.tablestream.internal.format.Json;
import io.tablestream.internal.format.Unreadable;
import io.tablestream.internal.model.Column;
import io.tablestream.internal.model.Columns;
import io.tablestream.internal.model.Kind;
import io.tablestream.internal.spi.Topic;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What some messages tell of a topic whose format, columns or key nobody has declared. */
public final class Sample {
  /** The messages that are JSON objects. Any other is left for ON_ERROR. */
  private final List<Map.Entry<Message, Payload>> objects = new ArrayList<>();

  private final boolean empty;

  public Sample(List<Message> messages) {
    this.empty = messages.isEmpty();
    for (Message message : messages) {
      try {
        Payload payload = Payload.of(message.value());
        if (payload.fields() != null) {
          objects.add(Map.entry(message, payload));
        }
      } catch (Unreadable notJson) {
        // Reading it will say so.
      }
    }
  }

  public boolean isEmpty() {
    return empty;
  }

  public boolean hasKeys() {
    return objects.stream().anyMatch(each -> each.getKey().key() != null);
  }

  /** Returns the format, or null if no message is JSON. */
  public Topic.@Nullable Format format() {
    if (objects.isEmpty()) {
      return null;
    }
    return objects.stream().anyMatch(each -> each.getValue().isDebezium())
        ? Topic.Format.DEBEZIUM_JSON
        : Topic.Format.JSON;
  }

  /**
   * Returns the fields of the messages' keys, or the one field of Debezium's rows that every key
   * repeats; else none.
   */
  public List<String> key() {
    for (Map.Entry<Message, Payload> each : objects) {
      byte[] key = each.getKey().key();
      Payload object = key == null ? null : Keys.object(key);
      Map<String, Json> fields = object == null ? null : object.fields();
      if (fields != null) {
        return List.copyOf(fields.keySet());
      }
    }
    List<String> repeated = null;
    for (Map.Entry<Message, Payload> each : objects) {
      byte[] key = each.getKey().key();
      Map<String, Json> row = after(each.getValue());
      if (!row.isEmpty()) {
        repeated =
            (repeated == null ? row.keySet() : repeated)
                .stream()
                    .filter(
                        name ->
                            key != null
                                && row.getOrDefault(name, Json.NULL).text().equals(Keys.show(key)))
                    .toList();
      }
    }
    return repeated != null && repeated.size() == 1 ? repeated : List.of();
  }

  private static Map<String, Json> after(Payload payload) {
    try {
      return payload.get("after").fields();
    } catch (Unreadable bad) {
      return Map.of();
    }
  }

  /**
   * Returns a column for each field, of the narrowest of a few wide types that holds all its
   * values.
   */
  public List<Column> columns(boolean debezium) {
    Map<String, String> names = new HashMap<>();
    Map<String, Column> typed = new HashMap<>();
    Map<String, List<Json>> values = new LinkedHashMap<>();
    Json schema = Json.NULL;
    Map<String, ConnectType> types = Map.of();
    for (Map.Entry<Message, Payload> each : objects) {
      Payload payload = each.getValue();
      try {
        if (!payload.schema().equals(schema)) {
          schema = payload.schema();
          types = payload.types(debezium);
        }
        for (Map<String, Json> row :
            debezium
                ? List.of(payload.get("after").fields(), payload.get("before").fields())
                : List.of(requireNonNull(payload.fields()))) {
          for (Map.Entry<String, Json> field : row.entrySet()) {
            String folded = field.getKey().toLowerCase(Locale.ROOT);
            String first = names.computeIfAbsent(folded, same -> field.getKey());
            // Two spellings in one message are two fields.
            String name =
                row.containsKey(first) || values.containsKey(field.getKey())
                    ? field.getKey()
                    : first;
            values.computeIfAbsent(name, same -> new ArrayList<>()).add(field.getValue());
            if (types.containsKey(folded)) {
              typed.put(name, types.get(folded).column(name));
            }
          }
        }
      } catch (Unreadable bad) {
        // Reading it will say so.
      }
    }
    return values.keySet().stream()
        .map(
            name ->
                typed.containsKey(name)
                    ? typed.get(name)
                    : Columns.of(name, kind(requireNonNull(values.get(name)))))
        .toList();
  }

  private static Kind kind(List<Json> all) {
    List<Json> values = all.stream().filter(value -> value.type() != Json.Type.NULL).toList();
    Set<Json.Type> types = values.stream().map(Json::type).collect(Collectors.toSet());
    if (types.equals(Set.of(Json.Type.BOOLEAN))) {
      return Kind.BOOLEAN;
    }
    if (!types.equals(Set.of(Json.Type.NUMBER))) {
      return !types.isEmpty() && Set.of(Json.Type.OBJECT, Json.Type.ARRAY).containsAll(types)
          ? Kind.JSON
          : Kind.TEXT;
    }
    if (values.stream()
        .allMatch(value -> value.text().matches("-?\\d+") && holds(Kind.BIGINT, value))) {
      return Kind.BIGINT;
    }
    return values.stream().allMatch(value -> holds(Kind.DOUBLE, value))
        ? Kind.DOUBLE
        : Kind.DECIMAL;
  }

  private static boolean holds(Kind kind, Json number) {
    try {
      return new Cells(Cells.Spelling.JSON, true, ZoneOffset.UTC).read(Columns.of("", kind), number)
          != null;
    } catch (Unreadable misfit) {
      return false;
    }
  }
}
