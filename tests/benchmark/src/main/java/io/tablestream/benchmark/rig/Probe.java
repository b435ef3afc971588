package io.tablestream.benchmark.rig;

import io.tablestream.benchmark.measure.Stopwatch;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;

/**
 * A question to the target whose answer turns true when a contender is done. It is asked often,
 * over one connection, so it must cost no more than an index look-up while the answer is false.
 */
public record Probe(String sql, List<Object> parameters) {
  private static final Duration PAUSE = Duration.ofMillis(25);

  public static Probe hasOrder(long id) {
    return new Probe("SELECT EXISTS (SELECT FROM orders WHERE order_id = ?)", List.of(id));
  }

  public void await(Trial trial) {
    await(trial, new Stopwatch());
  }

  /** Returns the time at which the first question with a true answer was asked. */
  public Duration await(Trial trial, Stopwatch stopwatch) {
    try (Connection connection = trial.target().sql().connect();
        PreparedStatement question = connection.prepareStatement(sql)) {
      for (int i = 0; i < parameters.size(); i++) {
        question.setObject(i + 1, parameters.get(i));
      }
      while (stopwatch.elapsed().compareTo(Trial.LIMIT) < 0) {
        Duration asked = stopwatch.elapsed();
        try (ResultSet answer = question.executeQuery()) {
          if (answer.next() && answer.getBoolean(1)) {
            return asked;
          }
        }
        trial.requireRunning();
        Stopwatch.pause(PAUSE);
      }
      throw new IllegalStateException("Still false after " + Trial.LIMIT + ": " + sql);
    } catch (SQLException e) {
      throw new IllegalStateException("Cannot ask the target: " + sql, e);
    }
  }
}
