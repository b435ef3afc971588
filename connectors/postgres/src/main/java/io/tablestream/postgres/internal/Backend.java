package io.tablestream.postgres.internal;

import io.tablestream.jdbc.internal.Sql;
import io.tablestream.jdbc.internal.Watchdog;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Objects;
import org.apache.flink.util.IOUtils;

/**
 * The server's process behind one of our connections.
 *
 * @param started tells it from a later process with its number; empty if its role may not see that
 * @param another connects as the same user
 */
record Backend(int pid, String started, Duration timeout, Watchdog.Opener another)
    implements Watchdog.Session {
  /** The keys of a shared advisory lock that marks a job's sessions in its target. */
  private static final int MARK = 0x74627374;

  private static final String THIS =
      """
      FROM pg_stat_activity WHERE pid = ? AND usename = session_user
        AND ? IN ('', extract(epoch FROM backend_start)::text)
      """;

  /**
   * A job is never silent for long in a transaction. If it is, then its connection is frozen, and
   * whoever made it may be gone, so that nobody else would end it.
   */
  private static final String END_FROZEN_BLOCKERS =
      """
      WITH RECURSIVE blockers (pid) AS (
        SELECT unnest(pg_blocking_pids(?))
        UNION SELECT unnest(pg_blocking_pids(pid)) FROM blockers)
      SELECT pg_terminate_backend(pid)::text FROM pg_stat_activity JOIN blockers USING (pid)
      WHERE usename = session_user AND wait_event_type = 'Client'
        AND state_change < clock_timestamp() - ? * interval '1 millisecond'
        AND pid IN (SELECT pid FROM pg_locks WHERE locktype = 'advisory' AND granted
          AND classid::bigint = ? AND objid = classid AND objsubid = 2)
      """;

  static Backend of(Sql sql, Duration timeout, Watchdog.Opener another) throws SQLException {
    return sql.one(
        """
        SELECT pg_backend_pid(), coalesce((SELECT extract(epoch FROM backend_start)::text
          FROM pg_stat_get_activity(pg_backend_pid())), '')
        """,
        row -> new Backend(row.getInt(1), row.getString(2), timeout, another));
  }

  /** Lets others end this session if it falls silent while it is in their way. */
  static void markAsJob(Sql sql) throws SQLException {
    sql.execute("SELECT pg_try_advisory_lock_shared(%1$s, %1$s)".formatted(MARK));
  }

  @Override
  public Watchdog.Answer ask() {
    try (Connection connection = another.open()) {
      Sql sql = asLoggedIn(connection);
      for (String waitsFor :
          sql.texts("SELECT coalesce(wait_event_type, '') " + THIS, pid, started)) {
        if (waitsFor.equals("Lock")) {
          sql.texts(END_FROZEN_BLOCKERS, pid, timeout.toMillis(), MARK);
        }
        if (!waitsFor.equals("Client") && !waitsFor.equals("Activity")) {
          return Watchdog.Answer.WORKING;
        }
      }
      return Watchdog.Answer.NOT_WORKING;
    } catch (SQLException e) {
      // A server that starts has lost its sessions, and one that stops is about to.
      return Objects.requireNonNullElse(e.getSQLState(), "08").matches("(08|57).*")
          ? Watchdog.Answer.UNREACHABLE
          : Watchdog.Answer.REFUSED;
    }
  }

  @Override
  public void end() {
    IOUtils.closeQuietly(
        () -> {
          try (Connection connection = another.open()) {
            asLoggedIn(connection)
                .texts("SELECT pg_terminate_backend(pid)::text " + THIS, pid, started);
          }
        });
  }

  /** Under a role that the address or the user's settings choose, its own sessions are hidden. */
  private static Sql asLoggedIn(Connection connection) throws SQLException {
    Sql sql = new Sql(connection);
    sql.execute("SET ROLE NONE");
    return sql;
  }
}
