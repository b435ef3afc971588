package io.tablestream.mysql.internal.store;

import static java.util.Objects.requireNonNull;

import io.tablestream.internal.edit.Expression;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** Spells in MySQL's way what a statement has in the way of other databases. */
final class Translation {
  private static final Map<String, String> WORDS =
      Map.of("RANDOM(", "RAND(", "GEN_RANDOM_UUID(", "UUID(", "==", "=");

  private static final Map<String, String> CAST_TYPES =
      Map.of(
          "SMALLINT",
          "SIGNED",
          "INT",
          "SIGNED",
          "INTEGER",
          "SIGNED",
          "BIGINT",
          "SIGNED",
          "TEXT",
          "CHAR",
          "VARCHAR",
          "CHAR",
          "NUMERIC",
          "DECIMAL",
          "BYTEA",
          "BINARY",
          "TIMESTAMP",
          "DATETIME",
          "TIMESTAMPTZ",
          "DATETIME");

  /** The words that cannot stand within an operand of a comparison. */
  private static final Set<String> ENDS_OPERAND =
      Set.of(
          ",",
          "AND",
          "OR",
          "WHEN",
          "THEN",
          "ELSE",
          "AS",
          "FROM",
          "WHERE",
          "GROUP",
          "HAVING",
          "ORDER",
          "LIMIT",
          "UNION",
          "INTERSECT",
          "EXCEPT",
          "JOIN",
          "INNER",
          "LEFT",
          "RIGHT",
          "CROSS");

  private Translation() {}

  static Expression of(Expression expression) {
    List<Expression.Piece> pieces = new ArrayList<>(expression.pieces());
    Deque<String> open = new ArrayDeque<>();
    for (int at = 0; at < pieces.size(); at++) {
      String word = word(pieces, at);
      if (WORDS.containsKey(word)) {
        pieces.set(at, new Expression.Syntax(requireNonNull(WORDS.get(word))));
      } else if (word.equals("CURRENT_TIMESTAMP")
          || (word.equals("NOW(") && word(pieces, at + 1).equals(")"))) {
        pieces.set(at, new Expression.Syntax(word.endsWith("(") ? "NOW(6" : "NOW(6)"));
      } else if (word.equals("AS") && "CAST(".equals(open.peek())) {
        castType(pieces, at + 1);
      } else if (word.equals("IS")) {
        distinct(pieces, at);
      }
      if (depth(word) > 0) {
        open.push(word);
      } else if (depth(word) < 0) {
        open.poll();
      }
    }
    return new Expression(pieces);
  }

  /** Returns a keyword or a symbol in upper case; for any other piece, or none, an empty text. */
  static String word(List<Expression.Piece> pieces, int at) {
    return at >= 0 && at < pieces.size() && pieces.get(at) instanceof Expression.Syntax syntax
        ? syntax.text().toUpperCase(Locale.ROOT)
        : "";
  }

  /** Returns by how many brackets a word goes deeper. */
  static int depth(String word) {
    if (word.endsWith("(") || word.equals("CASE")) {
      return 1;
    }
    return word.equals(")") || word.equals("END") ? -1 : 0;
  }

  /** CAST has names of its own for types, and its times would lose their fractions. */
  private static void castType(List<Expression.Piece> pieces, int at) {
    String type = word(pieces, at);
    if (at < pieces.size() && pieces.get(at) instanceof Expression.TypeOf of) {
      type =
          switch (of.column().kind()) {
            case REAL -> "FLOAT";
            case BYTES -> "BINARY";
            default -> of.column().kind().name();
          };
    }
    if (!type.isEmpty()) {
      String name = CAST_TYPES.getOrDefault(type, type);
      boolean lacksDigits = name.endsWith("TIME") && !word(pieces, at + 1).equals("(");
      pieces.set(at, new Expression.Syntax(lacksDigits ? name + "(6)" : name));
    }
  }

  /** {@code a IS DISTINCT FROM b} becomes {@code a <=> b = 0}, which MySQL reads from the left. */
  private static void distinct(List<Expression.Piece> pieces, int at) {
    boolean same = word(pieces, at + 1).equals("NOT");
    int from = at + (same ? 3 : 2);
    if (!word(pieces, from - 1).equals("DISTINCT") || !word(pieces, from).equals("FROM")) {
      return;
    }
    pieces.subList(at, from).clear();
    pieces.set(at, new Expression.Syntax("<=>"));
    if (!same) {
      int end = at + 1;
      for (int depth = 0; end < pieces.size(); end++) {
        depth += depth(word(pieces, end));
        if (depth < 0 || (depth == 0 && ENDS_OPERAND.contains(word(pieces, end)))) {
          break;
        }
      }
      pieces.add(end, new Expression.Syntax("= 0"));
    }
  }
}
