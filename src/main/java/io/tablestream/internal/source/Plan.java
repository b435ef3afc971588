package io.tablestream.internal.source;

import io.tablestream.TableName;
import io.tablestream.internal.model.Redefinition;
import io.tablestream.internal.model.RowChange;
import io.tablestream.internal.model.Table;
import io.tablestream.internal.spi.Altered;
import io.tablestream.internal.spi.DeadLetters;
import io.tablestream.internal.spi.Doubt;
import io.tablestream.internal.spi.Findings;
import io.tablestream.internal.spi.MessageSource;
import io.tablestream.internal.spi.Remedy;
import io.tablestream.internal.spi.Source;
import io.tablestream.internal.spi.Target;
import io.tablestream.internal.support.Fatal;
import io.tablestream.internal.support.Problem;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What an attempt does with each table. Making one changes nothing, so {@code check} makes one too.
 *
 * @param tables as the source has them
 * @param projections of the tables of which only some columns are read
 * @param following the shapes of the tables that go on from the position
 * @param toLoad the tables whose rows are copied from a snapshot
 * @param toStartEmpty the tables that start without their present rows
 * @param since the place from which to read, if those start before now
 */
public record Plan(
    List<Table> tables,
    Map<TableName, Projection> projections,
    Map<TableName, String> following,
    Set<TableName> toLoad,
    Set<TableName> toStartEmpty,
    @Nullable String since,
    Redefining redefining,
    Roster roster,
    Cuts cuts) {

  /** Looks at source and ledger. The plan may be followed only if no problem was found. */
  public static Plan make(
      SourceSpec spec, Source source, Ledger ledger, Ledger.Start start, Findings findings) {
    String slot = ledger.slot(source);
    MessageSource topics = source instanceof MessageSource messages ? messages : null;
    if (topics != null) {
      topics.assume(
          name ->
              new MessageSource.Prior(
                  spec.selection().declared().get(name),
                  start.shapes().get(name),
                  () -> ledger.copyOf(name)));
    }
    Roster roster = new Roster(spec, source, ledger, start);
    List<Table> tables = roster.survey(findings);
    List<TableName> names = tables.stream().map(Table::name).toList();
    Set<TableName> asked = ledger.toReload(names, source.defaultSchema(), findings);
    Set<TableName> reload =
        only(names, t -> asked.contains(topics == null ? t : DeadLetters.topicOf(t)));

    Map<TableName, String> following = Cuts.unwrap(start.shapes());
    following.keySet().retainAll(new HashSet<>(names));
    following.keySet().removeAll(reload);
    List<Doubt> doubts = new ArrayList<>(source.doubts(slot, following));
    Redefining.Sorter altered = new Redefining.Sorter(ledger, doubts);
    Map<TableName, String> suspects = altered.suspects(names, start.shapes(), following.keySet());
    Map<TableName, Altered> found =
        source.altered(slot, start.position().place(), Cuts.unwrap(suspects));
    found.values().forEach(each -> Redefining.requireSurveyed(each, tables));
    Cuts cuts = new Cuts(spec.selection(), source, ledger, tables, start, found, findings);
    cuts.addDoubts(doubts, following.keySet());
    Map<TableName, Projection> projections = projections(spec, tables, cuts, findings);
    sort(cuts, projections, altered);

    Set<TableName> unowned = only(names, t -> !start.held().contains(t) && !reload.contains(t));
    Set<TableName> unheld = only(names, t -> !following.containsKey(t));
    Target.Fit fit = altered.fit(project(tables, projections), unowned, unheld, findings);
    Set<TableName> doubted = doubts.stream().map(Doubt::table).collect(Collectors.toSet());
    following.keySet().removeAll(fit.missing());
    doubts.removeIf(doubt -> fit.missing().contains(doubt.table()));

    String place = start.position().place();
    if (topics != null) {
      // A topic that is read again gives its dead letters again.
      Set<TableName> going = Set.copyOf(following.keySet());
      following.keySet().removeIf(t -> !going.contains(DeadLetters.topicOf(t)));
      place =
          topics.start(
              place,
              only(names, t -> going.contains(t) && !doubted.contains(t)),
              spec.latest() ? unowned : Set.of(),
              spec.since());
    }
    String gap = following.isEmpty() && topics == null ? null : source.gap(slot, place);
    if (gap == null && topics != null && start.lastRun() != null) {
      gap =
          topics.lapse(
              place,
              only(names, t -> following.containsKey(t) && !doubted.contains(t)),
              start.lastRun());
    }
    if (gap != null) {
      refuseGap(spec, gap, topics == null ? Remedy.RELOAD_AFTER_GAP : Remedy.SKIP_GAP, findings);
    } else {
      judge(doubts, ledger, fit, findings);
    }
    following.keySet().removeAll(doubted);
    noticeRemoved(start, names, findings);

    if (topics != null) {
      return new Plan(
          tables,
          projections,
          following,
          Set.of(),
          only(names, t -> !following.containsKey(t)),
          place,
          Redefining.NONE,
          roster,
          cuts);
    }
    Set<TableName> toStartEmpty =
        only(names, t -> spec.latest() && unowned.contains(t) && !roster.mayBeLater(t));
    // The log holds the columns that are left out too, and those may have no binary form.
    boolean binary = ledger.isDirect() && fit.binary() && projections.isEmpty() && cuts.isEmpty();
    Plan plan =
        new Plan(
            binary ? tables.stream().map(Table::inBinary).toList() : tables,
            projections,
            following,
            only(names, t -> !following.containsKey(t) && !toStartEmpty.contains(t)),
            toStartEmpty,
            toStartEmpty.isEmpty() ? null : since(spec, source, following.keySet(), findings),
            altered.done(findings),
            roster,
            cuts);
    if (!plan.toLoad.isEmpty() && !plan.startsAnew()) {
      source.surveySnapshot(slot, findings);
    }
    return plan;
  }

  private static void refuseGap(SourceSpec spec, String gap, Remedy remedy, Findings findings) {
    findings.problem(
        "Replication '%s' cannot go on: %s. Going on would miss changes."
            .formatted(spec.name(), gap),
        remedy.say(spec.caller()));
  }

  private static Map<TableName, Projection> projections(
      SourceSpec spec, List<Table> tables, Cuts cuts, Findings findings) {
    Map<TableName, Projection> projections = cuts.projections();
    for (Table table : tables) {
      List<String> columns = spec.columns().get(table.name());
      if (columns != null) {
        projections.put(table.name(), Projection.of(table, columns, findings));
      }
    }
    return projections;
  }

  private static void sort(
      Cuts cuts, Map<TableName, Projection> projections, Redefining.Sorter altered) {
    for (Altered each : cuts.altered().values()) {
      Projection projection = projections.get(each.change().name());
      Redefinition emitted = cuts.emitted(each.change().name());
      if (emitted == null) {
        emitted = projection == null ? each.change() : projection.apply(each.change());
      }
      altered.add(each, emitted);
    }
  }

  /** Returns the options that name nothing. They keep a run from starting, and stop none. */
  public List<Problem> mistakes() {
    return Stream.concat(roster.mistakes().stream(), cuts.mistakes().stream()).toList();
  }

  private static @Nullable String since(
      SourceSpec spec, Source source, Set<TableName> following, Findings findings) {
    Instant time = spec.since();
    if (time != null && !following.isEmpty()) {
      findings.problem(
          "Replication '%s' has a position already, so a new table of it cannot start at a time."
              .formatted(spec.name()),
          "Use --start initial or --start latest, or give the table a replication of its own with --name.");
      return null;
    }
    return time == null ? null : source.placeAt(time);
  }

  private static void judge(List<Doubt> doubts, Ledger ledger, Target.Fit fit, Findings findings) {
    for (Doubt doubt : doubts) {
      boolean mendable =
          doubt.about() == Doubt.About.ROWS
              || (doubt.about() == Doubt.About.DEFINITION
                  && fit.adaptable().contains(doubt.table()));
      if (ledger.feedsState()) {
        findings.problems().add(doubt.problemForState(findings.caller()));
      } else if (!mendable || ledger.keepsEveryChange(doubt.table())) {
        findings.problems().add(0, doubt.problem(findings.caller()));
      } else {
        findings.notice(doubt.notice());
      }
    }
  }

  private static void noticeRemoved(Ledger.Start start, List<TableName> names, Findings findings) {
    Set<TableName> removed = new LinkedHashSet<>(start.held());
    names.forEach(removed::remove);
    for (TableName table : removed) {
      findings.notice(table + " is no longer among the tables. Its copy stays as it is.");
    }
  }

  private static Set<TableName> only(List<TableName> names, Predicate<TableName> test) {
    return names.stream().filter(test).collect(Collectors.toCollection(LinkedHashSet::new));
  }

  private static List<Table> project(List<Table> tables, Map<TableName, Projection> projections) {
    return tables.stream()
        .map(
            table ->
                projections.containsKey(table.name())
                    ? projections.get(table.name()).table()
                    : table)
        .toList();
  }

  /** Returns the tables as they are emitted. */
  List<Table> emitted() {
    return project(tables, projections);
  }

  /** Passes on what is emitted for a change of the log, if anything is. */
  void emit(RowChange change, Consumer<? super RowChange> out) {
    if (cuts.isEmpty()) {
      out.accept(projected(change));
    } else {
      cuts.sift(change, kept -> out.accept(projected(kept)));
    }
  }

  private RowChange projected(RowChange change) {
    Projection projection = projections.isEmpty() ? null : projections.get(change.table());
    return projection == null ? change : projection.apply(change);
  }

  /** Returns the tables whose rows in the target are replaced: by a load's, or by none. */
  List<Table> replaced() {
    return emitted().stream().filter(table -> !following.containsKey(table.name())).toList();
  }

  /** Returns whether there is a snapshot, and no table needs any log from before it. */
  boolean startsAnew() {
    return !toLoad.isEmpty() && following.isEmpty() && toStartEmpty.isEmpty();
  }

  /** Refuses to give operators with state anything but what follows their state. */
  void requireMatchingState(String name, Ledger.Start start, LogSplit restored) {
    if (restored.position().isNone() && !following.isEmpty()) {
      throw new Fatal(
          "Replication '%s' has operators with state, and the job was not restored from a checkpoint, so their state does not match the target."
              .formatted(name),
          "Restore from the latest checkpoint or savepoint, or reload all tables.");
    }
    if (!restored.position().isNone()
        && replaced().stream().map(Table::name).anyMatch(start.held()::contains)) {
      throw new Fatal(
          "Replication '%s' has operators whose restored state already holds a table that is to be loaded."
              .formatted(name),
          "Start without the checkpoint, and reload all tables.");
    }
  }
}
