package io.tablestream.testkit.contract;

import static java.util.stream.Collectors.joining;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The results of queries, in forms that compare across databases. */
final class Results {
  private static final int LONGEST_SHOWN = 120;

  private Results() {}

  static List<List<@Nullable String>> rows(Connection connection, String query)
      throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery(query)) {
      int width = result.getMetaData().getColumnCount();
      List<List<@Nullable String>> rows = new ArrayList<>();
      while (result.next()) {
        List<@Nullable String> row = new ArrayList<>();
        for (int column = 1; column <= width; column++) {
          row.add(result.getString(column));
        }
        rows.add(row);
      }
      return rows;
    }
  }

  static List<String> lines(Connection connection, String query) throws SQLException {
    return lines(rows(connection, query));
  }

  static List<String> lines(List<List<@Nullable String>> rows) {
    return rows.stream()
        .map(row -> row.stream().map(Results::show).collect(joining("|")))
        .sorted()
        .toList();
  }

  /** A large value is shown by its hash, so that a failure can be read. */
  private static String show(@Nullable String value) {
    if (value == null) {
      return "<null>";
    }
    return value.length() <= LONGEST_SHOWN
        ? value
        : "<%s characters, %s>".formatted(value.length(), Integer.toHexString(value.hashCode()));
  }
}
