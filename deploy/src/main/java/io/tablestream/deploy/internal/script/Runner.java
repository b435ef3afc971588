package io.tablestream.deploy.internal.script;

import io.tablestream.deploy.internal.print.Errors;
import io.tablestream.internal.support.Fatal;
import io.tablestream.sql.internal.session.Output;
import io.tablestream.sql.internal.session.Session;
import io.tablestream.sql.internal.syntax.Script;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;

/** Runs statements until one fails, or until another thread cancels them. */
public final class Runner {
  private final Session session;
  private final Output out;
  private final BiConsumer<String, Throwable> errors;
  private volatile boolean running;
  private volatile boolean cancelled;
  private volatile boolean stopped;

  /** Makes one whose {@code errors} takes a message and the failure behind it. */
  public Runner(Session session, Output out, BiConsumer<String, Throwable> errors) {
    this.session = session;
    this.out = out;
    this.errors = errors;
  }

  /** Runs a script, and returns whether all of it has run. An error names its statement's line. */
  public boolean run(ScriptText script) {
    return run(script.text(), script::locate);
  }

  /** Runs what was typed just now, where an error needs no line. */
  public void runTyped(String text) {
    run(text, (message, line) -> message);
  }

  private boolean run(String text, BiFunction<String, Integer, String> locate) {
    cancelled = false;
    running = true;
    int line = 0;
    try {
      Script script = new Script(text);
      for (Script.Entry entry = script.next(); entry != null; entry = script.next()) {
        line = entry.line();
        if (cancelled || stopped) {
          throw new Fatal("Stopped before this statement.", "Run it, and those after it, again.");
        }
        session.execute(entry.statement(), out);
      }
      return true;
    } catch (RuntimeException | OutOfMemoryError | StackOverflowError failure) {
      errors.accept(locate.apply(Errors.explain(failure), line), failure);
      return false;
    } finally {
      running = false;
    }
  }

  /** Ends the running statement, and leaves out the rest of its script. */
  public void cancel() {
    cancelled = true;
    // The next statement may be past our check, and not yet known to the session.
    while (running && cancelled && !session.cancel()) {
      LockSupport.parkNanos(Duration.ofMillis(10).toNanos());
    }
  }

  /** Cancels, and runs no later script either. */
  public void stop() {
    stopped = true;
    cancel();
  }
}
