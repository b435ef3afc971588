package io.tablestream.jdbc.internal.store;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.tablestream.TableName;
import io.tablestream.internal.edit.Edit;
import io.tablestream.internal.edit.Fit;
import io.tablestream.internal.edit.Input;
import io.tablestream.internal.model.Column;
import io.tablestream.internal.model.Rows;
import io.tablestream.internal.support.Fatal;
import io.tablestream.jdbc.internal.Bulk;
import io.tablestream.jdbc.internal.Sql;
import io.tablestream.jdbc.internal.TargetColumn;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * The temporary table that holds an input. Beside the values, each row has its number, and a copy
 * of each value that its target column would round or cut. Such a value is an error only if an edit
 * comes to write it, which the database decides.
 */
final class InputTable {
  private static final String ROW = Transaction.ROW;

  private static final int ROWS_BETWEEN_LOOKS = 4096;

  private final Transaction transaction;
  private final List<Column> columns;
  private final List<Edit.Copy> risky;
  private final Set<Edit.Copy> bent = new HashSet<>();
  private final String name;
  private long size;

  /** Creates and fills it. */
  InputTable(Transaction transaction, Input input, List<Edit.Copy> copies) throws SQLException {
    this.transaction = transaction;
    this.columns = input.columns();
    this.risky =
        copies.stream()
            .distinct()
            .filter(
                copy ->
                    transaction.dialect().mayBend(input.columns().get(copy.field()), copy.column()))
            .toList();
    Map<String, String> types = new LinkedHashMap<>(Map.of(ROW, "bigint"));
    List<TargetColumn> staged = new ArrayList<>();
    for (int i = 0; i < columns.size(); i++) {
      staged.add(transaction.dialect().staged(transaction.sql(), columns.get(i)));
      types.put(field(i), staged.get(i).type());
    }
    for (int i = 0; i < risky.size(); i++) {
      types.put("bent" + i, transaction.dialect().base().textType(false));
    }
    this.name =
        transaction.temporary(
            transaction
                .dialect()
                .defineInput(
                    types.entrySet().stream()
                        .map(column -> column.getKey() + " " + column.getValue())
                        .collect(joining(", "))));
    try (Bulk bulk =
        transaction.dialect().bulk(transaction.sql(), name, List.copyOf(types.keySet()))) {
      for (byte[] row : input.rows()) {
        add(row, staged, bulk);
      }
      bulk.finish();
    }
    // Without this the planner takes a few rows for thousands, and passes over the target's index.
    transaction.dialect().base().analyze(transaction.sql(), name);
  }

  private void add(byte[] row, List<TargetColumn> staged, Bulk bulk) throws SQLException {
    if (size % ROWS_BETWEEN_LOOKS == 0) {
      Trouble.ifCancelled();
    }
    bulk.beginRow();
    bulk.add(size++);
    int field = Rows.FIRST;
    for (TargetColumn column : staged) {
      if (Rows.length(row, field) == Rows.UNKNOWN) {
        throw new IllegalArgumentException("An input lacks a value of " + column.name());
      } else if (Rows.length(row, field) == Rows.NULL) {
        bulk.add(null);
      } else if (!bulk.add(column, row, field)) {
        throw new Fatal(
            "The value %s of the column %s is one that this database cannot hold as %s."
                .formatted(Fit.show(Rows.text(row, field)), column.name(), column.type()),
            "Replace it in the query, or CAST the column to STRING.");
      }
      field = Rows.next(row, field);
    }
    for (Edit.Copy copy : risky) {
      String value = Rows.text(row, Rows.field(row, 0, copy.field()));
      if (value != null
          && transaction
              .dialect()
              .bends(transaction.sql(), columns.get(copy.field()), copy.column(), value)) {
        bent.add(copy);
        bulk.add(value);
      } else {
        bulk.add(null);
      }
    }
    bulk.endRow();
  }

  String name() {
    return name;
  }

  long size() {
    return size;
  }

  List<Column> columns() {
    return columns;
  }

  /** Returns the name of a value's column. An input's own names may repeat, or be too long. */
  static String field(int index) {
    return "c" + index;
  }

  /**
   * Returns a query, in brackets, of this table or a copy, with the values under the input's names.
   */
  String named(String table, boolean numbered) {
    StringJoiner list = new StringJoiner(", ", "(SELECT ", " FROM " + table + ")");
    Map<String, String> spellings = new HashMap<>();
    for (int i = 0; i < columns.size(); i++) {
      String column = columns.get(i).name();
      String other = spellings.put(transaction.dialect().base().fold(column), column);
      if (other != null && !other.equals(column)) {
        throw new Fatal(
            "The source has the columns %s and %s, which this database takes for one."
                .formatted(other, column),
            "Give one of them another name with AS.");
      }
      list.add(field(i) + " AS " + Sql.quote(column));
    }
    return (numbered ? list.add(ROW) : list).toString();
  }

  /** Throws if a row that meets the condition has a value that its column would round or cut. */
  void requireFit(TableName target, List<Edit.Copy> copies, String condition) throws SQLException {
    for (Edit.Copy copy : copies) {
      if (bent.contains(copy)) {
        List<@Nullable String> value =
            transaction.first(
                "SELECT bent%1$s FROM %2$s WHERE bent%1$s IS NOT NULL AND %3$s ORDER BY %4$s LIMIT 1"
                    .formatted(risky.indexOf(copy), name, condition, ROW));
        if (!value.isEmpty()) {
          throw Fit.refusal(target, copy.column(), requireNonNull(value.get(0)));
        }
      }
    }
  }
}
