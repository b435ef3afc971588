package io.tablestream.e2e.mysql;

import io.tablestream.testkit.MySqlDatabase;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;

/**
 * Stands between clients and a test's server, and acts just after it has passed on a statement that
 * commits. The connection must not use TLS.
 */
final class Tripwire implements AutoCloseable {
  private static final Pattern COMMITS =
      Pattern.compile("(?i)\\b(CREATE (TABLE|INDEX)|DROP TABLE|RENAME|commit$)");

  private final ServerSocket listener = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
  private final MySqlDatabase database;
  private final AtomicInteger left;
  private volatile boolean tripped;

  /** Cuts the client off after so many such statements, as its death would. */
  Tripwire(MySqlDatabase database, int statements) throws IOException {
    this.database = database;
    this.left = new AtomicInteger(statements);
    inBackground(
        () -> {
          while (true) {
            Socket client = listener.accept();
            Socket server = new Socket(InetAddress.getLoopbackAddress(), database.server().port());
            client.setTcpNoDelay(true);
            server.setTcpNoDelay(true);
            inBackground(
                () -> {
                  try (client;
                      server) {
                    return server.getInputStream().transferTo(client.getOutputStream());
                  }
                });
            inBackground(() -> forward(client, server));
          }
        });
  }

  String address() {
    return database.address().replace(":" + database.server().port(), ":" + listener.getLocalPort())
        + "?sslMode=DISABLED";
  }

  boolean tripped() {
    return tripped;
  }

  /**
   * The server is not told of a cut before it answers, so it runs the last statement to its end.
   */
  private long forward(Socket client, Socket server) throws IOException {
    byte[] buffer = new byte[1 << 16];
    for (int size = client.getInputStream().read(buffer);
        size > 0;
        size = client.getInputStream().read(buffer)) {
      boolean last =
          COMMITS.matcher(new String(buffer, 0, size, StandardCharsets.ISO_8859_1)).find()
              && left.decrementAndGet() == 0;
      if (last) {
        tripped = true;
        client.close();
      }
      server.getOutputStream().write(buffer, 0, size);
      if (last) {
        return 0;
      }
    }
    server.close();
    return 0;
  }

  private static void inBackground(Callable<Long> work) {
    Thread thread = new Thread(new FutureTask<>(work), "tripwire");
    thread.setDaemon(true);
    thread.start();
  }

  @Override
  public void close() throws IOException {
    listener.close();
  }
}
