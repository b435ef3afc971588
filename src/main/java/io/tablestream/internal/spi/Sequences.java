package io.tablestream.internal.spi;

import io.tablestream.TableName;
import java.math.BigInteger;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What numbers a database's rows: sequences, identity columns and AUTO_INCREMENT. */
public interface Sequences {
  /**
   * One of them.
   *
   * @param name of the sequence; where there is none, of the table
   * @param next the value that it gives next; null if the user may not read that
   * @param step negative if it counts down
   */
  record Sequence(TableName name, @Nullable BigInteger next, long step) {}

  /** A column that gets its values from a sequence. */
  record Numbered(TableName table, String column, Sequence sequence) {}

  /** Returns such columns of these tables. Reads only. */
  List<Numbered> numbered(Collection<TableName> tables);

  /** Returns the sequences that no column owns. Reads only. */
  default List<Sequence> unowned() {
    return List.of();
  }

  /** Returns a column's value that lies furthest in a sequence's direction, or null. Reads only. */
  @Nullable BigInteger furthest(Numbered column);

  /**
   * Gives a column a sequence of its own, which values that are given still override.
   *
   * @param like gives its step; it may have yet to be advanced
   * @return false, with nothing changed, if it has a default or cannot be numbered
   */
  boolean number(TableName table, String column, Sequence like);

  /** Moves a sequence on by a whole number of steps, so that it gives this value next. */
  void advance(Sequence sequence, BigInteger next);
}
