package io.tablestream.mysql.internal.source;

import io.tablestream.internal.support.Retry;
import io.tablestream.jdbc.internal.Sql;
import io.tablestream.mysql.internal.Server;
import java.sql.SQLException;
import java.time.Duration;
import java.util.function.BooleanSupplier;

/** A named lock, which tells that a job runs. MySQL keeps nothing else for a reader of its log. */
record Slot(Server server, String name) {
  /** How long the connections of an attempt that is ending may take to go. */
  private static final Duration GRACE = Duration.ofSeconds(2);

  private static final int NO_SUCH_CONNECTION = 1094;

  /** See {@link Source#acquire}. */
  void acquire(BooleanSupplier mayTakeOver) {
    server.run(
        "take the lock " + name,
        sql -> {
          while (!sql.is("SELECT get_lock(?, ?)", name, GRACE.toSeconds())) {
            long holder = holder(sql);
            if (!mayTakeOver.getAsBoolean()) {
              throw new Retry(
                  "The lock %s is held by connection %s of the %s."
                      .formatted(name, holder, server));
            }
            end(sql, holder);
          }
        });
    boolean unused = mayTakeOver.getAsBoolean();
  }

  private static void end(Sql sql, long connection) throws SQLException {
    try {
      sql.execute("KILL " + connection);
    } catch (SQLException e) {
      if (e.getErrorCode() != NO_SUCH_CONNECTION) {
        throw e;
      }
    }
  }

  boolean isTaken() {
    return server.call("check the lock " + name, sql -> holder(sql) != 0);
  }

  private long holder(Sql sql) throws SQLException {
    return sql.one("SELECT is_used_lock(?)", row -> row.getLong(1), name);
  }
}
