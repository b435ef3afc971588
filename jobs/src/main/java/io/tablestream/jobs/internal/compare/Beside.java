package io.tablestream.jobs.internal.compare;

import io.tablestream.internal.support.Retry;
import java.util.NoSuchElementException;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import org.apache.flink.api.common.functions.FlatMapFunction;
import org.apache.flink.util.CloseableIterator;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/** Runs a comparison's task in a thread of this JVM, and gives its records as its job would. */
final class Beside implements CloseableIterator<byte[]> {
  private static final int RECORDS_AHEAD = 4;
  private static final Object END = new Object();

  /** Records, and at last the end or a failure. */
  private final BlockingQueue<Object> said = new ArrayBlockingQueue<>(RECORDS_AHEAD);

  private final Thread thread;
  private volatile boolean closed;
  private @Nullable Object next;

  Beside(FlatMapFunction<Long, byte[]> task) {
    thread = new Thread(() -> run(task), "tablestream-compare");
    thread.setDaemon(true);
    thread.start();
  }

  private void run(FlatMapFunction<Long, byte[]> task) {
    try {
      task.flatMap(
          1L,
          new Collector<>() {
            @Override
            public void collect(byte[] record) {
              say(record);
            }

            @Override
            public void close() {}
          });
      say(END);
    } catch (Exception | Error e) {
      say(e);
    }
  }

  private void say(Object word) {
    try {
      if (!closed) {
        said.put(word);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt(); // It ends the task at its next wait.
    }
  }

  @Override
  public boolean hasNext() {
    try {
      if (next == null) {
        next = said.take();
      }
    } catch (InterruptedException e) {
      throw Retry.interrupted(e);
    }
    if (next instanceof Throwable failure) {
      throw new IllegalStateException(failure);
    }
    return next instanceof byte[];
  }

  @Override
  public byte[] next() {
    if (hasNext() && next instanceof byte[] record) {
      next = null;
      return record;
    }
    throw new NoSuchElementException();
  }

  @Override
  public void close() {
    closed = true;
    thread.interrupt();
  }
}
