package io.tablestream.internal.cut;

import io.tablestream.internal.cut.Condition.Literal;
import io.tablestream.internal.cut.Condition.Relation;
import io.tablestream.internal.support.Fatal;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a filter. It takes only what can be judged from one row, the same way at any time. */
final class FilterParser {
  private static final String NUMBER = "[-+]?(?:\\d++(?:\\.\\d*+)?|\\.\\d++)";
  private static final String WORD = "[\\p{L}_][\\p{L}\\p{N}_$]*+";
  private static final Pattern TOKEN =
      Pattern.compile(
          "\\G[\\s\\h]*+('(?:[^']++|'')*+'|\"(?:[^\"]++|\"\")++\"|`(?:[^`]++|``)++`|%s|%s|<>|!=|<=|>=|[^\\s\\h])"
              .formatted(NUMBER, WORD));
  private static final Set<String> KEYWORDS =
      Set.of("AND", "OR", "NOT", "IS", "NULL", "IN", "BETWEEN", "LIKE", "TRUE", "FALSE");
  private static final Set<String> TYPES = Set.of("DATE", "TIME", "TIMESTAMP", "TIMESTAMPTZ");
  private static final int DEEPEST = 100;

  private final String text;
  private final List<String> tokens = new ArrayList<>();
  private int at;
  private int depth;

  FilterParser(String text) {
    this.text = text;
    for (Matcher token = TOKEN.matcher(text); token.find(); ) {
      String upper = token.group(1).toUpperCase(Locale.ROOT);
      tokens.add(KEYWORDS.contains(upper) ? upper : token.group(1));
    }
  }

  /** Returns the filter in one spelling, whatever its spaces and the case of its keywords. */
  String spelled() {
    StringBuilder spelled = new StringBuilder();
    String last = "(";
    for (String token : tokens) {
      boolean tight = last.equals("(") || token.equals(")") || token.equals(",");
      spelled.append(tight ? "" : " ").append(token);
      last = token;
    }
    return spelled.toString();
  }

  Condition parse() {
    Condition condition = junction(false);
    if (at < tokens.size()) {
      throw expected("AND, OR or its end");
    }
    return condition;
  }

  private Condition junction(boolean all) {
    List<Condition> parts = new ArrayList<>();
    do {
      parts.add(all ? unary() : junction(true));
    } while (take(all ? "AND" : "OR"));
    return parts.size() == 1 ? parts.get(0) : new Condition.Junction(all, parts);
  }

  private Condition unary() {
    if (++depth > DEEPEST) {
      throw new Fatal("A filter is nested more than " + DEEPEST + " deep.", "Simplify it.");
    }
    Condition condition;
    if (take("NOT")) {
      condition = new Condition.Not(unary());
    } else if (take("(")) {
      condition = junction(false);
      require(")");
    } else {
      condition = test(column());
    }
    depth--;
    return condition;
  }

  private Condition test(String column) {
    if (take("IS")) {
      return negatedIf(take("NOT"), is(column));
    }
    boolean not = take("NOT");
    if (take("IN")) {
      require("(");
      List<Literal> literals = new ArrayList<>();
      do {
        literals.add(literal());
      } while (take(","));
      require(")");
      return negatedIf(not, new Condition.Compare(column, Relation.EQUAL, literals));
    }
    if (take("BETWEEN")) {
      Condition below = compare(column, Relation.LESS);
      require("AND");
      Condition above = compare(column, Relation.GREATER);
      return negatedIf(!not, new Condition.Junction(false, List.of(below, above)));
    }
    if (take("LIKE")) {
      if (!isString(peek())) {
        throw expected("a pattern in single quotes");
      }
      return negatedIf(not, new Condition.Like(column, literal().text()));
    }
    if (not) {
      throw expected("IN, BETWEEN or LIKE");
    }
    if (Set.of("", ")", "AND", "OR").contains(peek())) {
      return hasTruth(column, true);
    }
    String sign = peek();
    Relation relation =
        switch (sign) {
          case "=", "<>", "!=" -> Relation.EQUAL;
          case "<", ">=" -> Relation.LESS;
          case ">", "<=" -> Relation.GREATER;
          default -> throw expected("a comparison such as =");
        };
    at++;
    return negatedIf(sign.length() == 2, compare(column, relation));
  }

  private Condition is(String column) {
    Condition isNull = new Condition.IsNull(column);
    if (peek().equals("TRUE") || peek().equals("FALSE")) {
      Condition truth = hasTruth(column, tokens.get(at++).equals("TRUE"));
      return new Condition.Junction(true, List.of(new Condition.Not(isNull), truth));
    }
    require("NULL");
    return isNull;
  }

  /** MySQL's BOOLEAN is a number, and there 5 is true though it does not equal TRUE. */
  private static Condition hasTruth(String column, boolean truth) {
    Literal zero = new Literal(Literal.Type.BOOLEAN, "FALSE");
    return negatedIf(truth, new Condition.Compare(column, Relation.EQUAL, List.of(zero)));
  }

  private Condition compare(String column, Relation relation) {
    return new Condition.Compare(column, relation, List.of(literal()));
  }

  private static Condition negatedIf(boolean not, Condition condition) {
    return not ? new Condition.Not(condition) : condition;
  }

  private String column() {
    String token = peek();
    boolean quoted = token.length() > 2 && (token.startsWith("\"") || token.startsWith("`"));
    if (!quoted && (!token.matches(WORD) || KEYWORDS.contains(token))) {
      throw expected("a column");
    }
    at++;
    return token.startsWith("`") ? '"' + unquote(token).replace("\"", "\"\"") + '"' : token;
  }

  private Literal literal() {
    if (TYPES.contains(peek().toUpperCase(Locale.ROOT))
        && at + 1 < tokens.size()
        && isString(tokens.get(at + 1))) {
      at++; // The column's type says how the text is read.
    }
    String token = peek();
    Literal literal;
    if (isString(token)) {
      literal = new Literal(Literal.Type.STRING, unquote(token));
    } else if (token.matches(NUMBER)) {
      literal = new Literal(Literal.Type.NUMBER, token);
    } else if (token.equals("TRUE") || token.equals("FALSE")) {
      literal = new Literal(Literal.Type.BOOLEAN, token);
    } else {
      throw expected("a number, a text in single quotes, TRUE or FALSE");
    }
    at++;
    return literal;
  }

  private static boolean isString(String token) {
    return token.length() > 1 && token.startsWith("'");
  }

  private static String unquote(String token) {
    String quote = token.substring(0, 1);
    return token.substring(1, token.length() - 1).replace(quote + quote, quote);
  }

  private String peek() {
    return at < tokens.size() ? tokens.get(at) : "";
  }

  private boolean take(String token) {
    boolean found = peek().equals(token);
    at += found ? 1 : 0;
    return found;
  }

  private void require(String token) {
    if (!take(token)) {
      throw expected(token);
    }
  }

  private Fatal expected(String what) {
    return new Fatal(
        "The filter \"%s\" %s where %s should stand."
            .formatted(text.strip(), peek().isEmpty() ? "ends" : "has " + peek(), what),
        "Compare a column with a constant: =, <>, <, <=, >, >=, IN, BETWEEN, LIKE or IS NULL. Join those with AND, OR and NOT. A filter has no functions and no subqueries.");
  }
}
