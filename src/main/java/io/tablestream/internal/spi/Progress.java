package io.tablestream.internal.spi;

import io.tablestream.TableName;
import io.tablestream.internal.model.Position;
import io.tablestream.internal.model.Times;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a target knows of one replication.
 *
 * @param source the source's identity
 * @param run the id of the run that holds the fence
 * @param attempt rises with every start and restart; only the latest attempt may commit
 * @param asOf a time of the source up to which the target holds every commit, in microseconds
 * @param updatedAt when a job last wrote this, in microseconds
 */
public record Progress(
    String name,
    String slot,
    String source,
    long fence,
    String run,
    long attempt,
    Position position,
    long asOf,
    long updatedAt,
    @Nullable String lastError,
    Map<TableName, OfTable> tables) {

  /**
   * Returns for how many seconds the target has not been known to hold every commit; null before
   * the first.
   */
  public @Nullable Double lag(Instant now) {
    return asOf == 0
        ? null
        : Math.max(0, Duration.between(Times.instant(asOf), now).toMillis()) / 1000.0;
  }

  /**
   * What a target knows of one table.
   *
   * @param shape null if the table must be loaded before it can follow the log
   * @param loadedFence the fence of the run that last loaded it; 0 if none has
   * @param loadedRows the rows of its last load, or of the one under way
   * @param loadDone the weight of the ranges that the load has read
   * @param loadTotal the weight of all its ranges
   * @param changes how many changes were applied since
   * @param strategy its {@link Strategy#describe}; empty if it is nothing but a copy
   */
  public record OfTable(
      TableName target,
      @Nullable String shape,
      long loadedFence,
      long loadedRows,
      long loadDone,
      long loadTotal,
      long changes,
      String strategy) {
    /** Makes that of a copy. */
    public OfTable(
        TableName target,
        @Nullable String shape,
        long loadedFence,
        long loadedRows,
        long loadDone,
        long loadTotal,
        long changes) {
      this(target, shape, loadedFence, loadedRows, loadDone, loadTotal, changes, "");
    }
  }
}
