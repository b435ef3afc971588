package io.tablestream.jdbc.internal.strategy;

import static java.util.Objects.requireNonNull;

import io.tablestream.TableName;
import io.tablestream.internal.model.Column;
import io.tablestream.internal.model.Kind;
import io.tablestream.internal.model.Strategy;
import io.tablestream.internal.model.Strategy.Method;
import io.tablestream.internal.model.Strategy.Own;
import io.tablestream.internal.spi.Findings;
import io.tablestream.internal.support.Fatal;
import io.tablestream.jdbc.internal.Dialect;
import io.tablestream.jdbc.internal.Layout;
import io.tablestream.jdbc.internal.Layout.Slot;
import io.tablestream.jdbc.internal.Sql;
import io.tablestream.jdbc.internal.TargetColumn;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The part that each column of a table plays in its strategy.
 *
 * @param key what identifies a row of the target; none if the strategy does without
 * @param group the columns by which rows are replaced together; none unless they are
 * @param sequence the columns by which a late change is told
 * @param watched the columns whose change makes a new version
 * @param own the strategy's own columns that the target has
 */
public record Roles(
    Layout layout,
    List<Slot> key,
    List<Slot> group,
    List<Slot> sequence,
    @Nullable Slot updatedAt,
    List<Slot> watched,
    Map<Own, TargetColumn> own) {
  private static final int MICROSECONDS = 6;

  /** Like the other, but throws if there is a problem. */
  public static Roles of(Dialect dialect, Layout layout) {
    Findings findings = new Findings();
    Roles roles = of(dialect, layout, findings);
    Fatal.ifAny(findings.problems());
    return roles;
  }

  /** Finds the columns, and all that keeps the table from having its strategy. */
  public static Roles of(Dialect dialect, Layout layout, Findings findings) {
    Strategy strategy = layout.strategy();
    Method method = strategy.method();
    List<Slot> key = find(layout, Strategy.UNIQUE_KEY, strategy.uniqueKey(), findings);
    if (strategy.uniqueKey().isEmpty() && method != Method.APPEND) {
      key = layout.key().isEmpty() ? keyOfTarget(layout) : layout.key();
      if (key.isEmpty() && method != Method.INSERT_OVERWRITE) {
        findings.problem(
            "The strategy '%s' needs a key for %s, and neither source nor target gives one."
                .formatted(method, layout.target().name()),
            "Name the columns that identify a row with unique_key.");
      }
    }
    List<Slot> updatedAt = find(layout, Strategy.UPDATED_AT, strategy.updatedAt(), findings);
    List<Slot> sequence = find(layout, Strategy.SEQUENCE_BY, strategy.sequenceBy(), findings);
    List<Slot> watched =
        updatedAt.isEmpty()
            ? find(layout, Strategy.CHECK_COLS, strategy.checkCols(), findings)
            : updatedAt;
    Map<Own, TargetColumn> own = new EnumMap<>(Own.class);
    for (Own each : strategy.own()) {
      TargetColumn column = Layout.find(dialect, layout.target(), strategy.column(each));
      if (column != null) {
        own.put(each, column);
      }
    }
    Roles roles =
        new Roles(
            layout,
            key,
            method == Method.DELETE_INSERT && sequence.isEmpty()
                ? key
                : find(layout, Strategy.PARTITION_BY, strategy.partitionBy(), findings),
            sequence.isEmpty() ? updatedAt : sequence,
            updatedAt.isEmpty() ? null : updatedAt.get(0),
            watched.isEmpty() ? layout.slots() : watched,
            own);
    roles.checkOwn(dialect, findings);
    roles.checkKeys(findings);
    return roles;
  }

  private static List<Slot> find(
      Layout layout, String property, List<String> names, Findings findings) {
    Set<Slot> slots = new LinkedHashSet<>();
    for (String name : names) {
      int index = Strategy.find(name, layout.table());
      layout.slots().stream()
          .filter(slot -> slot.index() == index)
          .findAny()
          .ifPresentOrElse(
              slots::add,
              () ->
                  findings.problem(
                      "%s names %s, which is none of the columns that are written to %s."
                          .formatted(property, name, layout.target().name()),
                      "Name some of " + layout.columnList() + "."));
    }
    return List.copyOf(slots);
  }

  /** Returns the target's unique key, if it has just one. */
  private static List<Slot> keyOfTarget(Layout layout) {
    if (layout.target().uniques().size() != 1) {
      return List.of();
    }
    Set<String> names = new HashSet<>(layout.target().uniques().get(0));
    layout.strategy().ownColumns().forEach(names::remove);
    List<Slot> key =
        layout.slots().stream().filter(slot -> names.contains(slot.column().name())).toList();
    return key.size() == names.size() ? key : List.of();
  }

  private void checkOwn(Dialect dialect, Findings findings) {
    TableName name = layout.target().name();
    boolean appends = strategy().method() == Method.APPEND;
    for (Own each : strategy().own()) {
      Column wanted = strategy().column(each);
      TargetColumn column = own.get(each);
      if (layout.table().columns().stream()
          .anyMatch(source -> source.name().equalsIgnoreCase(wanted.name()))) {
        findings.problem(
            "The input of %s has a column %s, which the strategy '%s' needs for itself."
                .formatted(name, wanted.name(), strategy().method()),
            appends
                ? "Leave that column out."
                : "Give the strategy's columns other names with column_prefix, such as '_'.");
      } else if (column == null && !appends) {
        findings.problem(
            "The target table %s has no column %s, which the strategy '%s' needs."
                .formatted(name, wanted.name(), strategy().method()),
            "Write to a new table, which gets all it needs. Or: %s ADD COLUMN %s ...; and fill it for the rows that are there."
                .formatted(dialect.mending().alter(name), dialect.mending().quote(wanted.name())));
      } else if (column != null
          && wanted.kind() == Kind.TIMESTAMPTZ
          && (!isTimestamp(column.kind()) || column.precision() < MICROSECONDS)) {
        findings.problem(
            "The column %s of the target table %s is %s, which does not hold a commit's time."
                .formatted(wanted.name(), name, column.type()),
            "Make it a timestamp with six digits after the second.");
      }
    }
    if (updatedAt != null
        && !isTimestamp(updatedAt.column().kind())
        && updatedAt.column().kind() != Kind.DATE) {
      findings.problem(
          "updated_at names %s, which in %s is %s."
              .formatted(updatedAt.column().name(), name, updatedAt.column().type()),
          "Name a timestamp or a date. To order changes by another type, use sequence_by.");
    }
  }

  private static boolean isTimestamp(Kind kind) {
    return kind == Kind.TIMESTAMP || kind == Kind.TIMESTAMPTZ;
  }

  private void checkKeys(Findings findings) {
    if (layout.table().deferrable() && strategy().method() != Method.APPEND) {
      findings.problem(
          "The key of %s is deferrable, so two rows may share it for a while, and the strategy '%s' cannot tell which of them a change means."
              .formatted(layout.table().name(), strategy().describe()),
          "Make the key NOT DEFERRABLE, or use the strategy 'append' or a plain 'merge'.");
    }
    Set<String> repeated = names(key.isEmpty() ? layout.key() : key);
    if (strategy().keepsEveryChange()
        && !repeated.isEmpty()
        && layout.target().uniques().contains(repeated)) {
      findings.problem(
          "The target table %s has a unique key on (%s), and the strategy '%s' keeps several rows for each."
              .formatted(layout.target().name(), Sql.quoteAll(repeated), strategy().method()),
          "Drop that key, or write to a new table.");
    }
  }

  static Set<String> names(List<Slot> slots) {
    return slots.stream()
        .map(slot -> slot.column().name())
        .collect(Collectors.toCollection(LinkedHashSet::new));
  }

  public Strategy strategy() {
    return layout.strategy();
  }

  /**
   * Returns whether rows are found by values that an update may change, and only an old row shows.
   */
  public boolean needsOldRows() {
    return group.isEmpty() && !layout.key().isEmpty() && !layout.key().containsAll(key);
  }

  /** Returns the columns by which a change finds the one row that it replaces. */
  List<Slot> identity() {
    return !group.isEmpty() && !layout.key().isEmpty() ? layout.key() : key;
  }

  String own(Own column) {
    return Sql.quote(requireNonNull(own.get(column)).name());
  }

  /** Returns the condition for a row of the target that the source holds now. */
  public String isLive(String alias) {
    StringJoiner live = new StringJoiner(" AND ").setEmptyValue("TRUE");
    if (own.containsKey(Own.IS_CURRENT)) {
      live.add(alias + "." + own(Own.IS_CURRENT) + " = TRUE");
    }
    if (own.containsKey(Own.IS_DELETED)) {
      live.add("coalesce(%s.%s = TRUE, FALSE) = FALSE".formatted(alias, own(Own.IS_DELETED)));
    }
    return live.toString();
  }
}
