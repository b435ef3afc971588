package io.tablestream.jobs;

import io.tablestream.TableStreamException;
import io.tablestream.internal.source.SourceSpec;
import io.tablestream.internal.spi.Findings;
import io.tablestream.internal.spi.Freshness;
import io.tablestream.internal.spi.Run;
import io.tablestream.internal.spi.Target;
import io.tablestream.internal.support.Problem;
import io.tablestream.jobs.internal.Environments;
import io.tablestream.jobs.internal.Preflight;
import io.tablestream.jobs.internal.Removal;
import io.tablestream.jobs.internal.RunningReplication;
import io.tablestream.jobs.internal.SinkSpec;
import io.tablestream.jobs.internal.Topology;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;
import org.apache.flink.annotation.Public;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;

/**
 * Copies tables from one database to another, and keeps the copy up to date: a {@link ChangeSource}
 * joined directly to a {@link ChangeSink}. Run again, it resumes from the target's progress. Its
 * methods fail with a {@link TableStreamException}.
 */
@Public
public final class Replication {
  private final ChangeSource source;
  private final SinkSpec sink;
  private final Configuration options;
  private final Freshness freshness;
  private final Consumer<String> notices;

  private Replication(Builder builder) {
    this.freshness = new Freshness(builder.warnAfter, builder.errorAfter);
    this.source = builder.source.build();
    this.sink = builder.sink.build().spec();
    this.options = new Configuration(builder.options);
    this.notices = builder.notices;
  }

  /** Starts to describe a replication. */
  public static Builder builder() {
    return new Builder();
  }

  /** Returns all that keeps it from running, each with its remedy. It changes nothing. */
  public List<String> check() {
    Findings findings = Preflight.of(source.newRun(), sink, Run.Route.DIRECT, notices).findings();
    Environments.check(options, sink.address(), findings);
    findings.notices().forEach(notices);
    findings.warnings().forEach(notices);
    return findings.problems().stream().map(Problem::toString).toList();
  }

  /**
   * Starts it as a Flink job: on the cluster under {@code flink run}, on that of a {@code
   * MiniClusterExtension} in a test, and otherwise on a Flink in this JVM.
   */
  public ReplicationJob start() {
    return Environments.submit(
        options,
        source.parallelism(),
        env ->
            RunningReplication.direct(
                env, source.newRun(), sink, source.parallelism(), notices, this::limit));
  }

  /** A run without limits removes those of the run before. */
  private void limit(Run run) {
    if (run.fence() > 1 || !freshness.equals(Freshness.NONE)) {
      try (Target target = run.connect()) {
        target.setFreshness(run.name(), freshness);
      }
    }
  }

  /** Starts it and waits for its end, which only {@link Builder#once} or a failure brings. */
  public void run() {
    try (ReplicationJob job = start()) {
      job.await();
    }
  }

  /** Adds it to a job of the caller's, whose Flink options it leaves as they are. */
  public void addTo(StreamExecutionEnvironment env) {
    SourceSpec spec = source.newRun();
    Run run = Preflight.of(spec, sink, Run.Route.DIRECT, notices).require();
    Topology.direct(env, spec, run, source.parallelism());
    limit(run);
  }

  /**
   * Removes its slot, publication, progress and stages, and leaves the data. It must not be
   * running.
   */
  public void drop() {
    SourceSpec spec = source.newRun();
    Removal.drop(spec.name(), spec.address(), sink.address(), notices);
  }

  /** Builds a {@link Replication}. Two addresses and some tables are required. */
  public static final class Builder {
    private final ChangeSource.Builder source = ChangeSource.builder();
    private final ChangeSink.Builder sink = ChangeSink.builder();
    private final Configuration options = new Configuration();
    private Consumer<String> notices = notice -> {};

    private @Nullable Duration warnAfter;
    private @Nullable Duration errorAfter;

    private Builder() {}

    /** See {@link ChangeSource.Builder#from}. */
    public Builder from(String address) {
      source.from(address);
      return this;
    }

    /** See {@link ChangeSink.Builder#to}. */
    public Builder to(String address) {
      sink.to(address);
      return this;
    }

    /** See {@link ChangeSource.Builder#tables}. */
    public Builder tables(String... tables) {
      source.tables(tables);
      return this;
    }

    /** See {@link ChangeSource.Builder#excludeTables}. */
    public Builder excludeTables(String... tables) {
      source.excludeTables(tables);
      return this;
    }

    /** See {@link ChangeSource.Builder#publication}. */
    public Builder publication(String name) {
      source.publication(name);
      return this;
    }

    /** See {@link ChangeSource.Builder#excludeColumns}. */
    public Builder excludeColumns(String... columns) {
      source.excludeColumns(columns);
      return this;
    }

    /** See {@link ChangeSource.Builder#filter}. */
    public Builder filter(String tables, String condition) {
      source.filter(tables, condition);
      return this;
    }

    /** See {@link ChangeSource.Builder#name}. */
    public Builder name(String name) {
      source.name(name);
      return this;
    }

    /** See {@link ChangeSource.Builder#startLatest}. */
    public Builder startLatest() {
      source.startLatest();
      return this;
    }

    /** See {@link ChangeSource.Builder#startAt}. */
    public Builder startAt(Instant time) {
      source.startAt(time);
      return this;
    }

    /** See {@link ChangeSource.Builder#loadRate}. */
    public Builder loadRate(long rowsPerSecond) {
      source.loadRate(rowsPerSecond);
      return this;
    }

    /** See {@link ChangeSource.Builder#once}. */
    public Builder once() {
      source.once();
      return this;
    }

    /** See {@link ChangeSink.Builder#targetSchema}. */
    public Builder targetSchema(String schema) {
      sink.targetSchema(schema);
      return this;
    }

    /** See {@link ChangeSink.Builder#reload}. */
    public Builder reload(String... tables) {
      sink.reload(tables);
      return this;
    }

    /** See {@link ChangeSink.Builder#replaceUnfit}. */
    public Builder replaceUnfit(String column, String value) {
      sink.replaceUnfit(column, value);
      return this;
    }

    /** See {@link ChangeSink.Builder#strategy(String, WriteStrategy)}. */
    public Builder strategy(String tables, WriteStrategy strategy) {
      sink.strategy(tables, strategy);
      return this;
    }

    /** See {@link ChangeSink.Builder#strategy(WriteStrategy)}. */
    public Builder strategy(WriteStrategy strategy) {
      sink.strategy(strategy);
      return this;
    }

    /**
     * Sets how many readers of a load, and how many writers, there are. The default is Flink's.
     * Between two PostgreSQL databases, a default of 2 leaves all changes to one writer.
     */
    public Builder parallelism(int parallelism) {
      source.parallelism(parallelism);
      return this;
    }

    /**
     * Sets the time between target commits: Flink's checkpoint interval if it has one, else 1 s.
     */
    public Builder interval(Duration interval) {
      options.set(
          CheckpointingOptions.CHECKPOINTING_INTERVAL, Environments.checkInterval(interval));
      return this;
    }

    /** Sets the lag past which {@code tablestream status} warns. */
    public Builder warnAfter(Duration lag) {
      warnAfter = lag;
      return this;
    }

    /** Sets the lag past which {@code tablestream status} exits with 1. */
    public Builder errorAfter(Duration lag) {
      errorAfter = lag;
      return this;
    }

    /** Sets an option of Flink for the job. */
    public Builder option(String key, String value) {
      options.setString(key, value);
      return this;
    }

    /**
     * Sets who hears of what stops nothing, such as a retry or a column that arrives as text. What
     * a task on a cluster says goes to its task manager's log alone.
     */
    public Builder onNotice(Consumer<String> listener) {
      notices = listener;
      return this;
    }

    /**
     * Returns the replication. It connects to nothing yet.
     *
     * @throws TableStreamException if a setting is missing, or two contradict each other
     */
    public Replication build() {
      return new Replication(this);
    }
  }
}
