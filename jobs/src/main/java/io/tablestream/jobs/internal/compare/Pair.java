package io.tablestream.jobs.internal.compare;

import static java.util.stream.Collectors.joining;

import io.tablestream.internal.format.Json;
import io.tablestream.internal.format.Unreadable;
import io.tablestream.internal.model.Column;
import io.tablestream.internal.model.Kind;
import io.tablestream.internal.model.Values;
import io.tablestream.internal.spi.Operand;
import io.tablestream.internal.spi.Operand.Domain;
import java.io.Serializable;
import java.math.BigDecimal;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A column of the input, and the target's that should hold the same values.
 *
 * @param sameProduct whether both stand in one kind of database
 */
public record Pair(Column source, Column target, Domain domain, boolean sameProduct)
    implements Serializable {

  /** Returns null if no value of the one equals any of the other. */
  static @Nullable Pair of(Column source, Column target, boolean sameProduct) {
    Domain from = Operand.Part.of(source).domain();
    Domain to = Operand.Part.of(target).domain();
    Domain domain;
    if (isText(target) || source.kind() == target.kind()) {
      domain = from == Domain.PADDED ? from : to;
    } else if (isText(source)) {
      domain = to;
    } else if (isNumeric(from) && isNumeric(to)) {
      domain = Domain.NUMBER;
    } else if (from == Domain.MOMENT
        && to == from
        && source.kind() != Kind.TIME
        && target.kind() != Kind.TIME) {
      domain = to;
    } else {
      return null;
    }
    return new Pair(source, target, domain, sameProduct);
  }

  private static boolean isText(Column column) {
    return column.kind() == Kind.TEXT || column.kind() == Kind.OTHER;
  }

  private static boolean isNumeric(Domain domain) {
    return domain == Domain.NUMBER || domain == Domain.FLOAT;
  }

  private static boolean isFloat(Column column) {
    return column.kind() == Kind.REAL || column.kind() == Kind.DOUBLE;
  }

  /** Returns whether the input holds as text what the target holds in a type. */
  private boolean isParsed() {
    return isText(source) && !isText(target);
  }

  private boolean mixesDayAndTime() {
    return domain == Domain.MOMENT
        && !isParsed()
        && (source.kind() == Kind.DATE) != (target.kind() == Kind.DATE);
  }

  /** Returns whether the databases' spellings are equal only for equal values, and mostly then. */
  boolean hashes() {
    return !isParsed()
        && !mixesDayAndTime()
        && !(domain == Domain.NUMBER && (isFloat(source) || isFloat(target)));
  }

  /** Returns whether both databases spell every value just as {@link #ofSource} does. */
  boolean spellsAlike() {
    return hashes()
        && switch (domain) {
          case NUMBER, MOMENT -> true;
          case TEXT, PADDED ->
              (source.kind() == target.kind() && (source.kind() != Kind.OTHER || sameProduct))
                  || (target.kind() == Kind.TEXT && (isText(source) || source.kind() == Kind.UUID));
          case FLOAT, JSON -> false;
        };
  }

  Operand.Part part(boolean ofSource) {
    return new Operand.Part(
        ofSource ? source : target, domain, sameProduct && source.kind() == target.kind());
  }

  boolean same(@Nullable String given, @Nullable String held) {
    if (given == null || held == null) {
      return given == null && held == null;
    }
    return (source.kind() == target.kind() && given.equals(held))
        || ofSource(given).equals(ofTarget(held));
  }

  /** Returns the one spelling of a value of the input. */
  String ofSource(String text) {
    if (!isParsed()) {
      return spell(source.kind(), text);
    }
    try {
      String parsed = FileValues.read(target, Json.string(text), false);
      return parsed == null ? '\0' + text : spell(target.kind(), parsed);
    } catch (Unreadable unfit) {
      return '\0' + text; // No value of the target is spelled so.
    }
  }

  /** Returns the one spelling of a value of the target. */
  String ofTarget(String text) {
    return spell(target.kind(), text);
  }

  private String spell(Kind kind, String text) {
    return switch (domain) {
      case NUMBER -> number(kind, text);
      case FLOAT ->
          kind == Kind.REAL ? Float.valueOf(text).toString() : Double.valueOf(text).toString();
      case MOMENT -> {
        String local = kind == Kind.TIMESTAMPTZ ? text.replace("+00", "") : text;
        yield mixesDayAndTime() ? local.replace(" 00:00:00", "") : local;
      }
      case TEXT -> text;
      case PADDED -> withoutLast(' ', text);
      case JSON -> {
        try {
          yield json(Json.parse(text));
        } catch (Unreadable | NumberFormatException odd) {
          yield text;
        }
      }
    };
  }

  private static String number(Kind kind, String text) {
    if (kind == Kind.BOOLEAN) {
      return text.startsWith("t") ? "1" : "0";
    }
    if ((kind == Kind.REAL || kind == Kind.DOUBLE)
        && Character.isDigit(text.charAt(text.length() - 1))) {
      return new BigDecimal(text).stripTrailingZeros().toPlainString();
    }
    return text.indexOf('.') < 0 ? text : withoutLast('.', withoutLast('0', text));
  }

  private static String withoutLast(char filler, String text) {
    int end = text.length();
    while (end > 0 && text.charAt(end - 1) == filler) {
      end--;
    }
    return text.substring(0, end);
  }

  private static String json(Json value) {
    return switch (value.type()) {
      case OBJECT ->
          new TreeMap<>(value.fields())
              .entrySet().stream()
                  .map(
                      field -> Json.string(field.getKey()).written() + ":" + json(field.getValue()))
                  .collect(joining(",", "{", "}"));
      case ARRAY -> value.elements().stream().map(Pair::json).collect(joining(",", "[", "]"));
      case NUMBER -> new BigDecimal(value.text()).stripTrailingZeros().toString();
      case NULL, BOOLEAN, STRING -> value.written();
    };
  }

  /**
   * Returns a value of the input as the target's column holds it.
   *
   * @throws IllegalArgumentException if it cannot exactly
   */
  public @Nullable String toTarget(@Nullable String text) {
    if (text == null || (sameProduct && source.type().equals(target.type()))) {
      return text;
    }
    String spelled = ofSource(text);
    String value =
        switch (domain) {
          case NUMBER ->
              target.kind() == Kind.BOOLEAN
                  ? Map.of("1", "t", "0", "f").getOrDefault(spelled, "")
                  : source.kind() == Kind.DECIMAL && target.kind() == Kind.DECIMAL ? text : spelled;
          case MOMENT -> moment(spelled);
          case FLOAT -> spelled;
          case TEXT, PADDED, JSON -> text;
        };
    String held = Values.print(target, value);
    if (!ofTarget(held).equals(spelled)) {
      throw new IllegalArgumentException("It would become " + held);
    }
    return held;
  }

  private String moment(String local) {
    if (target.kind() == Kind.DATE || target.kind() == Kind.TIME || local.endsWith("infinity")) {
      return local;
    }
    String era = local.endsWith(" BC") ? " BC" : "";
    String time = local.substring(0, local.length() - era.length());
    return time
        + (time.contains(":") ? "" : " 00:00:00")
        + (target.kind() == Kind.TIMESTAMPTZ ? "+00" : "")
        + era;
  }
}
