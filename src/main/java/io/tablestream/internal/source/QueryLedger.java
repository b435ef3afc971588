package io.tablestream.internal.source;

import io.tablestream.internal.spi.Run;
import io.tablestream.internal.spi.Source;
import io.tablestream.internal.spi.Target;
import io.tablestream.internal.support.Fatal;

/** The ledger of a query's source: its checkpoints, and a slot as its {@link Tenure} says. */
final class QueryLedger extends CheckpointLedger {
  private final SourceSpec spec;
  private final Tenure tenure;
  private boolean leavesPublication;

  QueryLedger(SourceSpec spec, Tenure tenure) {
    super(spec);
    this.spec = spec;
    this.tenure = tenure;
  }

  @Override
  public String slot(Source source) {
    return tenure.slot();
  }

  @Override
  public boolean mayTakeOver() {
    Run run = tenure.sink();
    if (run != null) {
      try (Target target = run.connect()) {
        target.claim(run);
      }
    }
    return run != null || tenure.temporary();
  }

  @Override
  boolean canRestart() {
    return !tenure.temporary() && super.canRestart();
  }

  @Override
  public void ready(Source source, LogSplit restored) {
    boolean fresh = restored.position().isNone();
    if (tenure.temporary()) {
      if (!fresh) {
        throw new Fatal(
            "The query cannot go on from its checkpoint: it read through a temporary slot, which has gone with its connection.",
            "Run it again. For a job that must outlive a failure, give its source tables a 'name'.");
      }
      source.holdTemporarily();
      leavesPublication = true;
    } else if (fresh && spec.latest()) {
      // The slot of an earlier job may stand before changes that this one must not repeat.
      source.drop(tenure.slot());
    }
  }

  /** The slot has gone with the attempt's connections. Its publication would stay. */
  @Override
  public void close() {
    if (leavesPublication) {
      leavesPublication = false;
      try (Source source = spec.connect()) {
        source.acquire(tenure.slot(), () -> true);
        source.drop(tenure.slot());
      }
    }
  }
}
