package io.tablestream.postgres.internal.source;

import io.tablestream.TableStreamException;
import io.tablestream.internal.support.Failures;
import io.tablestream.internal.support.Retry;
import io.tablestream.jdbc.internal.Watchdog;
import io.tablestream.postgres.internal.Server;
import io.tablestream.postgres.internal.WatchedSocket;
import java.io.IOException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.replication.LogSequenceNumber;
import org.postgresql.replication.PGReplicationStream;

/**
 * Reads the replication connection in a thread of its own, which keeps answering the server while
 * the task waits for a slow target.
 */
final class Receiver implements AutoCloseable {
  private static final int CHUNK_BYTES = 128 * 1024;
  private static final int QUEUE_BYTES = 16 << 20;
  private static final int STATUS_MILLIS = 250;

  /** What the protocol wraps around each message. */
  private static final int FRAME = 30;

  private static final int WORTH_READING = 16 * 1024;
  private static final Duration GATHER = Duration.ofMillis(1);
  private static final Duration GATHER_ON_LOOPBACK = Duration.ofMillis(10);
  private static final int WINDOW_ON_LOOPBACK = 32 * 1024;
  private static final Duration LONGEST_IDLE = Duration.ofMillis(50);

  /**
   * Messages that arrived together.
   *
   * @param lsn if not 0, no transaction is open after them, and every commit before it was sent
   */
  record Chunk(List<ByteBuffer> messages, int bytes, long lsn) {}

  private static final Chunk FAILED = new Chunk(List.of(), 0, 0);

  private final Server connection;
  private final String slot;

  /** The server answers when asked, so it owes us bytes whenever we have room for them. */
  private final Watchdog watchdog;

  private final PGReplicationStream stream;
  private final Runnable wake;
  private final BlockingQueue<Chunk> queue = new LinkedBlockingQueue<>();
  private final Semaphore room = new Semaphore(QUEUE_BYTES);
  private final Thread thread = new Thread(this::run, "tablestream-log");
  private volatile long released;
  private volatile @Nullable Throwable failure;
  private long confirmed;

  Receiver(
      Server connection,
      String slot,
      String publication,
      long from,
      boolean binary,
      Runnable wake) {
    this.connection = connection;
    this.slot = slot;
    this.wake = wake;
    try {
      this.stream =
          connection.use(
              sql ->
                  sql.connection()
                      .unwrap(PGConnection.class)
                      .getReplicationAPI()
                      .replicationStream()
                      .logical()
                      .withSlotName(slot)
                      .withStartPosition(LogSequenceNumber.valueOf(from))
                      .withSlotOption("proto_version", 1)
                      .withSlotOption("publication_names", publication)
                      .withSlotOption("binary", binary)
                      .withSlotOption("messages", true)
                      .withStatusInterval(STATUS_MILLIS * 2, TimeUnit.MILLISECONDS)
                      .withAutomaticFlush(false) // The driver would confirm what is not applied.
                      .start());
    } catch (SQLException e) {
      connection.close();
      throw explain(e);
    } catch (RuntimeException e) {
      connection.close();
      throw e;
    }
    WatchedSocket socket = connection.socket();
    this.watchdog = socket == null ? new Watchdog() : socket.watchdog();
    thread.setDaemon(true);
    thread.start();
  }

  /** Returns the next chunk; null if there is none and the caller does not want to wait. */
  @Nullable Chunk next(boolean wait) {
    try {
      Chunk chunk = wait ? queue.take() : queue.poll();
      Throwable met = failure;
      if (met instanceof SQLException error) {
        throw explain(error);
      }
      if (met != null) {
        throw Failures.classify(met);
      }
      if (chunk != null) {
        room.release(Math.min(chunk.bytes(), QUEUE_BYTES));
      }
      return chunk;
    } catch (InterruptedException e) {
      throw Retry.interrupted(e);
    }
  }

  /** Of a slot that is gone or invalid, the next attempt's check says more than the server does. */
  private TableStreamException explain(SQLException error) {
    TableStreamException explained = connection.explain(error, "read the slot " + slot);
    return "55000".equals(error.getSQLState()) || "42704".equals(error.getSQLState())
        ? new Retry(String.valueOf(explained.getMessage()).lines().findFirst().orElse(""), error)
        : explained;
  }

  void release(long lsn) {
    released = lsn;
  }

  private void run() {
    try {
      receive();
    } catch (SQLException | InterruptedException | RuntimeException | OutOfMemoryError e) {
      failure = e;
      queue.add(FAILED);
      wake.run();
    }
  }

  private void receive() throws SQLException, InterruptedException {
    boolean inTransaction = false;
    long told = 0;
    long idleMillis = 0;
    long nextAsk = System.nanoTime();
    Duration gathering = narrowWindow() ? GATHER_ON_LOOPBACK : GATHER;
    watchdog.beginWait();
    while (true) {
      confirm();
      if (idleMillis > 0 && System.nanoTime() - nextAsk >= 0) {
        stream.forceUpdateStatus();
        nextAsk = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(2L * STATUS_MILLIS);
      }
      List<ByteBuffer> messages = new ArrayList<>();
      int bytes = 0;
      int wanted = gather(gathering);
      ByteBuffer message;
      do {
        message = stream.readPending();
        if (message != null) {
          byte type = message.get(message.position());
          inTransaction = type == 'B' || (inTransaction && type != 'C');
          messages.add(message);
          bytes += message.remaining() + FRAME;
        }
      } while (message != null && bytes < wanted);
      if (stream.isClosed()) {
        throw new SQLException("The server has closed the connection.", "08006");
      }
      long lsn = inTransaction ? 0 : stream.getLastReceiveLSN().asLong();
      if (!messages.isEmpty() || lsn > told) {
        watchdog.endWait();
        put(new Chunk(messages, bytes + FRAME, lsn));
        watchdog.beginWait();
        told = Math.max(told, lsn);
      }
      idleMillis = messages.isEmpty() ? Math.min(idleMillis + 1, LONGEST_IDLE.toMillis()) : 0;
      if (idleMillis > 0) {
        Thread.sleep(idleMillis);
      }
    }
  }

  /**
   * On loopback the server's process also does the receiving of each packet, which costs it more
   * than decoding does. Behind a full window its messages join into large packets. Over a network a
   * narrow window would limit the rate instead. Returns whether it was narrowed.
   */
  private boolean narrowWindow() throws SQLException {
    Socket socket = connection.socket();
    if (socket == null || !socket.getInetAddress().isLoopbackAddress()) {
      return false;
    }
    try {
      socket.setReceiveBufferSize(WINDOW_ON_LOOPBACK);
      return true;
    } catch (IOException e) {
      throw new SQLException("The connection is lost.", "08006", e);
    }
  }

  /**
   * Returns how many bytes to read now. The server sends each message by itself, and waking for
   * each costs both sides more than decoding does, so a trickle is left to gather first.
   */
  private int gather(Duration pause) throws SQLException {
    Socket socket = connection.socket();
    try {
      if (socket == null) {
        return CHUNK_BYTES;
      }
      if (socket.getInputStream().available() < WORTH_READING) {
        LockSupport.parkNanos(pause.toNanos());
      }
      return Math.max(WORTH_READING, Math.min(socket.getInputStream().available(), CHUNK_BYTES));
    } catch (IOException e) {
      throw new SQLException("The connection is lost.", "08006", e);
    }
  }

  private void put(Chunk chunk) throws SQLException, InterruptedException {
    while (!room.tryAcquire(
        Math.min(chunk.bytes(), QUEUE_BYTES), STATUS_MILLIS, TimeUnit.MILLISECONDS)) {
      confirm();
      stream.forceUpdateStatus();
    }
    queue.add(chunk);
    wake.run();
  }

  private void confirm() throws SQLException {
    long lsn = released;
    if (lsn > confirmed) {
      stream.setFlushedLSN(LogSequenceNumber.valueOf(lsn));
      stream.setAppliedLSN(LogSequenceNumber.valueOf(lsn));
      stream.forceUpdateStatus();
      // With a flush position, a shutdown would wait for the target, and so would every commit
      // where synchronous_standby_names has a star.
      stream.setFlushedLSN(LogSequenceNumber.INVALID_LSN);
      stream.forceUpdateStatus();
      confirmed = lsn;
    }
  }

  @Override
  public void close() {
    thread.interrupt();
    connection.close();
  }
}
