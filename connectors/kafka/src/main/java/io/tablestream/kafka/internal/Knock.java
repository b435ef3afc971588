package io.tablestream.kafka.internal;

import io.tablestream.internal.support.Fatal;
import io.tablestream.internal.support.Retry;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import org.apache.kafka.common.utils.Utils;

/**
 * Finds out at once why no broker can be reached. Kafka's client tries until its time is up, and
 * then names no reason.
 */
final class Knock {
  private static final int PATIENCE_MILLIS = 5_000;
  private static final int TLS_ALERT = 0x15;

  /** An ApiVersions request, which a broker answers before any login. */
  private static final byte[] GREETING = {0, 0, 0, 10, 0, 18, 0, 0, 0, 0, 0, 0, -1, -1};

  private Knock() {}

  /** Returns if one of the hosts listens. The message of a failure starts with {@code what}. */
  static void at(ClientSettings settings, String what) {
    String reason = "";
    for (String host : settings.hosts()) {
      try {
        for (InetAddress address : InetAddress.getAllByName(Utils.getHost(host))) {
          try (Socket socket = new Socket()) {
            socket.connect(new InetSocketAddress(address, Utils.getPort(host)), PATIENCE_MILLIS);
            if (!settings.usesTls()) {
              greet(socket, what);
            }
            return;
          } catch (IOException e) {
            reason = "nothing answers there.";
          }
        }
      } catch (UnknownHostException e) {
        reason = "the host is unknown.";
      }
    }
    throw new Retry(what + ": " + reason);
  }

  /** The client would take a TLS alert for the size of an answer, and allocate 336 MB. */
  private static void greet(Socket socket, String what) throws IOException {
    socket.setSoTimeout(PATIENCE_MILLIS);
    socket.getOutputStream().write(GREETING);
    int first;
    try {
      first = socket.getInputStream().read();
    } catch (SocketTimeoutException e) {
      return; // It may only be slow.
    }
    if (first == TLS_ALERT) {
      throw new Fatal(
          what + ": it expects TLS.",
          "Add security.protocol=SSL to the address, or a user and a password for SASL over TLS.");
    }
    if (first > 0) {
      throw new Fatal(what + ": what answers there is no Kafka broker.", "Check the port.");
    }
  }
}
