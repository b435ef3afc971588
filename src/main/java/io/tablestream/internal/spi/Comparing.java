package io.tablestream.internal.spi;

import io.tablestream.TableName;
import io.tablestream.internal.edit.Edit;
import io.tablestream.internal.edit.Input;
import io.tablestream.internal.model.Column;
import io.tablestream.internal.model.Table;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What a database does for a comparison, beside giving all its rows: it sums up ranges of them, so
 * that only those which differ need travel, and it mends them. A snapshot is a token of {@link
 * Store#snapshot} or {@link History#pin}.
 */
public interface Comparing {
  /** Returns the tables that hold rows of their own: no view, and no partition. */
  List<TableName> baseTables();

  /** Returns the progress of all replications into this database, as a snapshot shows it. */
  List<Progress> progress(String snapshot);

  /**
   * Runs work during which an empty snapshot shows this thread one state. A database that has real
   * snapshots need do nothing for that.
   */
  void steadily(Runnable work);

  /** Returns the least and the greatest value of a column of whole numbers; none if it has none. */
  List<Long> bounds(Table table, Column column, String snapshot);

  /**
   * The rows of one range, summed up.
   *
   * @param sum of the rows' hashes, modulo 2^64. Unlike an XOR, it counts equal rows.
   * @param keys how many different keys they have, or at most that; if not asked for, {@code rows}
   */
  record Digest(long rows, long sum, long keys) {}

  /** Cuts ranges into narrower ones, and returns the digest of each that has rows, by its index. */
  Map<Long, Digest> digest(Operand rows, Ranges within, long width, String snapshot);

  /** Gives the rows of some ranges, or with null of all, as {@link Store#scan} does. */
  void fetch(Operand rows, @Nullable Ranges within, String snapshot, Consumer<byte[]> out);

  /**
   * What binds a table's rows beside their key.
   *
   * @param parents the tables that its foreign keys point to
   * @param hasChildren whether any foreign key points to it
   * @param uniques the columns of each of its unique keys
   */
  record Ties(Set<TableName> parents, boolean hasChildren, List<Set<String>> uniques) {}

  Ties ties(TableName table);

  /**
   * Makes edits in one transaction, during which some replications cannot commit.
   *
   * @param asReplica whether to fire no foreign key or trigger, where a replication fires none
   * @param locked hears the progress of all replications once those stand still, and before any
   *     input is read
   */
  void mend(
      List<Edit> edits,
      List<Input> inputs,
      Set<String> replications,
      boolean asReplica,
      Consumer<List<Progress>> locked);
}
