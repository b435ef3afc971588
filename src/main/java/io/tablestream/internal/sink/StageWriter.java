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
import org.apache.flink.api.connector.sink2.CommittingSinkWriter;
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

  StageWriter(Run run, int writers) {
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
      if (used > memory) {
        stageAll();
      }
    } else if (event instanceof LoadRows rows) {
      stages().load(rows);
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

  private void stageAll() {
    for (Netting netting : held.values()) {
      // A random number, so that no writer of another attempt or run can add to the batch.
      note(netting.stage(stages(), UUID.randomUUID().getLeastSignificantBits() & Long.MAX_VALUE));
      FailurePoint.STAGE_WRITTEN.pass();
    }
    held.clear();
    used = 0;
  }

  private void note(Staged more) {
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
