package io.tablestream.jdbc.internal.strategy;

import static java.util.Objects.requireNonNull;

import io.tablestream.TableName;
import io.tablestream.internal.model.Column;
import io.tablestream.internal.model.Strategy;
import io.tablestream.internal.model.Strategy.Method;
import io.tablestream.internal.model.Strategy.Own;
import io.tablestream.internal.model.Table;
import io.tablestream.jdbc.internal.Dialect;
import io.tablestream.jdbc.internal.Layout;
import io.tablestream.jdbc.internal.Sql;
import io.tablestream.jdbc.internal.TargetColumn;
import io.tablestream.jdbc.internal.TargetTable;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Plans and creates the target table of a strategy. */
public final class Blueprint {
  private Blueprint() {}

  /** Gives a column of a table its type in the target. */
  public interface Types {
    /** See {@link Dialect#define}. */
    @Nullable TargetColumn define(Table table, Column column) throws SQLException;
  }

  /** Returns the table to create, with those of the strategy's own columns that are given. */
  public static TargetTable plan(
      Table source, TableName name, Strategy strategy, List<Own> own, Types types)
      throws SQLException {
    List<Integer> named =
        strategy.uniqueKey().stream()
            .map(each -> Strategy.find(each, source))
            .filter(index -> index >= 0)
            .toList();
    Table keyed =
        keyedBy(
            source,
            strategy.method() == Method.MERGE || strategy.method() == Method.SOFT_DELETE
                ? named
                : List.of());
    List<TargetColumn> columns = new ArrayList<>();
    for (Column column : source.columns()) {
      TargetColumn defined = types.define(keyed, column);
      if (defined != null) {
        // A DELETE may hold only the key, and a TRUNCATE holds nothing.
        columns.add(strategy.method() == Method.APPEND ? defined.optional() : defined);
      }
    }
    Table ours =
        new Table(
            name, own.stream().map(strategy::column).toList(), List.of(), false, "", 0, false);
    for (Column column : ours.columns()) {
      columns.add(requireNonNull(types.define(ours, column)));
    }
    return new TargetTable(name, columns, List.of(), Set.of(), Set.of(), false, false);
  }

  private static Table keyedBy(Table table, List<Integer> key) {
    return key.isEmpty() ? table : withKey(table, key);
  }

  private static Table withKey(Table table, List<Integer> key) {
    return new Table(
        table.name(),
        table.columns(),
        key,
        false,
        table.product(),
        table.version(),
        table.binary());
  }

  /** Creates a planned table, with the keys and indexes by which its rows will be looked up. */
  public static void create(Sql sql, Dialect dialect, Layout layout, Sql.Step fill)
      throws SQLException {
    if (layout.isCopy()) {
      dialect.create(sql, layout, fill);
    } else {
      createKept(sql, dialect, layout, fill);
    }
  }

  /** Creates one that a {@link Feed} will fill, whatever its strategy. */
  public static void createKept(Sql sql, Dialect dialect, Layout layout, Sql.Step fill)
      throws SQLException {
    Roles roles = Roles.of(dialect, layout);
    Method method = layout.strategy().method();
    boolean unique =
        (method == Method.MERGE || method == Method.SOFT_DELETE)
            && roles.key().stream().allMatch(slot -> slot.column().required());
    List<Integer> key = unique ? roles.key().stream().map(Layout.Slot::index).toList() : List.of();
    dialect.create(
        sql,
        new Layout(
            withKey(layout.table(), key),
            layout.target(),
            false,
            layout.slots(),
            layout.strategy()),
        fill);

    Set<List<TargetColumn>> indexes = new LinkedHashSet<>();
    List<TargetColumn> first =
        new ArrayList<>(columns(method == Method.APPEND ? layout.key() : roles.identity()));
    if (method == Method.HISTORY) {
      first.add(requireNonNull(roles.own().get(Own.IS_CURRENT)));
    }
    indexes.add(unique ? List.of() : first);
    indexes.add(columns(roles.group()));
    indexes.remove(List.of());
    for (List<TargetColumn> index : indexes) {
      dialect.spelling().index(sql, dialect.name(sql, layout.target().name()), index);
    }
  }

  private static List<TargetColumn> columns(List<Layout.Slot> slots) {
    return slots.stream().map(Layout.Slot::column).toList();
  }
}
