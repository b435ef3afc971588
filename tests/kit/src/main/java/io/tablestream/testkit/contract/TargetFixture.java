package io.tablestream.testkit.contract;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An empty target database of one test, which takes standard SQL with names in double quotes. */
public interface TargetFixture extends AutoCloseable {
  String address();

  /** Opens a session whose time zone is UTC. */
  Connection connect() throws SQLException;

  /** Returns a text type that takes 'a' and 'A' for equal. */
  String textThatIgnoresCase();

  /** Returns an expression for a column's value as a text that PostgreSQL reads as that value. */
  String spell(String column, String sourceType);

  /**
   * Returns whether a created table holds a value. The target's own tests show that it refuses the
   * others.
   */
  default boolean canHold(String sourceType, String value) {
    return true;
  }

  /** Returns the schema that gets the tables of a source's schema. */
  default String schemaFor(String sourceSchema) {
    return sourceSchema;
  }

  /** Returns the name of one of TableStream's own tables, with its schema. */
  default String own(String table) {
    return "_tablestream." + table;
  }

  @Override
  void close();

  default void execute(String... statements) {
    try (Connection connection = connect();
        Statement statement = connection.createStatement()) {
      for (String sql : statements) {
        statement.execute(sql);
      }
    } catch (SQLException e) {
      throw new IllegalStateException(e.getMessage() + "\nin: " + List.of(statements), e);
    }
  }

  /** Returns a query's result as text. */
  default List<List<@Nullable String>> rows(String query) {
    try (Connection connection = connect()) {
      return Results.rows(connection, query);
    } catch (SQLException e) {
      throw new IllegalStateException(e.getMessage() + "\nin: " + query, e);
    }
  }

  /** Returns a query's rows in sorted order, each as its values with a bar between them. */
  default List<String> lines(String query) {
    return Results.lines(rows(query));
  }
}
