package io.tablestream.postgres.internal.dialect;

import io.tablestream.TableName;
import io.tablestream.jdbc.internal.Sql;
import java.sql.SQLException;
import java.util.List;

/**
 * Builds an empty table's indexes after its load, in the load's transaction. One sort is faster
 * than a descent for each row, and by far where the keys come in no order.
 */
final class LateIndexes {
  /** Below this the gain is not worth holding the table's readers up. */
  private static final long WORTH_IT = 100_000;

  /**
   * The indexes that their definitions surely bring back whole: B-trees that run no function of the
   * user's, that nothing depends on, and that have no comment, tablespace or other mark. An event
   * trigger might refuse or record the statements, and a publication would show rows with no key.
   */
  private static final String PLAIN =
      """
      SELECT CASE WHEN k.oid IS NULL THEN format('DROP INDEX %s', x.oid::regclass)
          ELSE format('ALTER TABLE %s DROP CONSTRAINT %I', t.oid::regclass, k.conname) END,
        pg_get_indexdef(x.oid) || CASE WHEN k.oid IS NULL THEN ''
          ELSE format('; ALTER TABLE %s ADD CONSTRAINT %I %s USING INDEX %I', t.oid::regclass,
            k.conname, CASE k.contype WHEN 'p' THEN 'PRIMARY KEY' ELSE 'UNIQUE' END, x.relname) END
      FROM pg_class t JOIN pg_index i ON i.indrelid = t.oid JOIN pg_class x ON x.oid = i.indexrelid
        LEFT JOIN pg_constraint k ON k.conindid = x.oid AND k.conrelid = t.oid AND k.contype <> 'f'
      WHERE t.oid = ?::regclass AND t.relkind = 'r' AND NOT t.relispartition
        AND NOT t.relhassubclass AND NOT t.relhastriggers AND NOT t.relhasrules
        AND pg_has_role(t.relowner, 'USAGE') AND has_schema_privilege(t.relnamespace, 'CREATE')
        AND pg_relation_size(t.oid) = 0
        AND i.indisvalid AND i.indimmediate AND i.indexprs IS NULL AND i.indpred IS NULL
        AND x.relam = (SELECT oid FROM pg_am WHERE amname = 'btree')
        AND current_setting('temp_file_limit') = '-1'
        AND NOT EXISTS (SELECT FROM pg_publication_tables
          WHERE schemaname::text = (SELECT nspname FROM pg_namespace WHERE oid = t.relnamespace)
            AND tablename = t.relname)
        AND NOT i.indisexclusion AND NOT i.indisclustered AND NOT i.indisreplident
        AND x.reltablespace = 0 AND current_setting('default_tablespace') = ''
        AND NOT EXISTS (SELECT FROM pg_description WHERE (classoid, objoid) IN
          (('pg_class'::regclass, x.oid), ('pg_constraint'::regclass, k.oid)))
        AND NOT EXISTS (SELECT FROM pg_depend WHERE deptype <> 'i' AND (refclassid, refobjid) IN
          (('pg_class'::regclass, x.oid), ('pg_constraint'::regclass, k.oid)))
        AND NOT EXISTS (SELECT FROM pg_depend
          WHERE classid = 'pg_class'::regclass AND objid = x.oid AND deptype = 'x')
        AND NOT EXISTS (SELECT FROM pg_event_trigger WHERE evtenabled <> 'D')
      ORDER BY x.oid
      """;

  private record Index(String drop, String create) {}

  private LateIndexes() {}

  static void fill(Sql sql, TableName table, long rows, Sql.Step insert) throws SQLException {
    List<Index> indexes =
        rows >= WORTH_IT && !plain(sql, table).isEmpty() && tryLock(sql, table)
            ? plain(sql, table)
            : List.of();
    for (Index index : indexes) {
      sql.execute(index.drop());
    }
    insert.run(sql);
    for (Index index : indexes) {
      sql.execute(index.create());
    }
  }

  private static List<Index> plain(Sql sql, TableName table) throws SQLException {
    return sql.list(PLAIN, row -> new Index(row.getString(1), row.getString(2)), Sql.quote(table));
  }

  /** It does not wait for a reader, which could itself be waiting for an earlier table. */
  private static boolean tryLock(Sql sql, TableName table) throws SQLException {
    try {
      sql.execute(
          "SAVEPOINT late; LOCK TABLE ONLY %s NOWAIT; RELEASE late".formatted(Sql.quote(table)));
      return true;
    } catch (SQLException e) {
      if (!"55P03".equals(e.getSQLState())) {
        throw e;
      }
      sql.execute("ROLLBACK TO late; RELEASE late");
      return false;
    }
  }
}
