package io.tablestream.internal.sink;

import io.tablestream.TableName;
import io.tablestream.internal.model.Advance;
import io.tablestream.internal.model.Event;
import io.tablestream.internal.model.LoadRows;
import io.tablestream.internal.model.Parcel;
import io.tablestream.internal.model.RowChange;
import io.tablestream.internal.model.Table;
import io.tablestream.internal.spi.Run;
import io.tablestream.internal.spi.Staged;
import io.tablestream.internal.spi.Stages;
import io.tablestream.internal.spi.Target;
import io.tablestream.internal.support.FailurePoint;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.connector.sink2.CommittingSinkWriter;
import org.apache.flink.metrics.groups.SinkWriterMetricGroup;
import org.jspecify.annotations.Nullable;

/** Nets changes in memory, and stages them at each barrier or when its memory is used up. */
final class StageWriter implements CommittingSinkWriter<Parcel, Part> {
  private static final long MOST_MEMORY = 128L << 20;

  private final Run run;
  private final long memory;
  private final Map<TableName, Netting> held = new LinkedHashMap<>();
  private final Map<TableName, Staged> staged = new LinkedHashMap<>();
  private @Nullable Target target;
  private @Nullable Stages stages;
  private @Nullable Advance advance;
  private long used;
  private final SinkWriterMetricGroup metrics;
  private volatile long sendMillis;

  StageWriter(Run run, int writers, SinkWriterMetricGroup metrics) {
    this.metrics = metrics;
    metrics.setCurrentSendTimeGauge(() -> sendMillis);
    this.run = run;
    // All writers may share one JVM with the source.
    this.memory = Math.min(MOST_MEMORY, Runtime.getRuntime().maxMemory() / 6 / writers);
  }

  @Override
  public void write(Parcel parcel, Context context) {
    run.guard(() -> parcel.events().forEach(this::add));
  }

  private void add(Event event) {
    if (event instanceof RowChange change) {
      Netting netting = held.get(change.table());
      if (netting == null) {
        Table table = change.definition();
        netting = new Netting(table, stages().needsEveryChange(table), run.copies(table));
        held.put(change.table(), netting);
      }
      used += netting.add(change);
      metrics.getNumBytesSendCounter().inc(change.row().length);
      if (used > memory) {
        stageAll();
      }
    } else if (event instanceof LoadRows rows) {
      long start = System.nanoTime();
      stages().load(rows);
      sent(start);
      metrics.getNumBytesSendCounter().inc(rows.rows().length);
      note(Staged.ofLoad(rows.table(), rows.count()));
      FailurePoint.LOAD_WRITTEN.pass();
    } else if (event instanceof Advance next) {
      advance = Advance.join(advance, next);
    }
  }

  @Override
  public void flush(boolean endOfInput) {
    run.guard(this::stageAll);
  }

  private void sent(long start) {
    sendMillis = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start);
  }

  private void stageAll() {
    long start = System.nanoTime();
    for (Netting netting : held.values()) {
      // A random number, so that no writer of another attempt or run can add to the batch.
      note(netting.stage(stages(), UUID.randomUUID().getLeastSignificantBits() & Long.MAX_VALUE));
      sent(start);
      FailurePoint.STAGE_WRITTEN.pass();
    }
    held.clear();
    used = 0;
  }

  private void note(Staged more) {
    metrics.getNumRecordsSendCounter().inc(more.rows() + more.loadRows());
    staged.merge(more.table().name(), more, Staged::plus);
  }

  @Override
  public Collection<Part> prepareCommit() {
    Part part = new Part(advance, List.copyOf(staged.values()), 0);
    advance = null;
    staged.clear();
    return part.isEmpty() ? List.of() : List.of(part);
  }

  /** Connects at the first change: only then has the source prepared this attempt's stages. */
  private Stages stages() {
    if (stages == null) {
      target = run.connect();
      stages = target.stages(run);
    }
    return stages;
  }

  @Override
  public void close() {
    if (target != null) {
      target.close();
    }
  }
}
