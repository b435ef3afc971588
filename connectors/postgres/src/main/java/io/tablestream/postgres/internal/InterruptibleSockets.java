package io.tablestream.postgres.internal;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import javax.net.SocketFactory;
import org.jspecify.annotations.Nullable;

/**
 * Gives pgjdbc sockets whose waits end when the thread is interrupted. Flink stops a task so, and
 * kills the task manager if the task does not end.
 */
public final class InterruptibleSockets extends SocketFactory {
  private static final ThreadLocal<WatchedSocket> LAST = new ThreadLocal<>();

  /** Returns the socket that this thread made last, once. */
  static @Nullable WatchedSocket takeLast() {
    WatchedSocket last = LAST.get();
    LAST.remove();
    return last;
  }

  @Override
  public Socket createSocket() throws IOException {
    WatchedSocket socket = new WatchedSocket();
    LAST.set(socket);
    return socket;
  }

  @Override
  public Socket createSocket(String host, int port) throws IOException {
    return connect(new InetSocketAddress(host, port), null);
  }

  @Override
  public Socket createSocket(InetAddress host, int port) throws IOException {
    return connect(new InetSocketAddress(host, port), null);
  }

  @Override
  public Socket createSocket(String host, int port, InetAddress local, int localPort)
      throws IOException {
    return connect(new InetSocketAddress(host, port), new InetSocketAddress(local, localPort));
  }

  @Override
  public Socket createSocket(InetAddress host, int port, InetAddress local, int localPort)
      throws IOException {
    return connect(new InetSocketAddress(host, port), new InetSocketAddress(local, localPort));
  }

  private Socket connect(InetSocketAddress remote, @Nullable InetSocketAddress local)
      throws IOException {
    Socket socket = createSocket();
    socket.bind(local);
    socket.connect(remote);
    return socket;
  }
}
