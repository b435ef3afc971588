package io.tablestream.sql.internal.query;

import static io.tablestream.sql.internal.query.Node.at;

import io.tablestream.sql.internal.syntax.Token;
import java.util.List;
import java.util.Set;

/** Tells keywords from names by their neighbours, since a column may be called almost anything. */
final class Grammar {
  static final Set<String> SET_OPERATORS = words("UNION INTERSECT EXCEPT MINUS");
  static final Set<String> LIMITS = words("LIMIT OFFSET FETCH");

  /** Values that need no brackets, even where a column has their name. */
  static final Set<String> CONSTANTS =
      words("NULL TRUE FALSE CURRENT_DATE CURRENT_TIME CURRENT_TIMESTAMP LOCALTIME LOCALTIMESTAMP");

  /** An operand follows these, wherever they stand. */
  static final Set<String> OPERATORS =
      words(
          "AND OR CASE WHEN THEN ELSE LIKE ILIKE RLIKE BETWEEN IN FROM WHERE BY DISTINCT SELECT ON"
              + " HAVING AS");

  /** An operand follows these if one stands before them. */
  static final Set<String> INFIXES =
      words("ESCAPE FOR PLACING VALUE OVERLAPS OF SEPARATOR DEFAULT MEASURES");

  private static final Set<String> UNFINISHED = words("NOT IS OVER TO ESCAPE OF OVERLAPS");
  private static final Set<String> LAST_WORDS = words("END NULL TRUE FALSE UNKNOWN NULLS");

  private Grammar() {}

  static Set<String> words(String words) {
    return Set.of(words.split(" "));
  }

  /** Returns whether an operand ends just before an index, so that no column can stand at it. */
  static boolean followsOperand(List<Node> nodes, int index) {
    Node before = at(nodes, index - 1);
    if (before.isGroup() || before.is("*")) {
      return true;
    }
    if (before.has(Token.Type.SYMBOL)) {
      return false;
    }
    return at(nodes, index - 2).is(".")
        || at(nodes, index - 2).is("AS")
        || !(before.in(OPERATORS) || before.in(UNFINISHED));
  }

  /** Returns whether the last node of a select item is an alias with no AS. */
  static boolean endsInAlias(List<Node> item) {
    int last = item.size() - 1;
    Node before = at(item, last - 1);
    if (!at(item, last).isIdent() || before.is("*") || !followsOperand(item, last)) {
      return false;
    }
    boolean isUnit =
        at(item, last - 2).is("INTERVAL")
            || (at(item, last - 3).is("INTERVAL")
                && (at(item, last - 2).is("-") || at(item, last - 2).is("+")));
    boolean isJsonKind =
        before.is("JSON") && (at(item, last - 2).is("IS") || at(item, last - 3).is("IS"));
    return at(item, last).has(Token.Type.QUOTED)
        || !(at(item, last).in(LAST_WORDS) || isUnit || isJsonKind);
  }

  static boolean startsOrder(List<Node> nodes, int index) {
    return at(nodes, index).is("ORDER") && at(nodes, index + 1).is("BY");
  }

  static boolean startsLimit(List<Node> nodes, int index) {
    Node next = at(nodes, index + 1);
    return at(nodes, index).in(LIMITS)
        && followsOperand(nodes, index)
        && (next.has(Token.Type.NUMBER) || next.is("ALL") || next.is("FIRST") || next.is("NEXT"));
  }

  /** Returns whether the nodes between two brackets are a query. */
  static boolean isQuery(List<Node> nodes) {
    List<Node> inner = nodes;
    while (at(inner, 0).is("(")) {
      Node next = at(inner, 1);
      if (!next.isNone() && !next.in(SET_OPERATORS) && !next.in(LIMITS) && !next.is("ORDER")) {
        return false;
      }
      inner = inner.get(0).inner();
    }
    Node first = at(inner, 0);
    Node second = at(inner, 1);
    return first.is("SELECT")
        || ((first.is("WITH") || first.is("TABLE")) && second.isIdent())
        || (first.is("VALUES")
            && (second.is("(")
                || second.is("ROW")
                || second.has(Token.Type.NUMBER)
                || second.has(Token.Type.STRING)));
  }
}
