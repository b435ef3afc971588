package io.tablestream.internal.source;

import io.tablestream.TableName;
import io.tablestream.internal.cut.LoadFilter;
import io.tablestream.internal.model.Commit;
import io.tablestream.internal.model.LoadRows;
import io.tablestream.internal.model.Table;
import io.tablestream.internal.spi.LoadCount;
import io.tablestream.internal.spi.Range;
import io.tablestream.internal.spi.Source;
import io.tablestream.internal.support.FailurePoint;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.apache.flink.api.connector.source.SourceEvent;
import org.jspecify.annotations.Nullable;

/** What readers and the enumerator tell each other. None of it outlives an attempt. */
sealed interface Signal extends SourceEvent {
  /** To a reader: read this. */
  record ReadRange(Table table, Range range, Commit snapshot, @Nullable LoadFilter filter)
      implements Signal {
    RangeRead read(Source source, @Nullable Throttle throttle, Consumer<LoadRows> out) {
      AtomicLong rows = new AtomicLong();
      Consumer<LoadRows> emit =
          block -> {
            rows.addAndGet(block.count());
            out.accept(block);
          };
      Consumer<LoadRows> kept = filter == null ? emit : filter.into(emit);
      source.read(
          filter == null ? table : filter.read(),
          range,
          snapshot,
          throttle == null ? kept : block -> throttle.pass(block, kept));
      FailurePoint.RANGE_READ.pass();
      return new RangeRead(table.name(), new LoadCount(rows.get(), range.weight(), 0));
    }
  }

  /** From the lead: hand these out, and take no checkpoint until the load is emitted. */
  record LoadPlanned(List<ReadRange> ranges) implements Signal {}

  /** From a reader, and passed on to the lead: one range is emitted. */
  record RangeRead(TableName table, LoadCount count) implements Signal {}

  /** To the lead: all ranges are emitted. */
  record AllRead() implements Signal {}

  /** From the lead: the load and its position are emitted. */
  record LoadEmitted() implements Signal {}

  /** From the lead: the first position is emitted, and the log follows. */
  record Begun() implements Signal {}

  /** From the lead: there is nothing more to read. */
  record Ended() implements Signal {}
}
