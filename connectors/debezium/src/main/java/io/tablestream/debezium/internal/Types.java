package io.tablestream.debezium.internal;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import io.tablestream.internal.model.Column;
import io.tablestream.internal.model.Kind;
import io.tablestream.internal.model.Values;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.BitSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;

/**
 * Maps Kafka Connect's and Debezium's types to ours. A load and the log describe one column in
 * slightly different words, so only what both agree on may count.
 */
final class Types {
  private static final String SOURCE = "__debezium.source.column.";
  private static final Set<String> SIZED_TEXTS =
      Set.of("CHAR", "BPCHAR", "NCHAR", "VARCHAR", "NVARCHAR", "VARCHAR2", "NVARCHAR2");

  /** What PostgreSQL allows. Drivers report a text without a limit as a longer one. */
  private static final int LONGEST_TEXT = 10_485_760;

  private static final int MOST_DIGITS = 1000;
  private static final int UNSIGNED_BIGINT_DIGITS = 20;

  private Types() {}

  static Type of(Schema schema, boolean postgres) {
    String name = schema.name();
    if (name == null) {
      return plain(schema, postgres);
    }
    Type time = TimeTypes.of(name, number(schema, SOURCE + "scale"), postgres);
    if (time != null) {
      return time;
    }
    return switch (name) {
      case "org.apache.kafka.connect.data.Decimal" -> decimal(schema);
      case "io.debezium.data.VariableScaleDecimal" -> Type.of(Kind.DECIMAL, Types::scaled);
      case "io.debezium.data.Json" -> Type.of(Kind.JSON, Object::toString);
      case "io.debezium.data.Uuid" -> Type.of(Kind.UUID, Object::toString);
      case "io.debezium.data.Bits" -> bits(schema);
      case "io.debezium.time.Year" -> Type.of(Kind.SMALLINT, Object::toString);
      case "io.debezium.data.geometry.Point" -> Type.of(Kind.BYTES, Types::geometry);
      case "io.debezium.data.geometry.Geometry", "io.debezium.data.geometry.Geography" ->
          Type.of(Kind.BYTES, Types::geometry).lostIfUnchanged();
      // Enums, sets, XML, and what a user's converter has made.
      default ->
          schema.type() == Schema.Type.STRING
              ? Type.of(Kind.TEXT, Object::toString)
              : Type.refused("TableStream does not know the type " + name);
    };
  }

  private static Type plain(Schema schema, boolean postgres) {
    return switch (schema.type()) {
      case BOOLEAN ->
          sourceType(schema).equals("VARBIT")
              ? bits(schema)
              : Type.of(Kind.BOOLEAN, value -> (Boolean) value ? "t" : "f");
      case INT8, INT16 -> Type.of(Kind.SMALLINT, Object::toString);
      case INT32 -> Type.of(Kind.INTEGER, Object::toString);
      case INT64 -> Type.of(Kind.BIGINT, Object::toString);
      case FLOAT32 -> Type.of(Kind.REAL, Object::toString);
      case FLOAT64 -> Type.of(Kind.DOUBLE, Object::toString);
      case STRING -> Type.of(Kind.TEXT, textLength(schema), 0, Object::toString);
      case BYTES -> Type.of(Kind.BYTES, value -> hex(bytes(value)));
      case ARRAY -> array(of(schema.valueSchema(), postgres));
      case MAP -> map(of(schema.keySchema(), postgres), of(schema.valueSchema(), postgres));
      case STRUCT -> Type.refused("It is a structure of no known type");
    };
  }

  private static int textLength(Schema schema) {
    int length = number(schema, SOURCE + "length");
    return SIZED_TEXTS.contains(sourceType(schema)) && length <= LONGEST_TEXT ? length : 0;
  }

  private static Type decimal(Schema schema) {
    int digits =
        sourceType(schema).startsWith("BIGINT UNSIGNED") || sourceType(schema).equals("SERIAL")
            ? UNSIGNED_BIGINT_DIGITS
            : number(schema, "connect.decimal.precision");
    int scale = number(schema, "scale");
    boolean sized = digits > 0 && digits <= MOST_DIGITS && scale <= digits;
    // Oracle's NUMBER(3, -2) holds five digits before the point.
    boolean whole = parameter(schema, "scale").startsWith("-");
    Column column =
        Type.of(Kind.DECIMAL, sized && !whole ? digits : 0, sized ? scale : 0, Object::toString)
            .column();
    return new Type(column, value -> Values.print(column, value), false);
  }

  private static String scaled(Object value) {
    Struct parts = (Struct) value;
    return new BigDecimal(new BigInteger(parts.getBytes("value")), parts.getInt32("scale"))
        .toPlainString();
  }

  private static Type bits(Schema schema) {
    int length = number(schema, "length");
    if (sourceType(schema).equals("VARBIT") || length == 0 || length > LONGEST_TEXT) {
      return Type.refused("Debezium drops the leading zeros of a bit string of varying length");
    }
    return Type.of(
        Kind.TEXT,
        length,
        0,
        value -> {
          BitSet bits = BitSet.valueOf(bytes(value));
          StringBuilder digits = new StringBuilder(length);
          for (int bit = length - 1; bit >= 0; bit--) {
            digits.append(bits.get(bit) ? '1' : '0');
          }
          return digits.toString();
        });
  }

  /** Gives SRID and WKB, as MySQL stores them. */
  private static String geometry(Object value) {
    Struct parts = (Struct) value;
    byte[] shape = parts.getBytes("wkb");
    if (shape == null) {
      throw new IllegalArgumentException("It is a geometry without its WKB");
    }
    return hex(
        ByteBuffer.allocate(Integer.BYTES + shape.length)
            .order(ByteOrder.LITTLE_ENDIAN)
            .putInt(Objects.requireNonNullElse(parts.getInt32("srid"), 0))
            .put(shape)
            .array());
  }

  private static Type array(Type element) {
    // The log and a load disagree on an element's size.
    Column of = element.column();
    String type =
        of.kind() == Kind.OTHER ? of.type() : Type.of(of.kind(), Object::toString).column().type();
    return Type.named(
            type + "[]",
            value ->
                ((List<?>) value)
                    .stream()
                        .map(each -> each == null ? "NULL" : quote(element.printer().apply(each)))
                        .collect(joining(",", "{", "}")))
        .lostIfUnchanged();
  }

  private static String quote(String element) {
    return '"' + element.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
  }

  /** Sorted, since a table without a key finds its rows by their text. */
  private static Type map(Type keys, Type values) {
    return Type.of(
            Kind.JSON,
            value -> {
              Map<String, String> members = new TreeMap<>();
              ((Map<?, ?>) value)
                  .forEach(
                      (key, each) ->
                          members.put(
                              keys.printer().apply(key),
                              each == null ? "null" : json(values.printer().apply(each))));
              return members.entrySet().stream()
                  .map(member -> json(member.getKey()) + ":" + member.getValue())
                  .collect(joining(",", "{", "}"));
            })
        .lostIfUnchanged();
  }

  private static String json(String text) {
    return '"' + new String(JsonStringEncoder.getInstance().quoteAsString(text)) + '"';
  }

  private static byte[] bytes(Object value) {
    if (value instanceof ByteBuffer buffer) {
      byte[] bytes = new byte[buffer.remaining()];
      buffer.duplicate().get(bytes);
      return bytes;
    }
    return (byte[]) value;
  }

  private static String hex(byte[] bytes) {
    return "\\x" + HexFormat.of().formatHex(bytes);
  }

  private static String sourceType(Schema schema) {
    return parameter(schema, SOURCE + "type");
  }

  /** Returns 0 for a parameter that is missing or negative. */
  private static int number(Schema schema, String name) {
    String text = parameter(schema, name);
    return text.isEmpty() ? 0 : Math.max(Integer.parseInt(text), 0);
  }

  private static String parameter(Schema schema, String name) {
    return schema.parameters() == null ? "" : schema.parameters().getOrDefault(name, "");
  }
}
