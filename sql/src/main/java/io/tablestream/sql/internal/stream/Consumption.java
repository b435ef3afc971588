package io.tablestream.sql.internal.stream;

import io.tablestream.TableStreamException;
import io.tablestream.internal.edit.Edit;
import io.tablestream.internal.edit.Input;
import io.tablestream.internal.edit.Outcome;
import io.tablestream.internal.spi.Connector;
import io.tablestream.internal.spi.Cursor;
import io.tablestream.internal.spi.Store;
import io.tablestream.internal.support.Address;
import io.tablestream.internal.support.FailurePoint;
import io.tablestream.internal.support.Failures;
import io.tablestream.internal.support.Fatal;
import io.tablestream.sql.internal.catalog.Catalog;
import io.tablestream.sql.internal.catalog.Intent;
import io.tablestream.sql.internal.catalog.Location;
import io.tablestream.sql.internal.catalog.Locks;
import io.tablestream.sql.internal.catalog.StreamEntry;
import io.tablestream.sql.internal.location.Connections;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/**
 * Moves streams in one atomic step with a target's rows. The intent goes into the catalog; the rows
 * and a marker are committed in the target; then the streams move. After a crash the marker
 * decides.
 */
public final class Consumption {
  /**
   * Where a stream goes.
   *
   * @param stream as it was read
   * @param version see {@link StreamEntry.Consumed}
   */
  public record Move(StreamEntry stream, Cursor to, long version) {}

  /** Says that a statement was interrupted, or lost its connection, just as it committed. */
  public static final class ResultLost extends TableStreamException {
    private static final long serialVersionUID = 1L;

    ResultLost(Throwable cause) {
      super(
          "The statement is committed and its streams have moved, but its counts were lost.",
          cause);
    }

    @Override
    public boolean isRetryable() {
      return false;
    }
  }

  private final Connections connections;
  private final Catalog catalog;

  public Consumption(Connections connections) {
    this.connections = connections;
    this.catalog = connections.catalog();
  }

  /** Makes the edits and the moves, or neither. The caller holds the streams' locks. */
  public List<Outcome> commit(
      String location, List<Edit> edits, List<Input> inputs, List<Move> moves) {
    Store store = connections.store(location);
    if (moves.isEmpty()) {
      return store.edit(edits, inputs, null);
    }
    FailurePoint.STREAMS_READ.pass();
    Intent intent = intend(connections.location(location), store.identity(), moves);
    FailurePoint.INTENT_WRITTEN.pass();
    List<Outcome> outcomes;
    try {
      outcomes = store.edit(edits, inputs, intent.marker());
    } catch (RuntimeException failure) {
      throw afterFailure(intent, failure);
    }
    FailurePoint.EDITS_COMMITTED.pass();
    try {
      catalog.streams().conclude(intent.marker(), true);
      FailurePoint.STREAMS_MOVED.pass();
      store.forget(intent.marker());
    } catch (TableStreamException e) {
      catalog
          .notices()
          .accept(
              "The statement is committed, and the next one will tidy up after it. "
                  + Failures.cause(e));
    }
    return outcomes;
  }

  private Intent intend(Location target, String identity, List<Move> moves) {
    String marker = UUID.randomUUID().toString();
    String machine =
        target.connector().isEmbedded() && catalog.site().shared() != null ? machine() : null;
    List<Intent> intents = new ArrayList<>();
    catalog.atomically(
        () -> {
          for (Move move : moves) {
            Intent intent =
                new Intent(
                    move.stream().id(),
                    marker,
                    target.pinned(),
                    identity,
                    machine,
                    move.to(),
                    move.version());
            intents.add(intent);
            if (!catalog.streams().intend(move.stream(), intent)) {
              throw new Fatal(
                  "Another statement has consumed the stream %s meanwhile, so this one has written nothing."
                      .formatted(move.stream().name()),
                  "Run it again.");
            }
          }
        });
    return intents.get(0);
  }

  /**
   * A COMMIT whose answer was lost may have happened, so the target is asked on a new connection.
   */
  private RuntimeException afterFailure(Intent intent, RuntimeException failure) {
    boolean interrupted = Thread.interrupted();
    connections.close();
    try {
      return settle(intent) ? new ResultLost(failure) : failure;
    } catch (TableStreamException unreachable) {
      failure.addSuppressed(unreachable);
      return failure;
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /**
   * Returns the stream as it is, after ending an intent that a crash has left. The caller holds its
   * lock.
   */
  public StreamEntry settleLocked(StreamEntry stream) {
    for (Intent intent : catalog.streams().intents()) {
      if (intent.stream().equals(stream.id())) {
        try {
          settle(intent);
        } catch (TableStreamException e) {
          throw new Fatal(
              "A statement that consumed the stream %s was cut short, and only its target knows whether it committed. %s"
                  .formatted(stream.name(), Failures.cause(e)),
              "Run again where that target can be reached. If it is gone for good, drop the stream and create it anew.",
              e);
        }
      }
    }
    return catalog.streams().refresh(stream);
  }

  /**
   * Like {@link #settleLocked}, but leaves the intent of a statement that is still running to it.
   */
  public StreamEntry settleUnlessRunning(StreamEntry stream) {
    if (catalog.streams().intents().stream()
        .anyMatch(intent -> intent.stream().equals(stream.id()))) {
      try (Locks.Lock lock = catalog.locks().tryStream(stream)) {
        if (lock != null) {
          return settleLocked(stream);
        }
      }
    }
    return catalog.streams().refresh(stream);
  }

  private boolean settle(Intent intent) {
    if (intent.machine() != null && !intent.machine().equals(machine())) {
      throw new Fatal(
          "That is a file on the machine " + intent.machine() + ".",
          "Run any query of the stream there.");
    }
    Address address = new Address(intent.target());
    try (Store target = Connector.of(address).store(address, catalog.notices())) {
      if (!target.identity().equals(intent.identity())) {
        throw new Fatal(
            "In this process, its address leads to another database.",
            "Give its references the values that they had.");
      }
      boolean happened = target.settle(intent.marker());
      catalog.streams().conclude(intent.marker(), happened);
      if (happened) {
        target.forget(intent.marker());
      }
      return happened;
    }
  }

  private static String machine() {
    try {
      return InetAddress.getLocalHost().getHostName();
    } catch (UnknownHostException nameless) {
      return String.valueOf(System.getenv("HOSTNAME"));
    }
  }
}
