package io.tablestream.mysql.internal.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tablestream.TableName;
import io.tablestream.internal.support.Fatal;
import io.tablestream.internal.support.Names;
import io.tablestream.jdbc.internal.ProgressTables;
import io.tablestream.jdbc.internal.Sql;
import io.tablestream.mysql.internal.dialect.MySqlDialect;
import io.tablestream.mysql.internal.dialect.TargetCatalog;
import java.sql.SQLException;
import java.util.HexFormat;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The table of a CREATE TABLE AS. MySQL's DDL commits by itself, so the table is made under a
 * hidden name before the transaction that fills it, and the statement that renames it also commits
 * that transaction. If the server crashes between the two, the transaction's marker says what is to
 * become of the table, and the table's comment says its name.
 */
final class NewTable {
  private static final String MARKED = "new_";
  private static final String UNMARKED = "tmp_";

  private final MySqlDialect dialect;
  private final TableName hidden;

  /** Stands for the table, if there is one, of the transaction with this marker. */
  NewTable(MySqlDialect dialect, @Nullable String marker) {
    this.dialect = dialect;
    this.hidden =
        own(
            marker == null
                ? UNMARKED + Names.digest(UUID.randomUUID().toString())
                : MARKED + Names.digest(marker));
  }

  private static TableName own(String name) {
    return new TableName(ProgressTables.SCHEMA, name);
  }

  TableName hidden() {
    return hidden;
  }

  /** Runs work while nobody else touches the table. */
  <T> T locked(Sql sql, Sql.Work<T> work) throws SQLException {
    return dialect.locked(sql, hidden.toString(), work);
  }

  void create(Sql sql, TableName name, String columns) throws SQLException {
    for (String other : dialect.tables(sql, ProgressTables.SCHEMA)) {
      if (other.startsWith(UNMARKED) && !dialect.isLocked(sql, own(other).toString())) {
        sql.execute(
            "DROP TABLE IF EXISTS " + dialect.name(sql, own(other))); // Its statement has died.
      }
    }
    requireFree(sql, name);
    dialect.createSchema(sql, name.schema());
    sql.execute(
        "CREATE TABLE %s (%s) %s COMMENT '%s %s'"
            .formatted(
                dialect.name(sql, hidden),
                columns,
                MySqlDialect.OPTIONS,
                hex(name.schema()),
                hex(name.table())));
  }

  static void requireFree(Sql sql, TableName name) throws SQLException {
    if (TargetCatalog.engine(sql, name) != null) {
      throw new Fatal("The table " + name + " already exists.", "Drop it, or choose another name.");
    }
  }

  /** Commits the transaction, and gives the table its name. */
  void unveil(Sql sql, TableName name) throws SQLException {
    sql.execute(
        "ALTER TABLE %s RENAME TO %s, COMMENT ''"
            .formatted(dialect.name(sql, hidden), Sql.quote(name)));
  }

  void drop(Sql sql) throws SQLException {
    sql.execute("DROP TABLE IF EXISTS " + dialect.name(sql, hidden));
  }

  /** Ends what a transaction has left undone, if anything. */
  void settle(Sql sql, boolean committed) throws SQLException {
    TableName stored = dialect.stored(hidden);
    for (String comment :
        sql.texts(
            "SELECT table_comment FROM information_schema.tables WHERE table_schema = ? AND table_name = ?",
            stored.schema(),
            stored.table())) {
      String[] parts = comment.split(" ", -1);
      TableName name = new TableName(unhex(parts[0]), unhex(parts[1]));
      if (!committed) {
        drop(sql);
      } else if (TargetCatalog.engine(sql, name) == null) {
        unveil(sql, name);
      } else {
        throw new Fatal(
            "A CREATE TABLE AS has consumed a stream, and its rows wait in %s, since another table has taken the name %s."
                .formatted(stored, name),
            "Rename or drop that other table, and run the statement again.");
      }
    }
  }

  private static String hex(String name) {
    return HexFormat.of().formatHex(name.getBytes(UTF_8));
  }

  private static String unhex(String hex) {
    return new String(HexFormat.of().parseHex(hex), UTF_8);
  }
}
