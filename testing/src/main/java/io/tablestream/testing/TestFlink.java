package io.tablestream.testing;

import io.tablestream.testing.internal.Waiting;
import java.sql.SQLException;
import java.time.Duration;
import org.apache.flink.annotation.Public;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.JobManagerOptions;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.runtime.testutils.MiniClusterResourceConfiguration;
import org.apache.flink.test.junit5.MiniClusterExtension;
import org.apache.flink.util.ExceptionUtils;
import org.junit.jupiter.api.function.Executable;

/** A Flink in the test's JVM, and the means to wait for what its jobs do. */
@Public
public final class TestFlink {
  private static final Duration INTERVAL = Duration.ofMillis(100);
  private static final String UNDEFINED_TABLE = "42P01";

  private TestFlink() {}

  /**
   * Returns a mini-cluster on loopback, for a static field under {@code @RegisterExtension}. The
   * jobs of that test class then run on it, and those that a test leaves are cancelled.
   */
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

  /**
   * Returns new options for {@code StreamExecutionEnvironment.getExecutionEnvironment}. With them a
   * job commits often and restarts at once, but not for ever: a failure that stays ends the test.
   */
  public static Configuration options() {
    return new Configuration()
        .set(CheckpointingOptions.CHECKPOINTING_INTERVAL, INTERVAL)
        .set(RestartStrategyOptions.RESTART_STRATEGY, "fixed-delay")
        .set(RestartStrategyOptions.RESTART_STRATEGY_FIXED_DELAY_ATTEMPTS, 200)
        .set(RestartStrategyOptions.RESTART_STRATEGY_FIXED_DELAY_DELAY, Duration.ofMillis(20));
  }

  /**
   * Runs assertions again and again until they hold, for two minutes at most. A query of a table
   * that the job has not made yet counts as one that does not hold. If the job fails, so does this
   * call, at once and with the job's failure as its cause.
   */
  public static void eventually(JobClient job, Executable assertions) {
    Waiting.until(
        job,
        () -> {
          try {
            assertions.execute();
          } catch (Throwable e) {
            if (ExceptionUtils.findThrowable(e, SQLException.class)
                .filter(cause -> UNDEFINED_TABLE.equals(cause.getSQLState()))
                .isPresent()) {
              throw new AssertionError(e.getMessage(), e);
            }
            ExceptionUtils.rethrow(e);
          }
        });
  }
}
