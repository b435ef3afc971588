package io.tablestream.sql.internal.catalog;

/** Which of a table's changes a stream returns. The names are stored in the catalog. */
public enum Mode {
  /** The net difference between two states. */
  STANDARD,
  /** Every inserted row, as it was inserted. */
  APPEND_ONLY,
  /** Every change. */
  CHANGELOG
}
