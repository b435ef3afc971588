package io.tablestream.deploy.internal.report;

import io.tablestream.TableName;
import io.tablestream.TableStreamException;
import io.tablestream.deploy.internal.print.Words;
import io.tablestream.internal.spi.LoadCount;
import io.tablestream.internal.spi.Progress;
import io.tablestream.internal.spi.Target;
import io.tablestream.internal.support.Failures;
import io.tablestream.internal.support.Retry;
import io.tablestream.jobs.internal.RunningReplication;
import java.time.Duration;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Says how a job is getting on, from the progress in its target, wherever the job runs. */
public final class Reporter implements AutoCloseable {
  private static final Duration LOOK_PAUSE = Duration.ofMillis(500);
  private static final Duration LOAD_LINE_PAUSE = Duration.ofSeconds(2);

  /** Until a load has run so long, or is so far, a few small tables would decide the estimate. */
  private static final Duration ENOUGH_TIME = Duration.ofSeconds(10);

  private static final int ENOUGH_PERCENT = 2;
  private static final Duration SLOW_START = Duration.ofSeconds(30);

  private final RunningReplication job;
  private final boolean once;
  private final Consumer<String> out;
  private final Thread thread = new Thread(this::watch, "tablestream-report");
  private final long started = System.nanoTime();
  private final Set<TableName> loadsSaid = new HashSet<>();
  private final @Nullable Progress before;
  private @Nullable Progress last;
  private long attemptStep;
  private long loadStarted = started;
  private long lastLoadLine = started;
  private volatile long lastLook = started;
  private boolean loadAnnounced;
  private volatile boolean following;

  public Reporter(RunningReplication job, boolean once, Consumer<String> out) {
    this.job = job;
    this.once = once;
    this.out = out;
    this.before = job.before();
    this.attemptStep = before == null ? 0 : before.position().step();
    out.accept(
        "%s replication '%s'."
            .formatted(before == null ? "Starting" : "Resuming", job.run().name()));
    thread.setDaemon(true);
    thread.start();
  }

  private void watch() {
    while (!Thread.currentThread().isInterrupted()) {
      try (Target target = job.run().connect()) {
        while (true) {
          look(target);
          lastLook = System.nanoTime();
          // There is less to say now, and each look keeps a file's other readers out.
          Retry.pause(following ? LOOK_PAUSE.multipliedBy(6) : LOOK_PAUSE);
        }
      } catch (TableStreamException unreachable) {
        if (!job.isEmbedded()
            && unreachable.isRetryable()
            && !Thread.currentThread().isInterrupted()) {
          out.accept(unreachable.getMessage() + " Retrying.");
        }
        LockSupport.parkNanos(LOOK_PAUSE.multipliedBy(10).toNanos());
      }
    }
  }

  private synchronized void look(Target target) {
    Progress now = target.progress(job.run().name());
    if (now == null || !now.run().equals(job.run().id())) {
      if (last == null && secondsSince(started) > SLOW_START.toSeconds()) {
        out.accept(
            "Flink has not started the job yet. It needs as many free slots as its parallelism.");
      }
      return;
    }
    if (last != null && now.attempt() != last.attempt()) {
      following = false;
      loadAnnounced = false;
      attemptStep = now.position().step(); // The attempt before may have committed it.
    }
    String error = now.lastError();
    boolean isNew = error != null && (last == null || !error.equals(last.lastError()));
    if (error != null && isNew && !job.isEmbedded() && !Failures.endsJob(error)) {
      out.accept(error + " Retrying."); // The other kind is said when the job ends.
    }
    last = now;
    sayLoad(now);
    if (!following && !once && now.position().step() > attemptStep) {
      following = true;
      out.accept(
          "Applying changes to " + Words.count(now.tables().size(), "table") + " until stopped.");
    }
  }

  private void sayLoad(Progress now) {
    LoadCount loading = new LoadCount(0, 0, 0);
    int loadingTables = 0;
    int loadedTables = 0;
    long rows = 0;
    for (Map.Entry<TableName, Progress.OfTable> entry : now.tables().entrySet()) {
      Progress.OfTable table = entry.getValue();
      if (table.shape() == null) {
        loadingTables++;
        loading =
            loading.plus(new LoadCount(table.loadedRows(), table.loadDone(), table.loadTotal()));
        loadsSaid.remove(entry.getKey());
      } else if (table.loadedFence() == now.fence() && loadsSaid.add(entry.getKey())) {
        loadedTables++;
        rows += table.loadedRows();
      }
    }
    // Tables that start without their rows go through the motions of a load.
    boolean mayLoad = !job.startsLatest() || rows + loading.rows() > 0;
    if (loadedTables > 0 && mayLoad) {
      out.accept(
          "Loaded %s of %s in %s."
              .formatted(
                  Words.count(rows, "row"),
                  Words.count(loadedTables, "table"),
                  Words.time(secondsSince(loadStarted))));
    }
    if (loadingTables > 0 && mayLoad && !loadAnnounced) {
      loadAnnounced = true;
      loadStarted = lastLook;
      lastLoadLine = System.nanoTime();
      out.accept("Loading " + Words.count(loadingTables, "table") + ".");
    }
    double seconds = secondsSince(loadStarted);
    if (isWorthALine(loading, seconds)
        && secondsSince(lastLoadLine) >= LOAD_LINE_PAUSE.toSeconds()) {
      lastLoadLine = System.nanoTime();
      out.accept(loadLine(loading, seconds));
    }
  }

  static boolean isWorthALine(LoadCount load, double seconds) {
    return load.done() > 0
        && (seconds >= ENOUGH_TIME.toSeconds()
            || 100 * load.done() >= ENOUGH_PERCENT * load.total());
  }

  private static double secondsSince(long nanoTime) {
    return (System.nanoTime() - nanoTime) / 1e9;
  }

  static String loadLine(LoadCount load, double seconds) {
    return "Loading: %s, %s%%, %s/s, %s."
        .formatted(
            Words.count(load.rows(), "row"),
            100 * load.done() / load.total(),
            Words.count(Math.round(load.rows() / seconds), "row"),
            load.done() == load.total()
                ? "making them visible"
                : Words.time(seconds * (load.total() - load.done()) / load.done()) + " left");
  }

  /** Returns whether the job has committed since it last started. */
  public boolean isFollowing() {
    return following;
  }

  /** Says what a job that has finished has done. */
  public void finished() {
    close();
    try (Target target = job.run().connect()) {
      look(target);
    } catch (TableStreamException unreachable) {
      out.accept("The job has finished. " + unreachable.getMessage());
      return;
    }
    out.accept(
        "Applied %s in %s."
            .formatted(Words.count(changes(), "change"), Words.time(secondsSince(started))));
  }

  private synchronized long changes() {
    long changes = 0;
    if (last != null) {
      for (Map.Entry<TableName, Progress.OfTable> table : last.tables().entrySet()) {
        Progress.OfTable was = before == null ? null : before.tables().get(table.getKey());
        boolean counted = was != null && was.loadedFence() == table.getValue().loadedFence();
        changes += table.getValue().changes() - (was != null && counted ? was.changes() : 0);
      }
    }
    return changes;
  }

  @Override
  public void close() {
    thread.interrupt();
  }
}
