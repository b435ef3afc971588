package io.tablestream.deploy.internal.print;

import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes the rows of one query, and holds no more than a bounded number of them. */
interface RowWriter {
  void row(List<@Nullable String> values) throws IOException;

  /**
   * Writes what is held back.
   *
   * @param whole false if the query has failed
   */
  default void end(boolean whole) throws IOException {}

  /** Writes what is held back, though more rows may come. */
  default void release() throws IOException {}
}
