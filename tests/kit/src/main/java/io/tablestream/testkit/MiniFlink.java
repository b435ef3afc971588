package io.tablestream.testkit;

import static org.awaitility.Awaitility.await;

import io.tablestream.internal.support.Failures;
import io.tablestream.jobs.Replication;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.flink.api.common.JobExecutionResult;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.JobManagerOptions;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.testutils.MiniClusterResourceConfiguration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.test.junit5.MiniClusterExtension;

/** Flink in the test's JVM, and jobs that suit a test. */
public final class MiniFlink {
  private static final Duration INTERVAL = Duration.ofMillis(100);

  /** A look often opens a connection, which costs more than the job that is waited for. */
  private static final Duration LONGEST_PAUSE = Duration.ofMillis(200);

  private static final Duration PATIENCE = Duration.ofMinutes(2);

  private MiniFlink() {}

  /** For a static field under {@code @RegisterExtension}. Jobs of the test class then run on it. */
  public static MiniClusterExtension cluster() {
    Configuration loopback =
        new Configuration()
            .set(RestOptions.BIND_ADDRESS, "127.0.0.1")
            .set(JobManagerOptions.BIND_HOST, "127.0.0.1")
            .set(TaskManagerOptions.BIND_HOST, "127.0.0.1");
    return new MiniClusterExtension(
        new MiniClusterResourceConfiguration.Builder()
            .setConfiguration(loopback)
            .setNumberTaskManagers(1)
            .setNumberSlotsPerTaskManager(8)
            .build());
  }

  /** A replication that commits often and restarts at once. It still needs its tables. */
  public static Replication.Builder replication(String from, String to) {
    Replication.Builder builder = Replication.builder().from(from).to(to).parallelism(2);
    options().toMap().forEach(builder::option);
    return builder;
  }

  /** An environment like that of {@link #replication}, for a job of the test's own. */
  public static StreamExecutionEnvironment environment(Configuration more) {
    Configuration all = options().set(CoreOptions.DEFAULT_PARALLELISM, 2);
    all.addAll(more);
    StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment();
    env.configure(all);
    return env;
  }

  /** Restarts are limited, so that a failure which no retry cures ends the test. */
  private static Configuration options() {
    return new Configuration()
        .set(CheckpointingOptions.CHECKPOINTING_INTERVAL, INTERVAL)
        .set(RestartStrategyOptions.RESTART_STRATEGY, "fixed-delay")
        .set(RestartStrategyOptions.RESTART_STRATEGY_FIXED_DELAY_ATTEMPTS, 200)
        .set(RestartStrategyOptions.RESTART_STRATEGY_FIXED_DELAY_DELAY, Duration.ofMillis(20));
  }

  /** Waits until assertions hold. If the job ends first, fails at once with the job's failure. */
  public static void eventually(JobClient job, Runnable assertions) {
    CompletableFuture<JobExecutionResult> result = job.getJobExecutionResult();
    await()
        .pollInSameThread()
        .dontCatchUncaughtExceptions()
        .pollDelay(Duration.ZERO)
        .pollInterval(
            (looks, last) -> Duration.ofMillis(Math.min(40L * looks, LONGEST_PAUSE.toMillis())))
        .atMost(PATIENCE)
        .untilAsserted(
            () -> {
              if (result.isCompletedExceptionally()) {
                result.join();
              }
              assertions.run();
            });
  }

  /** Waits for a job's end, and throws our failure if it has one. */
  public static void end(JobClient job) {
    try {
      job.getJobExecutionResult().get(2, TimeUnit.MINUTES);
    } catch (ExecutionException | InterruptedException | TimeoutException e) {
      throw Failures.find(e);
    }
  }

  public static void cancel(JobClient job) {
    job.cancel()
        .handle((done, failure) -> true)
        .thenCompose(asked -> job.getJobExecutionResult())
        .handle((done, failure) -> true)
        .join();
  }

  /** Flink refuses a savepoint while the job restarts. */
  public static String stop(JobClient job, Path directory) {
    return await()
        .atMost(Duration.ofMinutes(1))
        .ignoreExceptionsMatching(
            e -> String.valueOf(e.getMessage()).contains("Not all required tasks"))
        .until(
            () ->
                job.stopWithSavepoint(
                        false, directory.toUri().toString(), SavepointFormatType.CANONICAL)
                    .join(),
            path -> true);
  }
}
