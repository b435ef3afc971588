package io.tablestream.internal.source;

import static java.util.Objects.requireNonNull;

import io.tablestream.TableName;
import io.tablestream.TableStreamException;
import io.tablestream.internal.model.Advance;
import io.tablestream.internal.model.Commit;
import io.tablestream.internal.model.Event;
import io.tablestream.internal.model.Position;
import io.tablestream.internal.model.Table;
import io.tablestream.internal.spi.Doubt;
import io.tablestream.internal.spi.Findings;
import io.tablestream.internal.spi.LoadCount;
import io.tablestream.internal.spi.Log;
import io.tablestream.internal.spi.Range;
import io.tablestream.internal.spi.Snapshot;
import io.tablestream.internal.spi.Source;
import io.tablestream.internal.support.FailurePoint;
import io.tablestream.internal.support.Fatal;
import io.tablestream.internal.support.Retry;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * One attempt of the source, from its plan through its load to following the log. Everything runs
 * in the task's thread, but for the {@link Watch}.
 *
 * <p>A barrier can come only between two calls of {@link #poll}. Outside a load, each call ends on
 * an {@link Advance} after whole transactions, so every checkpoint is a state that the source had.
 */
final class Lead implements AutoCloseable {
  /** How often an idle source moves its position, so that idle tables hold no log back. */
  private static final Duration HEARTBEAT = Duration.ofSeconds(5);

  private enum Phase {
    NEW,
    /** Readers are reading the snapshot. */
    LOADING,
    /**
     * Other readers are done. The snapshot becomes visible once the other tables have reached its
     * place.
     */
    CATCHING_UP,
    /** A barrier must pass, or a user's operator could get a row's change before the row. */
    SETTLING,
    FOLLOWING,
    ENDED
  }

  private final SourceSpec spec;
  private final Ledger ledger;
  private final LogSplit restored;
  private final Consumer<Signal> enumerator;
  private final Runnable wake;
  private final Watch watch;
  private final int readers;

  /** The ranges of a snapshot that only this reader's connection can read. */
  private final Deque<Signal.ReadRange> ownRanges = new ArrayDeque<>();

  private final Deque<Signal.RangeRead> heard = new ArrayDeque<>();

  /** The shapes as of the position, and those that the next advance must carry. */
  private final Map<TableName, String> shapes = new LinkedHashMap<>();

  private final Map<TableName, String> newShapes = new LinkedHashMap<>();

  private Phase phase = Phase.NEW;
  private @Nullable Source source;
  private @Nullable Plan plan;
  private @Nullable Resumption resumption;
  private @Nullable Throttle throttle;
  private @Nullable Snapshot snapshot;
  private @Nullable Log log;
  private @Nullable String goal;
  private long attempt;
  private Position position = Position.NONE;
  private Position first = Position.NONE;
  private String startPlace = "";

  /** A place after all that was committed when the log was opened, if one was needed. */
  private String mark = "";

  private boolean unverified;
  private long settlingCheckpoint = Long.MAX_VALUE;
  private long nextHeartbeat = System.nanoTime();

  Lead(
      SourceSpec spec,
      Ledger ledger,
      LogSplit restored,
      Consumer<Signal> enumerator,
      Runnable wake,
      int readers) {
    this.readers = readers;
    this.spec = spec;
    this.ledger = ledger;
    this.restored = restored;
    this.enumerator = enumerator;
    this.wake = wake;
    this.watch = new Watch(ledger, wake);
  }

  /** Does the next piece of work, and returns false if there was none. */
  boolean poll(Consumer<Event> out) {
    if (phase == Phase.ENDED) {
      return false;
    }
    watch.rethrow();
    try {
      return switch (phase) {
        case NEW -> begin(out);
        case CATCHING_UP -> ownRanges.isEmpty() ? catchUp(out) : readOwnRange(out);
        case FOLLOWING -> follow(out);
        case LOADING, SETTLING, ENDED -> false;
      };
    } catch (Doubt.Raised raised) {
      if (phase == Phase.CATCHING_UP) {
        requireNonNull(resumption).giveUpIfKept(raised.doubt());
      }
      throw doubt(raised.doubt());
    }
  }

  private TableStreamException doubt(Doubt doubt) {
    if (plan != null) {
      plan.roster().passOver(doubt);
    }
    return ledger.doubt(doubt);
  }

  private boolean begin(Consumer<Event> out) {
    ledger.claim();
    source = spec.connect();
    String slot = ledger.slot(source);
    source.acquire(slot, ledger::mayTakeOver);
    ledger.ready(source, restored);
    Ledger.Start start = ledger.begin(restored);
    attempt = start.attempt();
    position = start.position();
    first = position;

    Findings findings = new Findings(spec.caller());
    plan = Plan.make(spec, source, ledger, start, findings);
    Fatal.ifAny(findings.problems());
    if (ledger.feedsState()) {
      plan.requireMatchingState(spec.name(), start, restored);
    }
    findings.notices().forEach(spec.notices());
    plan.mistakes().forEach(mistake -> spec.notices().accept(mistake.cause()));
    plan.roster().publish();
    plan.cuts().follow(() -> position.step() + 1, watch::appliedStep);
    resumption = new Resumption(source, ledger, plan, attempt);
    resumption.choose(spec.notices());

    List<Table> replaced = plan.replaced();
    ledger.prepare(
        attempt,
        plan.emitted(),
        replaced.stream().map(Table::name).collect(Collectors.toSet()),
        plan.redefining().changes());
    Map<TableName, String> published = source.publish(slot, plan.tables());
    shapes.putAll(plan.following());
    newShapes.putAll(plan.redefining().lifted());
    plan.toStartEmpty()
        .forEach(table -> newShapes.put(table, requireNonNull(published.get(table))));
    if (!plan.startsAnew()) {
      startPlace =
          Objects.requireNonNullElse(
              plan.since(), plan.following().isEmpty() ? source.attach(slot) : position.place());
    }
    watch.start(attempt, position.step() + (plan.following().isEmpty() ? 1 : 0));

    if (plan.toLoad().isEmpty()) {
      boolean lifts = !plan.redefining().lifted().isEmpty();
      advance(lifts ? passSchemaChanges(plan, out) : startPlace, 0, replaced, out);
      phase = Phase.FOLLOWING;
      enumerator.accept(new Signal.Begun());
    } else {
      startLoad(source, plan, resumption);
    }
    return true;
  }

  /**
   * Emits the log up to a place after the schema changes, and returns where it then stands. That is
   * one poll, so no checkpoint falls where old rows have the new columns.
   */
  private String passSchemaChanges(Plan planned, Consumer<Event> out) {
    Log reading = log();
    while (!reading.hasReached(mark)) {
      watch.rethrow();
      if (!reading.poll(change -> planned.emit(change, out))) {
        Retry.pause(Duration.ofMillis(5));
      }
    }
    FailurePoint.LOG_READ.pass();
    reading.verify();
    return reading.place();
  }

  private void startLoad(Source source, Plan plan, Resumption resumption) {
    Map<TableName, Table> tables = new LinkedHashMap<>();
    plan.emitted().forEach(table -> tables.put(table.name(), table));
    boolean limited = spec.loadRate() > 0;
    source.readWith(limited ? 1 : readers);
    snapshot = resumption.snapshot(watch::count);
    throttle = limited ? new Throttle(spec.loadRate()) : null;
    FailurePoint.SNAPSHOT_TAKEN.pass();
    newShapes.putAll(snapshot.shapes());
    if (plan.startsAnew()) {
      startPlace = resumption.oldestPlace();
    }
    Commit commit = new Commit(snapshot.version(), snapshot.micros(), 0, attempt);
    List<Signal.ReadRange> ranges = new ArrayList<>();
    for (Range range : snapshot.ranges()) {
      Table table = requireNonNull(tables.get(range.table()));
      ranges.add(new Signal.ReadRange(table, range, commit, plan.cuts().forLoad(table)));
      watch.count(range.table(), new LoadCount(0, 0, range.weight()));
    }
    phase = Phase.LOADING;
    if (limited || !source.sharesSnapshots()) {
      ownRanges.addAll(ranges);
      ranges.clear();
    }
    enumerator.accept(new Signal.LoadPlanned(ranges));
  }

  private boolean readOwnRange(Consumer<Event> out) {
    Signal.ReadRange range = ownRanges.remove();
    TableName table = range.table().name();
    // A limited range takes long, so its rows are counted, and the watch is heard, as they pass.
    Signal.RangeRead read =
        range.read(
            requireNonNull(source),
            throttle,
            block -> {
              watch.rethrow();
              out.accept(block);
              watch.count(table, new LoadCount(block.count(), 0, 0));
            });
    requireNonNull(resumption).hear(read);
    watch.count(table, new LoadCount(0, read.count().done(), 0));
    return true;
  }

  /** Notes the ranges that readers have finished. It comes before each poll, and may fail. */
  void noteRanges() {
    for (Signal.RangeRead read = heard.poll(); read != null; read = heard.poll()) {
      requireNonNull(resumption).hear(read);
      watch.count(read.table(), read.count());
    }
  }

  void hear(Signal signal) {
    if (signal instanceof Signal.RangeRead read) {
      heard.add(read);
    } else if (signal instanceof Signal.AllRead) {
      phase = Phase.CATCHING_UP;
    }
  }

  private boolean catchUp(Consumer<Event> out) {
    Snapshot loaded = requireNonNull(snapshot);
    Plan planned = requireNonNull(plan);
    loaded.close();
    String place = loaded.place();
    long asOf = loaded.micros();
    if (requireNonNull(resumption).startsAnew()) {
      Source from = requireNonNull(source);
      List<Doubt> doubts = from.doubts(ledger.slot(from), loaded.shapes());
      if (!doubts.isEmpty()) {
        throw new Retry(doubts.get(0).notice());
      }
    } else {
      Log reading = log();
      // A kept load's snapshot may be older than another table's schema change.
      if (!reading.hasReached(planned.redefining().lifted().isEmpty() ? place : mark)) {
        return reading.poll(change -> planned.emit(change, out));
      }
      reading.verify();
      place = reading.place();
      asOf = asOf == 0 ? reading.asOf() : asOf;
    }
    watch.endLoad(attempt);
    advance(place, asOf, planned.replaced(), out);
    enumerator.accept(new Signal.LoadEmitted());
    if (spec.once()) {
      end(); // The snapshot is later than the start.
    } else {
      phase = ledger.isDirect() ? Phase.FOLLOWING : Phase.SETTLING;
      enumerator.accept(new Signal.Begun());
    }
    return true;
  }

  private boolean follow(Consumer<Event> out) {
    Log reading = log();
    Plan planned = requireNonNull(plan);
    AtomicBoolean emitted = new AtomicBoolean();
    boolean read =
        reading.poll(
            change -> {
              emitted.setPlain(true);
              planned.emit(change, out);
            });
    if (emitted.getPlain()) {
      FailurePoint.LOG_READ.pass();
    }
    boolean done = goal != null && reading.hasReached(goal);
    boolean beat = System.nanoTime() - nextHeartbeat >= 0;
    if (done || beat) {
      reading.verify();
      nextHeartbeat = System.nanoTime() + HEARTBEAT.toNanos();
    }
    // Each attempt commits before it gives way to the next, however fast tables are created.
    if (beat && !spec.once() && watch.appliedStep() > first.step()) {
      planned.roster().look(planned.tables());
    }
    // Whoever has written a beacon into the log may be waiting for progress to get there.
    if (reading.takeBeacon() || done || beat || emitted.getPlain()) {
      advance(reading.place(), reading.asOf(), List.of(), out);
      unverified = !done && !beat;
    }
    if (done) {
      end();
    }
    return read;
  }

  private Log log() {
    if (log == null) {
      Source from = requireNonNull(source);
      Plan planned = requireNonNull(plan);
      Map<TableName, Long> loaded = requireNonNull(resumption).versions();
      Map<TableName, String> known = new LinkedHashMap<>(shapes);
      known.putAll(newShapes);
      Map<TableName, String> former = new HashMap<>(planned.following());
      former.keySet().retainAll(planned.redefining().lifted().keySet());
      if (spec.once() || phase == Phase.CATCHING_UP || !former.isEmpty()) {
        mark = from.now(); // It also makes an idle log reach the snapshot's place.
        goal = spec.once() ? mark : null;
      }
      log =
          from.log(
              new Log.Request(
                  ledger.slot(from),
                  startPlace,
                  planned.tables(),
                  known,
                  loaded,
                  ledger.needsOldRows() || !planned.cuts().isEmpty(),
                  wake,
                  former.isEmpty() && ledger.feedsState() ? null : new Log.Lifting(former, mark)));
      watch.release(log);
    }
    return log;
  }

  private void advance(String place, long asOf, List<Table> loaded, Consumer<Event> out) {
    if (log != null) {
      newShapes.putAll(log.takeShapes());
    }
    Position next = position.next(place);
    out.accept(new Advance(attempt, position, next, asOf, loaded, stored(newShapes)));
    position = next;
    shapes.putAll(newShapes);
    newShapes.clear();
  }

  private Map<TableName, String> stored(Map<TableName, String> sourceShapes) {
    return requireNonNull(plan).cuts().wrap(sourceShapes);
  }

  boolean hasEnded() {
    return phase == Phase.ENDED;
  }

  private void end() {
    phase = Phase.ENDED;
    close();
    enumerator.accept(new Signal.Ended());
  }

  /**
   * Returns the state for a checkpoint, or fails it. The catalog is newer than the log: if it shows
   * no hidden change now, then none lies within what this checkpoint commits.
   */
  LogSplit checkpoint(long checkpoint) {
    if (phase == Phase.NEW || phase == Phase.LOADING) {
      return restored;
    }
    if (unverified && phase == Phase.FOLLOWING) {
      try {
        log().verify();
      } catch (Doubt.Raised raised) {
        throw doubt(raised.doubt());
      }
      unverified = false;
    }
    if (phase == Phase.SETTLING) {
      settlingCheckpoint = Math.min(settlingCheckpoint, checkpoint);
    }
    return ledger.checkpoint(checkpoint, new LogSplit(attempt, position, stored(shapes)));
  }

  void completed(long checkpoint) {
    ledger.completed(checkpoint);
    if (phase == Phase.SETTLING && checkpoint >= settlingCheckpoint) {
      phase = Phase.FOLLOWING;
    }
  }

  @Override
  public void close() {
    IOUtils.closeAllQuietly(watch, log, snapshot, source, ledger);
  }
}
