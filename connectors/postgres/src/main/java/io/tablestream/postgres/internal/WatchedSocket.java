package io.tablestream.postgres.internal;

import io.tablestream.jdbc.internal.Watchdog;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketAddress;
import java.net.SocketException;
import java.net.SocketImpl;
import java.nio.channels.SocketChannel;
import org.jspecify.annotations.Nullable;

/**
 * A channel's socket, whose reads and writes a watchdog sees. Such a socket cannot be subclassed,
 * so all that pgjdbc and TLS call is passed on.
 */
@SuppressWarnings("UnsynchronizedOverridesSynchronized") // The other socket has its own locks.
public final class WatchedSocket extends Socket {
  /** The driver by itself asks the kernel for 8 kB at a time. */
  private static final int READ_BYTES = 64 * 1024;

  private final Socket socket = SocketChannel.open().socket();
  private final Watchdog watchdog = new Watchdog();
  private @Nullable InputStream input;

  WatchedSocket() throws IOException {
    super((SocketImpl) null);
  }

  public Watchdog watchdog() {
    return watchdog;
  }

  @Override
  public synchronized InputStream getInputStream() throws IOException {
    watchdog.requireUncut();
    if (input == null) {
      input = new BufferedInputStream(watchdog.watch(socket.getInputStream()), READ_BYTES);
    }
    return input;
  }

  @Override
  public OutputStream getOutputStream() throws IOException {
    return watchdog.watch(socket.getOutputStream());
  }

  @Override
  public void close() throws IOException {
    watchdog.close();
    socket.close();
  }

  @Override
  public String toString() {
    return socket.toString();
  }

  @Override
  public void connect(SocketAddress remote) throws IOException {
    socket.connect(remote);
  }

  @Override
  public void connect(SocketAddress remote, int millis) throws IOException {
    socket.connect(remote, millis);
  }

  @Override
  public void bind(@Nullable SocketAddress local) throws IOException {
    socket.bind(local);
  }

  @Override
  public InetAddress getInetAddress() {
    return socket.getInetAddress();
  }

  @Override
  public InetAddress getLocalAddress() {
    return socket.getLocalAddress();
  }

  @Override
  public int getPort() {
    return socket.getPort();
  }

  @Override
  public int getLocalPort() {
    return socket.getLocalPort();
  }

  @Override
  public SocketAddress getRemoteSocketAddress() {
    return socket.getRemoteSocketAddress();
  }

  @Override
  public SocketAddress getLocalSocketAddress() {
    return socket.getLocalSocketAddress();
  }

  @Override
  public void setTcpNoDelay(boolean on) throws SocketException {
    socket.setTcpNoDelay(on);
  }

  @Override
  public boolean getTcpNoDelay() throws SocketException {
    return socket.getTcpNoDelay();
  }

  @Override
  public int getSoLinger() throws SocketException {
    return socket.getSoLinger();
  }

  @Override
  public void setSoTimeout(int millis) throws SocketException {
    socket.setSoTimeout(millis);
  }

  @Override
  public int getSoTimeout() throws SocketException {
    return socket.getSoTimeout();
  }

  @Override
  public void setSendBufferSize(int bytes) throws SocketException {
    socket.setSendBufferSize(bytes);
  }

  @Override
  public int getSendBufferSize() throws SocketException {
    return socket.getSendBufferSize();
  }

  @Override
  public void setReceiveBufferSize(int bytes) throws SocketException {
    socket.setReceiveBufferSize(bytes);
  }

  @Override
  public int getReceiveBufferSize() throws SocketException {
    return socket.getReceiveBufferSize();
  }

  @Override
  public void setKeepAlive(boolean on) throws SocketException {
    socket.setKeepAlive(on);
  }

  @Override
  public boolean getKeepAlive() throws SocketException {
    return socket.getKeepAlive();
  }

  @Override
  public void shutdownInput() throws IOException {
    socket.shutdownInput();
  }

  @Override
  public void shutdownOutput() throws IOException {
    socket.shutdownOutput();
  }

  @Override
  public boolean isConnected() {
    return socket.isConnected();
  }

  @Override
  public boolean isBound() {
    return socket.isBound();
  }

  @Override
  public boolean isClosed() {
    return socket.isClosed();
  }

  @Override
  public boolean isInputShutdown() {
    return socket.isInputShutdown();
  }

  @Override
  public boolean isOutputShutdown() {
    return socket.isOutputShutdown();
  }
}
