package io.tablestream.internal.cut;

import io.tablestream.TableName;
import io.tablestream.internal.model.RowChange;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.LongSupplier;

/**
 * The keys whose rows have been removed by changes that the target may not have applied yet.
 *
 * <p>An update that lacks a large value takes it from the target's row. If the row has been outside
 * the filter, that value may be out of date. Once the removal is applied, the target has no such
 * row and says so; until then, only this knows.
 */
public final class Departures {
  private static final long MOST_BYTES = 16 << 20;
  private static final int ENTRY_OVERHEAD = 160;

  private record Key(TableName table, ByteBuffer values) {
    static Key of(RowChange change) {
      return new Key(change.table(), ByteBuffer.wrap(change.keyRow()));
    }

    long size() {
      return values.limit() + (long) ENTRY_OVERHEAD;
    }
  }

  private final LongSupplier step;
  private final LongSupplier applied;

  /** The step of each key's last removal, oldest first. */
  private final Map<Key, Long> steps = new LinkedHashMap<>();

  /** The step of each table's last TRUNCATE. */
  private final Map<TableName, Long> truncates = new HashMap<>();

  private long bytes;

  /** The last step of which a removal had to be forgotten. */
  private long forgotten = Long.MIN_VALUE;

  /**
   * Takes what tells how far the target is behind.
   *
   * @param step of the position that will follow the changes at hand
   * @param applied the step that the target is known to hold
   */
  public Departures(LongSupplier step, LongSupplier applied) {
    this.step = step;
    this.applied = applied;
  }

  /** Returns one for changes of which none is ever applied. */
  public static Departures unapplied() {
    return new Departures(() -> 1, () -> 0);
  }

  void truncate(TableName table) {
    truncates.put(table, step.getAsLong());
  }

  /** Takes a row that is written outside. A TRUNCATE may have removed another of its key. */
  void addOutside(RowChange write) {
    if (truncates.getOrDefault(write.table(), Long.MIN_VALUE) > applied.getAsLong()) {
      add(write);
    }
  }

  void add(RowChange removal) {
    Key key = Key.of(removal);
    bytes += steps.remove(key) == null ? key.size() : 0;
    steps.put(key, step.getAsLong());
    long safe = applied.getAsLong();
    for (Iterator<Map.Entry<Key, Long>> all = steps.entrySet().iterator(); all.hasNext(); ) {
      Map.Entry<Key, Long> oldest = all.next();
      if (oldest.getValue() > safe && bytes <= MOST_BYTES) {
        return;
      }
      forgotten = oldest.getValue();
      bytes -= oldest.getKey().size();
      all.remove();
    }
  }

  /**
   * Returns whether the target may hold, under a change's key, a row that has since been removed.
   */
  boolean mayBeStale(RowChange change) {
    return steps.getOrDefault(Key.of(change), forgotten) > applied.getAsLong();
  }
}
