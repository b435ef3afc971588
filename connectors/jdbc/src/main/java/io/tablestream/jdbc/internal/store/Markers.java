package io.tablestream.jdbc.internal.store;

import io.tablestream.TableName;
import io.tablestream.internal.support.Fatal;
import io.tablestream.jdbc.internal.Dialect;
import io.tablestream.jdbc.internal.ProgressTables;
import io.tablestream.jdbc.internal.Sql;
import java.sql.SQLException;
import java.util.List;

/**
 * The table that says whether a transaction has committed. Whoever first inserts a marker decides
 * that: the transaction itself, or one who asks after it. The layout is a stored format: change it
 * only with {@link #FORMAT} and a migration.
 */
public final class Markers {
  /** What a failure says that we were doing. */
  public static final String DOING = "keep track of consumed streams";

  private static final int FORMAT = 1;
  private static final String FORMAT_TABLE = "marker_format";

  private final Sql sql;
  private final Dialect dialect;
  private final String format;
  private final String markers;

  Markers(Sql sql, Dialect dialect) throws SQLException {
    this.sql = sql;
    this.dialect = dialect;
    this.format = dialect.name(sql, new TableName(ProgressTables.SCHEMA, FORMAT_TABLE));
    this.markers = dialect.name(sql, new TableName(ProgressTables.SCHEMA, "markers"));
  }

  private boolean exist() throws SQLException {
    return ProgressTables.hasFormat(
        sql, dialect, FORMAT_TABLE, "The table " + ProgressTables.SCHEMA + ".markers", FORMAT);
  }

  /** Creates the tables in a transaction of its own, and returns whether they were missing. */
  boolean create() throws SQLException {
    return !exist() && sql.transaction(same -> createUnlessAnotherHas());
  }

  private boolean createUnlessAnotherHas() throws SQLException {
    dialect.createSchema(sql, ProgressTables.SCHEMA);
    if (exist()) {
      return false;
    }
    dialect.createOwn(
        sql,
        markers,
        "marker %s PRIMARY KEY, committed boolean NOT NULL".formatted(dialect.textType(true)));
    ProgressTables.setFormat(sql, dialect, format, FORMAT);
    return true;
  }

  /** Inserts the marker in the current transaction. */
  void claim(String marker) throws SQLException {
    if (!insert(marker, true)) {
      throw new Fatal(
          "Another statement has taken over the streams that this one reads, so it has changed nothing.",
          "Run it again.");
    }
  }

  /** The insert waits for a transaction that holds the same marker. */
  boolean settle(String marker) throws SQLException {
    List<Boolean> found = List.of();
    while (found.isEmpty()) {
      insert(marker, false);
      found =
          sql.list(
              "SELECT committed FROM %s WHERE marker = ?".formatted(markers),
              row -> row.getBoolean(1),
              marker);
    }
    return found.get(0);
  }

  /** A marker that says "never" stays, since its transaction may yet try to begin. */
  boolean forget(String marker) throws SQLException {
    return exist()
        && sql.update("DELETE FROM %s WHERE marker = ? AND committed".formatted(markers), marker)
            > 0;
  }

  private boolean insert(String marker, boolean committed) throws SQLException {
    return sql.update(dialect.insertUnlessTaken(markers + " VALUES (?, ?)"), marker, committed) > 0;
  }
}
