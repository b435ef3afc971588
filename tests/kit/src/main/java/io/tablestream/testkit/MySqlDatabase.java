package io.tablestream.testkit;

import io.tablestream.internal.support.Endpoint;
import io.tablestream.jdbc.internal.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * A MySQL database of one test. Each call uses a new connection of {@link MySqlServer#connect}, and
 * throws an {@link IllegalStateException} that has the {@link SQLException} as its cause.
 */
public final class MySqlDatabase implements AutoCloseable {
  private static final AtomicInteger COUNT = new AtomicInteger();

  private final MySqlServer server;
  private final String name;

  MySqlDatabase(MySqlServer server) {
    this(server, "test_" + COUNT.incrementAndGet());
    server.execute("CREATE DATABASE " + name);
  }

  MySqlDatabase(MySqlServer server, String name) {
    this.server = server;
    this.name = name;
  }

  public MySqlServer server() {
    return server;
  }

  public String name() {
    return name;
  }

  /** The address for root. */
  public String address() {
    return server.address(name);
  }

  /** The address for another user. Users belong to the server, so give each test's its own name. */
  public String address(String user, String password) {
    return address()
        .replace("//root@", "//" + Endpoint.encode(user) + ":" + Endpoint.encode(password) + "@");
  }

  public Connection connect() throws SQLException {
    return server.connect(name);
  }

  /** Runs statements in one session. Each commits by itself, unless one of them is a BEGIN. */
  public void execute(String... statements) {
    try (Connection connection = connect();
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

  /** The result as the driver prints it, with times in UTC whatever the server's zone. */
  public List<List<@Nullable String>> rows(String sql, @Nullable Object... parameters) {
    try (Connection connection = connect()) {
      return new Sql(connection)
          .list(
              sql,
              result -> {
                List<@Nullable String> row = new ArrayList<>();
                for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
                  row.add(result.getString(column));
                }
                return row;
              },
              parameters);
    } catch (SQLException e) {
      throw new IllegalStateException(e.getMessage() + "\nin: " + sql, e);
    }
  }

  /** The one value of a result of one row and one column. */
  public @Nullable String value(String sql, @Nullable Object... parameters) {
    List<List<@Nullable String>> rows = rows(sql, parameters);
    if (rows.size() != 1 || rows.get(0).size() != 1) {
      throw new AssertionError("Expected one value, but got " + rows + " from " + sql);
    }
    return rows.get(0).get(0);
  }

  /** Ends the sessions that use the database, and drops it. The server must be up. */
  @Override
  public void close() {
    for (List<@Nullable String> session :
        new MySqlDatabase(server, "mysql")
            .rows("SELECT id FROM information_schema.processlist WHERE db = ?", name)) {
      server.kill(session.get(0));
    }
    server.execute("DROP DATABASE IF EXISTS " + name);
  }
}
