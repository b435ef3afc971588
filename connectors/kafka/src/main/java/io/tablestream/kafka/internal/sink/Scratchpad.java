package io.tablestream.kafka.internal.sink;

import io.tablestream.internal.support.Fatal;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteConfig;

/**
 * The committer's temporary SQLite database, for what may not fit in memory. Its file has no name,
 * so it goes with the process, however that ends. All that it holds can be read again from Kafka.
 */
final class Scratchpad implements AutoCloseable {
  private static final int CACHE_KILOBYTES = 32 * 1024;

  /** Takes one row of a result. */
  interface Reader {
    void read(ResultSet row) throws SQLException;
  }

  private final Connection connection;
  private final Map<String, PreparedStatement> prepared = new HashMap<>();

  Scratchpad() {
    SQLiteConfig config = new SQLiteConfig();
    config.setTempStore(SQLiteConfig.TempStore.FILE);
    config.setSynchronous(SQLiteConfig.SynchronousMode.OFF);
    config.setCacheSize(-CACHE_KILOBYTES);
    config.setGetGeneratedKeys(false);
    try {
      connection = config.createConnection("jdbc:sqlite:");
      connection.setAutoCommit(false);
    } catch (SQLException e) {
      throw failed(e);
    }
  }

  void update(String sql, @Nullable Object... values) {
    try {
      bind(sql, values).executeUpdate();
    } catch (SQLException e) {
      throw failed(e);
    }
  }

  /** Gives each row of a query. The reader may use other statements meanwhile. */
  void query(String sql, Reader reader, Object... values) {
    try (ResultSet rows = bind(sql, values).executeQuery()) {
      while (rows.next()) {
        reader.read(rows);
      }
    } catch (SQLException e) {
      throw failed(e);
    }
  }

  /** Returns the one value of a query that gives one row. */
  long number(String sql, Object... values) {
    try (ResultSet row = bind(sql, values).executeQuery()) {
      row.next();
      return row.getLong(1);
    } catch (SQLException e) {
      throw failed(e);
    }
  }

  /** Returns the first value of a query, or null if it gives no row. */
  byte @Nullable [] bytes(String sql, Object... values) {
    try (ResultSet row = bind(sql, values).executeQuery()) {
      return row.next() ? row.getBytes(1) : null;
    } catch (SQLException e) {
      throw failed(e);
    }
  }

  private PreparedStatement bind(String sql, @Nullable Object... values) throws SQLException {
    PreparedStatement statement = prepared.get(sql);
    if (statement == null) {
      statement = connection.prepareStatement(sql);
      prepared.put(sql, statement);
    }
    for (int i = 0; i < values.length; i++) {
      statement.setObject(i + 1, values[i]);
    }
    return statement;
  }

  /** Keeps what was done since the last call of this or of {@link #undo}. */
  void keep() {
    try {
      connection.commit();
    } catch (SQLException e) {
      throw failed(e);
    }
  }

  void undo() {
    try {
      connection.rollback();
    } catch (SQLException e) {
      throw failed(e);
    }
  }

  private static Fatal failed(SQLException e) {
    return new Fatal(
        "The Kafka target cannot use its temporary file: " + e.getMessage(),
        "Give it room for the tables' rows, in the directory that SQLITE_TMPDIR names (by default"
            + " /var/tmp). Nothing is lost.",
        e);
  }

  @Override
  public void close() {
    try {
      connection.close();
    } catch (SQLException e) {
      throw failed(e);
    }
  }
}
