package io.tablestream.mysql.internal;

import io.tablestream.jdbc.internal.Sql;
import io.tablestream.jdbc.internal.Watchdog;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.flink.util.IOUtils;

/**
 * The server's thread behind one of our connections.
 *
 * @param opened the {@link System#nanoTime} at which it was known
 * @param another connects as the same user
 */
record Session(long id, String server, long opened, Watchdog.Opener another)
    implements Watchdog.Session {
  static Session of(Sql sql, Watchdog.Opener another) throws SQLException {
    return sql.one(
        "SELECT connection_id(), @@server_uuid",
        row -> new Session(row.getLong(1), row.getString(2), System.nanoTime(), another));
  }

  @Override
  public Watchdog.Answer ask() {
    try (Connection connection = another.open()) {
      return isWorking(new Sql(connection)).contains(true)
          ? Watchdog.Answer.WORKING
          : Watchdog.Answer.NOT_WORKING;
    } catch (SQLException e) {
      // Only the server's own errors have a code.
      return e.getErrorCode() == 0 ? Watchdog.Answer.UNREACHABLE : Watchdog.Answer.REFUSED;
    }
  }

  /** Returns nothing if the session is gone. After a restart, its number is another's. */
  private List<Boolean> isWorking(Sql sql) throws SQLException {
    long age = TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - opened);
    long uptime = sql.one("SHOW GLOBAL STATUS LIKE 'Uptime'", row -> row.getLong(2));
    // The two clocks may drift apart.
    if (uptime < age - age / 100 - 1) {
      return List.of();
    }
    return sql.list(
        """
        SELECT command <> 'Sleep'
          AND coalesce(state, '') NOT IN ('Sending to client', 'Receiving from client')
        FROM information_schema.processlist WHERE id = ? AND @@server_uuid = ?
        """,
        row -> row.getBoolean(1),
        id,
        server);
  }

  @Override
  public void end() {
    IOUtils.closeQuietly(
        () -> {
          try (Connection connection = another.open()) {
            Sql sql = new Sql(connection);
            if (!isWorking(sql).isEmpty()) {
              sql.execute("KILL " + id);
            }
          }
        });
  }
}
