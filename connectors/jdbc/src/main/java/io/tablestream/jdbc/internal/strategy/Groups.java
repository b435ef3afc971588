package io.tablestream.jdbc.internal.strategy;

import io.tablestream.internal.edit.Outcome;
import io.tablestream.internal.support.Fatal;
import io.tablestream.jdbc.internal.Layout.Slot;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;

/**
 * {@code delete+insert} and {@code insert_overwrite}. An input replaces each group in which it
 * leaves a row. A change also removes the row that it is about, in whichever group that stands.
 */
final class Groups {
  private Groups() {}

  static Outcome apply(Workspace work, Feed feed, String changes) throws SQLException {
    Roles roles = work.roles();
    List<Slot> identity = roles.identity();
    String group = Workspace.list(roles.group());
    String input = feed.is(Feed.Trait.ONE_INPUT) ? "ver - ver" : "ver";
    // Rows that no source's key tells apart stand beside each other, until one is changed.
    String replaces = roles.layout().key().isEmpty() ? "op <> " + Feed.INSERT : "TRUE";
    long deleted = 0;
    String replaced = "0 AS in_input, 0 AS in_all";
    if (!identity.isEmpty()) {
      String key = Workspace.list(identity);
      String gone =
          work.keep(
              "gone", "SELECT DISTINCT %s FROM %s WHERE %s".formatted(key, changes, replaces));
      deleted += work.delete(gone, work.matches(gone, identity), "TRUE");
      replaced =
          """
          max(CASE WHEN %1$s THEN r ELSE 0 END) OVER (PARTITION BY %2$s, %3$s) AS in_input,
          max(CASE WHEN %1$s THEN r ELSE 0 END) OVER (PARTITION BY %2$s) AS in_all
          """
              .formatted(replaces, key, input);
    } else if (work.has(changes, replaces)) {
      throw new Fatal(
          "The input of %s holds an update or a delete, and no key says which row it means."
              .formatted(roles.layout().target().name()),
          "Name the columns that identify a row with unique_key.");
    }
    String left =
        work.keep(
            "left",
            """
            SELECT r, %1$s, CASE WHEN in_all <= r AND nth = max(nth) OVER (PARTITION BY %1$s) THEN 1 ELSE 0 END AS stays
            FROM (SELECT r, op, %1$s, %2$s AS nth, %3$s FROM %4$s) AS x WHERE %5$s AND in_input <= r
            """
                .formatted(group, input, replaced, changes, Feed.WRITES));
    String groups = work.keep("groups", "SELECT DISTINCT %s FROM %s".formatted(group, left));
    deleted += work.delete(groups, work.matches(groups, roles.group()), "TRUE");
    long inserted =
        work.execute(
            "%s FROM %s AS s JOIN %s AS f ON f.r = s.r WHERE s.stays = 1"
                .formatted(work.insert(slot -> "f." + slot.staged(), Map.of()), left, changes));
    return new Outcome(inserted, 0, deleted, 0);
  }
}
