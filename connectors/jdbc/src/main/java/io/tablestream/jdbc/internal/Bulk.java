package io.tablestream.jdbc.internal;

import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** A database's fastest way to add rows. Closing it before {@link #finish} gives the rows up. */
public interface Bulk extends AutoCloseable {
  /** Adds whole rows as they travelled, if that needs no look at them; else returns false. */
  default boolean addAll(byte[] rows) throws SQLException {
    return false;
  }

  void beginRow() throws SQLException;

  /**
   * Adds all fields of a row that lacks none, if that needs no look at them; else returns false.
   */
  default boolean addFields(byte[] row) throws SQLException {
    return false;
  }

  void add(long number) throws SQLException;

  void add(@Nullable String text) throws SQLException;

  /**
   * Adds a field that has a value.
   *
   * @return false, with nothing added, if the column cannot hold it exactly
   */
  boolean add(TargetColumn column, byte[] rows, int field) throws SQLException;

  /**
   * Returns a sentence on why the last value was refused, if its column's type does not show it.
   */
  default String whyRefused() {
    return "";
  }

  void endRow() throws SQLException;

  void finish() throws SQLException;

  @Override
  void close() throws SQLException;
}
