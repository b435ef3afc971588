package io.tablestream.kafka.internal.format;

import io.tablestream.internal.format.Json;
import io.tablestream.internal.format.Unreadable;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The fields of a JSON message, out of Kafka Connect's wrapper if it has one.
 *
 * @param fields null if the message stands for no value
 * @param schema {@link Json#NULL} if it has none
 */
record Payload(@Nullable Map<String, Json> fields, Json schema) {
  /** What a schema registry's serializers put first: a zero, and the schema's id. */
  private static final int REGISTRY_HEADER = 5;

  static Payload of(byte @Nullable [] value) {
    if (value == null) {
      return new Payload(null, Json.NULL);
    }
    if (value.length > REGISTRY_HEADER && value[0] == 0) {
      throw new Unreadable(
          "is not JSON (it starts with a zero, as Avro and other formats of a schema registry do)");
    }
    Map<String, Json> fields = Json.object(Unreadable.text(value, "a value", false));
    Json schema = fields == null || fields.size() != 2 ? null : fields.get("schema");
    Json payload = fields == null ? null : fields.get("payload");
    if (schema == null || payload == null || !isSchema(schema)) {
      return new Payload(fields, Json.NULL);
    }
    return new Payload(Json.object(payload.written()), schema);
  }

  /** Returns a single value out of the wrapper, if it has one. */
  static Json unwrap(Json value) {
    Map<String, Json> fields = value.fields();
    Json schema = fields.get("schema");
    return fields.size() == 2 && schema != null && isSchema(schema)
        ? fields.getOrDefault("payload", value)
        : value;
  }

  private static boolean isSchema(Json schema) {
    return schema.type() == Json.Type.NULL
        || (schema.type() == Json.Type.OBJECT
            && (schema.text().contains("\"type\"") || schema.fields().isEmpty()));
  }

  Json get(String field) {
    return fields == null ? Json.NULL : fields.getOrDefault(field, Json.NULL);
  }

  boolean isDebezium() {
    return fields != null
        && get("op").type() == Json.Type.STRING
        && (fields.containsKey("after")
            || fields.containsKey("before")
            || fields.containsKey("source"));
  }

  /** Returns the types of a row's fields, by their names in lower case. */
  Map<String, ConnectType> types(boolean debezium) {
    Map<String, ConnectType> types = new HashMap<>();
    Map<String, Json> fields = ConnectType.fieldsOf(schema);
    if (debezium) {
      fields =
          ConnectType.fieldsOf(
              fields.getOrDefault("after", fields.getOrDefault("before", Json.NULL)));
    }
    fields.forEach((name, type) -> types.put(name.toLowerCase(Locale.ROOT), ConnectType.of(type)));
    return types;
  }
}
