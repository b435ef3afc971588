package io.tablestream.sql.internal.catalog;

/** What a query does with a TRUNCATE in a stream's range. The names are stored in the catalog. */
public enum OnTruncate {
  FAIL,
  IGNORE,
  /** Gives one row of the type {@code TRUNCATE}. */
  EMIT
}
