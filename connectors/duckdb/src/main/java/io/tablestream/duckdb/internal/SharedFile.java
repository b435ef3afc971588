package io.tablestream.duckdb.internal;

import static java.util.Objects.requireNonNull;

import io.tablestream.internal.support.Retry;
import io.tablestream.jdbc.internal.Sql;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.duckdb.DuckDBDriver;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A DuckDB file, which only one process can have open, even to read. Our threads use it in turns
 * through one connection. It is closed as soon as none needs it, and for a moment every few seconds
 * while they do, so that other processes can query it; but not for a use within another.
 */
final class SharedFile {
  private static final Logger LOG = LoggerFactory.getLogger(SharedFile.class);
  private static final Map<Path, SharedFile> FILES = new ConcurrentHashMap<>();

  /** How long it stays open for the next use: a commit follows its stages at once. */
  private static final Duration LINGER = Duration.ofMillis(60);

  private static final Duration LONGEST_TURN = Duration.ofSeconds(2);
  private static final Duration OTHERS_TURN = Duration.ofMillis(250);
  private static final Duration LOOK_PAUSE = Duration.ofMillis(20);
  private static final int LOOKS_BEFORE_NOTICE = 150;

  private final Path path;
  private final ReentrantLock turn = new ReentrantLock(true);
  private @Nullable Connection connection;
  private long uses;
  private long turnStart;
  private long closedAt = System.nanoTime() - OTHERS_TURN.toNanos();

  private SharedFile(Path path) {
    this.path = path;
  }

  static SharedFile of(Path path) {
    return FILES.computeIfAbsent(path, SharedFile::new);
  }

  <T extends @Nullable Object> T use(Sql.Work<T> work, Consumer<String> notices)
      throws SQLException {
    try {
      turn.lockInterruptibly();
    } catch (InterruptedException e) {
      throw Retry.interrupted(e);
    }
    try {
      return work.run(new Sql(open(notices)));
    } catch (SQLException e) {
      close(); // Some errors leave the instance unusable until it is opened again.
      throw e;
    } finally {
      long use = ++uses;
      turn.unlock();
      CompletableFuture.delayedExecutor(LINGER.toMillis(), TimeUnit.MILLISECONDS)
          .execute(() -> closeAfter(use));
    }
  }

  private Connection open(Consumer<String> notices) throws SQLException {
    if (connection == null && System.nanoTime() - closedAt >= OTHERS_TURN.toNanos()) {
      turnStart = System.nanoTime();
    } else if (turn.getHoldCount() == 1 && System.nanoTime() - turnStart > LONGEST_TURN.toNanos()) {
      close();
      Retry.pause(OTHERS_TURN);
      turnStart = System.nanoTime();
    }
    for (int look = 1; connection == null; look++) {
      String holder = tryOpen();
      if (holder != null) {
        if (look == LOOKS_BEFORE_NOTICE) {
          notices.accept("Waiting for " + holder + " to close " + path + ".");
        }
        Retry.pause(LOOK_PAUSE);
        turnStart = System.nanoTime();
      }
    }
    return connection;
  }

  /** Opens the file, or returns who has it. */
  private @Nullable String tryOpen() throws SQLException {
    // The file's lock keeps out other processes, but not another job's copy of DuckDB in this one.
    // System properties are what the class loaders of a task manager share.
    if (System.getProperties().putIfAbsent(flag(), "open") != null) {
      return "another job";
    }
    try {
      Files.createDirectories(requireNonNull(path.getParent()));
      connection = new DuckDBDriver().connect("jdbc:duckdb:" + path, new Properties());
      return null;
    } catch (IOException e) {
      throw new SQLException("Its directory cannot be created (" + e + ")", e);
    } catch (SQLException e) {
      String message = String.valueOf(e.getMessage());
      if (message.contains("Unique file handle conflict")) {
        return "another connection of this process"; // Its instance is still shutting down.
      }
      if (!message.contains("Could not set lock") && !message.contains("used by another process")) {
        throw e;
      }
      Matcher pid = Pattern.compile("PID (\\d+)").matcher(message);
      return pid.find() ? "process " + pid.group(1) : "another process";
    } finally {
      if (connection == null) {
        System.clearProperty(flag());
      }
    }
  }

  private String flag() {
    return "tablestream.duckdb.open." + path;
  }

  /** A later use, or one under way, schedules its own closing. */
  private void closeAfter(long use) {
    turn.lock();
    try {
      if (uses == use) {
        close();
      }
    } finally {
      turn.unlock();
    }
  }

  void closeIfUnused() {
    if (turn.tryLock()) {
      try {
        close();
      } finally {
        turn.unlock();
      }
    }
  }

  private void close() {
    if (connection != null) {
      try {
        connection.close();
      } catch (SQLException e) {
        LOG.warn("Closing {} failed; what was committed is in its write-ahead log.", path, e);
      }
      connection = null;
      closedAt = System.nanoTime();
      System.clearProperty(flag());
    }
  }
}
