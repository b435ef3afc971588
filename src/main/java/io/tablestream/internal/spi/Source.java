package io.tablestream.internal.spi;

import io.tablestream.TableName;
import io.tablestream.internal.model.Commit;
import io.tablestream.internal.model.LoadRows;
import io.tablestream.internal.model.Selection;
import io.tablestream.internal.model.Table;
import io.tablestream.internal.model.TablePattern;
import io.tablestream.internal.support.Fatal;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A connection to a database whose changes we read. A <em>slot</em> names what the database keeps
 * for one replication. A <em>shape</em> is the source's own record of a table's catalog entries,
 * kept with progress so that changes which the log does not show are noticed.
 */
public interface Source extends AutoCloseable {
  /** Returns what tells this database from others. It outlasts a restart and a failover. */
  String identity();

  /** Returns whether this is the database that had an identity, or has taken over from it. */
  default boolean succeeds(String identity) {
    return identity().equals(identity);
  }

  /** Returns what tells this running database from all others, copies of it too. */
  String instance();

  /** Returns the schema of a table that is named without one. */
  String defaultSchema();

  /** Returns the selected tables, and finds all that keeps them from being read. Reads only. */
  List<Table> survey(Selection selection, String slot, Findings findings);

  /**
   * Returns the names of the tables that {@link #survey} would look at, at little cost; or null if
   * a running job is not to look for new ones. Reads only.
   */
  default @Nullable List<TableName> names(Selection selection) {
    return null;
  }

  /** Like {@link #survey}, for tables that are to join those of the slot. */
  default List<Table> surveyAdded(List<TableName> tables, String slot, Findings findings) {
    List<TablePattern> exact = tables.stream().map(TablePattern::exactly).toList();
    return survey(new Selection(exact, List.of()), slot, findings);
  }

  /** Returns what would make the log hold a table's whole old rows, or null if it does. */
  default @Nullable String toLogOldRows(TableName table) {
    return null;
  }

  /** Finds what keeps a snapshot from being taken beside a slot that goes on. Reads only. */
  void surveySnapshot(String slot, Findings findings);

  /** Returns why the log cannot be read from a place, or null if it can. Reads only. */
  @Nullable String gap(String slot, String place);

  /** Returns those tables that have changed since their shapes were taken. Reads only. */
  List<Doubt> doubts(String slot, Map<TableName, String> shapes);

  /**
   * Says how those tables have been altered whose definitions are not their shapes'. A source that
   * cannot tell leaves the table out, and its doubt stands. Reads only.
   *
   * @param place the position. The shape of a table that awaits a load may be from before it.
   */
  default Map<TableName, Altered> altered(
      String slot, String place, Map<TableName, String> shapes) {
    return Map.of();
  }

  /**
   * Takes the slot for this connection.
   *
   * @param mayTakeOver whether to end the connections of a run that still has it. It is asked just
   *     before each such step and once the slot is ours, and throws if a newer run has begun.
   */
  void acquire(String slot, BooleanSupplier mayTakeOver);

  /** Makes the slot that this connection goes on to make and read end with it. */
  void holdTemporarily();

  /** Makes the log show exactly these tables, and returns the shapes that they have now. */
  Map<TableName, String> publish(String slot, List<Table> tables);

  /** Makes the slot unless it is there, and returns the place from which it holds the log. */
  String attach(String slot);

  /** Returns the place just before the first commit after a time. Reads only. */
  default String placeAt(Instant time) {
    throw new Fatal(
        "The source keeps no log from before a replication's first run, so it cannot start at a time.",
        "Use --start initial or --start latest.");
  }

  /**
   * Returns whether other connections can read this one's snapshots. If not, this one is asked for
   * all ranges, in their order.
   */
  default boolean sharesSnapshots() {
    return true;
  }

  /** Says how many readers the user wants for a snapshot that is not shared. */
  default void readWith(int readers) {}

  /**
   * Takes a snapshot of some tables.
   *
   * @param anew whether to start the slot afresh at the snapshot, since no table needs older log
   */
  Snapshot snapshot(String slot, List<Table> tables, boolean anew);

  /** Reads one range of a snapshot, which another connection holds open, in blocks of rows. */
  void read(Table table, Range range, Commit snapshot, Consumer<LoadRows> out);

  /** Returns a place that lies after every commit made so far. */
  String now();

  Log log(Log.Request request);

  /** Lets go of the log before a place, when no {@link Log} is open. */
  void release(String slot, String place);

  /** Removes the slot and all that goes with it, and returns whether there was any. */
  boolean drop(String slot);

  @Override
  void close();
}
