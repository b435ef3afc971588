package io.tablestream.testkit;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A database as a test sees it. Each call uses a new connection, so it works across a server's
 * restart, and throws an {@link IllegalStateException} that has the {@link SQLException} as its
 * cause.
 */
public interface SqlDatabase {
  /** What {@code --from} and {@code --to} take. */
  String address();

  Connection connect() throws SQLException;

  /** The connection of the calls below. No expected value should depend on the JVM's zone. */
  default Connection connectInUtc() throws SQLException {
    return connect();
  }

  /** Runs statements in one session. Each commits by itself, unless one of them is a BEGIN. */
  default void execute(String... statements) {
    try (Connection connection = connectInUtc();
        Statement statement = connection.createStatement()) {
      statement.setEscapeProcessing(false);
      for (String sql : statements) {
        statement.execute(sql);
      }
    } catch (SQLException e) {
      throw new IllegalStateException(
          e.getMessage() + "\nin: " + String.join(";\n", statements), e);
    }
  }

  /** The result as the driver prints it. */
  default List<List<@Nullable String>> rows(String sql, @Nullable Object... parameters) {
    try (Connection connection = connectInUtc();
        PreparedStatement statement = connection.prepareStatement(sql)) {
      for (int i = 0; i < parameters.length; i++) {
        statement.setObject(i + 1, parameters[i]);
      }
      try (ResultSet result = statement.executeQuery()) {
        int width = result.getMetaData().getColumnCount();
        List<List<@Nullable String>> rows = new ArrayList<>();
        while (result.next()) {
          List<@Nullable String> row = new ArrayList<>(width);
          for (int column = 1; column <= width; column++) {
            row.add(result.getString(column));
          }
          rows.add(row);
        }
        return rows;
      }
    } catch (SQLException e) {
      throw new IllegalStateException(e.getMessage() + "\nin: " + sql, e);
    }
  }

  /** Each row of a result as one line, with a bar between its values. */
  default List<String> lines(String sql) {
    return rows(sql).stream()
        .map(row -> String.join("|", row.stream().map(String::valueOf).toList()))
        .toList();
  }

  /** The one value of a result of one row and one column. */
  default @Nullable String value(String sql, @Nullable Object... parameters) {
    List<List<@Nullable String>> rows = rows(sql, parameters);
    if (rows.size() != 1 || rows.get(0).size() != 1) {
      throw new AssertionError("Expected one value, but got " + rows + " from " + sql);
    }
    return rows.get(0).get(0);
  }
}
