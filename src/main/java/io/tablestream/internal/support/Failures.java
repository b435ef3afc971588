package io.tablestream.internal.support;

import io.tablestream.TableStreamException;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.flink.util.SerializedThrowable;
import org.jspecify.annotations.Nullable;

/** Decides what an exception in one of our tasks means for the job. */
public final class Failures {
  private Failures() {}

  /**
   * Returns the failure to throw for something that our own code has thrown. What nobody foresaw is
   * fatal: a restart would meet it again, for ever.
   */
  public static TableStreamException classify(Throwable thrown) {
    if (thrown instanceof TableStreamException known) {
      return known;
    }
    if (Thread.currentThread().isInterrupted()) {
      return new Retry("The task was stopped.", thrown);
    }
    if (thrown instanceof OutOfMemoryError) {
      return new Fatal(
          "The JVM ran out of memory: " + thrown.getMessage() + ". Nothing is lost.",
          "Give it a heap of at least ten times the largest row (TABLESTREAM_JAVA_OPTS=-Xmx4g), or lower --parallelism.",
          thrown);
    }
    return new Fatal(
        "TableStream failed unexpectedly: " + thrown,
        "Run again with --verbose, and report the stack trace as a bug.",
        thrown);
  }

  /** Returns our failure among the causes of what Flink has thrown, or one that sums it up. */
  public static TableStreamException find(Throwable thrown) {
    Throwable root = thrown;
    for (Throwable cause = thrown; cause != null; cause = cause.getCause()) {
      cause = SerializedThrowable.get(cause, Failures.class.getClassLoader());
      if (cause instanceof TableStreamException known) {
        return known;
      }
      root = cause;
    }
    return new Fatal(
        "Flink stopped the job: " + Objects.requireNonNullElse(root.getMessage(), root.toString()),
        "Check Flink's options and its log, or run again with --verbose.",
        thrown);
  }

  /** Returns a failure's first line, which leaves out its remedy. */
  public static String cause(TableStreamException failure) {
    return String.valueOf(failure.getMessage()).lines().findFirst().orElse("");
  }

  /** Returns whether a stored message is of a failure that ends a job: only those have remedies. */
  public static boolean endsJob(String message) {
    return message.contains(Problem.BEFORE_REMEDY);
  }

  /**
   * Returns whether a database's message quotes the operating system on a full disk or quota. Not
   * every such error has a code of its own.
   */
  public static boolean isOutOfRoom(@Nullable String message) {
    return message != null
        && Stream.of("No space left on device", "quota exceeded", "File too large")
            .anyMatch(message::contains);
  }

  /** Undoes what has led up to a failure, even if that is the thread's interrupt. */
  public static void undo(RuntimeException failure, Runnable work) {
    try {
      Uninterrupted.run(work);
    } catch (RuntimeException left) {
      failure.addSuppressed(left);
    }
  }
}
