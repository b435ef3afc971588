package io.tablestream.mongodb.internal;

import com.mongodb.MongoCommandException;
import com.mongodb.MongoException;
import com.mongodb.MongoIncompatibleDriverException;
import com.mongodb.MongoInterruptedException;
import com.mongodb.MongoSecurityException;
import com.mongodb.MongoSocketException;
import com.mongodb.MongoSocketReadTimeoutException;
import com.mongodb.MongoTimeoutException;
import io.tablestream.TableStreamException;
import io.tablestream.internal.support.Fatal;
import io.tablestream.internal.support.Retry;
import java.util.Set;

/** Sorts MongoDB's errors into those that a retry may cure and those that need a person. */
final class Errors {
  static final int UNAUTHORIZED = 13;
  static final int TIME_LIMIT = 50;
  static final int SNAPSHOT_TOO_OLD = 239;
  static final int HISTORY_LOST = 286;
  static final String ROLLED_OVER = "the oplog has rolled over its position";

  private static final int AUTHENTICATION_FAILED = 18;
  private static final int CAPPED_POSITION_LOST = 136;
  private static final int INCOMPLETE_TRANSACTION = 217;

  /** Lost hosts and cursors, elections, shutdowns, killed operations, and passing conflicts. */
  private static final Set<Integer> PASSING =
      Set.of(
          6, 7, 24, 43, 50, 89, 91, 112, 133, 134, 175, 189, 234, 237, 246, 262, 9001, 10107, 11600,
          11601, 11602, 13435, 13436);

  private Errors() {}

  /** Returns the failure for an error, with a message that starts with {@code what}. */
  static TableStreamException explain(MongoException error, String what) {
    if (error instanceof MongoInterruptedException) {
      Thread.currentThread().interrupt();
      return new Retry("The task was stopped.", error);
    }
    if (error instanceof MongoSecurityException) {
      return error.getCause() instanceof MongoException cause
              && cause.getCode() != AUTHENTICATION_FAILED
          ? explain(cause, what)
          : new Fatal(
              what + ": it does not accept the user.",
              "Check the user and the password. If the user belongs to another database than the"
                  + " address names, add authSource=admin.",
              error);
    }
    if (error instanceof MongoCommandException refusal) {
      return refused(refusal, what);
    }
    if (error instanceof MongoIncompatibleDriverException) {
      return new Fatal(what + ": " + error.getMessage(), "Use MongoDB 7.0 or later.", error);
    }
    if (error instanceof MongoTimeoutException) {
      return new Retry(what + ": " + whyNoPrimary(String.valueOf(error.getMessage())), error);
    }
    if (error instanceof MongoSocketReadTimeoutException) {
      return new Retry(what + ": it does not answer in time.", error);
    }
    // What is left has not come from the server: a socket, a name or the pool has failed.
    return new Retry(
        what
            + ": "
            + (error instanceof MongoSocketException
                ? "the connection is lost."
                : error.getMessage()),
        error);
  }

  private static TableStreamException refused(MongoCommandException error, String what) {
    // The server repeats the whole command after its reason.
    String message =
        what + ": " + error.getErrorMessage().replaceFirst("(?s) \\{ .*|\\.$", "") + ".";
    return switch (error.getCode()) {
      case UNAUTHORIZED ->
          new Fatal(
              message,
              "Put a user into the address who has that right, and run again. Nothing is lost.",
              error);
      // The next start finds the gap, and knows the words for its way out.
      case HISTORY_LOST, CAPPED_POSITION_LOST -> new Retry(what + ": " + ROLLED_OVER + ".", error);
      case INCOMPLETE_TRANSACTION ->
          new Fatal(
              what + ": the oplog has rolled over the start of a transaction.",
              "Enlarge the oplog with replSetResizeOplog. Then load all collections again, or"
                  + " start the stream anew.",
              error);
      default ->
          PASSING.contains(error.getCode()) || error.hasErrorLabel("ResumableChangeStreamError")
              ? new Retry(message, error)
              : new Fatal(message, "Mend that, and run again. Nothing is lost.", error);
    };
  }

  /** The driver has only its description of all that it knows of the replica set. */
  private static String whyNoPrimary(String description) {
    if (description.contains("ConnectException")) {
      return "nothing answers there.";
    }
    if (description.contains("SocketTimeoutException")
        || (description.contains("state=CONNECTING") && !description.contains("exception="))) {
      return "it does not answer in time.";
    }
    if (description.contains("UnknownHostException")) {
      return "the host is unknown.";
    }
    if (description.contains("Prematurely reached end of stream")
        || description.contains("SSLHandshakeException")) {
      return "it closes the connection. If that stays so, check the address's tls.";
    }
    return description.contains("servers=[]")
        ? "it is no member of the replica set that the address names."
        : "no primary is found. " + description;
  }
}
