package io.tablestream.sql.internal.edit;

import static java.util.Objects.requireNonNull;

import io.tablestream.internal.edit.Expression;
import io.tablestream.internal.model.Column;
import io.tablestream.sql.internal.syntax.Ident;
import io.tablestream.sql.internal.syntax.Name;
import io.tablestream.sql.internal.syntax.Token;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Resolves the names in an expression, and replaces the functions and types that only Flink has.
 * Where a value may stand, a word means the column of that name if there is one. After a value, it
 * is a keyword.
 */
final class Resolver {
  /** The words that stand where a value may, and are followed by one. */
  private static final String[] PREFIXES = {
    "NOT",
    "CASE",
    "WHEN",
    "SELECT",
    "DISTINCT",
    "ALL",
    "FROM",
    "VALUES",
    "BOTH",
    "LEADING",
    "TRAILING",
    "SYMMETRIC",
    "LATERAL"
  };

  /** The words that stand after a value, and are followed by another. */
  private static final String[] INFIXES = {
    "AND", "OR", "WHEN", "THEN", "ELSE", "LIKE", "ILIKE", "ESCAPE", "BETWEEN", "IN", "FROM", "FOR",
    "PLACING", "ZONE", "WHERE", "BY", "HAVING", "ON", "JOIN", "LIMIT", "OFFSET", "DEFAULT"
  };

  private final FromClauses from;

  /** Every column's name so far, by which those of a derived table are spelled. */
  private final Set<String> seen = new HashSet<>();

  Resolver(Sources sources) {
    this.from = new FromClauses(sources, this);
  }

  List<Node> expression(List<Node> nodes, Scope scope) {
    return resolve(nodes, scope, false);
  }

  /** Resolves what starts with a keyword, as a constraint does. */
  List<Node> clauses(List<Node> nodes, Scope scope) {
    return resolve(nodes, scope, true);
  }

  Node.Group group(Node.Group group, Scope scope) {
    return group.with(
        group.isQuery() ? from.query(group.nodes(), scope) : expression(group.nodes(), scope));
  }

  private List<Node> resolve(List<Node> nodes, Scope scope, boolean startsAfterValue) {
    List<Node> out = new ArrayList<>();
    boolean afterValue = startsAfterValue;
    for (int at = 0; at < nodes.size(); ) {
      Node node = nodes.get(at);
      Name name = Node.nameAt(nodes, at);
      if (name != null && Node.at(nodes, at - 1).is("::")) {
        at += Functions.type(nodes, at, out);
        afterValue = true;
      } else if (name != null && Node.at(nodes, at - 1).is("AS") && !node.is("IDENTITY")) {
        seen.add(name.last().spelling());
        out.add(Node.Done.of(Expression.Identifier.of(name.last().spelling())));
        at++;
        afterValue = true;
      } else if (name != null && !afterValue && !node.is(PREFIXES)) {
        at += value(nodes, at, name, scope, out);
        afterValue = true;
      } else {
        out.add(node instanceof Node.Group group ? group(group, scope) : node);
        at++;
        if (node.is(Token.Type.WORD)) {
          afterValue = afterValue && !node.is(INFIXES);
        } else if (node.is("*")) {
          afterValue = !afterValue; // The star of a select list is a value.
        } else {
          afterValue = !node.is(Token.Type.SYMBOL);
        }
      }
    }
    List<Node> nested = nestCases(out);
    Conversions.compare(nested);
    return nested;
  }

  /** Adds the value that starts with a name, and returns how many nodes it took. */
  private int value(List<Node> nodes, int at, Name name, Scope scope, List<Node> out) {
    int width = Node.width(name);
    Token token = ((Node.Leaf) nodes.get(at)).token();
    Node next = Node.at(nodes, at + width);
    if (next instanceof Node.Group arguments && arguments.open().equals("(")) {
      if (width == 1 && Node.piece(token) instanceof Expression.Syntax) {
        out.add(Functions.call(token, arguments, each -> group(each, scope)));
      } else {
        out.add(Node.Done.of(spelled(name.parts())));
        out.add(group(arguments, scope));
      }
      return width + 1;
    }
    if (next.is(".") && Node.at(nodes, at + width + 1).is("*")) {
      Scope.Relation relation = relation(name.last(), token, scope);
      out.add(Node.Done.of(Expression.Identifier.of(relation.name()), new Expression.Syntax(".*")));
      return width + 2;
    }
    boolean typesLiteral = width == 1 && (next.is(Token.Type.STRING) || next.is("WITH", "WITHOUT"));
    if (typesLiteral || (width == 1 && nodes.get(at).is("NULL", "TRUE", "FALSE", "DEFAULT"))) {
      out.add(nodes.get(at));
    } else {
      out.add(width == 1 ? bare(token, scope) : qualified(name.parts(), token, scope));
    }
    return width;
  }

  /** The name stays bare, so that the database finds it ambiguous where it is. */
  private Node bare(Token token, Scope scope) {
    Ident name = token.ident();
    List<Scope.Relation> having = scope.having(name);
    List<Column> columns = having.isEmpty() ? null : having.get(0).columns();
    if (columns != null) {
      if (having.size() > 1 && scope.outer() == null) {
        throw Node.error(
            token,
            "both the target and the source have a column " + name,
            "Write %s.%s or %s.%s."
                .formatted(having.get(0).name(), name, having.get(1).name(), name));
      }
      Column column = TargetColumns.find(name, columns, having.get(0).name());
      return new Node.Reference(
          Expression.Identifier.of(column.name()), column, having.get(0).isInput());
    }
    String known = having.isEmpty() ? null : name.find(seen);
    if (known != null) {
      return Node.Done.of(Expression.Identifier.of(known));
    }
    if (name.quoted() && scope.outer() == null) {
      throw Node.error(
          token,
          "there is no column " + name,
          "Check its letter case. If it is a string, put it in single quotes.");
    }
    return new Node.Leaf(token); // Such as CURRENT_DATE.
  }

  private Node qualified(List<Ident> parts, Token at, Scope scope) {
    // A table's name may follow its schema's, and a field's may follow a column's.
    int table =
        IntStream.range(0, parts.size() - 1)
            .filter(part -> scope.relation(parts.get(part)) != null)
            .findFirst()
            .orElse(-1);
    if (table < 0 && !scope.having(parts.get(0)).isEmpty()) {
      return Node.Done.of(spelled(parts));
    }
    Scope.Relation relation = relation(parts.get(table < 0 ? parts.size() - 2 : table), at, scope);
    Ident name = parts.get(table + 1);
    List<Column> columns = relation.columns();
    if (columns == null) {
      return Node.Done.of(Expression.Identifier.of(relation.name(), Node.spell(name, seen)));
    }
    Column column = TargetColumns.find(name, columns, relation.name());
    List<String> path = new ArrayList<>(List.of(relation.name(), column.name()));
    path.addAll(spelled(parts.subList(table + 2, parts.size())).parts());
    Expression.Identifier spelled = new Expression.Identifier(path);
    return path.size() > 2
        ? Node.Done.of(spelled)
        : new Node.Reference(spelled, column, relation.isInput());
  }

  private static Scope.Relation relation(Ident alias, Token at, Scope scope) {
    Scope.Relation relation = scope.relation(alias);
    if (relation == null) {
      throw Node.error(
          at,
          alias + " is no table that can be read here",
          "Use " + String.join(" or ", scope.names()) + ".");
    }
    return relation;
  }

  void see(List<Column> columns) {
    columns.forEach(column -> seen.add(column.name()));
  }

  private static Expression.Identifier spelled(List<Ident> parts) {
    return new Expression.Identifier(parts.stream().map(Ident::spelling).toList());
  }

  private static List<Node> nestCases(List<Node> flat) {
    Deque<List<Node>> around = new ArrayDeque<>();
    List<Node> nodes = new ArrayList<>();
    Token opened = null;
    for (Node node : flat) {
      if (node.is("CASE")) {
        opened = ((Node.Leaf) node).token();
        around.push(nodes);
        nodes = new ArrayList<>();
      } else if (node.is("END") && !around.isEmpty()) {
        Conversions.compare(nodes);
        Node.Group whole = Node.Group.ofCase(nodes);
        nodes = around.pop();
        nodes.add(whole);
      } else {
        nodes.add(node);
      }
    }
    if (!around.isEmpty()) {
      throw Node.error(requireNonNull(opened), "a CASE lacks its END", "Add it.");
    }
    return nodes;
  }
}
