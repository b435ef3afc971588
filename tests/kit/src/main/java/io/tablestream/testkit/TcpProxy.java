package io.tablestream.testkit;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import org.apache.flink.util.IOUtils;

/**
 * Stands between a client and a server on loopback, and cuts or freezes their connections. A frozen
 * one passes nothing, not even that one side has closed it, and still answers TCP's keep-alives. It
 * stays so until it is cut.
 */
public final class TcpProxy implements AutoCloseable {
  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();
  private static final int BUFFER_BYTES = 64 * 1024;
  private static final int OPENING_BYTES = 256;

  private final int serverPort;
  private final ServerSocket listener;
  private final Set<Link> links = ConcurrentHashMap.newKeySet();
  private final AtomicLong trap = new AtomicLong(Long.MAX_VALUE);
  private volatile boolean freezesNew;

  public TcpProxy(int serverPort) {
    this.serverPort = serverPort;
    try {
      listener = new ServerSocket(0, 0, LOOPBACK);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    background(this::accept);
  }

  /** Stands before the server of an address. */
  public static TcpProxy before(String address) {
    return new TcpProxy(URI.create(address).getPort());
  }

  public int port() {
    return listener.getLocalPort();
  }

  /** Returns an address of the server as one that leads through here, with more parameters. */
  public String address(String direct, String parameters) {
    return direct.replaceFirst("127\\.0\\.0\\.1:\\d+", "127.0.0.1:" + port())
        + (direct.contains("?") ? "&" : "?")
        + parameters;
  }

  /** Resets all connections, frozen or not. */
  public void cut() {
    links.forEach(Link::cut);
  }

  public void cutFrozen() {
    links.stream().filter(link -> link.frozen).forEach(Link::cut);
  }

  /** Freezes the connections that are open, as a firewall does that has forgotten them. */
  public void freezeOpen() {
    links.forEach(link -> link.frozen = true);
  }

  /** Freezes the open connections, and new ones until {@link #admit}, as a lost network does. */
  public void freezeAll() {
    freezesNew = true;
    freezeOpen();
  }

  /** Lets new connections pass again. */
  public void admit() {
    freezesNew = false;
  }

  /** Freezes the next connection whose client has sent so many bytes since it was opened. */
  public void freezeAtByte(long count) {
    trap.set(count);
  }

  /** Freezes the open connections that a test of their client's first bytes picks. */
  public void freezeOpen(Predicate<String> opening) {
    links.stream().filter(link -> opening.test(link.opening)).forEach(link -> link.frozen = true);
  }

  public long frozen() {
    return links.stream().filter(link -> link.frozen).count();
  }

  private void accept() {
    while (!listener.isClosed()) {
      try {
        Link link = new Link(listener.accept());
        links.add(link);
        link.frozen |= freezesNew;
        background(link::open);
      } catch (IOException closed) {
        return;
      }
    }
  }

  private static void background(Runnable work) {
    Thread thread = new Thread(work, "proxy");
    thread.setDaemon(true);
    thread.start();
  }

  /** One connection. */
  private final class Link {
    private final Socket client;
    private final Socket server = new Socket();
    private volatile boolean frozen;
    private volatile String opening = "";
    private long sent;

    Link(Socket client) {
      this.client = client;
    }

    void open() {
      try {
        if (frozen) {
          return;
        }
        server.connect(new InetSocketAddress(LOOPBACK, serverPort));
        server.setTcpNoDelay(true);
        client.setTcpNoDelay(true);
      } catch (IOException serverIsDown) {
        cut();
        return;
      }
      background(() -> pump(server, client));
      pump(client, server);
    }

    private void pump(Socket from, Socket to) {
      byte[] buffer = new byte[BUFFER_BYTES];
      try {
        for (int count = from.getInputStream().read(buffer);
            count >= 0 && !frozen;
            count = from.getInputStream().read(buffer)) {
          if (to.equals(server)) {
            inspect(buffer, count);
          }
          to.getOutputStream().write(buffer, 0, count);
        }
      } catch (IOException oneSideIsGone) {
        // As at the stream's end.
      }
      if (!frozen) {
        end();
      }
    }

    private void inspect(byte[] bytes, int count) {
      if (sent < OPENING_BYTES) {
        opening = opening.concat(new String(bytes, 0, count, ISO_8859_1));
      }
      sent += count;
      long limit = trap.get();
      if (sent >= limit && trap.compareAndSet(limit, Long.MAX_VALUE)) {
        frozen = true;
      }
    }

    void cut() {
      IOUtils.closeQuietly(() -> client.setSoLinger(true, 0));
      IOUtils.closeQuietly(() -> server.setSoLinger(true, 0));
      end();
    }

    private void end() {
      IOUtils.closeAllQuietly(client, server);
      links.remove(this);
    }
  }

  @Override
  public void close() {
    IOUtils.closeQuietly(listener);
    cut();
  }
}
