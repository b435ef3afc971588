package io.tablestream.postgres.internal.source;

import io.tablestream.TableName;
import io.tablestream.internal.model.Table;
import io.tablestream.internal.support.Names;
import io.tablestream.postgres.internal.Attribute;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * A table as the source's catalog has it.
 *
 * @param root its own entry
 * @param leaves the relations that hold its rows: itself, or its partitions
 */
record SourceTable(Table table, List<Attribute> attributes, Relation root, List<Relation> leaves) {
  /**
   * A table or a partition.
   *
   * @param kind pg_class.relkind
   * @param fullIdentity whether the log holds its whole old rows
   * @param identity the columns that the log holds of old rows otherwise
   * @param guard the OID of its key's constraint, a colon, and its index's file; empty with no key
   * @param file its relfilenode, which a rewrite and a TRUNCATE change
   * @param toast the OID of its table of large values, or 0. A rewrite by ALTER TABLE changes it; a
   *     TRUNCATE and a VACUUM FULL do not.
   * @param link changes when it, or a parent of it, is detached and attached again
   * @param born whether it was created as a partition, and so was empty when it became one
   * @param published names its entry in our publication; empty if it has none. If it is published
   *     with its schema or database, its storage follows a '#'.
   */
  record Relation(
      long root,
      long oid,
      TableName name,
      String kind,
      boolean logged,
      boolean fullIdentity,
      List<String> identity,
      List<String> primaryKey,
      boolean deferrable,
      String guard,
      long file,
      long toast,
      Fields columns,
      String link,
      boolean born,
      String published) {}

  /**
   * The catalog rows of a relation's columns.
   *
   * @param stamps for each column that it has ever had, what changes with that row
   * @param order a digest of their names in their order
   * @param missing by name, the text of what rows hold that are older than the column
   */
  record Fields(List<String> stamps, String order, Map<String, String> missing) {
    /** Returns what changes with any of the rows. */
    String stamp() {
      return Names.digest(stamps.toString());
    }
  }

  /** Returns whether a leaf has its columns in the table's order. */
  boolean isAligned(Relation leaf) {
    return leaf.columns.order.equals(root.columns.order);
  }

  TableName name() {
    return table.name();
  }

  /** Returns whether the log tells which row of a leaf an update or a delete means. */
  boolean isIdentified(Relation leaf) {
    return leaf.fullIdentity()
        || (table.isKeyed() && Set.copyOf(leaf.identity()).equals(Set.copyOf(table.keyNames())));
  }

  /**
   * Returns what to put into the publication. A new partition has no replica identity but the
   * primary key, and if it were published without one, the application's own updates would fail.
   */
  List<Relation> toPublish() {
    return !root.primaryKey().isEmpty() && !root.deferrable() ? List.of(root) : leaves;
  }
}
