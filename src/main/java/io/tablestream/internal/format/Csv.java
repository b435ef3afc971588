package io.tablestream.internal.format;

import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/** One row of CSV, as RFC 4180 has it. An empty field is NULL, and {@code ""} is the empty text. */
public final class Csv {
  private Csv() {}

  public static List<Json> parse(String message, char delimiter) {
    return parse(message, delimiter, false);
  }

  /** With {@code spaced}, the spaces before a field belong to the delimiter. */
  public static List<Json> parse(String message, char delimiter, boolean spaced) {
    int end = message.length();
    while (end > 0 && isBreak(message.charAt(end - 1))) {
      end--;
    }
    List<Json> fields = new ArrayList<>();
    for (int at = 0; ; at++) {
      int start = spaced ? afterSpaces(message, at, end, delimiter) : at;
      at = afterSpaces(message, at, end, delimiter);
      if (at < end && message.charAt(at) == '"') {
        StringBuilder text = new StringBuilder();
        at = afterSpaces(message, quoted(message, at + 1, text), end, delimiter);
        fields.add(Json.string(text.toString()));
      } else {
        while (at < end && message.charAt(at) != delimiter && !isBreak(message.charAt(at))) {
          at++;
        }
        fields.add(at == start ? Json.NULL : Json.string(message.substring(start, at)));
      }
      if (at >= end) {
        return fields;
      }
      if (message.charAt(at) != delimiter) {
        throw new Unreadable(
            isBreak(message.charAt(at))
                ? "holds more than one row of CSV"
                : "has text after the closing quote of field " + fields.size());
      }
    }
  }

  /** Adds a quoted field's characters to a text, and returns the index after its closing quote. */
  private static int quoted(String message, int start, StringBuilder text) {
    int at = start;
    while (true) {
      int quote = message.indexOf('"', at);
      if (quote < 0) {
        throw new Unreadable("has a quote that is not closed");
      }
      text.append(message, at, quote);
      if (!message.startsWith("\"\"", quote)) {
        return quote + 1;
      }
      text.append('"');
      at = quote + 2;
    }
  }

  private static int afterSpaces(String message, int start, int end, char delimiter) {
    int at = start;
    while (at < end && delimiter != ' ' && message.charAt(at) == ' ') {
      at++;
    }
    return at;
  }

  private static boolean isBreak(char character) {
    return character == '\n' || character == '\r';
  }

  public static String write(List<Json> fields, char delimiter) {
    StringJoiner row = new StringJoiner(String.valueOf(delimiter));
    for (Json field : fields) {
      String text = field.text();
      boolean plain =
          !text.isEmpty()
              && text.chars().noneMatch(c -> c == delimiter || "\"\r\n\uFEFF".indexOf(c) >= 0);
      row.add(
          field.type() == Json.Type.NULL
              ? ""
              : plain ? text : '"' + text.replace("\"", "\"\"") + '"');
    }
    return row.toString();
  }
}
