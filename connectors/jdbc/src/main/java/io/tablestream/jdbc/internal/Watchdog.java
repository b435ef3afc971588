package io.tablestream.jdbc.internal;

import java.io.FilterInputStream;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.apache.flink.util.ExceptionUtils;
import org.apache.flink.util.IOUtils;
import org.apache.flink.util.TimeUtils;
import org.jspecify.annotations.Nullable;

/**
 * Cuts a connection on which we have waited for the time-out with no sign of life. A sign is bytes
 * that move, or the server's word, on another connection, that it works for this session. So a
 * statement may take any time, and a frozen connection does not.
 */
public final class Watchdog implements AutoCloseable {
  private static final int TICKS = 20;
  private static final Duration LONGEST_TICK = Duration.ofMillis(500);

  /** Sooner than our limits on a wait for a lock, since asking also ends a frozen holder. */
  private static final Duration FIRST_QUESTION = Duration.ofSeconds(5);

  /** For how many time-outs a server that will not be asked gets the benefit of the doubt. */
  private static final int BLIND_TIMEOUTS = 30;

  private static final int WRITE_BYTES = 64 * 1024;

  /** What the server says of a session. */
  public enum Answer {
    /** It runs a statement, or waits for a lock or its disk. */
    WORKING,
    /** It waits for us, or is gone. */
    NOT_WORKING,
    /** The server lives but does not tell, as when it has no connection to spare. */
    REFUSED,
    UNREACHABLE
  }

  /** The server's end of the connection. Each call connects anew, and ends by itself. */
  public interface Session {
    Answer ask();

    /** Ends the session if it can, since that may hold locks and will not hear of the cut. */
    void end();
  }

  /** Opens a connection that no watchdog watches, and whose every wait has a limit. */
  public interface Opener {
    Connection open() throws SQLException;
  }

  /** Something that may block on the connection. */
  public interface Transfer {
    int run() throws IOException;
  }

  /** Not a SocketTimeoutException, which drivers take for an empty poll. */
  private static final class Frozen extends SocketException {
    private static final long serialVersionUID = 1L;

    Frozen(Duration timeout) {
      super("it has not answered for " + TimeUtils.formatWithHighestUnit(timeout) + ".");
    }
  }

  private final AtomicInteger waits = new AtomicInteger();
  private final AtomicInteger signs = new AtomicInteger();
  private volatile @Nullable Thread thread;
  private volatile @Nullable Duration cutAfter;

  /** Returns the end of a sentence, if an error comes from a cut or from a socket's time-out. */
  public static Optional<String> describe(Throwable error) {
    return ExceptionUtils.findThrowable(error, Frozen.class)
        .map(Throwable::getMessage)
        .or(
            () ->
                ExceptionUtils.findThrowable(error, SocketTimeoutException.class)
                    .map(late -> "it does not answer in time."));
  }

  /** Starts watching. Closing {@code connection} must end every wait for it. */
  public void start(Duration timeout, Session session, AutoCloseable connection) {
    thread =
        daemon(
            () -> {
              try {
                Answer last = awaitSilence(timeout, session);
                // First, since a process may exit as soon as its wait has failed.
                if (last == Answer.NOT_WORKING) {
                  daemon(session::end).join(timeout.dividedBy(TICKS / 2).toMillis());
                }
                IOUtils.closeQuietly(connection);
              } catch (InterruptedException closed) {
                Thread.currentThread().interrupt();
              }
            });
  }

  /** Counts ticks and not the clock, so that a pause of this JVM is not held against the server. */
  private Answer awaitSilence(Duration timeout, Session session) throws InterruptedException {
    long limit = timeout.toMillis();
    long tick = Math.min(limit / TICKS, LONGEST_TICK.toMillis());
    Silence silence = new Silence(limit, session);
    for (int seen = signs.get(); silence.sinceSign < limit; ) {
      Thread.sleep(tick);
      int now = signs.get();
      if (waits.get() == 0 || now != seen) {
        seen = now;
        silence = new Silence(limit, session);
      } else {
        silence.goOn(tick);
      }
    }
    cutAfter = timeout;
    return silence.last;
  }

  /** One wait in which no byte has moved. Times are milliseconds. */
  private static final class Silence {
    private final long limit;
    private final Session session;
    private long lasted;
    private long sinceSign;
    private long nextQuestion;
    private Answer last = Answer.UNREACHABLE;
    private @Nullable CompletableFuture<Answer> asked;

    Silence(long limit, Session session) {
      this.limit = limit;
      this.session = session;
      this.nextQuestion = Math.min(limit / 4, FIRST_QUESTION.toMillis());
    }

    void goOn(long tick) {
      lasted += tick;
      sinceSign += tick;
      if (asked == null && lasted >= nextQuestion) {
        asked = inBackground(session::ask);
      } else if (asked != null && asked.isDone()) {
        last = asked.join();
        asked = null;
        nextQuestion = lasted + limit / 4;
        if (last == Answer.WORKING || (last == Answer.REFUSED && lasted < BLIND_TIMEOUTS * limit)) {
          sinceSign = 0;
        }
      }
    }
  }

  private static CompletableFuture<Answer> inBackground(Supplier<Answer> question) {
    return CompletableFuture.supplyAsync(question, Watchdog::daemon)
        .exceptionally(failure -> Answer.UNREACHABLE);
  }

  private static Thread daemon(Runnable work) {
    Thread started = new Thread(work, "tablestream-watchdog");
    started.setDaemon(true);
    started.start();
    return started;
  }

  /** Says that from now on the server owes us bytes, whether or not a read is under way. */
  public void beginWait() {
    if (waits.get() == 0) {
      signs.incrementAndGet();
    }
    waits.incrementAndGet();
  }

  public void endWait() {
    waits.decrementAndGet();
  }

  /** Runs a read or a write as a wait. */
  public int during(Transfer transfer) throws IOException {
    beginWait();
    try {
      requireUncut();
      return transfer.run();
    } catch (IOException e) {
      requireUncut();
      throw e;
    } finally {
      endWait();
    }
  }

  /** Throws the reason if the watchdog has cut the connection. */
  public void requireUncut() throws IOException {
    Duration timeout = cutAfter;
    if (timeout != null) {
      throw new Frozen(timeout);
    }
  }

  private int read(Transfer transfer) throws IOException {
    int result = during(transfer);
    if (result < 0) {
      requireUncut();
    }
    signs.incrementAndGet();
    return result;
  }

  public InputStream watch(InputStream input) {
    return new FilterInputStream(input) {
      @Override
      public int read() throws IOException {
        return Watchdog.this.read(input::read);
      }

      @Override
      public int read(byte[] bytes, int from, int most) throws IOException {
        return Watchdog.this.read(() -> input.read(bytes, from, most));
      }
    };
  }

  /** Writes in pieces, so that a slow network still shows signs of life. */
  public OutputStream watch(OutputStream output) {
    return new FilterOutputStream(output) {
      @Override
      public void write(int one) throws IOException {
        write(new byte[] {(byte) one}, 0, 1);
      }

      @Override
      public void write(byte[] bytes, int from, int length) throws IOException {
        for (int done = 0; done < length; ) {
          int at = from + done;
          int piece = Math.min(WRITE_BYTES, length - done);
          done +=
              during(
                  () -> {
                    output.write(bytes, at, piece);
                    return piece;
                  });
        }
      }
    };
  }

  @Override
  public void close() {
    Thread watching = thread;
    if (watching != null && cutAfter == null) {
      watching.interrupt();
    }
  }
}
