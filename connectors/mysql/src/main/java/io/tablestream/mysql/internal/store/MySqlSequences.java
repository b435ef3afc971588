package io.tablestream.mysql.internal.store;

import io.tablestream.TableName;
import io.tablestream.jdbc.internal.Database;
import io.tablestream.jdbc.internal.Dialect;
import io.tablestream.jdbc.internal.Sql;
import io.tablestream.jdbc.internal.store.JdbcSequences;
import java.math.BigInteger;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/** MySQL's AUTO_INCREMENT, of which a table has one at most. */
final class MySqlSequences extends JdbcSequences {
  private static final String NUMBERED =
      """
      SELECT c.column_name, coalesce(t.auto_increment, 1)
      FROM information_schema.columns c, information_schema.tables t
      WHERE c.table_schema = ? AND c.table_name = ? AND t.table_schema = ? AND t.table_name = ?
        AND c.extra LIKE '%auto_increment%'
      """;

  /** MODIFY drops what it does not repeat, so this gives the column's whole definition. */
  private static final String PLAIN =
      """
      SELECT concat(c.column_type, ' NOT NULL AUTO_INCREMENT COMMENT ', quote(c.column_comment))
      FROM information_schema.columns c
      WHERE c.table_schema = ? AND c.table_name = ? AND c.column_name = ?
        AND c.data_type LIKE '%int' AND c.data_type NOT LIKE '%point' AND c.is_nullable = 'NO'
        AND c.column_default IS NULL AND c.extra = ''
        AND EXISTS (SELECT 1 FROM information_schema.statistics s
          WHERE s.table_schema = c.table_schema AND s.table_name = c.table_name
            AND s.column_name = c.column_name AND s.seq_in_index = 1)
      """;

  MySqlSequences(Database database, Dialect dialect) {
    super(database, dialect);
  }

  @Override
  public List<Numbered> numbered(Collection<TableName> tables) {
    return database.read(
        "read the AUTO_INCREMENT columns",
        sql -> {
          List<Numbered> found = new ArrayList<>();
          for (TableName table : tables) {
            found.addAll(numbered(sql, table));
          }
          return found;
        });
  }

  private static List<Numbered> numbered(Sql sql, TableName table) throws SQLException {
    return sql.list(
        NUMBERED,
        row ->
            new Numbered(
                table, row.getString(1), new Sequence(table, new BigInteger(row.getString(2)), 1)),
        table.schema(),
        table.table(),
        table.schema(),
        table.table());
  }

  /** It copies the table. A row whose value is 0 keeps it, by the session's mode. */
  @Override
  public boolean number(TableName table, String column, Sequence like) {
    return database.call(
        "give %s.%s an AUTO_INCREMENT".formatted(table, column),
        sql -> {
          List<String> definition = sql.texts(PLAIN, table.schema(), table.table(), column);
          if (like.step() != 1 || definition.isEmpty() || !numbered(sql, table).isEmpty()) {
            return false;
          }
          alter(sql, table, "MODIFY %s %s".formatted(Sql.quote(column), definition.get(0)));
          return true;
        });
  }

  @Override
  public void advance(Sequence sequence, BigInteger next) {
    database.run(
        "set the AUTO_INCREMENT of " + sequence.name(),
        sql -> alter(sql, sequence.name(), "AUTO_INCREMENT = " + next));
  }

  /** While it waits for a reader, all later readers wait for it. */
  private static void alter(Sql sql, TableName table, String how) throws SQLException {
    sql.execute("SET lock_wait_timeout = 10");
    sql.execute("ALTER TABLE %s %s".formatted(Sql.quote(table), how));
  }
}
