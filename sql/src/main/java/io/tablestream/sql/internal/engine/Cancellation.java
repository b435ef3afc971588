package io.tablestream.sql.internal.engine;

import io.tablestream.internal.support.Retry;
import org.apache.flink.core.execution.JobClient;
import org.jspecify.annotations.Nullable;

/**
 * Lets another thread end the statement that is running. An interrupt alone would not do: Flink
 * swallows one while it waits for a job's rows.
 */
public final class Cancellation {
  /** A job that ends when this is closed, or when the statement is cancelled. */
  public interface Watched extends AutoCloseable {
    @Override
    void close();
  }

  private @Nullable Thread thread;
  private @Nullable JobClient job;
  private volatile boolean cancelled;

  public synchronized void begin() {
    thread = Thread.currentThread();
    cancelled = false;
  }

  /**
   * Returns whether the statement was cancelled. No interrupt of ours is left, and none follows.
   */
  public synchronized boolean end() {
    thread = null;
    if (cancelled) {
      Thread.interrupted();
    }
    return cancelled;
  }

  /** Returns false if no statement is running. */
  public synchronized boolean cancel() {
    if (thread == null) {
      return false;
    }
    cancelled = true;
    thread.interrupt();
    stopJob();
    return true;
  }

  /** Returns whether the statement was cancelled, and if so takes back the interrupt. */
  public synchronized boolean accept() {
    if (cancelled) {
      Thread.interrupted();
    }
    return cancelled;
  }

  public void check() {
    if (cancelled) {
      throw new Retry("The statement was cancelled.");
    }
  }

  synchronized Watched watch(JobClient started) {
    job = started;
    if (cancelled) {
      stopJob();
    }
    return this::stopJob;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // It fails only for a job that has ended.
  private synchronized void stopJob() {
    if (job != null) {
      job.cancel();
      job = null;
    }
  }
}
