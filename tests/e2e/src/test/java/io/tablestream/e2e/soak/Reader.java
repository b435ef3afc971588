package io.tablestream.e2e.soak;

import static org.assertj.core.api.Assertions.assertThat;

import io.tablestream.jdbc.internal.Sql;
import io.tablestream.testkit.SqlDatabase;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;

/** Reads the copy again and again. Each state must be one that the {@link Shop} can have had. */
final class Reader implements AutoCloseable {
  private static final String STATE =
      """
      SELECT step, stock, (SELECT coalesce(sum(amount), 0) FROM items),
        (SELECT count(*) || ' ' || count(DISTINCT abs(id)) || ' ' || sum(balance) FROM accounts),
        (SELECT count(*) || ' ' || coalesce(sum(step), 0) FROM journal)
      FROM clock
      """;

  private record State(long step, long stock, long items, String accounts, String journal) {}

  private final AtomicLong states = new AtomicLong();
  private final Loop loop;
  private volatile long step = -1;

  Reader(SqlDatabase copy) {
    loop = new Loop(copy, Duration.ofMillis(50), this::read);
  }

  private void read(Sql sql) throws SQLException {
    if (step < 0 && sql.is("SELECT to_regclass('clock') IS NULL")) {
      return;
    }
    State seen =
        sql.one(
            STATE,
            row ->
                new State(
                    row.getLong(1),
                    row.getLong(2),
                    row.getLong(3),
                    row.getString(4),
                    row.getString(5)));
    long kept = Math.min(seen.step(), Shop.JOURNAL);
    assertThat(seen)
        .as("a state of the copy")
        .isEqualTo(
            new State(
                seen.step(),
                seen.stock(),
                seen.stock(),
                Shop.ACCOUNTS + " " + Shop.ACCOUNTS + " 0",
                kept + " " + kept * (2 * seen.step() - kept + 1) / 2));
    assertThat(seen.step())
        .as("the copy's step, which never goes back")
        .isGreaterThanOrEqualTo(step);
    if (seen.step() > step) {
      states.incrementAndGet();
      step = seen.step();
    }
  }

  /** Returns the last step that it has seen, or throws what was wrong with a state. */
  long step() {
    loop.rethrow();
    return step;
  }

  long states() {
    return states.get();
  }

  @Override
  public void close() {
    loop.close();
  }
}
