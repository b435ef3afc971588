package io.tablestream.internal.source;

import io.tablestream.TableName;
import io.tablestream.TableStreamException;
import io.tablestream.internal.model.Position;
import io.tablestream.internal.model.Redefinition;
import io.tablestream.internal.model.Table;
import io.tablestream.internal.spi.Doubt;
import io.tablestream.internal.spi.Findings;
import io.tablestream.internal.spi.LoadCount;
import io.tablestream.internal.spi.Source;
import io.tablestream.internal.spi.Target;
import io.tablestream.internal.support.Fatal;
import io.tablestream.internal.support.Names;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** The ledger of a source that feeds no sink of ours. What a completed checkpoint holds is safe. */
public sealed class CheckpointLedger implements Ledger permits QueryLedger {
  private final SourceSpec spec;
  private final TreeMap<Long, Position> pending = new TreeMap<>();
  private volatile Position safe = Position.NONE;

  private boolean wasRestored;

  public CheckpointLedger(SourceSpec spec) {
    this.spec = spec;
  }

  @Override
  public String slot(Source source) {
    return slot(spec, source.identity());
  }

  static String slot(SourceSpec spec, String identity) {
    return Names.slot(spec.name(), identity, "");
  }

  @Override
  public void claim() {}

  /** With no fence to decide between them, two jobs would take the slot in turns for ever. */
  @Override
  public boolean mayTakeOver() {
    return false;
  }

  @Override
  public Start begin(LogSplit restored) {
    wasRestored = !restored.position().isNone();
    return new Start(1, restored.position(), restored.shapes(), restored.shapes().keySet(), null);
  }

  @Override
  public Set<TableName> toReload(List<TableName> tables, String defaultSchema, Findings findings) {
    return Set.of();
  }

  @Override
  public Target.Fit fit(
      List<Table> tables,
      Set<TableName> mustBeEmpty,
      Set<TableName> replaced,
      List<Redefinition> redefined,
      Findings findings) {
    return new Target.Fit(Set.of(), false);
  }

  @Override
  public boolean feedsState() {
    return true;
  }

  @Override
  public boolean isDirect() {
    return false;
  }

  @Override
  public void prepare(
      long attempt, List<Table> tables, Set<TableName> loading, List<Redefinition> redefined) {}

  @Override
  public TableStreamException doubt(Doubt doubt) {
    return doubt.isOfDefinition() && canRestart()
        ? doubt.replan()
        : new Fatal(List.of(doubt.problemForState(spec.caller())));
  }

  /** Returns whether another attempt can go on where this one stops. */
  boolean canRestart() {
    return wasRestored || !safe.isNone();
  }

  @Override
  public LogSplit checkpoint(long checkpoint, LogSplit state) {
    pending.put(checkpoint, state.position());
    return state;
  }

  @Override
  public void completed(long checkpoint) {
    safe = pending.getOrDefault(checkpoint, safe);
    pending.headMap(checkpoint, true).clear();
  }

  @Override
  public Position look(long attempt, Map<TableName, LoadCount> load) {
    return safe;
  }

  @Override
  public void close() {}
}
