package io.tablestream.jdbc.internal.alter;

import io.tablestream.internal.model.Column;
import io.tablestream.internal.model.Redefinition;
import io.tablestream.jdbc.internal.Dialect;
import io.tablestream.jdbc.internal.Layout;
import io.tablestream.jdbc.internal.Sql;
import io.tablestream.jdbc.internal.TargetColumn;
import io.tablestream.jdbc.internal.TargetTable;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.Set;
import java.util.function.ToIntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A target table that a schema change finds.
 *
 * @param layout the source's table as it is now, over the target's as it still is
 * @param loads whether the table is loaded again with the change
 */
record Situation(
    Sql sql, Dialect dialect, Layout layout, Redefinition change, Trail.Form form, boolean loads) {

  private static final Pattern WORD =
      Pattern.compile("'(?:[^']|'')*+'|\"((?:[^\"]|\"\")*+)\"|\\w++");

  TargetTable target() {
    return layout.target();
  }

  /** Returns whether none of the table's present rows outlives the commit. */
  boolean replacesRows() {
    return loads && layout.isCopy();
  }

  /** Returns what a column of the source was before the change, unless it is new. */
  @Nullable Column before(Column now) {
    int origin = change.origins().get(change.after().indexOf(now.name()));
    return origin == Redefinition.NEW ? null : change.before().columns().get(origin);
  }

  /** Returns the target's column that holds the values of one from before the change. */
  @Nullable TargetColumn holderOf(@Nullable Column before) {
    return before == null
        ? null
        : target().columns().stream()
            .filter(each -> isSame(form.originOf(each), before.name()))
            .findAny()
            .orElse(null);
  }

  /** Returns whether a column holds the values of one that the source had before the change. */
  boolean wasWritten(TargetColumn column) {
    return change.before().columns().stream()
        .anyMatch(each -> isSame(form.originOf(column), each.name()));
  }

  /** Returns whether a commit that was cut short has added a column. */
  boolean isLeftOver(TargetColumn column) {
    return form.originOf(column).isEmpty();
  }

  @Nullable TargetColumn named(Column column) {
    return Layout.find(dialect, target(), column);
  }

  /** Returns the target's names for the source's key before the change; none if it lacks one. */
  Set<String> oldKey() {
    Set<String> names = new HashSet<>();
    for (int index : change.before().key()) {
      TargetColumn holder = holderOf(change.before().columns().get(index));
      if (holder == null) {
        return Set.of();
      }
      names.add(holder.name());
    }
    return names;
  }

  boolean isSame(String one, String other) {
    return dialect.fold(one).equals(dialect.fold(other));
  }

  boolean holds(Column source, TargetColumn column) {
    return !source.logged()
        || column.expression() != null
        || dialect.holds(layout.table(), source, column);
  }

  /** Returns whether the target computes a column as the source no longer does. */
  boolean isComputedAsBefore(Column before, Column now, TargetColumn column) {
    if (column.expression() == null || before.expression() == null || now.expression() == null) {
      return false;
    }
    boolean isMended =
        column.expression().equals(now.expression()) && column.type().equals(now.type());
    return !isMended
        && (!before.type().equals(now.type())
            || !byIdentity(before.expression(), change.before()::indexOf)
                .equals(byIdentity(now.expression(), this::originOf)));
  }

  private int originOf(String name) {
    int index = change.after().indexOf(name);
    return index < 0 ? index : change.origins().get(index);
  }

  /** Returns an expression in a form that a rename of its columns does not change. */
  private static String byIdentity(String expression, ToIntFunction<String> index) {
    return WORD.matcher(expression)
        .replaceAll(
            word -> {
              String quoted = word.group(1);
              int found =
                  index.applyAsInt(quoted == null ? word.group() : quoted.replace("\"\"", "\""));
              return found < 0 ? Matcher.quoteReplacement(word.group()) : "#" + found;
            });
  }

  boolean hasValues(TargetColumn column) throws SQLException {
    return hasRows(Sql.quote(column.name()) + " IS NOT NULL");
  }

  boolean hasRows(String condition) throws SQLException {
    return sql.is(
        "SELECT EXISTS (SELECT 1 FROM %s WHERE %s)"
            .formatted(target().ownRows(dialect.name(sql, target().name())), condition));
  }
}
