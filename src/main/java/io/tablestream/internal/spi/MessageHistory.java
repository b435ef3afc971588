package io.tablestream.internal.spi;

import io.tablestream.TableName;
import io.tablestream.internal.model.Commit;
import io.tablestream.internal.model.RowChange;
import io.tablestream.internal.model.Table;
import io.tablestream.internal.support.Fatal;
import java.util.Set;
import java.util.function.Consumer;

/**
 * The history of a {@link MessageSource}. A stream's shape is a {@link Topic}, and its place is in
 * that topic alone. {@link #read} gives a topic's rows with all metadata, and as rows of its {@link
 * DeadLetters} the messages that it passes over.
 */
public interface MessageHistory extends History {
  /** Returns how many unreadable messages were passed over on the way to a place. */
  long skipped(String place);

  /**
   * Completes a declaration from the topic's messages, and returns the cursor at the earliest.
   *
   * @param partitions with how many to create the topic if it is missing; 0 to refuse that
   */
  Cursor declare(TableName name, Topic declared, int partitions);

  /** Returns a place with one partition moved to an offset, or throws if the topic has no such. */
  String seek(TableName name, String place, int partition, long offset);

  /**
   * Returns whether compaction, which leaves no {@link #gap}, may have removed a tombstone that a
   * reader has yet to read. Returns false if the user may not know.
   */
  boolean mayHaveLostDeletes(TableName name, Moment read);

  @Override
  default void track(TableName table, boolean on) {
    throw noTables();
  }

  @Override
  default Table survey(String slot, TableName table) {
    throw noTables();
  }

  @Override
  default Cursor follow(String slot, Table table, boolean followed) {
    throw noTables();
  }

  @Override
  default Cursor keepRows(String slot, Table table, String name) {
    throw noTables();
  }

  @Override
  default void readRows(Table table, String name, Moment kept, Consumer<RowChange> out) {
    throw noTables();
  }

  @Override
  default String placeBefore(Commit commit, String other) {
    throw noTables();
  }

  @Override
  default void followOnly(String slot, Set<TableName> tables) {}

  @Override
  default void dropRows(String name) {}

  @Override
  default void release(String slot, String place) {}

  private static Fatal noTables() {
    return new Fatal(
        "That location has topics, and no tables to track.",
        "Write CREATE STREAM s (columns) TOPIC = '...' TYPE = 'JSON'.");
  }
}
