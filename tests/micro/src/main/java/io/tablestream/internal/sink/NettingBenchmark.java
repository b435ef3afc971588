package io.tablestream.internal.sink;

import io.tablestream.internal.model.LoadRows;
import io.tablestream.internal.model.RowChange;
import io.tablestream.internal.model.Table;
import io.tablestream.internal.spi.StageRow;
import io.tablestream.internal.spi.Staged;
import io.tablestream.internal.spi.Stages;
import io.tablestream.postgres.internal.PerChange;
import io.tablestream.postgres.internal.source.Replay;
import java.util.Collection;
import java.util.List;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.infra.Blackhole;

/** From changes to the rows of one batch. */
@SuppressWarnings("NullAway.Init") // JMH calls the set-up.
public class NettingBenchmark extends PerChange {
  private Table table;
  private List<RowChange> changes;

  @Setup
  public void setUp() {
    try (Replay replay = new Replay(true)) {
      table = replay.recording().request().tables().get(0);
      changes = replay.changes();
    }
  }

  @Benchmark
  public Staged net(Blackhole out) {
    Netting netting = new Netting(table, false);
    for (RowChange change : changes) {
      netting.add(change);
    }
    return netting.stage(new Nowhere(out), 1);
  }

  private record Nowhere(Blackhole out) implements Stages {
    @Override
    public boolean needsEveryChange(Table table) {
      return false;
    }

    @Override
    public void stage(Table table, long batch, Collection<StageRow> rows) {
      rows.forEach(out::consume);
    }

    @Override
    public void load(LoadRows rows) {
      out.consume(rows);
    }
  }
}
