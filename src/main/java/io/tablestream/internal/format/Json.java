package io.tablestream.internal.format;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.io.JsonStringEncoder;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import io.tablestream.internal.edit.Fit;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A JSON value. Numbers, objects and arrays keep the text that they came as, so no digit is lost.
 *
 * @param text a string's characters, else the value as it was written
 */
public record Json(Type type, String text) {
  public static final Json NULL = new Json(Type.NULL, "null");

  private static final JsonFactory FACTORY =
      JsonFactory.builder()
          .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS) // Python writes NaN so.
          .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
          .build();

  public enum Type {
    NULL,
    BOOLEAN,
    NUMBER,
    STRING,
    OBJECT,
    ARRAY
  }

  private interface Reader<T> {
    T read(JsonParser parser) throws IOException;
  }

  public static Json string(String text) {
    return new Json(Type.STRING, text);
  }

  public static Json parse(String text) {
    return read(text, parser -> value(parser, text));
  }

  /** Returns the fields of an object, or null for JSON's null. */
  public static @Nullable Map<String, Json> object(String text) {
    return read(
            text,
            parser ->
                parser.hasToken(JsonToken.VALUE_NULL)
                    ? Optional.<Map<String, Json>>empty()
                    : Optional.of(fields(parser, text)))
        .orElse(null);
  }

  /**
   * Returns a field by its exact name, or else in another letter case, or null if there is none.
   */
  public static @Nullable Json field(Map<String, Json> fields, String name) {
    Json found = fields.get(name);
    if (found != null) {
      return found;
    }
    for (Map.Entry<String, Json> field : fields.entrySet()) {
      if (field.getKey().equalsIgnoreCase(name)) {
        if (found != null) {
          throw new Unreadable("has several fields that the column " + name + " may mean");
        }
        found = field.getValue();
      }
    }
    return found;
  }

  /** Returns its fields, of which only an object has any. */
  public Map<String, Json> fields() {
    return type == Type.OBJECT ? read(text, parser -> fields(parser, text)) : Map.of();
  }

  /** Returns its elements, of which only an array has any. */
  public List<Json> elements() {
    if (type != Type.ARRAY) {
      return List.of();
    }
    return read(
        text,
        parser -> {
          List<Json> elements = new ArrayList<>();
          while (parser.nextToken() != JsonToken.END_ARRAY) {
            elements.add(value(parser, text));
          }
          return elements;
        });
  }

  /** Returns whether it is or holds NaN or an infinity, which JSON does not allow. */
  boolean hasNonNumber() {
    if (!text.contains("NaN") && !text.contains("INF") && !text.contains("Infinity")) {
      return false;
    }
    return type == Type.NUMBER
        || elements().stream().anyMatch(Json::hasNonNumber)
        || fields().values().stream().anyMatch(Json::hasNonNumber);
  }

  /** Returns it as JSON. */
  public String written() {
    return type == Type.STRING
        ? '"' + new String(JsonStringEncoder.getInstance().quoteAsString(text)) + '"'
        : text;
  }

  private static <T> T read(String text, Reader<T> reader) {
    try (JsonParser parser = FACTORY.createParser(text)) {
      if (parser.nextToken() == null) {
        throw new Unreadable("is empty");
      }
      T value = reader.read(parser);
      if (parser.nextToken() != null) {
        throw new Unreadable("holds more than one JSON value");
      }
      return value;
    } catch (JsonProcessingException e) {
      // The parser's own words go on to name its options, which nobody here can set.
      throw new Unreadable(
          "is not JSON ("
              + e.getOriginalMessage().replaceFirst("(?s)(: | \\(start| \\(for|\\n).*", "")
              + ")");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Map<String, Json> fields(JsonParser parser, String text) throws IOException {
    if (!parser.hasToken(JsonToken.START_OBJECT)) {
      throw new Unreadable("is not a JSON object");
    }
    Map<String, Json> fields = new LinkedHashMap<>();
    for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
      parser.nextToken();
      if (fields.put(name, value(parser, text)) != null) {
        throw new Unreadable("has the field " + Fit.show(name) + " twice");
      }
    }
    return fields;
  }

  private static Json value(JsonParser parser, String text) throws IOException {
    JsonToken token = parser.currentToken();
    if (token.isStructStart()) {
      int start = (int) parser.currentTokenLocation().getCharOffset();
      parser.skipChildren();
      int end = (int) parser.currentTokenLocation().getCharOffset() + 1;
      return new Json(
          token == JsonToken.START_OBJECT ? Type.OBJECT : Type.ARRAY, text.substring(start, end));
    }
    if (token == JsonToken.VALUE_NULL) {
      return NULL;
    }
    return new Json(
        token.isBoolean() ? Type.BOOLEAN : token.isNumeric() ? Type.NUMBER : Type.STRING,
        parser.getText());
  }
}
