package io.tablestream.sql.internal.edit;

import static java.util.stream.Collectors.joining;

import io.tablestream.TableName;
import io.tablestream.internal.model.Column;
import io.tablestream.internal.model.Table;
import io.tablestream.internal.support.Fatal;
import io.tablestream.sql.internal.syntax.Ident;
import java.util.ArrayList;
import java.util.List;

/** Finds the columns of a target that a statement writes. */
final class TargetColumns {
  private TargetColumns() {}

  /** Returns the one column that a name means. */
  static Column find(Ident name, List<Column> columns, Object table) {
    List<Column> found = name.select(columns, Column::name);
    if (found.isEmpty()) {
      throw new Fatal(
          "%s has no column %s.".formatted(table, name), "Name one of " + list(columns) + ".");
    }
    if (found.size() > 1) {
      throw new Fatal(
          "%s has several columns that %s may mean.".formatted(table, name),
          "Put the name in double quotes, or give the columns different names.");
    }
    return found.get(0);
  }

  static List<Column> named(List<Ident> names, List<Column> columns, TableName table) {
    List<Column> named = new ArrayList<>();
    for (Ident name : names) {
      Column column = find(name, columns, table);
      if (named.contains(column)) {
        throw new Fatal(
            "The column %s of %s is named twice.".formatted(name, table), "Name it once.");
      }
      named.add(column);
    }
    return named;
  }

  /** Returns the columns for so many values. With no list, generated ones may be left out. */
  static List<Column> forValues(List<Ident> names, int values, Table table) {
    List<Column> columns =
        !names.isEmpty()
            ? named(names, table.columns(), table.name())
            : values == table.columns().size() ? table.columns() : writable(table);
    if (columns.size() != values) {
      throw new Fatal(
          "The INSERT into %s has %s for %s: %s."
              .formatted(
                  table.name(),
                  count(values, "value"),
                  count(columns.size(), "column"),
                  list(columns)),
          "Give one value for each column, or list the columns that get one, as in INSERT INTO t (a, b).");
    }
    return columns;
  }

  static List<Column> writable(Table table) {
    return table.columns().stream().filter(column -> column.expression() == null).toList();
  }

  static void requireWritable(Column column, TableName table) {
    if (column.expression() != null) {
      throw new Fatal(
          "The column %s of %s is generated, and takes no value.".formatted(column.name(), table),
          "Leave it out, and list the other columns.");
    }
  }

  private static String count(int number, String thing) {
    return number + " " + thing + (number == 1 ? "" : "s");
  }

  private static String list(List<Column> columns) {
    return columns.stream().map(Column::name).collect(joining(", "));
  }
}
