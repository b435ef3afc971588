package io.tablestream.jdbc.internal.strategy;

import io.tablestream.internal.edit.Outcome;
import io.tablestream.internal.model.Commit;
import io.tablestream.internal.model.Strategy.Method;
import io.tablestream.internal.model.Strategy.Own;
import io.tablestream.internal.support.Fatal;
import io.tablestream.jdbc.internal.Layout.Slot;
import io.tablestream.jdbc.internal.StageQuery;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;

/** Applies a {@link Feed} to a table under its strategy, inside the caller's transaction. */
public final class Strategies {
  private final Workspace work;
  private final Roles roles;
  private final Feed feed;

  private Strategies(Workspace work, Feed feed) {
    this.work = work;
    this.roles = work.roles();
    this.feed = feed;
  }

  /** Applies it, after {@link Marks#prepare} and for a job {@link Claims#prepare}. */
  public static Outcome apply(Workspace work, Feed feed) throws SQLException {
    Outcome outcome = new Strategies(work, feed).apply();
    work.dropTemporaries();
    return outcome;
  }

  private Outcome apply() throws SQLException {
    String changes = number();
    Method method = roles.strategy().method();
    if (method == Method.APPEND) {
      return append(changes);
    }
    Claims claims =
        Claims.areMade(roles) && !feed.is(Feed.Trait.ONE_INPUT) ? new Claims(work) : null;
    long cleared = claims == null ? 0 : claims.take(changes);
    if (roles.own().isEmpty()) { // Nothing is left of what came before a TRUNCATE.
      long last =
          work.sql()
              .one(
                  "SELECT coalesce(max(r), -1) FROM %s WHERE op = %s"
                      .formatted(changes, Feed.TRUNCATE),
                  row -> row.getLong(1));
      if (last >= 0) {
        work.execute("DELETE FROM %s WHERE r <= %s".formatted(changes, last));
        if (claims == null) {
          cleared += work.clear();
          Marks.forget(work.sql(), work.dialect(), roles.layout().target().name());
        } else {
          cleared += claims.clear();
        }
      }
    }
    Outcome outcome;
    if (roles.group().isEmpty()) {
      requireOneRowEach(changes);
      Timeline timeline = new Timeline(work, feed, changes);
      outcome =
          method == Method.HISTORY
              ? new Versions(work, feed, changes).apply(timeline)
              : LastRows.apply(work, feed, changes, timeline);
    } else {
      outcome = Groups.apply(work, feed, changes);
    }
    return new Outcome(outcome.inserted(), outcome.updated(), outcome.deleted() + cleared, 0);
  }

  /** Copies the changes into a table, in which {@code r} gives their order. */
  private String number() throws SQLException {
    List<Slot> slots = roles.layout().slots();
    String changes =
        work.create(
            "changes", "r bigint, op integer, ver bigint, seq bigint, micros bigint", slots);
    work.execute(
        """
        INSERT INTO %1$s (r, op, ver, seq, micros, %2$s)
        SELECT row_number() OVER (ORDER BY %3$s), op, ver, seq, micros, %2$s FROM (%4$s) AS f
        """
            .formatted(changes, Workspace.list(slots), order(), feed.select()));
    Commit truncate = feed.truncate();
    if (truncate != null) {
      work.execute(
          "INSERT INTO %s (r, op, ver, seq, micros) VALUES (0, %s, %s, -1, %s)"
              .formatted(changes, Feed.TRUNCATE, truncate.version(), truncate.micros()));
    }
    work.dialect().analyze(work.sql(), changes);
    return changes;
  }

  /**
   * Rows without commits are taken in the order of their sequence, so that a history gets them all.
   * That would tear an update from its old row, and has no place for a removal without a sequence.
   */
  private String order() throws SQLException {
    if (feed.is(Feed.Trait.IN_ORDER)) {
      return "tie";
    }
    boolean bySequence =
        !feed.is(Feed.Trait.VERSIONED)
            && !roles.sequence().isEmpty()
            && !work.has(
                "(" + feed.select() + ") AS f",
                "op IN (%s, %s) OR (%s AND %s)"
                    .formatted(
                        Feed.UPDATE_BEFORE,
                        Feed.TRUNCATE,
                        Feed.REMOVES,
                        Workspace.allNull(roles.sequence())));
    return bySequence ? Workspace.sorted(roles.sequence(), "ASC") + ", tie" : "ver, seq, tie";
  }

  private void requireOneRowEach(String changes) throws SQLException {
    List<Slot> sourceKey = roles.layout().key();
    if (!feed.is(Feed.Trait.UNORDERED)
        || !roles.sequence().isEmpty()
        || (!sourceKey.isEmpty() && roles.key().containsAll(sourceKey))) {
      return;
    }
    List<String> twice =
        work.sql()
            .texts(
                "SELECT %s FROM %s WHERE %s GROUP BY %s HAVING count(*) > 1 LIMIT 1"
                    .formatted(
                        StageQuery.each(
                            roles.key(),
                            " || ', ' || ",
                            slot ->
                                "coalesce(%s, 'NULL')"
                                    .formatted(work.dialect().show(slot.staged()))),
                        changes,
                        Feed.WRITES,
                        Workspace.list(roles.key())));
    if (!twice.isEmpty()) {
      throw new Fatal(
          "The input of %s has several rows with the key (%s) = (%.200s), and nothing says which is the later."
              .formatted(
                  roles.layout().target().name(),
                  String.join(", ", Roles.names(roles.key())),
                  twice.get(0)),
          "Name the column that does with sequence_by, or give unique_key more columns.");
    }
  }

  private Outcome append(String changes) throws SQLException {
    if (!roles.own().containsKey(Own.CHANGE_TYPE) && work.has(changes, Feed.REMOVES)) {
      throw new Fatal(
          "The target table %s has no column __change_type, so a row that is removed would look like a new one."
              .formatted(roles.layout().target().name()),
          "Add it as a text column, and go on. Nothing is lost.");
    }
    StringBuilder type = new StringBuilder("CASE f.op");
    Feed.TYPES.forEach((name, code) -> type.append(" WHEN %s THEN '%s'".formatted(code, name)));
    Map<Own, String> metadata =
        Map.of(
            Own.CHANGE_TYPE, type + " END",
            Own.COMMIT_VERSION, "f.ver",
            Own.COMMIT_TIMESTAMP, "f.micros",
            Own.CHANGE_SEQUENCE, "f.seq");
    return new Outcome(
        work.execute(
            "%s FROM %s AS f ORDER BY f.r"
                .formatted(work.insert(slot -> "f." + slot.staged(), metadata), changes)),
        0,
        0,
        0);
  }
}
