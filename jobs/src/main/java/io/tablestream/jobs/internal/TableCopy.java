package io.tablestream.jobs.internal;

import io.tablestream.TableName;
import io.tablestream.internal.model.CutRules;
import io.tablestream.internal.model.Selection;
import io.tablestream.internal.model.Strategy;
import io.tablestream.internal.model.TablePattern;
import io.tablestream.internal.model.TableStrategies;
import io.tablestream.internal.source.SourceSpec;
import io.tablestream.internal.spi.Caller;
import io.tablestream.internal.spi.Connector;
import io.tablestream.internal.spi.DeadLetters;
import io.tablestream.internal.spi.Findings;
import io.tablestream.internal.spi.Progress;
import io.tablestream.internal.spi.Pulse;
import io.tablestream.internal.spi.Run;
import io.tablestream.internal.spi.Target;
import io.tablestream.internal.support.Address;
import io.tablestream.internal.support.Names;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;

/**
 * The replication of one table into a table of another name, through a slot that someone else owns.
 * Run again, it resumes from the target's progress.
 *
 * @param name unique within the target database; see {@link Names#replication}
 * @param slot the slot and the publication. A load makes the slot anew, and each commit moves it.
 * @param columns those to copy, in the target's order and the source's spelling; none for all
 * @param declared if the source is a topic, how it is read and where a first run starts
 */
public record TableCopy(
    String name,
    Address from,
    String slot,
    TableName source,
    List<String> columns,
    Address to,
    TableName target,
    Caller caller,
    Selection.@Nullable Declared declared,
    Strategy strategy) {

  /** How one run goes. */
  public enum Flag {
    /** Replace the target's rows by a new load, even rows that are not ours. */
    RELOAD,
    /** End after all that was committed before the start. */
    ONCE
  }

  /** Looks for all that would keep a run from starting. It changes nothing. */
  public Findings check(Set<Flag> flags, Consumer<String> notices) {
    return Preflight.of(spec(flags), sink(flags), Run.Route.DIRECT, notices).findings();
  }

  /**
   * Starts a run, which takes over from any that is still going.
   *
   * @param env one that holds no other operators. It gets a replication's options where it has
   *     none.
   */
  public RunningReplication start(
      StreamExecutionEnvironment env, Set<Flag> flags, Consumer<String> notices) {
    Environments.addDefaults(env);
    return RunningReplication.direct(env, spec(flags), sink(flags), null, notices, run -> {});
  }

  /** Raises the fence, after which no run that is still going can commit. */
  public void fence(Consumer<String> notices) {
    try (Target database = Connector.of(to).target(to, notices)) {
      Progress progress = database.progress(name);
      if (progress != null) {
        Run fence =
            new Run(
                name,
                UUID.randomUUID().toString(),
                progress.fence() + 1,
                slot,
                progress.source(),
                to,
                null,
                Map.of(source, this.target),
                List.of(),
                Map.of(),
                Run.Route.DIRECT,
                caller,
                TableStrategies.COPIES);
        database.claim(fence);
        database.setPulse(name, Pulse.of(fence, Pulse.Kind.CANCELLED));
      }
    }
  }

  /** Removes progress and stages, which stops a run that is still going. Slot and data stay. */
  public void forget(Consumer<String> notices) {
    try (Target database = Connector.of(to).target(to, notices)) {
      database.drop(name);
    }
  }

  private SourceSpec spec(Set<Flag> flags) {
    return new SourceSpec(
            Names.replication(name),
            "",
            from,
            new Selection(
                List.of(TablePattern.exactly(source)),
                List.of(),
                declared == null ? Map.of() : Map.of(source, declared),
                CutRules.NONE),
            columns.isEmpty() ? Map.of() : Map.of(source, List.copyOf(columns)),
            false,
            null,
            flags.contains(Flag.ONCE),
            caller,
            0)
        .forNewRun();
  }

  private SinkSpec sink(Set<Flag> flags) {
    return new SinkSpec(
        to,
        null,
        declared == null
            ? Map.of(source, target)
            : Map.of(source, target, DeadLetters.of(source).name(), DeadLetters.beside(target)),
        slot,
        flags.contains(Flag.RELOAD) ? List.of(TablePattern.exactly(source)) : List.of(),
        Map.of(),
        TableStrategies.all(strategy));
  }
}
