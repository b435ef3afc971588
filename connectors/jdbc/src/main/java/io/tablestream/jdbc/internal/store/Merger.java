package io.tablestream.jdbc.internal.store;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.tablestream.internal.edit.Edit;
import io.tablestream.internal.edit.Expression;
import io.tablestream.internal.edit.Fit;
import io.tablestream.internal.edit.Outcome;
import io.tablestream.internal.model.Column;
import io.tablestream.internal.model.Table;
import io.tablestream.internal.support.Fatal;
import io.tablestream.jdbc.internal.Dialect;
import io.tablestream.jdbc.internal.Sql;
import io.tablestream.jdbc.internal.TargetColumn;
import io.tablestream.jdbc.internal.TargetTable;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs a MERGE in two steps: it notes which clause acts on each row, and then runs one statement
 * for each clause. The databases' own MERGEs would not do: they differ in the orders of clauses
 * that they accept and in what two rows for one mean, and not all can count their actions.
 */
final class Merger {
  private static final String ROW = Transaction.ROW;
  private static final String CLAUSE = Transaction.HIDDEN + "clause";
  private static final String PLAN = Transaction.HIDDEN + "plan";

  private final Transaction transaction;
  private final Edit.Merge merge;
  private final Table table;
  private final InputTable input;
  private final String target;
  private final String source;

  /** The expressions that tell the target's rows apart. */
  private final List<String> identity;

  private final Set<String> insertOnly;

  /**
   * A clause, and the rows that it acts on.
   *
   * @param plan a table of source row, clause and, but for an INSERT, the target row's identity
   */
  private record Step(int number, Edit.Action action, List<Edit.Assignment> values, String plan) {}

  Merger(Transaction transaction, Edit.Merge merge) throws SQLException {
    this.transaction = transaction;
    this.merge = merge;
    this.table = merge.target();
    this.input = transaction.input(merge.source().input());
    this.target = transaction.name(table.name()) + " AS " + Sql.quote(merge.alias());
    this.source = input.named(input.name(), true) + " AS " + Sql.quote(merge.source().alias());
    Dialect dialect = transaction.dialect().base();
    TargetTable stored = dialect.inspect(transaction.sql(), table.name());
    if (stored == null) {
      throw new Fatal(
          table.name() + " is no table, and only a table can be changed from a source.",
          "Name the table that it shows.");
    }
    Actor actor = transaction.dialect().actor();
    this.identity =
        !table.isKeyed() && actor != null
            ? List.of(actor.image(table, merge.alias()))
            : (table.isKeyed() ? table.keyNames() : rowId(table, dialect))
                .stream().map(this::ofTarget).toList();
    this.insertOnly =
        stored.columns().stream()
            .filter(TargetColumn::insertOnly)
            .map(TargetColumn::name)
            .collect(Collectors.toSet());
  }

  private static List<String> rowId(Table table, Dialect dialect) {
    for (Column column : table.columns()) {
      if (dialect.rowId().contains(dialect.fold(column.name()))) {
        throw new Fatal(
            "%s has no key, and its column %s hides the one by which the database tells rows apart."
                .formatted(table.name(), column.name()),
            "Give the table a primary key, or rename the column.");
      }
    }
    return dialect.rowId();
  }

  static List<Edit.Copy> copies(Edit.Clause clause) {
    return clause.assignments().stream().flatMap(each -> Stream.ofNullable(each.copy())).toList();
  }

  Outcome run() throws SQLException {
    String matched = planMatched();
    requireOneActionEach(matched);
    boolean inserts =
        merge.clauses().stream().anyMatch(each -> each.action() == Edit.Action.INSERT);
    String unmatched = inserts ? planUnmatched(matched) : matched;
    long met = acting(matched) + (inserts ? acting(unmatched) : 0);

    List<Step> steps = new ArrayList<>();
    for (Edit.Clause clause : merge.clauses()) {
      requireAValue(clause);
      String plan = clause.action() == Edit.Action.INSERT ? unmatched : matched;
      input.requireFit(
          table.name(),
          copies(clause),
          "%1$s IN (SELECT %1$s FROM %2$s WHERE %3$s = %4$s)"
              .formatted(ROW, plan, CLAUSE, steps.size()));
      steps.add(new Step(steps.size(), clause.action(), clause.assignments(), plan));
    }
    // Deletes come first, to free the keys that later rows take.
    steps.sort(Comparator.comparing(Step::action));
    Outcome done = act(steps);
    return new Outcome(done.inserted(), done.updated(), done.deleted(), input.size() - met);
  }

  private void requireAValue(Edit.Clause clause) {
    if (clause.action() == Edit.Action.INSERT
        && clause.assignments().stream()
            .allMatch(each -> each.value().equals(Expression.DEFAULT))) {
      throw new Fatal(
          "The INSERT into " + table.name() + " has nothing but DEFAULT.",
          "Give at least one column a value.");
    }
  }

  private Outcome act(List<Step> steps) throws SQLException {
    Actor actor = transaction.dialect().actor();
    if (actor != null) {
      List<Actor.Act> acts =
          steps.stream()
              .map(step -> new Actor.Act(step.action(), step.values(), rowsOf(step)))
              .toList();
      return actor.act(transaction, table, merge.alias(), acts);
    }
    List<Step> prepared = new ArrayList<>();
    for (Step step : steps) {
      prepared.add(prepare(step));
    }
    Map<Edit.Action, Long> counts = new EnumMap<>(Edit.Action.class);
    for (Step step : prepared) {
      counts.merge(step.action(), act(step), Long::sum);
    }
    return new Outcome(
        counts.getOrDefault(Edit.Action.INSERT, 0L),
        counts.getOrDefault(Edit.Action.UPDATE, 0L),
        counts.getOrDefault(Edit.Action.DELETE, 0L),
        0);
  }

  /** The rows are locked, so that the plan still holds when it is carried out. */
  private String planMatched() throws SQLException {
    boolean changes =
        merge.clauses().stream().anyMatch(each -> each.action() != Edit.Action.INSERT);
    return plan(
        "SELECT %s, %s AS %s, %s FROM %s, %s WHERE (%s)"
            .formatted(
                ofSource(ROW),
                firstClause(false),
                CLAUSE,
                eachKey(i -> identity.get(i) + " AS " + key(i), ", "),
                target,
                source,
                transaction.spell(merge.on())),
        changes
            ? transaction.dialect().locking(transaction.sql(), table.name(), merge.alias())
            : "");
  }

  private String planUnmatched(String matched) throws SQLException {
    return plan(
        """
        SELECT %1$s, %2$s AS %3$s FROM %4$s
        WHERE NOT EXISTS (SELECT 1 FROM %5$s WHERE %5$s.%6$s = %1$s)
        """
            .formatted(ofSource(ROW), firstClause(true), CLAUSE, source, matched, ROW));
  }

  private String plan(String query) throws SQLException {
    return plan(query, "");
  }

  private String plan(String query, String locking) throws SQLException {
    String plan = transaction.keep(query, locking);
    transaction.dialect().base().analyze(transaction.sql(), plan);
    return plan;
  }

  /** Returns an expression for the number of the clause that acts, or NULL. */
  private String firstClause(boolean inserting) throws SQLException {
    StringJoiner choice = new StringJoiner(" ", "CASE ", " END");
    choice.setEmptyValue("nullif(0, 0)");
    for (int i = 0; i < merge.clauses().size(); i++) {
      Edit.Clause clause = merge.clauses().get(i);
      if ((clause.action() == Edit.Action.INSERT) == inserting) {
        choice.add("WHEN (%s) THEN %s".formatted(transaction.spell(clause.condition()), i));
      }
    }
    return choice.toString();
  }

  private long acting(String plan) throws SQLException {
    String query =
        "SELECT count(DISTINCT %s) FROM %s WHERE %s IS NOT NULL".formatted(ROW, plan, CLAUSE);
    return Long.parseLong(requireNonNull(transaction.first(query).get(0)));
  }

  /** A source row that meets no clause, such as an UPDATE_BEFORE, conflicts with no other. */
  private void requireOneActionEach(String matched) throws SQLException {
    List<Column> shown =
        table.isKeyed() ? table.key().stream().map(table.columns()::get).toList() : table.columns();
    List<@Nullable String> row =
        transaction.first(
            """
            SELECT %1$s FROM %2$s,
              (SELECT %3$s FROM %4$s WHERE %5$s IS NOT NULL
               GROUP BY %3$s HAVING min(%6$s) < max(%6$s) ORDER BY min(%6$s) LIMIT 1) AS %7$s
            WHERE %8$s LIMIT 1
            """
                .formatted(
                    shown.stream()
                        .map(each -> transaction.dialect().asText(ofTarget(each.name()), each))
                        .collect(joining(", ")),
                    target,
                    eachKey(Merger::key, ", "),
                    matched,
                    CLAUSE,
                    ROW,
                    PLAN,
                    sameRow()));
    if (!row.isEmpty()) {
      throw new Fatal(
          "More than one source row would change the row (%s) = (%s) of %s."
              .formatted(
                  shown.stream().map(Column::name).collect(joining(", ")),
                  row.stream().map(Fit::show).collect(joining(", ")),
                  table.name()),
          "Leave one source row for each: of a stream, drop those with __change_type = 'UPDATE_BEFORE', or keep only each key's last change.");
    }
  }

  /** Does what must see the target as it was before the first clause acted. */
  private Step prepare(Step step) throws SQLException {
    List<Edit.Assignment> values = new ArrayList<>();
    StringJoiner computed = new StringJoiner(", ");
    for (Edit.Assignment each : step.values()) {
      if (step.values().size() > 1 && keepsIdentityColumn(step, each)) {
        continue;
      }
      if (each.value().hasQuery() && merge.clauses().size() > 1) {
        String name = Transaction.HIDDEN + "value" + values.size();
        computed.add(transaction.spell(each.value()) + " AS " + name);
        Expression stored = Expression.of(Expression.Identifier.of(PLAN, name));
        values.add(new Edit.Assignment(each.column(), stored, null));
      } else {
        values.add(each);
      }
    }
    String plan =
        computed.length() == 0
            ? step.plan()
            : plan("SELECT %s.*, %s FROM %s".formatted(PLAN, computed, rowsOf(step)));
    return new Step(step.number(), step.action(), values, plan);
  }

  /** Such a column cannot be set even to the value that it has, as {@code SET *} would. */
  private boolean keepsIdentityColumn(Step step, Edit.Assignment assignment) throws SQLException {
    String column = assignment.column().name();
    return step.action() == Edit.Action.UPDATE
        && insertOnly.contains(column)
        && assignment.copy() != null
        && transaction
            .first(
                "SELECT 1 FROM %s AND %s IS DISTINCT FROM %s LIMIT 1"
                    .formatted(
                        rowsOf(step), ofTarget(column), transaction.spell(assignment.value())))
            .isEmpty();
  }

  private long act(Step step) throws SQLException {
    return transaction.execute(
        switch (step.action()) {
          case DELETE ->
              "DELETE FROM %s USING %s AS %s WHERE %s = %s AND %s"
                  .formatted(target, step.plan(), PLAN, CLAUSE, step.number(), sameRow());
          case UPDATE ->
              "UPDATE %s SET %s FROM %s"
                  .formatted(target, transaction.spell(step.values()), sourceRowsOf(step));
          case INSERT -> insert(step);
        });
  }

  private String insert(Step step) throws SQLException {
    List<String> columns = new ArrayList<>();
    StringJoiner values = new StringJoiner(", ", "SELECT ", " FROM " + rowsOf(step));
    for (Edit.Assignment each : step.values()) {
      if (!each.value().equals(Expression.DEFAULT)) {
        columns.add(each.column().name());
        values.add(transaction.spell(each.value()));
      }
    }

    return transaction.insertInto(table.name(), columns) + values;
  }

  /** Returns what follows FROM in a query of all that a step's values may name. */
  private String rowsOf(Step step) {
    return (step.action() == Edit.Action.INSERT ? "" : target + ", ") + sourceRowsOf(step);
  }

  private String sourceRowsOf(Step step) {
    return "%1$s, %2$s AS %3$s WHERE %4$s = %5$s AND %3$s.%6$s = %7$s AND %8$s"
        .formatted(
            source,
            step.plan(),
            PLAN,
            CLAUSE,
            step.number(),
            ROW,
            ofSource(ROW),
            step.action() == Edit.Action.INSERT ? "TRUE" : sameRow());
  }

  private String sameRow() {
    return eachKey(i -> identity.get(i) + " = " + PLAN + "." + key(i), " AND ");
  }

  private String eachKey(IntFunction<String> text, String separator) {
    return IntStream.range(0, identity.size()).mapToObj(text).collect(joining(separator));
  }

  private static String key(int index) {
    return Transaction.HIDDEN + "key" + index;
  }

  private String ofTarget(String column) {
    return Sql.quote(merge.alias()) + "." + Sql.quote(column);
  }

  private String ofSource(String column) {
    return Sql.quote(merge.source().alias()) + "." + column;
  }
}
