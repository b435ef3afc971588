package io.tablestream.jdbc.internal.strategy;

import io.tablestream.internal.model.Strategy;
import io.tablestream.jdbc.internal.Dialect;
import io.tablestream.jdbc.internal.Layout.Slot;
import io.tablestream.jdbc.internal.Sql;
import java.sql.SQLException;
import java.util.List;

/**
 * The partitions that a job under {@code insert_overwrite} has made its own. Its load and all
 * changes since are one input: a partition's first row replaces what the target holds there, and
 * later ones join it. They are stored as {@link Marks} without a sequence.
 */
public final class Claims {
  private final Workspace work;
  private final List<Slot> group;
  private final Marks marks;
  private final String table;

  Claims(Workspace work) throws SQLException {
    this.work = work;
    this.group = work.roles().group();
    this.marks = new Marks(work.dialect(), work.roles());
    this.table = work.dialect().name(work.sql(), marks.name());
  }

  /** Creates the table that holds a job's claims, if it makes any. */
  public static void prepare(Sql sql, Dialect dialect, Roles roles) throws SQLException {
    if (areMade(roles)) {
      new Marks(dialect, roles).prepare(sql, dialect);
    }
  }

  static boolean areMade(Roles roles) {
    return roles.strategy().method() == Strategy.Method.INSERT_OVERWRITE;
  }

  /** Empties and claims the partitions that are written for the first time. Counts the rows. */
  long take(String changes) throws SQLException {
    String fresh =
        work.keep(
            "fresh",
            """
            SELECT %1$s FROM (SELECT %1$s, 1 AS old FROM (%2$s) AS c UNION ALL SELECT %1$s, 0 AS old FROM %3$s WHERE %4$s) AS x
            GROUP BY %1$s HAVING max(x.old) = 0
            """
                .formatted(Workspace.list(group), claimed(), changes, Feed.WRITES));
    work.execute(
        "INSERT INTO %s (%s) SELECT %s FROM %s"
            .formatted(table, String.join(", ", marks.columns()), Workspace.list(group), fresh));
    return empty(fresh);
  }

  /** Empties all claimed partitions, and counts the rows. */
  long clear() throws SQLException {
    return empty(work.keep("claimed", claimed()));
  }

  private String claimed() {
    return "SELECT %s FROM %s AS t"
        .formatted(
            Workspace.list(group, slot -> marks.value(slot) + " AS " + slot.staged()), table);
  }

  private long empty(String partitions) throws SQLException {
    return work.delete(partitions, work.matches(partitions, group), "TRUE");
  }
}
