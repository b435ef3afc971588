package io.tablestream.jobs.internal.cutover;

import static java.util.Objects.requireNonNull;

import io.tablestream.TableName;
import io.tablestream.internal.cut.Cut;
import io.tablestream.internal.model.Table;
import io.tablestream.internal.spi.Cursor;
import io.tablestream.internal.spi.Doubt;
import io.tablestream.internal.spi.History;
import io.tablestream.internal.spi.Loads;
import io.tablestream.internal.spi.Moment;
import io.tablestream.internal.spi.Progress;
import io.tablestream.internal.support.Fatal;
import io.tablestream.internal.support.Retry;
import io.tablestream.internal.support.Wait;
import io.tablestream.jobs.internal.Onlooker;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.flink.util.TimeUtils;

/** Waits for a target to reach a beacon that is written into its source's log. */
final class Approach {
  private static final String START_IT =
      "Start it with replicate, or let it catch up with replicate --once. Then run this again.";

  /**
   * Where a replication has got to.
   *
   * @param pending tables with changes before the beacon that no job is there to apply
   */
  record Arrival(Progress progress, Set<TableName> pending) {}

  private final Onlooker onlooker;
  private final History history;
  private final Duration timeout;
  private final Consumer<String> notices;

  Approach(Onlooker onlooker, History history, Duration timeout, Consumer<String> notices) {
    this.onlooker = onlooker;
    this.history = history;
    this.timeout = timeout;
    this.notices = notices;
  }

  /** Returns progress that holds all that the source has committed so far, or fails. */
  Progress catchUp(Set<TableName> tables) {
    Arrival arrival = arrive(tables);
    if (!arrival.pending().isEmpty()) {
      throw noJob(
          arrival.progress(), "has yet to apply changes of " + arrival.pending().iterator().next());
    }
    return arrival.progress();
  }

  /** Writes the beacon, and waits until the job has got there or turns out to be stopped. */
  Arrival arrive(Set<TableName> tables) {
    String goal = history.now().place();
    for (Wait wait = new Wait(notices); ; ) {
      boolean loaded = onlooker.reloads(Loads.Reason.ASKED).isEmpty();
      Progress progress = onlooker.progress();
      if (!progress.tables().keySet().containsAll(tables)) {
        throw new Fatal(
            "Replication '%s' has lost a table meanwhile.".formatted(progress.name()),
            "Run this again.");
      }
      loaded &=
          !progress.position().isNone()
              && progress.tables().values().stream().allMatch(table -> table.shape() != null);
      if (loaded && history.covers(progress.position().place(), goal)) {
        return new Arrival(progress, Set.of());
      }
      // A job that restarts has no slot for a moment, and one that was killed still looks alive.
      boolean taken = history.isTaken(progress.slot());
      if (!taken && !onlooker.isRunning(progress)) {
        if (!loaded) {
          throw noJob(progress, "has yet to load a table");
        }
        return new Arrival(progress, pending(progress, tables, goal));
      }
      if (wait.hasLasted(timeout)) {
        throw late(progress, taken, loaded);
      }
      wait.pause(
          "Waiting for replication '%s' to %s."
              .formatted(progress.name(), loaded ? "catch up" : "finish its load"));
      Retry.pause(onlooker.pause());
    }
  }

  /** Returns the first table, if any, that the log has a change of between progress and a goal. */
  private Set<TableName> pending(Progress progress, Set<TableName> tables, String goal) {
    String place = progress.position().place();
    String gap = history.gap(progress.slot(), place);
    if (gap != null) {
      throw new Fatal(
          "No job runs replication '%s', and it cannot go on: %s.".formatted(progress.name(), gap),
          "Run replicate with --reload for all tables. Then run this again.");
    }
    Set<TableName> pending = new LinkedHashSet<>();
    try {
      Map<Table, Cursor> cursors = new HashMap<>();
      for (TableName name : tables) {
        String shape =
            Cut.shapeOf(requireNonNull(requireNonNull(progress.tables().get(name)).shape()));
        cursors.put(
            history.describe(progress.slot(), name, shape).table(),
            new Cursor(new Moment(place, 0), shape));
      }
      history.read(progress.slot(), cursors, goal, change -> !pending.add(change.table()));
    } catch (Doubt.Raised raised) {
      pending.add(raised.doubt().table());
    }
    return pending;
  }

  private static Fatal noJob(Progress progress, String state) {
    return new Fatal(
        "No job runs replication '%s', and it %s.%s"
            .formatted(progress.name(), state, Onlooker.lastError(progress)),
        START_IT);
  }

  private Fatal late(Progress progress, boolean taken, boolean loaded) {
    String state = loaded ? "Its job is behind" : "Its load is not finished";
    return new Fatal(
        "Replication '%s' has not caught up within %s. %s.%s"
            .formatted(
                progress.name(),
                TimeUtils.formatWithHighestUnit(timeout),
                taken ? state : "No job reads its source",
                Onlooker.lastError(progress)),
        taken ? "See status, and run this again with a longer --timeout." : START_IT);
  }
}
