package io.tablestream.mysql.internal.store;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.tablestream.internal.edit.Edit;
import io.tablestream.internal.edit.Expression;
import io.tablestream.internal.model.Column;
import io.tablestream.internal.model.Kind;
import io.tablestream.jdbc.internal.Sql;
import io.tablestream.jdbc.internal.store.StoreDialect;
import io.tablestream.jdbc.internal.store.Transaction;
import io.tablestream.mysql.internal.dialect.MySqlTypes;
import io.tablestream.mysql.internal.dialect.SqlType;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Spells what a CREATE TABLE has between its brackets. MySQL ignores a REFERENCES that follows a
 * column, wants a computed default in brackets, and cannot index a text of any length.
 */
final class TableDefinition {
  private static final Set<String> STARTS_CLAUSE =
      Set.of(
          "DEFAULT",
          "CONSTRAINT",
          "UNIQUE",
          "REFERENCES",
          "CHECK",
          "CHECK(",
          "GENERATED",
          "COLLATE",
          "COMMENT",
          "AUTO_INCREMENT");

  private final Transaction transaction;
  private final Edit.Create create;
  private final Map<String, String> types = new LinkedHashMap<>();
  private final Map<String, String> attributes = new HashMap<>();
  private final List<String> constraints = new ArrayList<>();

  TableDefinition(Transaction transaction, StoreDialect dialect, Edit.Create create) {
    this.transaction = transaction;
    this.create = create;
    List<Column> row = create.columns().stream().map(Edit.Definition::column).toList();
    for (Column column : row) {
      dialect.checkName(column.name());
      types.put(
          column.name(),
          column.kind() == Kind.TEXT ? MySqlTypes.of(column, row) : dialect.declaredType(column));
    }
  }

  String spell() throws SQLException {
    if (!create.key().isEmpty()) {
      index(create.key());
      constraints.add("PRIMARY KEY (" + Sql.quoteAll(create.key()) + ")");
    }
    for (Edit.Definition definition : create.columns()) {
      sortClauses(definition);
    }
    for (Expression constraint : create.constraints()) {
      index(indexedBy(constraint.pieces()));
      constraints.add(transaction.spell(constraint));
    }
    return Stream.concat(
            types.entrySet().stream()
                .map(
                    each ->
                        Sql.quote(each.getKey())
                            + " "
                            + each.getValue()
                            + attributes.get(each.getKey())),
            constraints.stream())
        .collect(joining(", "));
  }

  /** Keeps a column's attributes with it, and makes its constraints the table's. */
  private void sortClauses(Edit.Definition definition) throws SQLException {
    String name = definition.column().name();
    StringBuilder own = new StringBuilder(definition.column().nullable() ? "" : " NOT NULL");
    String label = "";
    for (List<Expression.Piece> clause : clauses(definition.rest().pieces())) {
      String word = Translation.word(clause, 0);
      String whole = transaction.spell(new Expression(clause));
      String rest = transaction.spell(new Expression(clause.subList(1, clause.size())));
      switch (word) {
        case "UNIQUE", "REFERENCES" -> {
          index(List.of(name));
          constraints.add(
              label
                  + (word.equals("UNIQUE")
                      ? "UNIQUE (%s)".formatted(Sql.quote(name))
                      : "FOREIGN KEY (%s) %s".formatted(Sql.quote(name), whole)));
        }
        case "CHECK", "CHECK(" -> constraints.add(label + whole);
        case "DEFAULT" -> own.append(" DEFAULT (").append(rest).append(")");
        case "COLLATE" -> {
          types.computeIfPresent(name, (column, type) -> type.replace(SqlType.EXACT, ""));
          own.append(" ").append(whole);
        }
        default -> own.append(word.equals("CONSTRAINT") ? "" : " " + whole);
      }
      label = word.equals("CONSTRAINT") ? whole + " " : "";
    }
    attributes.put(name, own.toString());
  }

  private static List<List<Expression.Piece>> clauses(List<Expression.Piece> pieces) {
    List<List<Expression.Piece>> clauses = new ArrayList<>();
    int start = 0;
    int depth = 0;
    for (int at = 0; at < pieces.size(); at++) {
      String word = Translation.word(pieces, at);
      boolean starts =
          (STARTS_CLAUSE.contains(word) && !Translation.word(pieces, at - 1).equals("SET"))
              || (word.equals("ON") && Translation.word(pieces, start).equals("DEFAULT"));
      if (starts && depth == 0 && at > start) {
        clauses.add(pieces.subList(start, at));
        start = at;
      }
      depth += Translation.depth(word);
    }
    if (start < pieces.size()) {
      clauses.add(pieces.subList(start, pieces.size()));
    }
    return clauses;
  }

  /** Returns the columns of a unique or a foreign key, and none for another constraint. */
  private static List<String> indexedBy(List<Expression.Piece> constraint) {
    int at = Translation.word(constraint, 0).equals("CONSTRAINT") ? 2 : 0;
    List<String> columns = new ArrayList<>();
    if (Translation.word(constraint, at).matches("UNIQUE\\(?|FOREIGN")) {
      for (; at < constraint.size() && !Translation.word(constraint, at).equals(")"); at++) {
        if (constraint.get(at) instanceof Expression.Identifier name) {
          columns.add(name.parts().get(0));
        }
      }
    }
    return columns;
  }

  /** Cuts the types of a key's columns to what an index holds. */
  private void index(List<String> key) {
    List<String> known = key.stream().filter(types::containsKey).toList();
    List<String> cut =
        MySqlTypes.forKey(known.stream().map(name -> requireNonNull(types.get(name))).toList());
    for (int i = 0; i < known.size(); i++) {
      types.put(known.get(i), cut.get(i));
    }
  }
}
