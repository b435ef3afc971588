package io.tablestream.testkit.contract;

import io.tablestream.Change;
import io.tablestream.TableName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An empty source database of one test. It speaks no SQL, since not every source does. */
public interface SourceFixture extends AutoCloseable {
  String address();

  /** Creates a table with an integer key {@code id} and a text {@code v}, that logs old rows. */
  TableName create(String table);

  /** Returns the word that a table was created with. */
  default String shortName(TableName table) {
    return table.table();
  }

  /** Returns the columns that such a table is read as. The first is its key. */
  default List<String> columns() {
    return List.of("id", "v");
  }

  /** Returns the text of {@code v} in a change. */
  default @Nullable String value(Change change) {
    return change.getText("v");
  }

  /** Returns whether the database has a TRUNCATE. If not, {@link #truncate} deletes each row. */
  default boolean canTruncate() {
    return true;
  }

  /** Starts a transaction in a session of its own. */
  Transaction begin();

  void truncate(TableName table);

  /** Returns how many positions the database keeps for readers of its log. */
  int slots();

  /** Discards the log that a running job still needs. */
  void loseLog();

  @Override
  void close();

  /** Closing it before its commit rolls it back. */
  interface Transaction extends AutoCloseable {
    /** Inserts a row for each key from {@code first} to {@code last}. */
    void insert(TableName table, int first, int last, String value);

    void update(TableName table, int id, String value);

    void delete(TableName table, int id);

    /** Commits, and returns the database's id of the transaction. */
    long commit();

    @Override
    void close();
  }
}
