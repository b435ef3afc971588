package io.tablestream.jdbc.internal.strategy;

import static java.util.Objects.requireNonNull;

import io.tablestream.TableName;
import io.tablestream.internal.model.Column;
import io.tablestream.internal.model.Columns;
import io.tablestream.internal.model.Kind;
import io.tablestream.internal.model.Strategy.OnSchemaChange;
import io.tablestream.internal.model.Table;
import io.tablestream.internal.spi.Findings;
import io.tablestream.jdbc.internal.Dialect;
import io.tablestream.jdbc.internal.Layout;
import io.tablestream.jdbc.internal.Sql;
import io.tablestream.jdbc.internal.TargetColumn;
import io.tablestream.jdbc.internal.TargetTable;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;

/**
 * What {@code on_schema_change} makes of a table whose columns are not its input's.
 *
 * @param missing the columns of the input that the table lacks, as it would get them
 * @param extra the table's columns that the input lacks
 * @param widened for a column that does not hold every value of the input, a wider one that does
 */
public record Evolution(
    Dialect dialect,
    Layout layout,
    List<TargetColumn> missing,
    List<TargetColumn> extra,
    Map<TargetColumn, TargetColumn> widened) {

  /** Compares an existing table with its input. It changes nothing. */
  public static Evolution of(Dialect dialect, Layout layout, Blueprint.Types types)
      throws SQLException {
    Table table = layout.table();
    List<TargetColumn> missing = new ArrayList<>();
    Map<TargetColumn, TargetColumn> widened = new LinkedHashMap<>();
    for (Column source : table.columns().stream().filter(Column::logged).toList()) {
      TargetColumn found = Layout.find(dialect, layout.target(), source);
      if (found == null) {
        missing.add(requireNonNull(types.define(table, source)).optional());
      } else if (found.expression() == null && !dialect.holds(table, source, found)) {
        TargetColumn wanted = requireNonNull(types.define(table, source));
        // Text holds everything, but a query has nothing else for a uuid or an array.
        if ((wanted.kind() != Kind.TEXT || found.kind() == Kind.TEXT)
            && wanted.holds(Columns.of("", found.kind(), found.precision(), found.scale()))) {
          widened.put(found, found.withTypeOf(wanted));
        }
      }
    }
    return new Evolution(dialect, layout, missing, layout.extra(), widened);
  }

  private OnSchemaChange policy() {
    return layout.strategy().onSchemaChange();
  }

  private boolean syncs() {
    return policy() == OnSchemaChange.SYNC_ALL_COLUMNS;
  }

  private List<TargetColumn> added() {
    return syncs() || policy() == OnSchemaChange.APPEND_NEW_COLUMNS ? missing : List.of();
  }

  /** Returns whether the policy deals with a difference, and a load would then lose no value. */
  public boolean adapts() {
    return syncs()
        ? !missing.isEmpty() || !extra.isEmpty() || !widened.isEmpty()
        : policy() != OnSchemaChange.FAIL && !missing.isEmpty() && extra.isEmpty();
  }

  /** Finds a difference that the policy forbids. */
  public void check(Findings findings) {
    if (policy() == OnSchemaChange.FAIL && !(missing.isEmpty() && extra.isEmpty())) {
      StringJoiner how = new StringJoiner(", and ");
      missing.forEach(column -> how.add("lacks the column " + Sql.quote(column.name())));
      extra.forEach(
          column ->
              how.add("has the column " + Sql.quote(column.name()) + ", which the input lacks"));
      findings.problem(
          "on_schema_change is 'fail', and the target table %s %s."
              .formatted(layout.target().name(), how),
          "Give it the input's columns, or choose another on_schema_change.");
    }
  }

  /** Returns the table as {@link #make} leaves it. */
  public Layout evolved() {
    List<TargetColumn> columns = new ArrayList<>(layout.target().columns());
    if (syncs()) {
      columns.removeAll(extra);
      columns.replaceAll(column -> widened.getOrDefault(column, column));
    }
    columns.addAll(added());
    TargetTable was = layout.target();
    return Layout.onto(
        dialect, layout.table(), was.with(columns, was.uniques()), true, layout.strategy());
  }

  /** Returns what follows ALTER TABLE and its name, for each change that the policy makes. */
  public List<String> changes() {
    List<String> changes = new ArrayList<>();
    added().forEach(column -> changes.add("ADD COLUMN " + column.definition()));
    if (syncs()) {
      widened.forEach((was, now) -> changes.add(dialect.spelling().changeType(was, now.type())));
      extra.forEach(column -> changes.add("DROP COLUMN " + Sql.quote(column.name())));
    }
    return changes;
  }

  /** Alters the table, and returns it as it is then. */
  public Layout make(Sql sql) throws SQLException {
    TableName name = layout.target().name();
    List<String> changes = changes();
    for (String change : changes) {
      sql.execute("ALTER TABLE " + dialect.name(sql, name) + " " + change);
    }
    return changes.isEmpty()
        ? layout
        : Layout.onto(
            dialect,
            layout.table(),
            requireNonNull(dialect.inspect(sql, name)),
            true,
            layout.strategy());
  }
}
