package io.tablestream.jobs.internal;

import io.tablestream.TableStreamException;
import io.tablestream.internal.source.SourceSpec;
import io.tablestream.internal.spi.Progress;
import io.tablestream.internal.spi.Pulse;
import io.tablestream.internal.spi.Run;
import io.tablestream.internal.spi.Source;
import io.tablestream.internal.spi.Target;
import io.tablestream.internal.support.Failures;
import io.tablestream.internal.support.Fatal;
import io.tablestream.internal.support.Problem;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.flink.client.deployment.application.EmbeddedJobClient;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.DeploymentOptions;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.runtime.jobmanager.HighAvailabilityMode;
import org.apache.flink.runtime.minicluster.MiniClusterJobClient;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;

/** A replication's Flink job. */
public final class RunningReplication extends RunningJob {
  private final SourceSpec spec;
  private final Run run;
  private final @Nullable Progress before;
  private final boolean embedded;
  private final boolean application;
  private final boolean attached;
  private final Farewell farewell;

  /** For what is said after the job's end, when nobody listens to the run's notices. */
  private final Consumer<String> notices;

  private RunningReplication(
      JobClient client,
      SourceSpec spec,
      Preflight checked,
      StreamExecutionEnvironment env,
      Consumer<String> notices) {
    super(client, checked.require().notices()::stopListening);
    this.spec = spec;
    this.notices = notices;
    this.run = checked.require();
    this.before = checked.progress();
    this.farewell = new Farewell(run);
    this.embedded = client instanceof MiniClusterJobClient;
    this.application = client instanceof EmbeddedJobClient;
    Configuration options = Environments.configuration(env);
    // With high availability, the job may be an earlier run that Flink has recovered.
    this.attached =
        application
            ? spec.once() || !HighAvailabilityMode.isHighAvailabilityModeActivated(options)
            : embedded || options.get(DeploymentOptions.ATTACHED);
  }

  /**
   * Checks source and target, and starts a job that joins them directly.
   *
   * @param beforeStart may write to the target, which the job does not yet
   */
  public static RunningReplication direct(
      StreamExecutionEnvironment env,
      SourceSpec spec,
      SinkSpec sink,
      @Nullable Integer parallelism,
      Consumer<String> notices,
      Consumer<Run> beforeStart) {
    Environments.requireReachable(env, sink.address());
    Preflight checked = Preflight.of(spec, sink, Run.Route.DIRECT, notices);
    Run run = checked.require();
    Set<String> said = Set.copyOf(checked.findings().notices());
    checked.findings().notices().forEach(notices);
    Topology.direct(env, spec, run, parallelism);
    beforeStart.accept(run);
    run.notices()
        .listen(
            notice -> {
              if (!said.contains(notice)) {
                notices.accept(notice);
              }
            });
    try {
      RunningReplication job =
          new RunningReplication(
              env.executeAsync("TableStream " + spec.name()), spec, checked, env, notices);
      if (!job.embedded && (spec.address().holdsSecret() || sink.address().holdsSecret())) {
        notices.accept(
            "A password stands in an address, so the cluster has got it with the job. ${env:NAME} or ${file:PATH} in its place would keep it out.");
      }
      return job;
    } catch (Exception e) {
      run.notices().stopListening();
      throw Failures.find(e);
    }
  }

  public Run run() {
    return run;
  }

  /** Returns the progress that the target held before this run. */
  public @Nullable Progress before() {
    return before;
  }

  /** Returns whether new tables start without their present rows. */
  public boolean startsLatest() {
    return spec.latest();
  }

  /** Returns whether the job runs in this JVM, and ends with it. */
  public boolean isEmbedded() {
    return embedded;
  }

  /** Returns whether the job runs on a cluster that goes on without this JVM. */
  public boolean outlivesItsClient() {
    return !embedded && !application;
  }

  /** Returns whether whoever submitted the job wants to wait for it. */
  public boolean isAttached() {
    return attached;
  }

  @Override
  public boolean await() {
    boolean finished;
    try {
      finished = super.await();
    } catch (TableStreamException e) {
      if (hasEnded()) {
        farewell.say(Pulse.Kind.FAILED);
      }
      throw e;
    }
    if (finished && spec.once()) {
      release();
    }
    farewell.say(finished ? Pulse.Kind.FINISHED : Pulse.Kind.CANCELLED);
    if (finished && spec.once()) {
      requireNoneSkipped();
    }
    return finished;
  }

  /** Whoever waits for a run's end takes the target for a whole copy then. */
  private void requireNoneSkipped() {
    List<Problem> problems = new ArrayList<>();
    try (Target target = run.connect()) {
      target
          .skipped(run.name())
          .tables()
          .forEach(
              (table, why) ->
                  problems.add(
                      new Problem(
                          "The run has caught up without %s: %s".formatted(table, why.cause()),
                          why.remedy())));
    }
    Fatal.ifAny(problems);
  }

  @Override
  public void close() {
    boolean running = !hasEnded();
    super.close();
    if (running && hasEnded()) {
      farewell.say(Pulse.Kind.CANCELLED);
    }
  }

  /**
   * The job's source has ended before its last commit, so it could not release that part of the
   * log.
   */
  private void release() {
    try (Target target = run.connect();
        Source source = spec.connect()) {
      source.release(
          run.slot(), run.requireCurrent(target.progress(run.name())).position().place());
    } catch (TableStreamException e) {
      notices.accept("The next run will release the source's log. " + e.getMessage());
    }
  }
}
