package io.tablestream.sql.internal.session;

import io.tablestream.internal.edit.Outcome;
import io.tablestream.internal.model.Column;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Where the result of a statement goes. A statement calls one of these methods once. */
public interface Output {
  /**
   * Takes the rows of a query, a SHOW or a DESC.
   *
   * @param rows values in the text form of {@link io.tablestream.internal.model.Values}. They may
   *     be more than memory holds, and the iterator throws if the query fails.
   */
  void rows(List<Column> columns, Iterator<List<@Nullable String>> rows);

  /** Takes rows that come as changes happen, so that none may be held back for later ones. */
  default void follow(List<Column> columns, Iterator<List<@Nullable String>> rows) {
    rows(columns, rows);
  }

  /** Takes the text that EXPLAIN gives. */
  void plan(String text);

  /**
   * Takes the result of a statement that has changed rows.
   *
   * @param tables each table that it wrote, in order, with what it did there
   * @param consumed how many changes its streams held, or null if it consumed no stream
   */
  void changed(List<Map.Entry<String, Outcome>> tables, @Nullable Long consumed);

  /** Takes the sentence that says what any other statement has done. */
  void done(String message);
}
