package io.tablestream.sql.internal.read;

import io.tablestream.internal.edit.Fit;
import io.tablestream.internal.model.Column;
import io.tablestream.internal.model.Columns;
import io.tablestream.internal.model.Kind;
import io.tablestream.internal.model.Table;
import io.tablestream.internal.model.Values;
import io.tablestream.internal.spi.Match;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.table.expressions.CallExpression;
import org.apache.flink.table.expressions.FieldReferenceExpression;
import org.apache.flink.table.expressions.ResolvedExpression;
import org.apache.flink.table.expressions.ValueLiteralExpression;
import org.apache.flink.table.functions.BuiltInFunctionDefinitions;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.jspecify.annotations.Nullable;

/**
 * The conditions of a query by which a table's primary key finds its rows: each says that a column
 * of the key equals one of some literals. The database must find every row that Flink would keep.
 */
record KeyFilters(List<ResolvedExpression> filters, List<Match> matches) {
  private static final int MOST_VALUES = 1000;

  /** Takes conditions that all hold. The index serves as far as the key's columns are given. */
  static KeyFilters of(Table table, List<ResolvedExpression> conditions) {
    KeyFilters found = new KeyFilters(new ArrayList<>(), new ArrayList<>());
    for (int index : table.key()) {
      if (!found.add(table.columns().get(index), conditions)) {
        break;
      }
    }
    return found;
  }

  private boolean add(Column column, List<ResolvedExpression> conditions) {
    for (ResolvedExpression condition : conditions) {
      List<String> values = values(column, condition);
      if (!values.isEmpty() && values.size() <= MOST_VALUES) {
        filters.add(condition);
        matches.add(new Match(column, values));
        return true;
      }
    }
    return false;
  }

  /** Returns none if the condition is of another form. Flink gives an IN as a chain of ORs. */
  private static List<String> values(Column column, ResolvedExpression condition) {
    Set<String> values = new LinkedHashSet<>();
    Deque<ResolvedExpression> open = new ArrayDeque<>(List.of(condition));
    while (!open.isEmpty()) {
      if (!(open.pop() instanceof CallExpression call)) {
        return List.of();
      }
      List<ResolvedExpression> operands = call.getResolvedChildren();
      if (call.getFunctionDefinition().equals(BuiltInFunctionDefinitions.OR)) {
        open.addAll(operands);
        continue;
      }
      if (!call.getFunctionDefinition().equals(BuiltInFunctionDefinitions.EQUALS)) {
        return List.of();
      }
      int side = operands.get(0) instanceof ValueLiteralExpression ? 1 : 0;
      String value =
          is(column, operands.get(side))
                  && operands.get(1 - side) instanceof ValueLiteralExpression literal
              ? text(column, literal)
              : null;
      if (value == null) {
        return List.of();
      }
      values.add(value);
    }
    return List.copyOf(values);
  }

  /** Flink widens a small integer before it compares it. */
  private static boolean is(Column column, ResolvedExpression operand) {
    if (operand instanceof CallExpression call
        && call.getFunctionDefinition().equals(BuiltInFunctionDefinitions.CAST)) {
      LogicalType to = call.getOutputDataType().getLogicalType();
      boolean widens =
          (column.kind() == Kind.SMALLINT && to.is(LogicalTypeRoot.INTEGER))
              || (Fit.isWhole(column.kind()) && to.is(LogicalTypeRoot.BIGINT));
      return widens && is(column, call.getResolvedChildren().get(0));
    }
    return operand instanceof FieldReferenceExpression field
        && field.getName().equals(column.name());
  }

  /** Returns null for a literal that a database might refuse, or compare otherwise than Flink. */
  private static @Nullable String text(Column column, ValueLiteralExpression literal) {
    Optional<?> value =
        switch (column.kind()) {
          case SMALLINT, INTEGER, BIGINT, DECIMAL ->
              literal
                  .getValueAs(Number.class)
                  .filter(number -> !(number instanceof Double || number instanceof Float))
                  .map(number -> new BigDecimal(number.toString()).toPlainString());
          case TEXT, UUID ->
              literal
                  .getValueAs(String.class)
                  .filter(text -> text.indexOf(0) < 0 && !Columns.isPadded(column));
          case DATE -> literal.getValueAs(LocalDate.class).filter(date -> date.getYear() > 0);
          default -> Optional.empty();
        };
    try {
      return value.map(each -> Values.print(column, each)).orElse(null);
    } catch (IllegalArgumentException notOfTheColumn) {
      return null;
    }
  }
}
