package io.tablestream.deploy.internal.print;

import static java.util.stream.Collectors.joining;

import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Writes maps, lists, texts and numbers as JSON. It is too little to shade a library for. */
public final class Json {
  private Json() {}

  public static String write(@Nullable Object value) {
    if (value instanceof Map<?, ?> map) {
      return map.entrySet().stream()
          .map(entry -> write(entry.getKey()) + ":" + write(entry.getValue()))
          .collect(joining(",", "{", "}"));
    }
    if (value instanceof List<?> list) {
      return list.stream().map(Json::write).collect(joining(",", "[", "]"));
    }
    if (value instanceof String text) {
      return text.codePoints().mapToObj(Json::escape).collect(joining("", "\"", "\""));
    }
    return String.valueOf(value);
  }

  private static String escape(int character) {
    if (character == '"' || character == '\\') {
      return "\\" + (char) character;
    }
    return character < ' '
        ? "\\u" + HexFormat.of().toHexDigits((char) character)
        : Character.toString(character);
  }
}
