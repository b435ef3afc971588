package io.tablestream.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionTimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * A running program whose output can be read at any time. It is killed on close and on JVM exit.
 */
public final class ChildProcess implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofMinutes(3);
  private static final Set<ChildProcess> OPEN = ConcurrentHashMap.newKeySet();

  static {
    Runtime.getRuntime().addShutdownHook(new Thread(() -> OPEN.forEach(ChildProcess::kill)));
  }

  private final String program;
  // Files, not pipes: nothing has to drain them, and a signal does not cut them short.
  private final Path outputs = Scratch.create("process");
  private final Process process;
  private @Nullable Exit exit;

  private ChildProcess(ProcessBuilder command, boolean takesInput) throws IOException {
    program = command.command().get(0);
    process =
        command
            .redirectOutput(outputs.resolve("out").toFile())
            .redirectError(outputs.resolve("err").toFile())
            .start();
    if (!takesInput) {
      process.getOutputStream().close();
    }
  }

  public static ChildProcess start(ProcessBuilder command) {
    return start(command, false);
  }

  /** Starts one whose standard input stays open for {@link #type}, if it takes input. */
  static ChildProcess start(ProcessBuilder command, boolean takesInput) {
    try {
      ChildProcess child = new ChildProcess(command, takesInput);
      OPEN.add(child);
      return child;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public void type(String keys) {
    try {
      process.getOutputStream().write(keys.getBytes(UTF_8));
      process.getOutputStream().flush();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public long pid() {
    return process.pid();
  }

  public boolean isAlive() {
    return process.isAlive();
  }

  public synchronized String stdout() {
    return exit == null ? read("out") : exit.stdout();
  }

  public synchronized String stderr() {
    return exit == null ? read("err") : exit.stderr();
  }

  public void awaitStdout(String text) {
    await("\"" + text + "\" on standard output", () -> stdout().contains(text));
  }

  public void awaitStderr(String text) {
    await("\"" + text + "\" on standard error", () -> stderr().contains(text));
  }

  /** Waits for something that this process should bring about. Fails at once if it ends without. */
  public void await(String what, BooleanSupplier condition) {
    try {
      Awaitility.await()
          .pollInSameThread()
          .dontCatchUncaughtExceptions()
          .pollDelay(Duration.ZERO)
          .pollInterval(Duration.ofMillis(50))
          .atMost(PATIENCE)
          .until(
              () -> {
                boolean ended = !isAlive();
                boolean met = condition.getAsBoolean();
                if (ended && !met) {
                  throw new AssertionError(
                      "Waited for " + what + ", but " + program + " ended with " + collect());
                }
                return met;
              });
    } catch (ConditionTimeoutException e) {
      throw new AssertionError(
          "Waited in vain for " + what + ". Killed " + program + ": " + kill(), e);
    }
  }

  public Exit awaitExit() {
    return awaitExit(PATIENCE);
  }

  /** Kills the process and fails if it takes longer than {@code limit}. */
  public Exit awaitExit(Duration limit) {
    try {
      if (!process.waitFor(limit.toMillis(), TimeUnit.MILLISECONDS)) {
        throw new AssertionError(program + " still ran after " + limit + ". Killed it: " + kill());
      }
      return collect();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new AssertionError("Interrupted. Killed " + program + ": " + kill(), e);
    }
  }

  /** Sends SIGTERM and waits for the end. */
  public Exit terminate() {
    process.destroy();
    return awaitExit();
  }

  /** Sends SIGKILL and waits for the end. */
  public Exit kill() {
    process.destroyForcibly().onExit().join();
    return collect();
  }

  @Override
  public void close() {
    kill();
  }

  private synchronized Exit collect() {
    if (exit == null) {
      exit = new Exit(process.exitValue(), read("out"), read("err"));
      Scratch.delete(outputs);
      OPEN.remove(this);
    }
    return exit;
  }

  private String read(String file) {
    try {
      // Not readString, which throws on a character that is only half written.
      return new String(Files.readAllBytes(outputs.resolve(file)), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
