package io.tablestream.internal.source;

import io.tablestream.internal.model.LoadRows;
import io.tablestream.internal.model.Rows;
import io.tablestream.internal.support.Retry;
import java.time.Duration;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/**
 * Holds a load to so many rows a second. One reader reads all of a limited load, so the limit is
 * the whole job's, and the source is read no faster than the rows are let through.
 */
final class Throttle {
  private static final long SECOND = Duration.ofSeconds(1).toNanos();
  private static final int PIECES_A_SECOND = 10;

  private final long rate;
  private final LongSupplier clock;
  private final Consumer<Duration> sleep;

  /** The time by which the rows so far were due. */
  private long due;

  Throttle(long rate) {
    this(rate, System::nanoTime, Retry::pause);
  }

  Throttle(long rate, LongSupplier clock, Consumer<Duration> sleep) {
    this.rate = rate;
    this.clock = clock;
    this.sleep = sleep;
    this.due = clock.getAsLong();
  }

  /** Passes a block on in pieces, each when it is due. */
  void pass(LoadRows block, Consumer<LoadRows> out) {
    int most = (int) Math.max(1, Math.min(block.count(), rate / PIECES_A_SECOND));
    int start = 0;
    for (int left = block.count(); left > 0; left -= most) {
      int count = Math.min(most, left);
      int end = start;
      for (int row = 0; row < count; row++) {
        end = Rows.field(block.rows(), end, block.table().columns().size());
      }
      await(count);
      out.accept(
          new LoadRows(
              block.table(),
              block.snapshot(),
              Arrays.copyOfRange(block.rows(), start, end),
              count));
      start = end;
    }
  }

  /** A load that was held up makes up for one second at most, so that no long burst follows. */
  private void await(int rows) {
    long now = clock.getAsLong();
    due = now + Math.max(due - now, -SECOND) + rows * SECOND / rate;
    if (due - now > 0) {
      sleep.accept(Duration.ofNanos(due - now));
    }
  }
}
