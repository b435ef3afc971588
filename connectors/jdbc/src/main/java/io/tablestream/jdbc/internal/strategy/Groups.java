package io.tablestream.jdbc.internal.strategy;

import io.tablestream.internal.edit.Outcome;
import io.tablestream.internal.support.Fatal;
import io.tablestream.jdbc.internal.Layout.Slot;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;

/**
 * {@code delete+insert} and {@code insert_overwrite}. A change removes the row that it is about, in
 * whichever group that stands. A statement also replaces each group in which it leaves a row. A job
 * does not, since a source's commit is only a part of a group; see {@link Claims}. But where {@code
 * unique_key} is all that tells which rows a commit supersedes, it replaces those.
 */
final class Groups {
  private Groups() {}

  static Outcome apply(Workspace work, Feed feed, String changes) throws SQLException {
    Roles roles = work.roles();
    List<Slot> identity = roles.identity();
    String group = Workspace.list(roles.group());
    boolean isJob = !feed.is(Feed.Trait.ONE_INPUT);
    boolean keyless = roles.layout().key().isEmpty();
    boolean byCommit = isJob && keyless && !Claims.areMade(roles);
    String input = byCommit ? "ver" : "ver - ver";
    // Rows that no source's key tells apart stand beside each other, until one is changed.
    String replaces = keyless ? "op <> " + Feed.INSERT : "TRUE";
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
    String rows =
        "(SELECT r, op, %s, %s AS nth, %s FROM %s) AS x".formatted(group, input, replaced, changes);
    String left =
        work.keep(
            "left",
            """
            SELECT r, in_all, %1$s, CASE WHEN in_all <= r AND nth = max(nth) OVER (PARTITION BY %1$s) THEN 1 ELSE 0 END AS stays
            FROM %2$s WHERE %3$s AND in_input <= r
            """
                .formatted(group, rows, Feed.WRITES));
    if (isJob && keyless) {
      requireNoneLost(work, rows, left, deleted);
    }
    if (!isJob || byCommit) {
      String groups = work.keep("groups", "SELECT DISTINCT %s FROM %s".formatted(group, left));
      deleted += work.delete(groups, work.matches(groups, roles.group()), "TRUE");
    }
    long inserted =
        work.execute(
            "%s FROM %s AS s JOIN %s AS f ON f.r = s.r WHERE s.stays = 1"
                .formatted(work.insert(slot -> "f." + slot.staged(), Map.of()), left, changes));
    return new Outcome(inserted, 0, deleted, 0);
  }

  /**
   * Without a source's key, an update or a delete takes all rows of its {@code unique_key} along.
   * So those keys must be left with as many rows as they held, plus those added, less those
   * removed.
   */
  private static void requireNoneLost(Workspace work, String rows, String left, long held)
      throws SQLException {
    long added =
        work.sql()
            .one(
                "SELECT 2 * count(CASE WHEN %s THEN 1 END) - count(*) FROM %s WHERE in_all > 0"
                    .formatted(Feed.WRITES, rows),
                row -> row.getLong(1));
    long staying =
        work.sql()
            .one(
                "SELECT count(*) FROM %s WHERE in_all > 0 AND stays = 1".formatted(left),
                row -> row.getLong(1));
    if (staying < held + added) {
      Roles roles = work.roles();
      throw new Fatal(
          "%s has no key, so an update or a delete of one of its rows would remove from %s the other rows with the same (%s)."
              .formatted(
                  roles.layout().table().name(),
                  roles.layout().target().name(),
                  String.join(", ", Roles.names(roles.key()))),
          "Give the source a primary key, or copy it with the strategy 'merge' and no unique_key. Then reload it.");
    }
  }
}
