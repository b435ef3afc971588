package io.tablestream.deploy.internal.cli;

import io.tablestream.deploy.internal.launcher.Ending;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.apache.flink.util.ShutdownHookUtil;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Stops a job cleanly at Ctrl-C or SIGTERM, and gives the process an exit code of ours. A shutdown
 * hook could do that only by halting the JVM, which leaves Flink's and DuckDB's temporary files.
 */
public final class StopSignal implements AutoCloseable {
  /** Stopping loses nothing at any moment, so a job that is slow to end is not waited for. */
  private static final Duration PATIENCE = Duration.ofSeconds(10);

  private static volatile Runnable handler = StopSignal::giveUp;

  private static volatile boolean installed;

  private final CompletableFuture<Boolean> closed = new CompletableFuture<>();
  private final AtomicBoolean asked = new AtomicBoolean();
  private @Nullable Thread hook;
  private final AtomicBoolean received = new AtomicBoolean();
  private volatile Runnable stop = () -> {};

  private StopSignal() {}

  /** Answers the signals until it is closed. */
  static StopSignal listen(int exitCode, Consumer<String> notices) {
    StopSignal signal = new StopSignal();
    handler = () -> signal.receive(exitCode, notices);
    return signal;
  }

  /**
   * Answers a signal by asking the command to stop, which then ends in its own way. In a JVM that
   * is not ours, as under {@code flink run}, its shutdown stands in for the signal.
   */
  static StopSignal ask(Consumer<String> notices) {
    StopSignal signal = new StopSignal();
    if (installed) {
      handler =
          () -> {
            if (signal.asked.getAndSet(true) || !signal.stopAndWait()) {
              notices.accept(
                  "Stopped without waiting. A statement under way has done all or nothing.");
              giveUp();
            }
          };
    } else {
      signal.hook = new Thread(signal::stopAndWait, "tablestream-stop");
      Runtime.getRuntime().addShutdownHook(signal.hook);
    }
    return signal;
  }

  private boolean stopAndWait() {
    return CompletableFuture.runAsync(stop)
        .thenCompose(ignored -> closed)
        .exceptionally(failure -> false)
        .completeOnTimeout(false, PATIENCE.toSeconds(), TimeUnit.SECONDS)
        .join();
  }

  /** A second signal does not wait for the job. */
  private void receive(int exitCode, Consumer<String> notices) {
    if (!received.getAndSet(true)) {
      CompletableFuture.runAsync(stop)
          .orTimeout(PATIENCE.toSeconds(), TimeUnit.SECONDS)
          .handle((ignored, failure) -> true)
          .join();
      notices.accept("Stopped. Run again to resume.");
    }
    Ending.exit(exitCode);
  }

  /**
   * Takes the signals over. Only a JVM that is ours alone may: not a job manager's, or a test's.
   */
  public static void install() {
    try {
      // The JDK's only API for signals. The compiler warns of any direct use of it.
      Class<?> signal = Class.forName("sun.misc.Signal");
      Class<?> listener = Class.forName("sun.misc.SignalHandler");
      Runnable current = () -> handler.run();
      Object ours =
          MethodHandleProxies.asInterfaceInstance(
              listener,
              MethodHandles.dropArguments(
                  MethodHandles.publicLookup()
                      .findVirtual(Runnable.class, "run", MethodType.methodType(void.class))
                      .bindTo(current),
                  0,
                  signal));
      Method handle = signal.getMethod("handle", signal, listener);
      for (String name : List.of("INT", "TERM", "HUP")) {
        handle.invoke(null, signal.getConstructor(String.class).newInstance(name), ours);
      }
      installed = true;
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("This JVM cannot handle signals.", e);
    }
  }

  /** Sets what must end before the process does. */
  void stops(Runnable job) {
    stop = job;
  }

  private static void giveUp() {
    Ending.exit(TableStreamCommand.FAILED);
  }

  /**
   * Once a signal has come to {@link #listen}, this never returns: the handler has the last word.
   */
  @Override
  public void close() {
    if (received.get()) {
      new CompletableFuture<Void>().join();
    }
    handler = StopSignal::giveUp;
    closed.complete(true);
    if (hook != null) {
      ShutdownHookUtil.removeShutdownHook(hook, "sql", LoggerFactory.getLogger(StopSignal.class));
    }
  }
}
