package io.tablestream.internal.support;

import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.CheckpointingMode;

/** The guarantees hold only if every checkpoint is a state that the source had. */
public final class Checkpoints {
  private Checkpoints() {}

  /** Refuses a job whose checkpoints would not be such states. */
  public static void requireAligned(Configuration job) {
    if (!CheckpointingOptions.isCheckpointingEnabled(job)) {
      throw new Fatal(
          "The job takes no checkpoints, and changes are committed with checkpoints.",
          "Run it in streaming mode, and set execution.checkpointing.interval or call enableCheckpointing.");
    }
    if (CheckpointingOptions.getCheckpointingMode(job) != CheckpointingMode.EXACTLY_ONCE) {
      throw new Fatal(
          "The job takes at-least-once checkpoints, which would show half a transaction.",
          "Set execution.checkpointing.mode to EXACTLY_ONCE.");
    }
    if (CheckpointingOptions.isUnalignedCheckpointEnabled(job)) {
      throw new Fatal(
          "The job takes unaligned checkpoints, which would show half a transaction.",
          "Set execution.checkpointing.unaligned.enabled to false.");
    }
    if (!job.get(CheckpointingOptions.ENABLE_CHECKPOINTS_AFTER_TASKS_FINISH)) {
      throw new Fatal(
          "The job takes no checkpoint once a task has ended, so its last changes would never be committed.",
          "Set execution.checkpointing.checkpoints-after-tasks-finish.enabled to true.");
    }
  }
}
