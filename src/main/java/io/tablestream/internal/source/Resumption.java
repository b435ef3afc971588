package io.tablestream.internal.source;

import static java.util.Objects.requireNonNull;

import io.tablestream.TableName;
import io.tablestream.internal.model.Table;
import io.tablestream.internal.spi.Doubt;
import io.tablestream.internal.spi.Findings;
import io.tablestream.internal.spi.LoadCount;
import io.tablestream.internal.spi.Loads;
import io.tablestream.internal.spi.Range;
import io.tablestream.internal.spi.Snapshot;
import io.tablestream.internal.spi.Source;
import io.tablestream.internal.support.Names;
import io.tablestream.internal.support.Retry;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Lets a load go on table by table. Each table that an attempt has read in full is noted with its
 * snapshot. A later attempt keeps those rows and reads the rest from a new snapshot. The log, read
 * from the oldest snapshot on, then brings each table from its own snapshot to one common place.
 */
final class Resumption {
  private static final int NAMES_SHOWN = 5;

  private final Source source;
  private final Ledger ledger;
  private final Plan plan;
  private final String slot;
  private final long attempt;
  private final Map<TableName, Table> tables = new LinkedHashMap<>();
  private final Map<TableName, Loads.Finished> kept = new LinkedHashMap<>();
  private final Map<TableName, Integer> rangesLeft = new HashMap<>();
  private final Map<TableName, LoadCount> counts = new HashMap<>();
  private @Nullable Snapshot snapshot;

  Resumption(Source source, Ledger ledger, Plan plan, long attempt) {
    this.source = source;
    this.ledger = ledger;
    this.plan = plan;
    this.slot = ledger.slot(source);
    this.attempt = attempt;
    plan.emitted().forEach(table -> tables.put(table.name(), table));
    tables.keySet().retainAll(plan.toLoad());
  }

  /** Chooses the loads to keep. It comes before the target is prepared. */
  void choose(Consumer<String> notices) {
    // A table that starts empty may need the slot to be made anew.
    if (tables.isEmpty() || !plan.toStartEmpty().isEmpty()) {
      return;
    }
    kept.putAll(ledger.finished(List.copyOf(tables.values())));
    kept.entrySet().removeIf(each -> !each.getValue().selection().equals(selection(each.getKey())));
    if (kept.isEmpty()) {
      return;
    }
    source.doubts(slot, shapes()).forEach(doubt -> kept.remove(doubt.table()));
    for (String place : kept.values().stream().map(Loads.Finished::place).distinct().toList()) {
      String gap = source.gap(slot, place);
      if (gap != null) {
        kept.values().removeIf(load -> load.place().equals(place));
        notices.accept("What an interrupted load has read is read again, since " + gap + ".");
      }
    }
    if (!kept.isEmpty() && kept.size() < tables.size()) {
      Findings findings = new Findings();
      source.surveySnapshot(slot, findings);
      if (!findings.problems().isEmpty()) {
        kept.clear();
        notices.accept(
            "The interrupted load starts over, since it cannot go on. "
                + findings.problems().get(0));
      }
    }
    if (!kept.isEmpty()) {
      ledger.keep(attempt, kept.keySet());
      notices.accept(
          "The interrupted load goes on, and does not read %s again.".formatted(names()));
    }
  }

  private String selection(TableName table) {
    Table emitted = requireNonNull(tables.get(table));
    return Names.digest(
        emitted.columns().toString(), emitted.key().toString(), plan.cuts().of(table).filter());
  }

  private String names() {
    return kept.size() > NAMES_SHOWN
        ? "%s of its %s tables".formatted(kept.size(), tables.size())
        : kept.keySet().stream().map(TableName::toString).collect(Collectors.joining(", "));
  }

  private Map<TableName, String> shapes() {
    Map<TableName, String> shapes = new LinkedHashMap<>();
    kept.forEach((table, load) -> shapes.put(table, load.shape()));
    return shapes;
  }

  /** Returns whether no table needs any log from before this attempt's snapshot. */
  boolean startsAnew() {
    return plan.startsAnew() && kept.isEmpty();
  }

  /**
   * Takes a snapshot of the tables that are not kept. Its shapes are those of all loaded tables.
   *
   * @param progress hears what the kept tables count
   */
  Snapshot snapshot(BiConsumer<TableName, LoadCount> progress) {
    List<Table> rest =
        plan.tables().stream()
            .filter(table -> tables.containsKey(table.name()) && !kept.containsKey(table.name()))
            .toList();
    Snapshot taken =
        rest.isEmpty()
            ? new Snapshot(source.now(), 0, 0, List.of(), Map.of(), () -> {})
            : source.snapshot(slot, rest, startsAnew());
    for (Range range : taken.ranges()) {
      rangesLeft.merge(range.table(), 1, Integer::sum);
    }
    kept.forEach((table, load) -> progress.accept(table, load.count()));
    Map<TableName, String> shapes = shapes();
    shapes.putAll(taken.shapes());
    snapshot =
        new Snapshot(
            taken.place(), taken.version(), taken.micros(), taken.ranges(), shapes, taken::close);
    return snapshot;
  }

  /** Returns the place of the oldest snapshot. */
  String oldestPlace() {
    return kept.values().stream()
        .min(Comparator.comparingLong(Loads.Finished::version))
        .map(Loads.Finished::place)
        .orElseGet(() -> requireNonNull(snapshot).place());
  }

  /** Returns, for each loaded table, the version up to which its load holds it. */
  Map<TableName, Long> versions() {
    Map<TableName, Long> versions = new HashMap<>();
    tables.keySet().forEach(table -> versions.put(table, requireNonNull(snapshot).version()));
    kept.forEach((table, load) -> versions.put(table, load.version()));
    return versions;
  }

  /** Counts a range. With a table's last, notes the table, unless it has no row to keep. */
  void hear(Signal.RangeRead read) {
    TableName table = read.table();
    LoadCount count = counts.merge(table, read.count(), LoadCount::plus);
    if (rangesLeft.merge(table, -1, Integer::sum) == 0 && count.rows() > 0) {
      Snapshot taken = requireNonNull(snapshot);
      ledger.finish(
          requireNonNull(tables.get(table)),
          new Loads.Finished(
              attempt,
              taken.place(),
              taken.version(),
              requireNonNull(taken.shapes().get(table)),
              new LoadCount(count.rows(), count.done(), count.done()),
              selection(table)));
    }
  }

  /**
   * Ends the attempt if the log cannot explain a table since the snapshot that it was kept from.
   * Nothing of that load is visible, so whatever has happened to the table, a new one mends it.
   */
  void giveUpIfKept(Doubt doubt) {
    if (kept.containsKey(doubt.table())) {
      ledger.forget(doubt.table());
      throw new Retry(doubt.notice());
    }
  }
}
