package io.tablestream.internal.source;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.tablestream.TableName;
import io.tablestream.internal.cut.Cut;
import io.tablestream.internal.cut.Cutter;
import io.tablestream.internal.model.Selection;
import io.tablestream.internal.model.Table;
import io.tablestream.internal.model.TablePattern;
import io.tablestream.internal.spi.Doubt;
import io.tablestream.internal.spi.Findings;
import io.tablestream.internal.spi.Remedy;
import io.tablestream.internal.spi.Source;
import io.tablestream.internal.support.Problem;
import io.tablestream.internal.support.Retry;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The tables that a star means, which come and go while a job runs. A new one joins with the next
 * attempt, which loads it. One that is unfit is <em>skipped</em>: it is not published, so the
 * application's writes to it go on, and it is looked at again until it is mended.
 */
final class Roster {
  /** Looking may take a tenth of the task's time at most. */
  private static final int REST = 10;

  private final SourceSpec spec;
  private final Source source;
  private final Ledger ledger;
  private final Ledger.Start start;
  private final String defaultSchema;

  /** The selected tables, or null if nobody looks for new ones. */
  private final @Nullable List<TableName> listed;

  /** Those that only a star means. */
  private final Set<TableName> starred = new HashSet<>();

  private final List<Problem> mistakes = new ArrayList<>();
  private Map<TableName, Problem> skipped = Map.of();
  private long nextLook = System.nanoTime();

  Roster(SourceSpec spec, Source source, Ledger ledger, Ledger.Start start) {
    this.spec = spec;
    this.source = source;
    this.ledger = ledger;
    this.start = start;
    this.defaultSchema = source.defaultSchema();
    boolean wild = spec.selection().included().stream().anyMatch(TablePattern::isWild);
    this.listed = wild ? source.names(spec.selection()) : null;
    if (listed != null) {
      starred.addAll(listed);
      spec.selection().included().stream()
          .filter(pattern -> !pattern.isWild())
          .forEach(pattern -> pattern.find(listed, defaultSchema).forEach(starred::remove));
    }
  }

  /** Returns the tables to replicate. A first run refuses what a later one skips. */
  List<Table> survey(Findings findings) {
    String slot = ledger.slot(source);
    boolean first = start.position().isNone() && (start.attempt() == 0 || ledger.feedsState());
    if (listed == null || first) {
      return source.survey(spec.selection(), slot, findings);
    }
    Map<TableName, Problem> unfit = new LinkedHashMap<>(lostKeys());
    unfit.putAll(
        unfit(
            listed.stream().filter(t -> starred.contains(t) && !start.held().contains(t)).toList(),
            listed));
    skipped = unfit;
    skipped.forEach((table, why) -> findings.notice(notice(table, why)));
    int before = findings.problems().size();
    List<Table> tables = source.survey(withoutSkipped(listed), slot, findings);
    boolean fits = findings.problems().size() == before;
    if (start.attempt() > 0 && !fits && !listed.equals(source.names(spec.selection()))) {
      throw Retry.planned("A table was created or dropped just as the job started.");
    }
    // One that was created meanwhile has not been looked at. The next look finds it.
    Set<TableName> known = new HashSet<>(listed);
    return tables.stream().filter(table -> known.contains(table.name())).toList();
  }

  private Selection withoutSkipped(List<TableName> all) {
    Selection asked = spec.selection();
    List<TableName> left = all.stream().filter(table -> !skipped.containsKey(table)).toList();
    List<TablePattern> included = new ArrayList<>();
    for (TablePattern pattern : asked.included()) {
      if (!pattern.isWild() || !pattern.find(left, defaultSchema).isEmpty()) {
        included.add(pattern);
      } else if (pattern.find(start.held(), defaultSchema).isEmpty()
          && requireNonNull(source.names(new Selection(List.of(pattern), List.of()))).isEmpty()) {
        mistakes.add(
            new Problem(
                "The source has no table " + pattern + ".", "Check the name, or create a table."));
      }
    }
    List<TablePattern> excluded = new ArrayList<>(asked.excluded());
    skipped.keySet().stream()
        .filter(table -> included.stream().anyMatch(each -> each.matches(table, defaultSchema)))
        .forEach(table -> excluded.add(TablePattern.exactly(table)));
    return new Selection(included, excluded, asked.declared(), asked.cuts());
  }

  /** A table that has lost its key must leave the publication, or its own updates would fail. */
  private Map<TableName, Problem> lostKeys() {
    Map<TableName, String> shapes = Cuts.unwrap(start.shapes());
    shapes.keySet().retainAll(starred);
    Set<TableName> changed = new LinkedHashSet<>(start.held());
    changed.removeIf(table -> !starred.contains(table) || shapes.containsKey(table));
    source.doubts(ledger.slot(source), shapes).forEach(doubt -> changed.add(doubt.table()));
    return ledger.feedsState()
        ? Map.of()
        : culprits(
            List.copyOf(changed),
            (some, findings) -> source.surveyAdded(some, ledger.slot(source), findings));
  }

  private Map<TableName, Problem> unfit(List<TableName> added, List<TableName> all) {
    return culprits(added, (some, findings) -> vet(some, all, findings));
  }

  /** Halves the tables until each problem is that of one. */
  private Map<TableName, Problem> culprits(
      List<TableName> tables, BiConsumer<List<TableName>, Findings> check) {
    Map<TableName, Problem> found = new LinkedHashMap<>();
    Findings findings = new Findings(spec.caller());
    if (!tables.isEmpty()) {
      check.accept(tables, findings);
    }
    List<Problem> problems = findings.problems();
    if (!problems.isEmpty() && tables.size() == 1) {
      found.put(
          tables.get(0),
          new Problem(
              problems.stream().map(Problem::cause).collect(joining(" ")),
              problems.stream().map(Problem::remedy).collect(joining("\n"))));
    } else if (!problems.isEmpty()) {
      found.putAll(culprits(tables.subList(0, tables.size() / 2), check));
      found.putAll(culprits(tables.subList(tables.size() / 2, tables.size()), check));
    }
    return found;
  }

  /** Finds all that a plan would hold against some new tables. */
  private void vet(List<TableName> added, List<TableName> all, Findings findings) {
    String slot = ledger.slot(source);
    List<Table> tables = source.surveyAdded(added, slot, findings);
    if (!start.position().isNone()) {
      source.surveySnapshot(slot, findings);
    }
    Cutter cutter = new Cutter(spec.selection().cuts(), all, defaultSchema);
    Map<TableName, String> lastShapes = ledger.lastShapes();
    List<Table> emitted = new ArrayList<>();
    for (Table table : tables) {
      Cut cut = cutter.cut(table, Cut.of(lastShapes.get(table.name())), findings);
      Cuts.requireOldRows(table, cut, source, ledger, findings);
      refuseIfRenamed(cutter, table, cut, findings);
      emitted.add(Projection.of(table, cut.shown(table)).table());
    }
    if (!findings.problems().isEmpty()) {
      return;
    }
    // Only what the new tables add counts. Their namesakes may have the same target.
    Set<TableName> loaded = new HashSet<>(added);
    Set<String> names = added.stream().map(Roster::folded).collect(Collectors.toSet());
    List<TableName> namesakes =
        all.stream().filter(t -> !loaded.contains(t) && names.contains(folded(t))).toList();
    Findings without = new Findings(spec.caller());
    List<Table> fitted = new ArrayList<>();
    if (!namesakes.isEmpty()) {
      fitted.addAll(source.surveyAdded(namesakes, slot, without));
    }
    ledger.fit(fitted, Set.of(), Set.of(), List.of(), without);
    Set<TableName> mustBeEmpty = new HashSet<>(added);
    mustBeEmpty.removeAll(ledger.toReload(added, defaultSchema, new Findings()));
    fitted.addAll(emitted);
    ledger.fit(fitted, mustBeEmpty, loaded, List.of(), findings);
    findings.problems().removeAll(without.problems());
  }

  private static String folded(TableName name) {
    return name.table().toLowerCase(Locale.ROOT);
  }

  /**
   * A rule names its table, so under a new name the table would be copied whole. Its old name need
   * not be free: a migration fills a second table, and then swaps the two.
   */
  private void refuseIfRenamed(Cutter cutter, Table table, Cut cut, Findings findings) {
    for (TablePattern gone : cutter.unused()) {
      if (cutter.mayBeRenamed(gone, table, cut)
          && requireNonNull(source.names(new Selection(List.of(gone), List.of()))).isEmpty()) {
        findings.problem(
            mayBeRenamed(table, gone),
            "Change or remove the options that name " + gone + ", and run again.");
      }
    }
    for (TablePattern other : cutter.namedWithin(table.name())) {
      if (!start.position().isNone() && cutter.mayBeRenamed(other, table, cut)) {
        findings.problem(
            mayBeRenamed(table, other),
            "Give it the options of %s, or name it in --tables to copy it without them. %s"
                .formatted(other, Remedy.OR_LEAVE_OUT.say(findings.caller(), table.name())));
      }
    }
  }

  private static String mayBeRenamed(Table table, TablePattern other) {
    return "%s may be %s under a new name, whose filter or excluded columns would no longer hold."
        .formatted(table.name(), other);
  }

  private static String notice(TableName table, Problem why) {
    return table + " is skipped until this is mended: " + why;
  }

  /** Returns the patterns that mean nothing. They keep a run from starting, and stop none. */
  List<Problem> mistakes() {
    return mistakes;
  }

  /** Returns whether a table may have been created, and written to, after the first run began. */
  boolean mayBeLater(TableName table) {
    return starred.contains(table) && !start.position().isNone();
  }

  /** Makes the skipped tables known to {@code status}. */
  void publish() {
    ledger.skip(skipped);
  }

  /** Ends the attempt if the job can go on without a table that is in doubt. */
  void passOver(Doubt doubt) {
    if (doubt.about() == Doubt.About.EXISTENCE && starred.contains(doubt.table())) {
      throw Retry.planned("The source table " + doubt.table() + " " + doubt.reason() + ".");
    }
  }

  /** Ends the attempt if a table can join, or one is gone. */
  void look(List<Table> planned) {
    long began = System.nanoTime();
    if (listed == null || began - nextLook < 0) {
      return;
    }
    List<TableName> now = requireNonNull(source.names(spec.selection()));
    Set<TableName> added = new LinkedHashSet<>(now);
    for (Table table : planned) {
      if (!added.remove(table.name())) {
        passOver(new Doubt(table.name(), "was dropped or renamed", Doubt.About.EXISTENCE));
      }
    }
    Map<TableName, Problem> unfit = unfit(List.copyOf(added), now);
    added.removeAll(unfit.keySet());
    if (!added.isEmpty()) {
      String names = added.stream().map(TableName::toString).collect(joining(", "));
      spec.notices().accept("New among the tables: " + names + ".");
      throw Retry.planned("The source has new tables.");
    }
    if (!unfit.equals(skipped)) {
      unfit.entrySet().stream()
          .filter(each -> !each.getValue().equals(skipped.get(each.getKey())))
          .forEach(each -> spec.notices().accept(notice(each.getKey(), each.getValue())));
      skipped = unfit;
      publish();
    }
    nextLook = System.nanoTime() + REST * (System.nanoTime() - began);
  }
}
