package io.tablestream.jdbc.internal;

import io.tablestream.internal.support.Address;
import java.sql.SQLException;

/** A database that holds a stream catalog, and the locks of all who use that catalog. */
public interface CatalogHost {
  /** A connector whose databases can hold a catalog that a team shares. */
  interface Provider {
    CatalogHost catalogHost(Address address);
  }

  /** Returns the connection, on which a table that is named without a schema is one of ours. */
  Database database();

  /** Takes a lock unless that means waiting. It lasts until it is given up or the process ends. */
  boolean tryLock(long key, boolean shared);

  void unlock(long key, boolean shared);

  /** Makes room for our tables, and keeps others from creating them until the transaction ends. */
  void beginCreating(Sql sql) throws SQLException;

  boolean hasTable(Sql sql, String table) throws SQLException;
}
