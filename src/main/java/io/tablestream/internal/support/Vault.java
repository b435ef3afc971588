package io.tablestream.internal.support;

import java.io.Serializable;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Keeps addresses out of serialized jobs, in a JVM whose jobs all run in itself. Flink writes a
 * large job to temporary files, and an address may hold a password.
 */
public final class Vault {
  private static final Map<String, Ticket> TICKETS = new ConcurrentHashMap<>();
  private static final Map<Ticket, Address> ADDRESSES = new ConcurrentHashMap<>();
  private static volatile boolean open;

  private Vault() {}

  /** From now on, an address that is serialized can be read back only by this JVM. */
  public static void open() {
    open = true;
  }

  /** Returns what to serialize for an address. */
  static Serializable standIn(Address address, String text) {
    if (!open) {
      return address;
    }
    Ticket ticket = TICKETS.computeIfAbsent(text, any -> new Ticket(UUID.randomUUID()));
    ADDRESSES.putIfAbsent(ticket, address);
    return ticket;
  }

  private record Ticket(UUID number) implements Serializable {
    private Object readResolve() {
      Address address = ADDRESSES.get(this);
      if (address == null) {
        throw new Fatal(
            "./tablestream has sent a job to another process, to which it gives no address.",
            "Submit it with 'flink run tablestream.jar'.");
      }
      return address;
    }
  }
}
