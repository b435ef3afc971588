package io.tablestream.jobs.internal.compare;

import static java.util.Objects.requireNonNull;

import io.tablestream.TableName;
import io.tablestream.internal.cut.Departures;
import io.tablestream.internal.cut.RowFilter;
import io.tablestream.internal.cut.Sieve;
import io.tablestream.internal.model.Position;
import io.tablestream.internal.model.RowChange;
import io.tablestream.internal.model.Rows;
import io.tablestream.internal.model.Table;
import io.tablestream.internal.spi.Comparing;
import io.tablestream.internal.spi.Connector;
import io.tablestream.internal.spi.Cursor;
import io.tablestream.internal.spi.Doubt;
import io.tablestream.internal.spi.History;
import io.tablestream.internal.spi.Moment;
import io.tablestream.internal.spi.Progress;
import io.tablestream.internal.spi.Store;
import io.tablestream.internal.support.Address;
import io.tablestream.internal.support.FailurePoint;
import io.tablestream.internal.support.Fatal;
import io.tablestream.internal.support.Retry;
import io.tablestream.internal.support.Wait;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * The tables that one replication copies, and the log between their two sides.
 *
 * <p>A running replication's target holds the source as it was at its progress, and the source has
 * moved on. So the source's snapshot is taken first; once progress has passed it, the target's is
 * taken, with progress in it; and the log between the two brings the source's rows to that very
 * position. No row is then in flight, however often it is written, and none is excused.
 */
final class Replica implements AutoCloseable {
  private static final Duration LOOK_PAUSE = Duration.ofMillis(50);

  /** A look keeps an embedded database from the replication for a moment. */
  private static final Duration EMBEDDED_LOOK_PAUSE = Duration.ofMillis(250);

  /** How long a replication may be away, as in a restart, before it counts as stopped. */
  private static final Duration ABSENCE = Duration.ofSeconds(15);

  private final Request request;
  private final List<Pairing> tables;
  private final Pairing.Feed feed;
  private final History history;
  private final Consumer<String> notices;

  /** The place in the log as of which the source's rows are known. */
  private String place = "";

  Replica(Request request, List<Pairing> tables, Consumer<String> notices) {
    Address from = requireNonNull(request.from());
    this.request = request;
    this.tables = tables;
    this.feed = feed(tables.get(0));
    this.history = Connector.of(from).history(from, notices);
    this.notices = notices;
  }

  private static Pairing.Feed feed(Pairing table) {
    return requireNonNull(table.feed());
  }

  String name() {
    return feed.name();
  }

  boolean isRunning() {
    return feed.logged() != null;
  }

  static Fatal changed(Doubt.Raised raised) {
    return new Fatal(
        "The source table " + raised.getMessage() + ".",
        "Compare again once its copy has caught up with that.",
        raised);
  }

  /** Takes the source's snapshot, and returns it once the target holds all that is in it. */
  String pin(Store source, Comparing target) {
    History.Pin pin =
        history.pin(
            feed.slot(),
            tables.stream().map(table -> requireNonNull(feed(table).logged())).toList());
    place = pin.place();
    String snapshot = pin.snapshot().isEmpty() ? source.snapshot() : pin.snapshot();
    FailurePoint.SOURCE_PINNED.pass();
    String goal = history.now().place();
    Wait wait = new Wait(notices);
    Wait absence = new Wait(notices);
    while (!history.covers(position(target.progress("")).place(), goal)) {
      if (history.isTaken(feed.slot())) {
        absence = new Wait(notices);
      } else if (absence.hasLasted(ABSENCE)) {
        throw new Fatal(
            "Replication '" + name() + "' has stopped during the comparison.",
            "See status, and run it again.");
      }
      wait.pause("Waiting for replication '" + name() + "' to catch up.");
      Retry.pause(Connector.of(request.to()).isEmbedded() ? EMBEDDED_LOOK_PAUSE : LOOK_PAUSE);
    }
    return snapshot;
  }

  private Position position(List<Progress> all) {
    Progress progress =
        all.stream().filter(each -> each.name().equals(name())).findAny().orElse(null);
    if (progress == null
        || !tables.stream().allMatch(table -> progress.tables().containsKey(table.source().name()))
        || (!place.isEmpty() && progress.position().isNone())) {
      throw new Fatal(
          "Replication '" + name() + "' was dropped or changed during the comparison.",
          "Run it again. Nothing was changed.");
    }
    return progress.position();
  }

  /**
   * Gives the changes that bring the source's rows to where progress stands. For a replication that
   * was not running, fails if it has moved.
   */
  void advance(List<Progress> progress, BiConsumer<Pairing, Entry> out) {
    Position now = position(progress);
    if (isRunning() ? !history.covers(now.place(), place) : now.step() != feed.step()) {
      throw new Fatal(
          "Replication '" + name() + "' was started anew during the comparison.",
          "Run it again. Nothing was changed.");
    }
    if (!isRunning()) {
      return;
    }
    Map<TableName, Pairing> byName = new HashMap<>();
    Map<TableName, List<Integer>> fields = new HashMap<>();
    Map<TableName, Sieve> sieves = new HashMap<>();
    Departures departures = Departures.unapplied();
    for (Pairing table : tables) {
      Table logged = requireNonNull(feed(table).logged());
      byName.put(logged.name(), table);
      fields.put(
          logged.name(),
          table.pairs().stream().map(pair -> logged.indexOf(pair.source().name())).toList());
      if (!table.filter().isEmpty()) {
        List<Integer> shown = requireNonNull(fields.get(logged.name()));
        sieves.put(
            logged.name(),
            new Sieve(logged, new RowFilter(table.filter(), logged), shown, true, departures));
      }
    }
    Consumer<RowChange> enter =
        change -> {
          Pairing table = requireNonNull(byName.get(change.table()));
          if (change.isTruncate()) {
            throw new Fatal(
                table.input() + " was truncated during the comparison.",
                "Run it again. Nothing was changed.");
          }
          byte[] row = Rows.select(change.row(), requireNonNull(fields.get(change.table())));
          // The values that a row lacks after a change of its key are not those of its new key.
          RowChange.Op op =
              change.origin() != null && change.op().addsRow() ? RowChange.Op.INSERT : change.op();
          out.accept(table, new Entry(table.sortKey(row, true), Entry.Tag.LOGGED, op.code(), row));
        };
    read(
        place,
        now.place(),
        change -> {
          Sieve sieve = sieves.get(change.table());
          if (sieve == null) {
            enter.accept(change);
          } else {
            sieve.accept(change, enter);
          }
          return true;
        });
    place = now.place();
  }

  /**
   * Refuses to repair what a stopped replication has yet to apply: it would put those changes over
   * the repair's newer values, and add the rows of a table without a key a second time.
   */
  void requireNothingPending() {
    if (history.gap(feed.slot(), feed.place()) != null) {
      return; // It can go on only with a new load.
    }
    read(
        feed.place(),
        history.now().place(),
        change -> {
          throw new Fatal(
              "Replication '%s' has yet to apply changes of %s, which it would put over a repair's newer values."
                  .formatted(name(), change.table()),
              "Start it, or let it catch up with replicate --once, or drop it. Then repair.");
        });
  }

  private void read(String from, String until, Predicate<RowChange> out) {
    Map<Table, Cursor> cursors = new HashMap<>();
    for (Pairing table : tables) {
      Pairing.Feed own = feed(table);
      cursors.put(
          own.logged() != null
              ? own.logged()
              : history.describe(own.slot(), table.source().name(), own.shape()).table(),
          new Cursor(new Moment(from, 0), own.shape()));
    }
    history.read(feed.slot(), cursors, until, out);
  }

  @Override
  public void close() {
    history.close();
  }
}
