package io.tablestream.internal.support;

import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * A named moment at which a test can act or fail. In the test's JVM, {@link #arm} sets the action.
 * In a child process, {@code -Dtablestream.halt-at=NAME[:N]} ends the JVM at the Nth pass as {@code
 * kill -9} would.
 */
public enum FailurePoint {
  /** A source that cannot share a snapshot has opened one of several. */
  SNAPSHOT_OPENED,
  /** The load's snapshot is taken, and no row of it is read. */
  SNAPSHOT_TAKEN,
  /** One range of a load has been emitted. */
  RANGE_READ,
  /** A writer has put a block of rows into a load table. */
  LOAD_WRITTEN,
  /** The source has emitted whole transactions, and not yet the position after them. */
  LOG_READ,
  /** A writer has put changes into a stage. */
  STAGE_WRITTEN,
  /** All writers' parts are joined; the checkpoint is not complete. */
  PARTS_JOINED,
  /** The checkpoint is complete; the target transaction has not begun. */
  BEFORE_COMMIT,
  /** The target transaction holds the progress row. */
  FENCE_CHECKED,
  /** The target transaction has made a load visible to itself. */
  LOAD_REVEALED,
  /** The target transaction has applied one table's stage. */
  TABLE_APPLIED,
  /** The target transaction has moved progress, and is not committed. */
  PROGRESS_MOVED,
  /** The target transaction is committed, and Flink does not know. */
  AFTER_COMMIT,
  /** The target transaction has altered a table. In MySQL, that much is committed. */
  TABLE_ALTERED,
  /** A table that was made anew has taken the old one's name, and has no shape yet. */
  TABLE_REPLACED,
  /** A statement has read its streams, and has written nothing. */
  STREAMS_READ,
  /** A statement's intent to consume is in the catalog; its target transaction has not begun. */
  INTENT_WRITTEN,
  /** A statement's target transaction holds its rows and its marker, and is not committed. */
  EDITS_MADE,
  /** A statement's target transaction is committed, and its streams have not moved. */
  EDITS_COMMITTED,
  /** A statement's streams have moved, and their log is not released. */
  STREAMS_MOVED,
  /** A comparison has its source's snapshot, and not yet its target's. */
  SOURCE_PINNED,
  /** A comparison has found its differences, and their repair has not begun. */
  DIFFERENCES_FOUND;

  private static final Map<FailurePoint, Runnable> ARMED = new ConcurrentHashMap<>();

  static {
    String setting = System.getProperty("tablestream.halt-at");
    if (setting != null) {
      String[] parts = setting.split(":", 2);
      AtomicInteger left = new AtomicInteger(parts.length > 1 ? Integer.parseInt(parts[1]) : 1);
      valueOf(parts[0])
          .arm(
              () -> {
                if (left.decrementAndGet() == 0) {
                  Runtime.getRuntime().halt(137);
                }
              });
    }
  }

  /** Returns the points that a replication passes. */
  public static List<FailurePoint> ofReplication() {
    return List.copyOf(EnumSet.range(SNAPSHOT_TAKEN, AFTER_COMMIT));
  }

  /** Returns the points that a statement passes when it consumes a stream. */
  public static List<FailurePoint> ofConsumption() {
    return List.copyOf(EnumSet.range(STREAMS_READ, STREAMS_MOVED));
  }

  /** Runs the armed action, if there is one. */
  public void pass() {
    Runnable action = ARMED.get(this);
    if (action != null) {
      action.run();
    }
  }

  public void arm(Runnable action) {
    ARMED.put(this, action);
  }

  public static void disarmAll() {
    ARMED.clear();
  }
}
