package io.tablestream.jdbc.internal.store;

import io.tablestream.internal.edit.Edit;
import io.tablestream.internal.edit.Outcome;
import io.tablestream.internal.model.Table;
import java.sql.SQLException;
import java.util.List;

/**
 * Changes a table's rows, for a database whose own UPDATE and DELETE will not do: they cannot join,
 * or their expressions see what the statement has already changed.
 */
public interface Actor {
  /**
   * One thing to do.
   *
   * @param rows what follows FROM in a query of the rows to do it for, in which the target has its
   *     alias and the values can be computed
   */
  record Act(Edit.Action action, List<Edit.Assignment> values, String rows) {}

  /** Does all acts, each as if on the table as it was before, and counts their rows. */
  Outcome act(Transaction transaction, Table table, String alias, List<Act> acts)
      throws SQLException;

  /** Runs an UPDATE that has no source. */
  Outcome update(Transaction transaction, Edit.Update update) throws SQLException;

  Outcome delete(Transaction transaction, Edit.Delete delete) throws SQLException;

  /** Returns an expression that tells the rows of a table with no key apart, but for equal ones. */
  String image(Table table, String alias);
}
