package io.tablestream.internal.cut;

import io.tablestream.internal.cut.Condition.Literal;
import io.tablestream.internal.model.Column;
import io.tablestream.internal.model.Columns;
import io.tablestream.internal.model.Kind;
import io.tablestream.internal.model.Values;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.Arrays;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;

/** Compares the values of a column with a filter's constants, or says that it cannot. */
final class Constants {

  private Constants() {}

  /**
   * Returns what tells whether a value is below, at or above a literal.
   *
   * @param ordered whether more than equality is asked for
   * @throws IllegalArgumentException with the reason, as a sentence
   */
  static ToIntFunction<String> against(Column column, Literal literal, boolean ordered) {
    return switch (column.kind()) {
      case SMALLINT, INTEGER, BIGINT, DECIMAL -> number(literal);
      case BOOLEAN -> {
        requireEquality(ordered);
        boolean truth = Boolean.parseBoolean(of(literal, Literal.Type.BOOLEAN, "TRUE or FALSE"));
        yield value -> Boolean.compare((Boolean) Values.parse(Kind.BOOLEAN, value), truth);
      }
      case TEXT, OTHER -> {
        requireEquality(ordered);
        String text = unpadded(column, of(literal, Literal.Type.STRING, "a text in single quotes"));
        yield value -> unpadded(column, value).equals(text) ? 0 : 1;
      }
      case UUID -> {
        requireEquality(ordered);
        String text = of(literal, Literal.Type.STRING, "a UUID in single quotes");
        if (!text.matches("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}")) {
          throw new IllegalArgumentException("Write a UUID of 8-4-4-4-12 digits.");
        }
        yield value -> value.equalsIgnoreCase(text) ? 0 : 1;
      }
      case DATE -> time(column, literal, LocalDate.class, LocalDate::parse, "'2026-01-31'");
      case TIME -> time(column, literal, LocalTime.class, LocalTime::parse, "'12:00:00'");
      case TIMESTAMP ->
          time(
              column,
              literal,
              LocalDateTime.class,
              text -> LocalDateTime.parse(text.contains("T") ? text : text + "T00:00"),
              "'2026-01-31 12:00:00', without a zone");
      case TIMESTAMPTZ ->
          time(
              column,
              literal,
              Instant.class,
              text -> OffsetDateTime.parse(text).toInstant(),
              "'2026-01-31 12:00:00+00', with its zone");
      case REAL, DOUBLE, BYTES, JSON ->
          throw new IllegalArgumentException(
              "Values of that type have no exact comparison, so test it only with IS NULL.");
    };
  }

  private static void requireEquality(boolean ordered) {
    if (ordered) {
      throw new IllegalArgumentException(
          "Only the database knows the order of its values, so use =, <> or IN.");
    }
  }

  private static String of(Literal literal, Literal.Type type, String what) {
    if (literal.type() != type) {
      throw new IllegalArgumentException("Write " + what + ".");
    }
    return literal.text();
  }

  private static String unpadded(Column column, String text) {
    int end = text.length();
    while (Columns.isPadded(column) && end > 0 && text.charAt(end - 1) == ' ') {
      end--;
    }
    return text.substring(0, end);
  }

  /** NaN is above every number, as in PostgreSQL. MySQL's BOOLEAN is a number. */
  private static ToIntFunction<String> number(Literal literal) {
    BigDecimal constant =
        literal.type() == Literal.Type.BOOLEAN
            ? BigDecimal.valueOf(Boolean.parseBoolean(literal.text()) ? 1 : 0)
            : new BigDecimal(of(literal, Literal.Type.NUMBER, "a number, without quotes"));
    return value ->
        switch (value) {
          case "NaN", "Infinity" -> 1;
          case "-Infinity" -> -1;
          default -> new BigDecimal(value).compareTo(constant);
        };
  }

  private static <T extends Comparable<? super T>> ToIntFunction<String> time(
      Column column, Literal literal, Class<T> type, Function<String, T> parser, String example) {
    String text = of(literal, Literal.Type.STRING, "it as " + example);
    T constant;
    try {
      constant =
          text.matches("-?infinity") && column.kind() != Kind.TIME
              ? type.cast(Values.parse(column.kind(), text))
              : parser.apply(text.replaceFirst(" ", "T"));
    } catch (DateTimeParseException e) {
      throw new IllegalArgumentException("Write it as " + example + ".", e);
    }
    return value -> type.cast(Values.parse(column.kind(), value)).compareTo(constant);
  }

  /** Returns the test of LIKE: {@code %} is any characters, {@code _} one, and \ escapes. */
  static Predicate<String> like(String pattern) {
    int any = -1;
    int one = -2;
    int[] written = pattern.codePoints().toArray();
    IntStream.Builder read = IntStream.builder();
    boolean escaped = false;
    for (int each : written) {
      if (escaped || each != '\\') {
        read.add(escaped ? each : each == '%' ? any : each == '_' ? one : each);
      }
      escaped = !escaped && each == '\\';
    }
    if (escaped) {
      throw new IllegalArgumentException("Double the backslash at the pattern's end.");
    }
    int[] wanted = read.build().toArray();
    return value -> {
      // Only the last % is ever tried again, so no pattern takes exponential time.
      int[] text = value.codePoints().toArray();
      int at = 0;
      int next = 0;
      int afterAny = -1;
      int triedFrom = 0;
      while (at < text.length) {
        if (next < wanted.length && wanted[next] == any) {
          afterAny = ++next;
          triedFrom = at;
        } else if (next < wanted.length && (wanted[next] == one || wanted[next] == text[at])) {
          next++;
          at++;
        } else if (afterAny < 0) {
          return false;
        } else {
          next = afterAny;
          at = ++triedFrom;
        }
      }
      return Arrays.stream(wanted, next, wanted.length).allMatch(each -> each == any);
    };
  }
}
