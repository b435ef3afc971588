package io.tablestream.internal.spi;

import io.tablestream.TableName;
import io.tablestream.internal.model.Table;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What a target remembers of loads from one attempt to the next. */
public interface Loads {
  /**
   * A table whose every range was read, and which is not visible yet.
   *
   * @param attempt the attempt whose load table has the rows
   * @param place see {@link Snapshot}, as for {@code version} and {@code shape}
   * @param selection stands for whatever else decides which values the source has emitted
   */
  record Finished(
      long attempt, String place, long version, String shape, LoadCount count, String selection) {}

  /** Why a table is to be loaded though no run says so. The names are stored in the target. */
  enum Reason {
    /** A user has asked for it, and no attempt has begun to. */
    ASKED,
    /** A user has asked a job that cannot load a table twice. */
    REFUSED,
    /** It has left the replication, and its copy lacks the changes since. */
    LEFT
  }

  /** Notes that a table is read. Its last rows may still be on their way to the target. */
  void finish(Run run, Table table, Finished load);

  /** Returns the loads that the target holds in full, and as this run would write them. */
  Map<TableName, Finished> finished(Run run, List<Table> tables);

  /** Makes {@link Target#prepare} keep these loads for an attempt. It removes all others. */
  void keep(Run run, long attempt, Set<TableName> tables);

  /** Keeps later attempts from relying on a table's load. */
  void forget(Run run, TableName table);

  /** Returns the tables of a replication for which a reason holds. Reads only. */
  Set<TableName> tables(String name, Reason reason);

  /** Returns those of them that have the same copy in this run. Reads only. */
  Set<TableName> due(Run run, Reason reason);

  /** Gives tables a reason. It is no part of progress, so no fence guards it. */
  void note(String name, Set<TableName> tables, Reason reason);
}
