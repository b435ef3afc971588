package io.tablestream.jdbc.internal;

import java.sql.SQLException;

/** The set-based statements that apply one table's stage, for each {@link Layout.Method}. */
public interface Applying {
  /** For a database that has MERGE, DISTINCT ON and hidden columns that tell rows apart. */
  Applying STANDARD =
      new Applying() {
        @Override
        public void merge(Sql sql, StageQuery query) throws SQLException {
          new KeyedApply(sql, query).merge();
        }

        @Override
        public void reinsert(Sql sql, StageQuery query) throws SQLException {
          new KeyedApply(sql, query).reinsert();
        }

        @Override
        public void complete(Sql sql, StageQuery query) throws SQLException {
          new KeyedApply(sql, query).resolveUnchanged(true);
        }

        @Override
        public void count(Sql sql, StageQuery query, boolean whole) throws SQLException {
          MultisetApply.apply(sql, query, whole);
        }
      };

  /** Makes each changed key's row its last staged one, and keeps the target's own columns. */
  void merge(Sql sql, StageQuery query) throws SQLException;

  /** Deletes the rows of all changed keys, and then inserts each key's last. */
  void reinsert(Sql sql, StageQuery query) throws SQLException;

  /** Gives the staged rows the large values that they lack, and leaves the target as it is. */
  void complete(Sql sql, StageQuery query) throws SQLException;

  /**
   * Counts equal rows up and down, and deletes or inserts so many.
   *
   * @param whole whether the table must hold every row that is removed
   */
  void count(Sql sql, StageQuery query, boolean whole) throws SQLException;
}
