package io.tablestream.internal.spi;

import io.tablestream.TableName;
import io.tablestream.internal.model.Commit;
import io.tablestream.internal.model.LoadRows;
import io.tablestream.internal.model.Selection;
import io.tablestream.internal.model.Table;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A source that is nothing but a log of messages. A table of it is a {@link Topic}, or a topic's
 * {@link DeadLetters}. It is never loaded: it starts empty, at an early place in the log.
 */
public interface MessageSource extends Source {
  /**
   * What is known of a topic's columns before any message is read.
   *
   * @param declared what a user has declared
   * @param shape as the last run has read it
   * @param copy gives the target's table for it, or null if there is none
   */
  record Prior(
      Selection.@Nullable Declared declared,
      @Nullable String shape,
      Supplier<@Nullable Table> copy) {}

  /** Says what {@link #survey} may assume. */
  void assume(Function<TableName, Prior> priors);

  /** Returns how a surveyed topic is read. */
  Topic topic(TableName name);

  /**
   * Returns the place from which to read the surveyed topics. Reads only.
   *
   * @param following those that go on from {@code place}
   * @param late those that start at a time, or for want of one now. The others start at their
   *     beginning.
   */
  String start(String place, Set<TableName> following, Set<TableName> late, @Nullable Instant time);

  /**
   * Returns why deletes after a place may be gone, which no offset would show; or null.
   *
   * @param lastRead when the topics were last read
   */
  @Nullable String lapse(String place, Set<TableName> following, Instant lastRead);

  @Override
  default void surveySnapshot(String slot, Findings findings) {}

  @Override
  default Snapshot snapshot(String slot, List<Table> tables, boolean anew) {
    throw new IllegalStateException("A topic has no snapshot");
  }

  @Override
  default void read(Table table, Range range, Commit snapshot, Consumer<LoadRows> out) {
    throw new IllegalStateException("A topic has no snapshot");
  }
}
