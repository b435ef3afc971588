package io.tablestream.e2e.process;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Looks at the ports that a child of the test has opened. */
final class Loopback {
  private static final HttpClient CLIENT =
      HttpClient.newBuilder()
          .version(HttpClient.Version.HTTP_1_1)
          .proxy(HttpClient.Builder.NO_PROXY)
          .build();
  private static final String LISTENING = "0A";

  private Loopback() {}

  /** Returns the body of the answer, whatever its code. */
  static String get(int port, String path) {
    return send(request(port, path)).body();
  }

  /** Returns the code of the answer to an empty POST. */
  static int post(int port, String path) {
    return send(request(port, path).POST(HttpRequest.BodyPublishers.ofString("{}"))).statusCode();
  }

  private static HttpRequest.Builder request(int port, String path) {
    return HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path));
  }

  private static HttpResponse<String> send(HttpRequest.Builder request) {
    try {
      return CLIENT.send(request.build(), HttpResponse.BodyHandlers.ofString());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new AssertionError(e);
    }
  }

  /** Returns each {@code address:port} on which a process listens, as Linux tells it. */
  static List<String> listeners(long pid) {
    Path process = Path.of("/proc", Long.toString(pid));
    try {
      Set<String> open = openFiles(process);
      List<String> found = new ArrayList<>();
      for (Path table : List.of(process.resolve("net/tcp"), process.resolve("net/tcp6"))) {
        for (String line : Files.exists(table) ? Files.readAllLines(table) : List.<String>of()) {
          String[] cells = line.strip().split(" +");
          if (cells[3].equals(LISTENING) && open.contains("socket:[" + cells[9] + "]")) {
            String[] local = cells[1].split(":");
            found.add(address(local[0]) + ":" + Integer.parseInt(local[1], 16));
          }
        }
      }
      return found;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Set<String> openFiles(Path process) throws IOException {
    Set<String> open = new HashSet<>();
    try (Stream<Path> descriptors = Files.list(process.resolve("fd"))) {
      for (Path descriptor : descriptors.toList()) {
        try {
          open.add(Files.readSymbolicLink(descriptor).toString());
        } catch (NoSuchFileException closedMeanwhile) {
          continue;
        }
      }
    }
    return open;
  }

  private static String address(String words) throws IOException {
    ByteBuffer bytes = ByteBuffer.allocate(words.length() / 2).order(ByteOrder.nativeOrder());
    for (int at = 0; at < words.length(); at += 8) {
      bytes.putInt(Integer.parseUnsignedInt(words.substring(at, at + 8), 16));
    }
    return InetAddress.getByAddress(bytes.array()).getHostAddress();
  }
}
