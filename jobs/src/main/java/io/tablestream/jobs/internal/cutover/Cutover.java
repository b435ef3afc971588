package io.tablestream.jobs.internal.cutover;

import static java.util.Objects.requireNonNull;

import io.tablestream.TableName;
import io.tablestream.internal.model.TablePattern;
import io.tablestream.internal.spi.Comparing;
import io.tablestream.internal.spi.Connector;
import io.tablestream.internal.spi.History;
import io.tablestream.internal.spi.Progress;
import io.tablestream.internal.spi.Source;
import io.tablestream.internal.spi.Store;
import io.tablestream.internal.support.Address;
import io.tablestream.internal.support.Fatal;
import io.tablestream.jobs.Comparison;
import io.tablestream.jobs.TableReport;
import io.tablestream.jobs.internal.Onlooker;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * Waits for a replication to catch up, sets the target's sequences, compares, and looks whether the
 * source was written to meanwhile. It leaves the replication as it is, so it can run again.
 *
 * @param tables none for all of the replication's
 * @param timeout for each of the two waits
 */
public record Cutover(
    String name,
    Address from,
    Address to,
    List<TablePattern> tables,
    Duration timeout,
    Consumer<String> notices) {
  private static final int NAMES_SHOWN = 10;

  /**
   * What a cut-over has found.
   *
   * @param written the source tables that have changed, or joined, since it began
   * @param skipped those that the target lacks, since they are unfit
   */
  public record Result(
      Numbering.Result sequences,
      List<TableReport> reports,
      Set<TableName> written,
      Set<TableName> skipped) {
    public boolean differs() {
      return reports.stream().anyMatch(report -> report.differences() > 0);
    }

    public boolean isReady() {
      return sequences.problems().isEmpty() && !differs() && written.isEmpty() && skipped.isEmpty();
    }
  }

  /** Takes a comparison that lacks only its tables. */
  public Result run(Comparison.Builder comparison) {
    if (Connector.of(from).hasTopics() || Connector.of(to).hasTopics()) {
      throw new Fatal(
          "A Kafka topic has neither sequences nor rows to compare, so there is no cut-over.",
          "Stop the writers, and then run replicate --once.");
    }
    try (Onlooker onlooker = new Onlooker(name, to, notices);
        History history = Connector.of(from).history(from, notices)) {
      Set<TableName> names = choose(onlooker);
      Approach approach = new Approach(onlooker, history, timeout, notices);
      Map<TableName, Progress.OfTable> held = new LinkedHashMap<>(approach.catchUp(names).tables());
      held.keySet().retainAll(names);
      notices.accept("The target has caught up.");

      Numbering.Result sequences;
      try (Store source = Connector.of(from).store(from, notices);
          Store target = Connector.of(to).store(to, notices)) {
        if (tables.isEmpty()) {
          noticeLeftOut(source, names);
        }
        sequences = new Numbering(source, target, held, notices).set();
      }
      List<TableReport> reports = aim(comparison, held).build().run();

      Approach.Arrival after = approach.arrive(names);
      Set<TableName> written = new LinkedHashSet<>(after.pending());
      held.forEach(
          (table, before) -> {
            if (before.changes()
                != requireNonNull(after.progress().tables().get(table)).changes()) {
              written.add(table);
            }
          });
      if (tables.isEmpty()) {
        // A table that has joined meanwhile was not compared, and its sequences were not set.
        after.progress().tables().keySet().stream()
            .filter(table -> !names.contains(table))
            .forEach(written::add);
      }
      return new Result(
          sequences, reports, written, tables.isEmpty() ? onlooker.skipped() : Set.of());
    }
  }

  private Set<TableName> choose(Onlooker onlooker) {
    Progress progress = onlooker.progress();
    try (Source source = Connector.of(from).source(from, notices)) {
      if (!source.succeeds(progress.source())) {
        throw new Fatal(
            "The target's replication '" + name + "' has another source database.",
            "Check --from and --name.");
      }
    }
    return tables.isEmpty() ? progress.tables().keySet() : Onlooker.find(progress, tables);
  }

  /** Whoever switches an application would miss them, as one that was created a moment ago. */
  private void noticeLeftOut(Store source, Set<TableName> copied) {
    Set<String> schemas = copied.stream().map(TableName::schema).collect(Collectors.toSet());
    Comparing comparing = source.comparing();
    List<String> left =
        (comparing == null ? source.tables() : comparing.baseTables())
            .stream()
                .filter(table -> schemas.contains(table.schema()) && !copied.contains(table))
                .map(TableName::toString)
                .toList();
    if (!left.isEmpty()) {
      notices.accept(
          "The source has tables that replication '%s' does not copy: %s%s."
              .formatted(
                  name,
                  String.join(", ", left.subList(0, Math.min(left.size(), NAMES_SHOWN))),
                  left.size() > NAMES_SHOWN
                      ? " and " + (left.size() - NAMES_SHOWN) + " more"
                      : ""));
    }
  }

  /** Other replications may copy the same tables into the same database. */
  private static Comparison.Builder aim(
      Comparison.Builder comparison, Map<TableName, Progress.OfTable> held) {
    held.keySet().forEach(table -> comparison.tables(quoted(table)));
    List<TableName> copies = held.values().stream().map(Progress.OfTable::target).toList();
    if (copies.size() == 1) {
      comparison.targetTable(quoted(copies.get(0)));
    } else if (copies.stream().map(TableName::schema).distinct().count() == 1) {
      comparison.targetSchema(copies.get(0).schema());
    }
    return comparison;
  }

  private static String quoted(TableName table) {
    return "\"%s\".\"%s\""
        .formatted(table.schema().replace("\"", "\"\""), table.table().replace("\"", "\"\""));
  }
}
