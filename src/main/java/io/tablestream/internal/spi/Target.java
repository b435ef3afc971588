package io.tablestream.internal.spi;

import io.tablestream.TableName;
import io.tablestream.internal.model.Advance;
import io.tablestream.internal.model.Redefinition;
import io.tablestream.internal.model.Table;
import io.tablestream.internal.support.Fatal;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A connection to a database that we apply changes to. A method that takes a {@link Run} and writes
 * progress first checks the fence.
 */
public interface Target extends AutoCloseable {
  /** Returns what tells this database from others, in every run. */
  String identity();

  /** Returns the same as {@link Source#instance} would. */
  String instance();

  /** Returns the progress of all replications. Reads only. */
  List<Progress> progress();

  default @Nullable Progress progress(String name) {
    return progress().stream().filter(each -> each.name().equals(name)).findAny().orElse(null);
  }

  /**
   * How the target suits a run's tables.
   *
   * @param missing the source tables that have no target table yet
   * @param binary whether it takes every value in the source's binary form
   * @param adaptable the source tables whose targets a load brings in line with new columns, and of
   *     which it loses nothing
   */
  record Fit(Set<TableName> missing, boolean binary, Set<TableName> adaptable) {
    public Fit(Set<TableName> missing, boolean binary) {
      this(missing, binary, Set.of());
    }
  }

  /**
   * Finds all that keeps the tables from being written. Reads only.
   *
   * @param mustBeEmpty the tables whose rows, if the target holds any, are not ours to replace
   * @param replaced the tables whose rows a load will replace
   * @param redefined the tables' schema changes. Those that it follows are among {@link
   *     Fit#adaptable}; the other tables are loaded again.
   */
  Fit fit(
      Run run,
      List<Table> tables,
      Set<TableName> mustBeEmpty,
      Set<TableName> replaced,
      List<Redefinition> redefined,
      Findings findings);

  /** Returns the last committed shapes of the tables that have lost theirs to a load. */
  default Map<TableName, String> lastShapes(String name) {
    return Map.of();
  }

  /** Raises the fence for this run, unless it has already. Waits for a commit under way. */
  Progress claim(Run run);

  /** Starts an attempt. From now on no earlier one can commit. */
  Progress begin(Run run);

  /**
   * Makes an empty stage for each table and a load table for some, and removes all others. A
   * redefined table stays as it is until the first commit of this attempt that holds its shape,
   * which alters it and applies its load and stage.
   */
  void prepare(
      Run run,
      long attempt,
      List<Table> tables,
      Set<TableName> loading,
      List<Redefinition> redefined);

  /**
   * Adds a table to a prepared attempt, as {@link #prepare} would have. It may be one that is there
   * under another definition, if no change of it has been staged.
   */
  default void admit(Run run, long attempt, Table table, boolean loading) {
    throw new Fatal(
        "This target must know its tables before the job starts, and %s is new to it."
            .formatted(table.name()),
        "Write to a database, or declare the tables in Flink SQL.");
  }

  /** Returns what it remembers of loads, or null if every load starts over. */
  default @Nullable Loads loads() {
    return null;
  }

  /** Notes that a table must be loaded again. */
  void doubt(Run run, TableName table);

  void reportLoad(Run run, Map<TableName, LoadCount> counts);

  /**
   * Notes an error for {@code status}, unless that would mean waiting for a commit. One that ends a
   * job is not replaced by what other tasks meet as they stop.
   */
  void reportError(Run run, String message);

  Stages stages(Run run);

  /**
   * Applies a commit and moves progress in one transaction.
   *
   * @return false, with nothing changed, if it is of an earlier attempt or does not start where
   *     progress stands
   */
  boolean commit(Run run, Advance advance, List<Staged> staged);

  /** Returns the tables that a replication skips. Reads only. */
  Skipped skipped(String name);

  /** Sets them. They are only shown, so no fence guards them. */
  void setSkipped(String name, Skipped skipped);

  /** Returns the limits of a replication's lag. Reads only. */
  Freshness freshness(String name);

  /** Sets them. They are no part of progress, so no fence guards them. */
  void setFreshness(String name, Freshness limits);

  /** Returns the last pulse of each kind, which may be an earlier run's. Reads only. */
  List<Pulse> pulses(String name);

  /**
   * Keeps a pulse in place of the last of its kind. It waits for no commit.
   *
   * @return false, with nothing written, unless the pulse's run holds the fence
   */
  boolean setPulse(String name, Pulse pulse);

  /** Removes a replication's progress, stages, limits and pulses. */
  void drop(String name);

  @Override
  void close();
}
