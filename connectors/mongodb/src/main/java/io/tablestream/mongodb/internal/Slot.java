package io.tablestream.mongodb.internal;

import io.tablestream.internal.support.Retry;
import io.tablestream.internal.support.Wait;
import java.time.Duration;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.bson.BsonBoolean;
import org.bson.BsonDocument;

/**
 * MongoDB keeps nothing for a reader. So a slot is only the name under which a job connects, by
 * which the same user's other connections see that it runs. No guarantee rests on it.
 */
final class Slot {
  /** How long the connections of an attempt that has just ended may take to go. */
  private static final Duration GRACE = Duration.ofSeconds(2);

  private Slot() {}

  /** See {@link Source#acquire}. An older run is not in the way, and ends at its fence. */
  static void acquire(Server server, String slot, BooleanSupplier mayTakeOver) {
    if (!mayTakeOver.getAsBoolean()) {
      for (Wait wait = new Wait(notice -> {}); isTaken(server, slot); wait.pause("")) {
        if (wait.hasLasted(GRACE)) {
          throw new Retry("A job reads the %s under the name %s.".formatted(server, slot));
        }
      }
    }
    server.rename(slot);
    server.state();
  }

  static boolean isTaken(Server server, String slot) {
    BsonDocument command =
        Batches.aggregate(
            null,
            List.of(
                new BsonDocument(
                    "$currentOp", new BsonDocument("idleConnections", BsonBoolean.TRUE)),
                new BsonDocument("$match", Server.command("appName", slot))));
    return !server
        .call("list the connections", () -> Batches.all(server, Server.ADMIN, command))
        .isEmpty();
  }
}
