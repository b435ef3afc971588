package io.tablestream.jobs.internal;

import io.tablestream.TableName;
import io.tablestream.internal.model.TablePattern;
import io.tablestream.internal.sink.Outlet;
import io.tablestream.internal.spi.Loads;
import io.tablestream.internal.spi.Progress;
import io.tablestream.internal.support.Fatal;
import io.tablestream.internal.support.Retry;
import io.tablestream.internal.support.Wait;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;

/** Asks a replication's job, through its target, to load tables again. */
public final class Reloading {
  /** How far a reload has come. */
  public enum State {
    /** The request waits in the target for a job. */
    ASKED,
    LOADING,
    VISIBLE
  }

  private final Onlooker onlooker;
  private final Set<TableName> tables;

  private Reloading(Onlooker onlooker, Set<TableName> tables) {
    this.onlooker = onlooker;
    this.tables = tables;
  }

  public static Reloading ask(Onlooker onlooker, List<TablePattern> patterns) {
    Progress progress = onlooker.progress();
    if (progress.tables().values().stream()
        .map(Progress.OfTable::shape)
        .anyMatch(shape -> Outlet.isResult(shape) || Outlet.isShared(shape))) {
      throw new Fatal(
          "Replication '%s' writes the result of a query or of a source that is not TableStream's."
              .formatted(progress.name()),
          "Reload it where it was started: a dynamic table with ALTER DYNAMIC TABLE ... RELOAD.");
    }
    Set<TableName> tables = Onlooker.find(progress, patterns);
    onlooker.askForReload(tables);
    return new Reloading(onlooker, tables);
  }

  public Set<TableName> tables() {
    return tables;
  }

  /** Waits until it has come so far, or until no job runs. Returns how far it has come. */
  public State await(State goal, Consumer<String> notices) {
    for (Wait wait = new Wait(notices); ; Retry.pause(onlooker.pause())) {
      // In this order, since a job notes the load before it removes the request.
      boolean asked = has(Loads.Reason.ASKED);
      Progress progress = onlooker.progress();
      if (has(Loads.Reason.REFUSED)) {
        throw new Fatal(
            "Replication '%s' has operators with state, which a second load of a table would make wrong."
                .formatted(progress.name()),
            "Start its job without a checkpoint, and reload all tables.");
      }
      boolean loading =
          tables.stream()
              .map(progress.tables()::get)
              .filter(Objects::nonNull)
              .anyMatch(table -> table.shape() == null);
      State state = asked ? State.ASKED : loading ? State.LOADING : State.VISIBLE;
      if (state.compareTo(goal) >= 0 || !onlooker.isRunning(progress)) {
        return state;
      }
      wait.pause(
          (asked ? "Waiting for the job to take the request." : "Waiting for the load.")
              + Onlooker.lastError(progress));
    }
  }

  private boolean has(Loads.Reason reason) {
    return !Collections.disjoint(onlooker.reloads(reason), tables);
  }
}
