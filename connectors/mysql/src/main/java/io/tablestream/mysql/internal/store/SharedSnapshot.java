package io.tablestream.mysql.internal.store;

import io.tablestream.internal.model.Table;
import io.tablestream.internal.spi.Match;
import io.tablestream.internal.support.Fatal;
import io.tablestream.internal.support.Retry;
import io.tablestream.jdbc.internal.Sql;
import io.tablestream.jdbc.internal.store.Trouble;
import io.tablestream.mysql.internal.Server;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The tables as they were at one moment. MySQL cannot give a snapshot to another connection, so the
 * scans of this process take turns on the one that has it. Each goes through a temporary file, or a
 * consumer that waits for another scan would hold the turn that this other scan needs.
 */
public final class SharedSnapshot implements AutoCloseable {
  private static final Map<String, SharedSnapshot> OPEN = new ConcurrentHashMap<>();

  private final String token = UUID.randomUUID().toString();
  private final Lock turn = new ReentrantLock();
  private final Scanner scanner;

  private SharedSnapshot(Scanner scanner) {
    this.scanner = scanner;
  }

  static SharedSnapshot take(Scanner scanner) {
    try {
      scanner.holdSnapshot();
    } catch (RuntimeException e) {
      scanner.close();
      throw e;
    }
    return share(scanner);
  }

  /** Takes over a connection that is in a snapshot. */
  public static SharedSnapshot of(Server reader) {
    return share(new Scanner(reader));
  }

  private static SharedSnapshot share(Scanner scanner) {
    SharedSnapshot snapshot = new SharedSnapshot(scanner);
    OPEN.put(snapshot.token, snapshot);
    return snapshot;
  }

  /** Returns null for a token of another process. */
  static @Nullable SharedSnapshot find(String token) {
    return OPEN.get(token);
  }

  public String token() {
    return token;
  }

  <T> T query(String subject, Sql.Work<T> work) {
    try {
      turn.lockInterruptibly();
    } catch (InterruptedException e) {
      throw Retry.interrupted(e);
    }
    try {
      return scanner.query(subject, work);
    } finally {
      turn.unlock();
    }
  }

  void scan(Table table, List<Match> matches, String condition, Consumer<byte[]> rows) {
    try (FileChannel file =
        FileChannel.open(
            Files.createTempFile("tablestream-scan-", ".rows"),
            StandardOpenOption.READ,
            StandardOpenOption.WRITE,
            StandardOpenOption.DELETE_ON_CLOSE)) {
      DataOutputStream out =
          new DataOutputStream(new BufferedOutputStream(Channels.newOutputStream(file)));
      turn.lockInterruptibly();
      try {
        scanner.scan(table, matches, condition, row -> write(out, row));
      } finally {
        turn.unlock();
      }
      out.writeInt(0);
      out.flush();
      DataInputStream in =
          new DataInputStream(new BufferedInputStream(Channels.newInputStream(file.position(0))));
      for (int size = in.readInt(); size > 0; size = in.readInt()) {
        rows.accept(in.readNBytes(size));
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      Trouble.ifCancelled();
    } catch (IOException | UncheckedIOException e) {
      Trouble.ifCancelled();
      throw new Fatal(
          "Cannot read %s through a temporary file: %s.".formatted(table.name(), e),
          "Make room in the temporary directory, or name another with -Djava.io.tmpdir.",
          e);
    }
  }

  private static void write(DataOutputStream out, byte[] row) {
    try {
      out.writeInt(row.length);
      out.write(row);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    OPEN.remove(token);
    scanner.close();
  }
}
