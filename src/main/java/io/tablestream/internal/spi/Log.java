package io.tablestream.internal.spi;

import io.tablestream.TableName;
import io.tablestream.internal.model.RowChange;
import io.tablestream.internal.model.Table;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads a source's log in whole transactions. Its methods may throw {@link Doubt.Raised}. */
public interface Log extends AutoCloseable {
  /**
   * What to read.
   *
   * @param place where to start
   * @param loaded for each table that was just loaded, the version up to which the load holds it
   * @param oldRows whether an update that keeps its key needs an UPDATE_BEFORE
   * @param wake to call, from any thread, when there is something new to poll
   * @param lifting null for a reader that does not follow schema changes
   */
  record Request(
      String slot,
      String place,
      List<Table> tables,
      Map<TableName, String> shapes,
      Map<TableName, Long> loaded,
      boolean oldRows,
      Runnable wake,
      @Nullable Lifting lifting) {

    /** Makes that of a reader that does not follow schema changes. */
    public Request(
        String slot,
        String place,
        List<Table> tables,
        Map<TableName, String> shapes,
        Map<TableName, Long> loaded,
        boolean oldRows,
        Runnable wake) {
      this(slot, place, tables, shapes, loaded, oldRows, wake, null);
    }
  }

  /**
   * The tables whose older rows are emitted with the columns that they have now. Where the log does
   * not tell which column a value is of, it raises a doubt about the table's rows.
   *
   * @param former their shapes at the request's place; the request's own are the present ones
   * @param until a place after all their schema changes, if there are such tables
   */
  record Lifting(Map<TableName, String> former, String until) {}

  /**
   * Emits some whole transactions. It waits only in the middle of one. A call that starts before
   * the snapshot of the loaded tables emits nothing from after it.
   *
   * @return false if there was nothing to read
   */
  boolean poll(Consumer<RowChange> out);

  /** Returns the place after all that has been emitted. */
  String place();

  boolean hasReached(String place);

  /** Returns whether it has passed a beacon, a place of {@link Source#now}, since the last call. */
  boolean takeBeacon();

  /** Returns a time, in microseconds, up to which every commit has been emitted; 0 if unknown. */
  long asOf();

  /** Checks that no table has changed in a way that the log does not show. */
  void verify();

  /** Returns the shapes that have changed, harmlessly, since the last call. */
  Map<TableName, String> takeShapes();

  /** Lets the source discard its log before a place. Any thread may call it. */
  void release(String place);

  @Override
  void close();
}
