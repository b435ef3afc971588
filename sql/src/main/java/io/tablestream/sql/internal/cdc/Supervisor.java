package io.tablestream.sql.internal.cdc;

import io.tablestream.TableStreamException;
import io.tablestream.internal.support.Failures;
import io.tablestream.jobs.internal.RunningJob;
import io.tablestream.sql.internal.catalog.Catalog;
import io.tablestream.sql.internal.catalog.JobTableEntry;
import io.tablestream.sql.internal.catalog.Locks;
import io.tablestream.sql.internal.engine.Engine;
import io.tablestream.sql.internal.location.Connections;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;

/**
 * Keeps the catalog's CDC tables and dynamic tables running on an embedded Flink. Where several
 * sessions do so, the one that has a table's lock runs it, and another takes over when that session
 * ends.
 */
public final class Supervisor implements AutoCloseable {
  private static final Duration LOOKS = Duration.ofSeconds(1);

  /** A dynamic table's job may have to be hurried. */
  private static final Duration LOOKS_AT_QUERIES = Duration.ofMillis(250);

  private static final Duration NEXT_TRY = Duration.ofSeconds(15);

  private record Running(JobTableEntry table, Locks.Lock lock, RunningJob job) {}

  /** A job that did not start is tried again. One that failed for good waits for a statement. */
  private record Failed(long generation, String error, Instant nextTry) {}

  private final Catalog.Site site;
  private final Engine engine;
  private final Runnable beforePlanning;
  private final Consumer<String> notices;
  private final Map<String, Running> running = new HashMap<>();
  private final Map<String, Failed> failed = new HashMap<>();
  private final Semaphore wake = new Semaphore(0);
  private final Thread thread = new ExecutorThreadFactory("tablestream-cdc").newThread(this::run);
  private volatile boolean closed;

  /** Runs {@code beforePlanning} each time before it uses Flink's planner. */
  public Supervisor(
      Catalog.Site site, Engine engine, Consumer<String> notices, Runnable beforePlanning) {
    this.beforePlanning = beforePlanning;
    this.site = site;
    this.engine = engine;
    this.notices = notices;
  }

  public void start() {
    thread.start();
  }

  /** Has it look at the catalog now. */
  void wake() {
    wake.release();
  }

  private void run() {
    String said = "";
    while (!closed) {
      try (Catalog catalog = site.open(notices)) {
        supervise(catalog);
      } catch (RuntimeException e) {
        String cause = Failures.cause(Failures.classify(e));
        if (!closed && !cause.equals(said)) {
          notices.accept("CDC tables and dynamic tables stand still for now. " + cause);
        }
        said = cause;
        pause();
      }
    }
  }

  /** The locks go with the catalog's connection, so the jobs do too. */
  private void supervise(Catalog catalog) {
    try {
      while (!closed) {
        List<JobTableEntry> tables = catalog.jobTables().all();
        running.values().removeIf(each -> hasStopped(catalog, each, tables));
        for (JobTableEntry table : tables) {
          if (!closed && isDue(table)) {
            tryToStart(catalog, table);
          }
        }
        pause();
      }
    } finally {
      Thread.interrupted();
      running.values().forEach(each -> each.job().close());
      running.values().forEach(each -> each.lock().close());
      running.clear();
    }
  }

  private void pause() {
    boolean queries = running.values().stream().anyMatch(each -> each.table().isDynamic());
    try {
      if (!closed
          && wake.tryAcquire(
              (queries ? LOOKS_AT_QUERIES : LOOKS).toMillis(), TimeUnit.MILLISECONDS)) {
        wake.drainPermits();
      }
    } catch (InterruptedException closing) {
      closed = true;
    }
  }

  private boolean hasStopped(Catalog catalog, Running each, List<JobTableEntry> tables) {
    JobTableEntry table = each.table();
    if (tables.stream()
        .noneMatch(now -> now.id().equals(table.id()) && now.generation() == table.generation())) {
      each.job().close();
    } else if (each.job().hasEnded()) {
      try {
        each.job().await();
      } catch (TableStreamException e) {
        fail(catalog, table, e, Instant.MAX);
      }
    } else {
      return false;
    }
    each.lock().close();
    return true;
  }

  private boolean isDue(JobTableEntry table) {
    Failed last = failed.get(table.id());
    return !table.suspended()
        && table.job() == null
        && !running.containsKey(table.id())
        && (last == null
            || last.generation() != table.generation()
            || last.nextTry().isBefore(Instant.now()));
  }

  private void tryToStart(Catalog catalog, JobTableEntry table) {
    if (table.isDynamic()) {
      beforePlanning.run();
    }
    Locks.Lock lock = catalog.locks().tryJob(table);
    if (lock == null) {
      return;
    }
    try (Connections connections = new Connections(catalog)) {
      // A statement may have changed it before we had the lock.
      if (table.equals(catalog.jobTables().withId(table.id()))) {
        running.put(
            table.id(),
            new Running(table, lock, JobTable.of(connections, table).start(engine, false)));
        failed.remove(table.id());
        catalog.jobTables().setError(table, null);
      }
    } catch (RuntimeException e) { // Whatever it is, the other tables go on.
      if (!closed) {
        fail(catalog, table, Failures.classify(e), Instant.now().plus(NEXT_TRY));
      }
    } finally {
      if (!running.containsKey(table.id())) {
        lock.close();
      }
    }
  }

  private void fail(
      Catalog catalog, JobTableEntry table, TableStreamException failure, Instant nextTry) {
    String error = String.valueOf(failure.getMessage());
    Failed last = failed.put(table.id(), new Failed(table.generation(), error, nextTry));
    if (last == null || !last.error().equals(error)) {
      notices.accept("The " + table.kind() + " " + table.name() + " stands still. " + error);
    }
    catalog.jobTables().setError(table, error);
  }

  /** Stops its jobs, and waits for that. */
  @Override
  public void close() {
    closed = true;
    thread.interrupt();
    try {
      thread.join();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
