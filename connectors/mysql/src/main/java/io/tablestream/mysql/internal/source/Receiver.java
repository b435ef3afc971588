package io.tablestream.mysql.internal.source;

import io.tablestream.TableStreamException;
import io.tablestream.internal.support.Failures;
import io.tablestream.internal.support.Retry;
import io.tablestream.mysql.internal.binlog.Binlog;
import io.tablestream.mysql.internal.binlog.LogEvent;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/** Reads the log ahead in a thread of its own, as far as a few megabytes go. */
final class Receiver implements AutoCloseable {
  private static final int MOST_BYTES = 4 << 20;

  private final Binlog log;
  private final Runnable wake;
  private final Thread thread = new Thread(this::receive, "tablestream-binlog");
  private final Semaphore room = new Semaphore(MOST_BYTES);

  /** Events, and at last a failure. */
  private final BlockingQueue<Object> received = new LinkedBlockingQueue<>();

  Receiver(Binlog log, Runnable wake) {
    this.log = log;
    this.wake = wake;
    thread.setDaemon(true);
    thread.start();
  }

  private void receive() {
    try {
      for (LogEvent event = log.next(); event != null; event = log.next()) {
        room.acquire(weight(event));
        received.add(event);
        wake.run();
      }
      received.add(new Retry("The source server has stopped sending its binary log."));
    } catch (InterruptedException e) {
      received.add(Retry.interrupted(e));
    } catch (RuntimeException | OutOfMemoryError e) {
      received.add(Failures.classify(e));
    }
    wake.run();
  }

  private static int weight(LogEvent event) {
    return Math.min(event.length(), MOST_BYTES);
  }

  /** Returns null only if it is not to wait. */
  @Nullable LogEvent next(boolean wait) {
    Object next;
    try {
      next = wait ? received.take() : received.poll();
    } catch (InterruptedException e) {
      throw Retry.interrupted(e);
    }
    if (next instanceof TableStreamException failure) {
      received.add(failure);
      throw failure;
    }
    if (next != null) {
      room.release(weight((LogEvent) next));
    }
    return (LogEvent) next;
  }

  @Override
  public void close() {
    thread.interrupt();
    log.close();
  }
}
