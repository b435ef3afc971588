package io.tablestream.internal.model;

import io.tablestream.TableName;
import java.io.Serializable;
import java.util.List;

/**
 * A source table, and how its rows travel.
 *
 * @param key the indexes of the columns that identify a row; none if there are none
 * @param deferrable whether two rows may share a key in the middle of a transaction
 * @param product the kind of database that it stands in
 * @param version that database's major version
 * @param binary whether values are in the source's binary form rather than in its text form
 */
public record Table(
    TableName name,
    List<Column> columns,
    List<Integer> key,
    boolean deferrable,
    String product,
    int version,
    boolean binary)
    implements Serializable {

  /** Returns whether changes can be netted by key. If not, the table is a multiset of rows. */
  public boolean isKeyed() {
    return !key.isEmpty() && !deferrable;
  }

  public List<String> keyNames() {
    return key.stream().map(index -> columns.get(index).name()).toList();
  }

  /** Returns a column's index, or -1. */
  public int indexOf(String column) {
    for (int i = 0; i < columns.size(); i++) {
      if (columns.get(i).name().equals(column)) {
        return i;
      }
    }
    return -1;
  }

  public Table inText() {
    return new Table(name, columns, key, deferrable, product, version, false);
  }

  public Table inBinary() {
    return new Table(name, columns, key, deferrable, product, version, true);
  }
}
