package io.tablestream.internal.spi;

import io.tablestream.TableName;
import io.tablestream.internal.edit.Edit;
import io.tablestream.internal.edit.Input;
import io.tablestream.internal.edit.Outcome;
import io.tablestream.internal.model.Table;
import java.time.ZoneId;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A connection to the tables of a location, as users' statements read and write them. */
public interface Store extends AutoCloseable {
  /** See {@link Target#identity}. */
  String identity();

  /** Sets the zone in which later edits read a time that names none. At first it is UTC. */
  void useZone(ZoneId zone);

  /** Returns the schema of a table that is named without one. */
  String defaultSchema();

  /** Returns the users' tables and views. Reads only, and creates no database. */
  List<TableName> tables();

  /** Describes a table or a view, or returns null if there is none. */
  @Nullable Table describe(TableName name);

  /**
   * Returns a token under which other connections see all tables as they are now, until this one is
   * closed. It is empty if the database has no such thing. This connection stays usable.
   */
  String snapshot();

  /**
   * Gives some columns of every row, in the text form of {@link
   * io.tablestream.internal.model.Rows}, in bounded memory.
   */
  void scan(Table table, List<Integer> columns, String snapshot, Consumer<byte[]> rows);

  /**
   * Like a whole scan, but leaves out what an index tells from the rows that meet all matches. It
   * may give other rows too, as where a collation takes different texts for equal.
   */
  default void scan(
      Table table,
      List<Integer> columns,
      List<Match> matches,
      String snapshot,
      Consumer<byte[]> rows) {
    scan(table, columns, snapshot, rows);
  }

  /**
   * Makes the edits, in order, in one transaction. An interrupt of the thread ends it.
   *
   * @param marker if not null, is stored in the same transaction, which fails if {@link #settle}
   *     has been asked of it
   * @return an outcome for each edit
   */
  List<Outcome> edit(List<Edit> edits, List<Input> inputs, @Nullable String marker);

  /**
   * Returns whether the transaction with this marker has committed. It waits for one under way, and
   * if it returns false, none ever will commit.
   */
  boolean settle(String marker);

  /** Removes the marker of a transaction that has committed, and of which nobody will ask again. */
  void forget(String marker);

  /** Returns what it does for a comparison, or null if it can only give all its rows. */
  default @Nullable Comparing comparing() {
    return null;
  }

  /** Returns what numbers its rows, or null if nothing does. */
  default @Nullable Sequences sequences() {
    return null;
  }

  @Override
  void close();
}
