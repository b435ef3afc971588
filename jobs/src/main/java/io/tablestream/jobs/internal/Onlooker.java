package io.tablestream.jobs.internal;

import io.tablestream.TableName;
import io.tablestream.internal.model.TablePattern;
import io.tablestream.internal.spi.Connector;
import io.tablestream.internal.spi.Liveness;
import io.tablestream.internal.spi.Loads;
import io.tablestream.internal.spi.Progress;
import io.tablestream.internal.spi.Target;
import io.tablestream.internal.support.Address;
import io.tablestream.internal.support.Fatal;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/** Looks at one replication from outside its job, through its target. */
public final class Onlooker implements AutoCloseable {
  private final String name;
  private final Target target;
  private final boolean embedded;

  public Onlooker(String name, Address to, Consumer<String> notices) {
    this.name = name;
    this.target = Connector.of(to).target(to, notices);
    this.embedded = Connector.of(to).isEmbedded();
  }

  /** Returns the time between two looks. Each keeps an embedded database from the job. */
  public Duration pause() {
    return Duration.ofMillis(embedded ? 250 : 50);
  }

  /** Returns progress that has tables, or fails. */
  public Progress progress() {
    Progress progress = target.progress(name);
    if (progress == null || progress.tables().isEmpty()) {
      List<String> others = target.progress().stream().map(Progress::name).toList();
      throw new Fatal(
          "The target has no replication '" + name + "'.",
          others.isEmpty() || others.contains(name)
              ? "Check --to, or start the replication with replicate."
              : "Name one of " + String.join(", ", others) + " with --name.");
    }
    return progress;
  }

  public boolean isRunning(Progress progress) {
    return Liveness.of(progress, target.pulses(name), Instant.now()).isRunning();
  }

  /** Returns the last error as the end of a message, or nothing. */
  public static String lastError(Progress progress) {
    String error = progress.lastError();
    return error == null ? "" : " Its last error: " + error;
  }

  /** Returns the tables for which a reason to be loaded holds. */
  public Set<TableName> reloads(Loads.Reason reason) {
    Loads loads = target.loads();
    return loads == null ? Set.of() : loads.tables(name, reason);
  }

  /** Returns the tables that the replication is meant to copy, and does not. */
  public Set<TableName> skipped() {
    return target.skipped(name).tables().keySet();
  }

  void askForReload(Set<TableName> tables) {
    Loads loads = target.loads();
    if (loads == null) {
      throw new Fatal(
          "This target cannot pass a request on to its job.",
          "Run replicate again with --reload. It takes over from the job that runs.");
    }
    loads.note(name, tables, Loads.Reason.ASKED);
  }

  /** Returns the source tables that patterns mean. One without a schema means any that has it. */
  public static Set<TableName> find(Progress progress, List<TablePattern> patterns) {
    Set<TableName> all = progress.tables().keySet();
    List<String> schemas = all.stream().map(TableName::schema).distinct().toList();
    Set<TableName> names = new LinkedHashSet<>();
    for (TablePattern pattern : patterns) {
      List<TableName> found =
          schemas.stream()
              .flatMap(schema -> pattern.find(all, schema).stream())
              .distinct()
              .toList();
      if (found.isEmpty()) {
        throw new Fatal(
            "Replication '%s' has no table %s.".formatted(progress.name(), pattern),
            "Name it as the source does, and as status shows it.");
      }
      if (found.size() > 1 && !pattern.isWild()) {
        throw new Fatal(
            "The name %s may mean any of %s.".formatted(pattern, found),
            "Write it with its schema, in double quotes.");
      }
      names.addAll(found);
    }
    return names;
  }

  @Override
  public void close() {
    target.close();
  }
}
