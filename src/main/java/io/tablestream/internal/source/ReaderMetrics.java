package io.tablestream.internal.source;

import io.tablestream.TableName;
import io.tablestream.internal.model.Advance;
import io.tablestream.internal.model.Event;
import io.tablestream.internal.model.LoadRows;
import io.tablestream.internal.model.Position;
import io.tablestream.internal.model.RowChange;
import io.tablestream.internal.support.Names;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.ToLongFunction;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.groups.SourceReaderMetricGroup;
import org.jspecify.annotations.Nullable;

/** Counts what one reader emits. A row costs a few additions; the clock is read once a poll. */
final class ReaderMetrics {
  /** Tables beyond so many share one label, which bounds the size of a scrape. */
  private static final int MOST_TABLES = 2000;

  private static final String OTHERS = "(others)";

  /** The names are the values of a label. */
  private enum Kind {
    LOAD,
    INSERT,
    UPDATE,
    DELETE,
    TRUNCATE
  }

  private final SourceReaderMetricGroup flink;
  private final MetricGroup ours;
  private final Counter records;
  private final Counter bytes;
  private final Map<TableName, OfTable> tables = new HashMap<>();
  private final OfTable others = new OfTable(OTHERS);
  private boolean firstOfPoll = true;
  private volatile long fetchLag = -1;
  private final AtomicLong loadedRows = new AtomicLong();
  private volatile @Nullable Advance advance;
  private volatile Position start = Position.NONE;

  ReaderMetrics(SourceReaderMetricGroup flink, String replication) {
    this.flink = flink;
    this.ours = Names.metrics(flink, replication);
    this.records = flink.getIOMetricGroup().getNumRecordsInCounter();
    this.bytes = flink.getIOMetricGroup().getNumBytesInCounter();
    flink.gauge("currentFetchEventTimeLag", () -> fetchLag);
  }

  /** Emits an event under its time in the source, from which Flink takes the emit lag. */
  void emit(Event event, ReaderOutput<Event> output) {
    long micros = 0;
    if (event instanceof RowChange change) {
      micros = change.commit().micros();
      count(change);
    } else if (event instanceof LoadRows rows) {
      micros = rows.snapshot().micros();
      count(rows.table().name(), Kind.LOAD, rows.count());
      bytes.inc(rows.rows().length);
      loadedRows.addAndGet(rows.count());
    } else if (event instanceof Advance next) {
      micros = next.asOf();
      if (advance == null) {
        start = next.from();
      }
      advance = next;
    }
    if (micros == 0) {
      output.collect(event);
      return;
    }
    if (firstOfPoll) {
      firstOfPoll = false;
      fetchLag = Math.max(0, System.currentTimeMillis() - micros / 1000);
    }
    output.collect(event, micros / 1000);
  }

  void startPoll() {
    firstOfPoll = true;
  }

  private void count(RowChange change) {
    bytes.inc(change.row().length);
    if (change.op() != RowChange.Op.UPDATE_BEFORE) {
      count(change.table(), kind(change.op()), 1);
    }
  }

  private static Kind kind(RowChange.Op op) {
    return switch (op) {
      case INSERT -> Kind.INSERT;
      case UPDATE_BEFORE, UPDATE_AFTER -> Kind.UPDATE;
      case DELETE, MOVE_OUT -> Kind.DELETE;
      case TRUNCATE -> Kind.TRUNCATE;
    };
  }

  private void count(TableName name, Kind kind, long rows) {
    records.inc(rows);
    OfTable table = tables.get(name);
    if (table == null && tables.size() < MOST_TABLES) {
      table = new OfTable(name.toString());
      tables.put(name, table);
    }
    (table == null ? others : table).counter(kind).inc(rows);
  }

  /** Brings the count of errors up to date, from the total at a place. One thread may call it. */
  void countErrors(ToLongFunction<String> totalAt) {
    Advance last = advance;
    if (last != null) {
      long before = start.isNone() ? 0 : totalAt.applyAsLong(start.place());
      Counter errors = flink.getNumRecordsInErrorsCounter();
      errors.inc(Math.max(0, totalAt.applyAsLong(last.to().place()) - before - errors.getCount()));
    }
  }

  /** Returns the last position that was emitted. Any thread may call it. */
  @Nullable Advance advance() {
    return advance;
  }

  /** Returns how many rows of a load were emitted. Any thread may call it. */
  long loadedRows() {
    return loadedRows.get();
  }

  SourceReaderMetricGroup flink() {
    return flink;
  }

  /** A counter is made at its first row, so an idle table has none. */
  private final class OfTable {
    private final String label;
    private final Map<Kind, Counter> counters = new EnumMap<>(Kind.class);

    OfTable(String label) {
      this.label = label;
    }

    Counter counter(Kind kind) {
      Counter counter = counters.get(kind);
      if (counter == null) {
        counter =
            ours.addGroup("table", label)
                .addGroup("kind", kind.name().toLowerCase(Locale.ROOT))
                .counter("rows");
        counters.put(kind, counter);
      }
      return counter;
    }
  }
}
