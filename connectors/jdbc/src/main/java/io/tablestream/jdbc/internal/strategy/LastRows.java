package io.tablestream.jdbc.internal.strategy;

import io.tablestream.internal.edit.Outcome;
import io.tablestream.internal.model.Strategy.Method;
import io.tablestream.internal.model.Strategy.Own;
import io.tablestream.jdbc.internal.Layout;
import io.tablestream.jdbc.internal.Layout.Slot;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** {@code merge} and {@code soft_delete}: each key has one row, with the values last written. */
final class LastRows {
  private LastRows() {}

  static Outcome apply(Workspace work, Feed feed, String changes, Timeline timeline)
      throws SQLException {
    Roles roles = work.roles();
    String effective =
        timeline.filter(
            timeline.accepted(),
            "lag(op) OVER %s AS last_op".formatted(timeline.inOrder()),
            "r < 0 OR %s OR last_%s".formatted(Feed.WRITES, Feed.WRITES));
    String last =
        work.keep(
            "last",
            """
            SELECT op, micros, written, earliest, %1$s FROM (
              SELECT r, op, micros, %1$s, max(r) OVER %2$s AS latest, min(r) OVER %2$s AS earliest,
                     max(CASE WHEN %3$s THEN r END) OVER %2$s AS written
              FROM (%4$s) AS x) AS x
            WHERE r = latest AND r >= 0
            """
                .formatted(Workspace.list(roles.key()), timeline.ofKey(), Feed.WRITES, effective));
    List<Workspace.Match> matches = work.matches(last, roles.key());
    String removed = "s." + Feed.REMOVES;
    Map<Own, String> flags =
        Map.of(
            Own.IS_DELETED,
            removed,
            Own.DELETED_AT,
            "CASE WHEN %s THEN s.micros END".formatted(removed));
    Function<Slot, String> value = slot -> "f." + slot.staged();
    String rows = "%s AS s JOIN %s AS f ON f.r = s.written".formatted(last, changes);
    String insert = work.insert(value, flags) + " FROM " + rows;
    boolean soft = roles.strategy().method() == Method.SOFT_DELETE;
    if (!soft && reinserts(roles, feed)) {
      long deleted = work.delete(last, matches, "s.earliest < 0");
      return new Outcome(work.execute(insert + " WHERE NOT " + removed), 0, deleted, 0);
    }

    long deleted =
        soft
            ? work.update(
                last + " AS s", work.values(List.of(), value, flags), matches, "s.written < 0")
            : work.delete(last, matches, removed);
    // A key such as 1.0 can become 1.00 and still match, so it is set too.
    List<Slot> set =
        roles.layout().slots().stream()
            .filter(
                slot ->
                    !roles.key().contains(slot)
                        || !(slot.column().kind().hasOneSpelling() || slot.column().insertOnly()))
            .toList();
    Map<String, String> values = work.values(set, value, flags);
    String kept = soft ? "TRUE" : "NOT " + removed;
    long updated =
        values.isEmpty() ? 0 : work.update(rows, values, matches, "s.earliest < 0 AND " + kept);
    return new Outcome(
        work.execute(insert + " WHERE s.earliest >= 0 AND " + kept), updated, deleted, 0);
  }

  /**
   * An UPDATE fails when two rows swap a unique value. But an INSERT resets the target's own
   * columns, and in a user's statement the DELETE would fire cascades.
   */
  private static boolean reinserts(Roles roles, Feed feed) {
    Layout layout = roles.layout();
    return roles.strategy().method() == Method.DELETE_INSERT
        || (!feed.is(Feed.Trait.ONE_INPUT)
            && !layout.target().uniques().stream().allMatch(Roles.names(roles.key())::equals)
            && layout.extra().isEmpty()
            && layout.target().children().isEmpty());
  }
}
