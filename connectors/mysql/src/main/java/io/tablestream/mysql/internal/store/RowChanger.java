package io.tablestream.mysql.internal.store;

import static java.util.stream.Collectors.joining;

import io.tablestream.internal.edit.Edit;
import io.tablestream.internal.edit.Expression;
import io.tablestream.internal.edit.Outcome;
import io.tablestream.internal.model.Table;
import io.tablestream.jdbc.internal.Sql;
import io.tablestream.jdbc.internal.store.Actor;
import io.tablestream.jdbc.internal.store.Transaction;
import io.tablestream.mysql.internal.dialect.MySqlDialect;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Updates and deletes rows as standard SQL does. In MySQL an assignment sees those before it, and a
 * subquery may not read the table that is changed. So the keys and the new values of all rows go
 * into temporary tables first, and one statement for each action then takes them from there.
 */
final class RowChanger implements Actor {
  private static final String KEY = Transaction.HIDDEN + "key";
  private static final String NEW = Transaction.HIDDEN + "new";

  private final MySqlDialect base;

  RowChanger(MySqlDialect base) {
    this.base = base;
  }

  @Override
  public String image(Table table, String alias) {
    return base.image(
        table.columns().stream()
            .map(column -> MySqlDialect.exactly(of(alias, column.name()), column.type()))
            .toList());
  }

  @Override
  public Outcome update(Transaction transaction, Edit.Update update) throws SQLException {
    String target = transaction.name(update.table()) + " AS " + Sql.quote(update.alias());
    String where = transaction.spell(update.where());
    if (!update.where().hasQuery() && areIndependent(update.assignments())) {
      String statement =
          "UPDATE %s SET %s WHERE %s"
              .formatted(target, transaction.spell(update.assignments()), where);
      return new Outcome(0, transaction.execute(statement), 0, 0);
    }
    Act act =
        new Act(Edit.Action.UPDATE, update.assignments(), locked(target, where, update.alias()));
    return act(transaction, update.target(), update.alias(), List.of(act));
  }

  /** Returns whether no value has a subquery, or names a column that is assigned before it. */
  private static boolean areIndependent(List<Edit.Assignment> assignments) {
    Set<String> assigned = new HashSet<>();
    for (Edit.Assignment each : assignments) {
      if (each.value().hasQuery() || names(each.value(), assigned)) {
        return false;
      }
      assigned.add(each.column().name());
    }
    return true;
  }

  private static boolean names(Expression expression, Set<String> columns) {
    return expression.pieces().stream()
        .anyMatch(
            piece ->
                piece instanceof Expression.Converted converted
                    ? names(converted.value(), columns)
                    : piece instanceof Expression.Identifier name
                        && !Collections.disjoint(name.parts(), columns));
  }

  @Override
  public Outcome delete(Transaction transaction, Edit.Delete delete) throws SQLException {
    String tables = transaction.name(delete.table()) + " AS " + Sql.quote(delete.alias());
    String where = transaction.spell(delete.where());
    Edit.Source source = delete.using();
    if (source == null && !delete.where().hasQuery()) {
      return new Outcome(
          0, 0, transaction.execute("DELETE FROM %s WHERE %s".formatted(tables, where)), 0);
    }
    if (source != null) {
      tables +=
          ", %s AS %s".formatted(transaction.rowsOf(source.input()), Sql.quote(source.alias()));
    }
    Act act = new Act(Edit.Action.DELETE, List.of(), locked(tables, where, delete.alias()));
    return act(transaction, delete.target(), delete.alias(), List.of(act));
  }

  private static String locked(String tables, String where, String alias) {
    return "%s WHERE %s FOR UPDATE OF %s".formatted(tables, where, Sql.quote(alias));
  }

  @Override
  public Outcome act(Transaction transaction, Table table, String alias, List<Act> acts)
      throws SQLException {
    Statements statements = new Statements(transaction, table, alias);
    List<String> deletes = statements.delete(only(Edit.Action.DELETE, acts));
    List<String> updates = statements.update(only(Edit.Action.UPDATE, acts));
    List<String> inserts = new ArrayList<>();
    for (Act act : only(Edit.Action.INSERT, acts)) {
      inserts.add(statements.insert(act, acts.size() > 1));
    }
    long deleted = run(transaction, deletes);
    long updated = run(transaction, updates);
    return new Outcome(run(transaction, inserts), updated, deleted, 0);
  }

  private static List<Act> only(Edit.Action action, List<Act> acts) {
    return acts.stream().filter(act -> act.action() == action).toList();
  }

  private static long run(Transaction transaction, List<String> statements) throws SQLException {
    long rows = 0;
    for (String statement : statements) {
      rows += transaction.execute(statement);
    }
    return rows;
  }

  private static String of(String alias, String column) {
    return Sql.quote(alias) + "." + Sql.quote(column);
  }

  /** Reads all that the acts need of one table, and returns the statements that change it. */
  private final class Statements {
    private final Transaction transaction;
    private final Table table;
    private final String alias;
    private final String target;

    /** The expressions that tell its rows apart, by their names in a temporary table. */
    private final Map<String, String> keys = new LinkedHashMap<>();

    Statements(Transaction transaction, Table table, String alias) throws SQLException {
      this.transaction = transaction;
      this.table = table;
      this.alias = alias;
      this.target = transaction.name(table.name()) + " AS " + Sql.quote(alias);
      if (table.isKeyed()) {
        table.keyNames().forEach(name -> keys.put(KEY + keys.size(), of(alias, name)));
      } else {
        keys.put(KEY, image(table, alias));
      }
    }

    List<String> delete(List<Act> acts) throws SQLException {
      if (acts.isEmpty()) {
        return List.of();
      }
      String gone = temporary(keys);
      for (Act act : acts) {
        transaction.execute(insert(gone, keys, act));
      }
      return List.of("DELETE %s FROM %s".formatted(Sql.quote(alias), join(gone)));
    }

    /** One statement for all, so that none takes a row that another has changed for its own. */
    List<String> update(List<Act> acts) throws SQLException {
      if (acts.isEmpty()) {
        return List.of();
      }
      List<String> columns =
          acts.stream()
              .flatMap(act -> act.values().stream())
              .map(each -> each.column().name())
              .distinct()
              .toList();
      Map<String, String> present = new LinkedHashMap<>(keys);
      columns.forEach(column -> present.put(column, of(alias, column)));
      String changed = temporary(present);
      for (Act act : acts) {
        transaction.execute(insert(changed, values(present, act), act));
      }
      return List.of(
          "UPDATE %s SET %s"
              .formatted(
                  join(changed),
                  columns.stream()
                      .map(column -> of(alias, column) + " = " + of(NEW, column))
                      .collect(joining(", "))));
    }

    String insert(Act act, boolean followsOthers) throws SQLException {
      String name = transaction.name(table.name());
      Map<String, String> values = values(Map.of(), act);
      if (!followsOthers || act.values().stream().noneMatch(each -> each.value().hasQuery())) {
        return insert(name, values, act);
      }
      Map<String, String> present = new LinkedHashMap<>();
      values.keySet().forEach(column -> present.put(column, of(alias, column)));
      String added = temporary(present);
      transaction.execute(insert(added, values, act));
      return "INSERT INTO %1$s (%2$s) SELECT %2$s FROM %3$s"
          .formatted(name, Sql.quoteAll(values.keySet()), added);
    }

    /** Puts an act's values in the place of others. A DEFAULT is left out, and so takes effect. */
    private Map<String, String> values(Map<String, String> otherwise, Act act) throws SQLException {
      Map<String, String> values = new LinkedHashMap<>(otherwise);
      for (Edit.Assignment each : act.values()) {
        if (each.value().equals(Expression.DEFAULT)) {
          values.remove(each.column().name());
        } else {
          values.put(each.column().name(), transaction.spell(each.value()));
        }
      }
      return values;
    }

    private String insert(String into, Map<String, String> values, Act act) {
      return "INSERT INTO %s (%s) SELECT %s FROM %s"
          .formatted(
              into, Sql.quoteAll(values.keySet()), String.join(", ", values.values()), act.rows());
    }

    /** Creates an empty table whose columns have the types and defaults of these of the target. */
    private String temporary(Map<String, String> columns) throws SQLException {
      return transaction.temporary(
          "(%s%s) SELECT %s FROM %s LIMIT 0"
              .formatted(
                  MySqlDialect.NUMBERED,
                  columns.containsKey(KEY) ? ", KEY (" + KEY + ")" : "",
                  columns.entrySet().stream()
                      .map(each -> each.getValue() + " AS " + Sql.quote(each.getKey()))
                      .collect(joining(", ")),
                  target));
    }

    /**
     * Joins the target to a temporary table, from the side that leaves the other an index to use.
     */
    private String join(String temporary) {
      String rows = temporary + " AS " + NEW;
      return "%s STRAIGHT_JOIN %s ON %s"
          .formatted(
              table.isKeyed() ? rows : target,
              table.isKeyed() ? target : rows,
              keys.entrySet().stream()
                  .map(each -> of(NEW, each.getKey()) + " = " + each.getValue())
                  .collect(joining(" AND ")));
    }
  }
}
