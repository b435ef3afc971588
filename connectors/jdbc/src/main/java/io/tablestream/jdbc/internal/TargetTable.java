package io.tablestream.jdbc.internal;

import io.tablestream.TableName;
import java.util.List;
import java.util.Set;

/**
 * A table of the target, as it is or as we would create it.
 *
 * @param uniques the columns of each unique key; none for one that is partial or on expressions
 * @param parents the tables that its foreign keys point to
 * @param children the tables whose foreign keys point to it
 * @param hasHeirs whether other tables, which are not its partitions, inherit from it
 */
public record TargetTable(
    TableName name,
    List<TargetColumn> columns,
    List<Set<String>> uniques,
    Set<TableName> parents,
    Set<TableName> children,
    boolean hasTriggers,
    boolean hasHeirs) {

  /** Returns the table's name for a statement that must not reach the rows of its heirs. */
  public String ownRows(String quoted) {
    return hasHeirs ? "ONLY " + quoted : quoted;
  }

  /** Returns it with other columns and keys. */
  public TargetTable with(List<TargetColumn> otherColumns, List<Set<String>> otherUniques) {
    return new TargetTable(
        name, otherColumns, otherUniques, parents, children, hasTriggers, hasHeirs);
  }

  public boolean hasForeignKeys() {
    return !parents.isEmpty() || !children.isEmpty();
  }
}
