package io.tablestream.internal.spi;

import io.tablestream.TableName;
import io.tablestream.internal.model.RowChange;
import io.tablestream.internal.model.Table;
import io.tablestream.internal.support.Enough;
import io.tablestream.internal.support.Retry;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;

/**
 * What {@link History#read} is asked for, as one pass over a {@link Log}.
 *
 * @param version see {@link History#version}
 */
public record LogRange(
    String slot, Map<Table, Cursor> from, String until, ToLongFunction<String> version) {
  public boolean isEmpty() {
    return version.applyAsLong(start()) >= end();
  }

  /** Returns the version of the first commit that lies beyond it. */
  public long end() {
    return version.applyAsLong(until);
  }

  private String start() {
    return from.values().stream()
        .map(Cursor::place)
        .min(Comparator.comparingLong(version))
        .orElse(until);
  }

  /** Asks for the log from the earliest cursor, and for each table only from its own. */
  public Log.Request request(Runnable wake) {
    Map<TableName, String> shapes = new HashMap<>();
    Map<TableName, Long> skipped = new HashMap<>();
    from.forEach(
        (table, cursor) -> {
          shapes.put(table.name(), cursor.shape());
          skipped.put(table.name(), version.applyAsLong(cursor.place()) - 1);
        });
    return new Log.Request(slot, start(), List.copyOf(from.keySet()), shapes, skipped, true, wake);
  }

  /**
   * Gives the changes until {@code out} returns false.
   *
   * @param open opens a log that emits nothing from {@link #end} on
   */
  public void read(Function<Log.Request, Log> open, Predicate<RowChange> out) {
    if (isEmpty()) {
      return;
    }
    Semaphore arrived = new Semaphore(0);
    try (Log log = open.apply(request(arrived::release))) {
      while (!log.hasReached(until)) {
        arrived.drainPermits();
        if (!log.poll(change -> Enough.unless(out.test(change)))) {
          arrived.acquire();
        }
      }
      log.verify();
    } catch (Enough enough) {
      // Closing the log has ended the read, even in the middle of a transaction.
    } catch (InterruptedException e) {
      throw Retry.interrupted(e);
    }
  }
}
