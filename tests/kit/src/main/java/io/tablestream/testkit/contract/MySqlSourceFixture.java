package io.tablestream.testkit.contract;

import static java.util.Objects.requireNonNull;

import io.tablestream.TableName;
import io.tablestream.jdbc.internal.Sql;
import io.tablestream.testkit.MySqlDatabase;
import io.tablestream.testkit.MySqlServer;
import java.sql.SQLException;
import java.util.List;
import java.util.UUID;
import org.apache.flink.util.IOUtils;
import org.awaitility.Awaitility;
import org.jspecify.annotations.Nullable;

/** A database on the shared MySQL server. */
public final class MySqlSourceFixture implements SourceFixture {
  private final MySqlDatabase database = MySqlServer.shared().newDatabase();

  @Override
  public String address() {
    return database.address();
  }

  @Override
  public TableName create(String table) {
    database.execute("CREATE TABLE %s (id int PRIMARY KEY, v text)".formatted(Sql.quote(table)));
    return new TableName(database.name(), table);
  }

  @Override
  public Transaction begin() {
    try {
      Session session = new Session(new Sql(database.connect()));
      session.run("SET cte_max_recursion_depth = 1000000, autocommit = 0");
      return session;
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  public void truncate(TableName table) {
    database.execute("TRUNCATE " + Sql.quote(table));
  }

  @Override
  public int slots() {
    return 0;
  }

  /** A running job has read all that a purge could take. So the server is told of a lost one. */
  @Override
  public void loseLog() {
    database.execute("SET GLOBAL gtid_purged = '+" + UUID.randomUUID() + ":1'");
    for (List<@Nullable String> reader :
        database.rows(
            "SELECT id FROM information_schema.processlist WHERE command LIKE 'Binlog Dump%'")) {
      database.server().kill(requireNonNull(reader.get(0)));
    }
    Awaitility.await("the end of the job's connection")
        .until(
            () ->
                database
                    .rows("SELECT id FROM information_schema.processlist WHERE command = 'Killed'")
                    .isEmpty());
  }

  @Override
  public void close() {
    database.close();
  }

  private record Session(Sql sql) implements Transaction {
    @Override
    public void insert(TableName table, int first, int last, String value) {
      run(
          """
          INSERT INTO %s
          WITH RECURSIVE s (n) AS (SELECT ? UNION ALL SELECT n + 1 FROM s WHERE n < ?)
          SELECT n, ? FROM s
          """
              .formatted(Sql.quote(table)),
          first,
          last,
          value);
    }

    @Override
    public void update(TableName table, int id, String value) {
      run("UPDATE " + Sql.quote(table) + " SET v = ? WHERE id = ?", value, id);
    }

    @Override
    public void delete(TableName table, int id) {
      run("DELETE FROM " + Sql.quote(table) + " WHERE id = ?", id);
    }

    private void run(String text, Object... values) {
      try {
        sql.update(text, values);
      } catch (SQLException e) {
        throw new IllegalStateException(e);
      }
    }

    /** Nobody else writes to the server, so the last of its own GTIDs is this transaction's. */
    @Override
    public long commit() {
      try {
        sql.execute("COMMIT");
        return Long.parseLong(
            sql.text(
                """
                SELECT regexp_substr(regexp_substr(@@global.gtid_executed,
                  concat(@@server_uuid, ':[0-9-]+')), '[0-9]+$')
                """));
      } catch (SQLException e) {
        throw new IllegalStateException(e);
      }
    }

    @Override
    public void close() {
      IOUtils.closeQuietly(sql.connection());
    }
  }
}
