package io.tablestream.benchmark.measure;

import io.tablestream.testkit.TestDatabase;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;

/**
 * A relay on loopback in front of a database, which counts the bytes that pass in both directions.
 */
public final class Relay implements AutoCloseable {
  private final TestDatabase database;
  private final ServerSocket listener;
  private final AtomicLong bytes = new AtomicLong();
  private final ExecutorService threads = Executors.newCachedThreadPool();

  public Relay(TestDatabase database) throws IOException {
    this.database = database;
    this.listener = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
    threads.execute(this::accept);
  }

  /** The database's address by way of the relay. */
  public String address() {
    return database
        .address()
        .replace(":" + database.server().port() + "/", ":" + listener.getLocalPort() + "/");
  }

  public long bytes() {
    return bytes.get();
  }

  private void accept() {
    try {
      while (true) {
        Socket client = listener.accept();
        Socket server = new Socket(InetAddress.getLoopbackAddress(), database.server().port());
        threads.execute(() -> relay(client, server));
        threads.execute(() -> relay(server, client));
      }
    } catch (IOException closed) {
      threads.shutdown();
    }
  }

  private void relay(Socket from, Socket to) {
    byte[] buffer = new byte[1 << 16];
    try (from;
        to) {
      to.setTcpNoDelay(true);
      for (int read = from.getInputStream().read(buffer);
          read > 0;
          read = from.getInputStream().read(buffer)) {
        bytes.addAndGet(read);
        to.getOutputStream().write(buffer, 0, read);
      }
    } catch (IOException endedByTheOtherDirection) {
      // Both sockets are closed, and all that passed is counted.
    }
  }

  @Override
  public void close() throws IOException {
    listener.close();
  }
}
