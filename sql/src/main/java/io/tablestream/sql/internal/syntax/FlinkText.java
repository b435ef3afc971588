package io.tablestream.sql.internal.syntax;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Spells tokens as Flink takes them. */
public final class FlinkText {
  private static final Map<String, String> TYPES =
      Map.of(
          "TEXT", "STRING",
          "JSON", "STRING",
          "JSONB", "STRING",
          "VARCHAR", "STRING",
          "BYTEA", "BYTES",
          "BOOL", "BOOLEAN",
          "INT4", "INT",
          "INT8", "BIGINT",
          "FLOAT8", "DOUBLE",
          "TIMESTAMPTZ", "TIMESTAMP_LTZ(6)");

  private FlinkText() {}

  public static String quote(String name) {
    return '`' + name.replace("`", "``") + '`';
  }

  public static String of(Token token) {
    return switch (token.type()) {
      case QUOTED -> quote(token.text());
      case STRING -> "'" + token.text().replace("'", "''") + "'";
      default -> token.is("!=") ? "<>" : token.text();
    };
  }

  /** Returns Flink's name for a type, which has a size if a bracket follows it. */
  public static String type(Token word, @Nullable Token next) {
    if (word.type() != Token.Type.WORD) {
      return of(word);
    }
    if (next != null && next.is("(")) {
      return word.is("TIMESTAMPTZ") ? "TIMESTAMP_LTZ" : word.text();
    }
    return TYPES.getOrDefault(word.text().toUpperCase(Locale.ROOT), word.text());
  }

  /** Returns whether a space belongs between two pieces of text. */
  public static boolean spaced(String before, String after) {
    if (before.equals(".") || after.equals(".")) {
      // A dot beside a digit would make another number.
      return Character.isDigit(before.charAt(0)) || Character.isDigit(after.charAt(0));
    }
    return !before.equals("(") && !after.equals(")") && !after.equals(",");
  }

  /** Returns text that gives these tokens again, to Flink or to our own parser. */
  public static String of(List<Token> tokens) {
    StringBuilder text = new StringBuilder();
    String before = "(";
    for (Token token : tokens) {
      String piece = of(token);
      text.append(spaced(before, piece) ? " " : "").append(piece);
      before = piece;
    }
    return text.toString();
  }

  static String statement(List<Token> tokens) {
    StringBuilder text = new StringBuilder();
    boolean hasColumns = tokens.stream().limit(3).anyMatch(token -> token.is("TABLE"));
    String before = "(";
    for (int i = 0; i < tokens.size(); i++) {
      Token next = i + 1 < tokens.size() ? tokens.get(i + 1) : null;
      String piece =
          hasColumns && i > 2 && isType(tokens.get(i - 2), tokens.get(i - 1), next)
              ? type(tokens.get(i), next)
              : of(tokens.get(i));
      text.append(spaced(before, piece) ? " " : "").append(piece);
      before = piece;
    }
    return text.toString();
  }

  /** Judges a token by its neighbours, since a column may be called "text" too. */
  private static boolean isType(Token second, Token previous, @Nullable Token next) {
    if (previous.is("<")) {
      return second.is("ARRAY") || second.is("MAP") || second.is("MULTISET");
    }
    if (previous.is(",")) {
      return next != null && (next.is(">") || next.is(">>"));
    }
    return previous.isIdent()
        && List.of("(", ",", "<", "ADD", "MODIFY").stream().anyMatch(second::is);
  }
}
