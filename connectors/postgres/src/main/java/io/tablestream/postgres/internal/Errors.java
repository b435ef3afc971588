package io.tablestream.postgres.internal;

import static java.util.stream.Collectors.joining;

import io.tablestream.TableStreamException;
import io.tablestream.internal.support.Failures;
import io.tablestream.internal.support.Fatal;
import io.tablestream.internal.support.Retry;
import io.tablestream.jdbc.internal.Database;
import io.tablestream.jdbc.internal.ProgressTables;
import io.tablestream.jdbc.internal.Sql;
import io.tablestream.jdbc.internal.Watchdog;
import java.io.EOFException;
import java.io.IOException;
import java.net.ConnectException;
import java.net.SocketException;
import java.net.UnknownHostException;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/** Sorts PostgreSQL's errors into those that a retry may cure and those that need a person. */
public final class Errors {
  private static final int MOST_CHARACTERS = 600;

  /** The starts of the SQLSTATEs of lost connections, restarts, conflicts and passing shortages. */
  private static final List<String> PASSING =
      List.of("08", "40", "53100", "53200", "53300", "55006", "55P03", "57");

  private static final Map<String, String> REMEDIES = new LinkedHashMap<>();

  static {
    String password =
        "Check the user and the password: in the address, in PGPASSWORD or in ~/.pgpass.";
    REMEDIES.put("28P01", password);
    REMEDIES.put("08004", password + " Check the address's sslmode too.");
    REMEDIES.put("28", "Check the user, and that pg_hba.conf lets it in from this host.");
    REMEDIES.put("3D000", "Check the database's name in the address, or create it.");
    REMEDIES.put("42501", "Grant that right, and run again. Nothing is lost.");
    REMEDIES.put("53400", "Raise that setting, or remove what is no longer needed.");
    REMEDIES.put("23", Database.CONSTRAINT_REMEDY);
    REMEDIES.put(
        "22",
        "Give the target's column a type that holds the value, and run again. Nothing is lost.");
  }

  private Errors() {}

  /** Returns the failure for an error, with a message that starts with {@code what}. */
  static TableStreamException explain(SQLException error, String what) {
    String state = Objects.requireNonNullElse(error.getSQLState(), "");
    String message = what + ": " + describe(error);
    if (state.equals("53200")
        && String.valueOf(error.getMessage()).contains("max_locks_per_transaction")) {
      return new Fatal(
          message,
          "Raise max_locks_per_transaction and restart the server: one commit locks all its tables.",
          error);
    }
    for (Map.Entry<String, String> remedy : REMEDIES.entrySet()) {
      if (state.startsWith(remedy.getKey())) {
        return new Fatal(message, remedy.getValue(), error);
      }
    }
    if (PASSING.stream().anyMatch(state::startsWith)
        || error.getCause() instanceof IOException
        || lost(error)
        || Failures.isOutOfRoom(error.getMessage())) {
      return new Retry(message, error);
    }
    return new Fatal(message, Database.OTHER_REMEDY, error);
  }

  /** As {@link #explain}, for an error that has kept a user from connecting to a database. */
  static TableStreamException ofConnecting(
      SQLException error, String what, String database, String user) {
    Fatal refusal = Tls.refusal(error, what);
    if (refusal != null) {
      return refusal;
    }
    if ("42501".equals(error.getSQLState()) && describe(error).contains("CONNECT")) {
      return new Fatal(
          what + ": " + describe(error),
          "GRANT CONNECT ON DATABASE %s TO %s;"
              .formatted(Sql.quote(database.isEmpty() ? user : database), Sql.quote(user)),
          error);
    }
    return explain(error, what);
  }

  /** Returns the failure for a user who may not use the progress tables that another has made. */
  static Fatal progressIsAnothers(SQLException error, String target, String user, String tables) {
    return new Fatal(
        "The user %s may not keep progress in the %s: %s"
            .formatted(Sql.quote(user), target, describe(error)),
        """
        GRANT USAGE, CREATE ON SCHEMA %1$s TO %2$s;
        GRANT SELECT, INSERT, UPDATE, DELETE ON %3$s TO %2$s;\
        """
            .formatted(ProgressTables.SCHEMA, Sql.quote(user), tables),
        error);
  }

  /** The driver has no SQLSTATE of its own for a COPY that ended with its connection. */
  private static boolean lost(SQLException error) {
    return error instanceof PSQLException driver
        && driver.getServerErrorMessage() == null
        && "55000".equals(error.getSQLState());
  }

  /** Returns what the server or the driver has said, in whole sentences. */
  public static String describe(SQLException error) {
    Optional<String> silence = Watchdog.describe(error);
    if (silence.isPresent()) {
      return silence.get();
    }
    if (error.getCause() instanceof ConnectException) {
      return "nothing answers there."; // The driver repeats the address, and adds its own advice.
    }
    if (error.getCause() instanceof UnknownHostException) {
      return "the host is unknown.";
    }
    if (lost(error)
        || error.getCause() instanceof EOFException
        || error.getCause() instanceof SocketException) {
      return "the connection is lost.";
    }
    ServerErrorMessage server =
        error instanceof PSQLException driver ? driver.getServerErrorMessage() : null;
    Stream<String> parts =
        server == null
            ? Stream.of(error.getMessage())
            : Stream.of(server.getMessage(), server.getDetail(), copied(server.getWhere()));
    return parts
        .filter(part -> part != null && !part.isEmpty())
        .map(Errors::sentence)
        .collect(joining(" "));
  }

  /**
   * Keeps, of where a COPY failed, the value; the names of stage and column mean nothing to users.
   */
  private static String copied(@Nullable String where) {
    int value = where == null || !where.startsWith("COPY") ? -1 : where.indexOf(": ");
    return where == null || value < 0 ? "" : "Value" + where.substring(value);
  }

  private static String sentence(String text) {
    String line = text.strip().replaceAll("\\s+", " ");
    if (line.length() > MOST_CHARACTERS) {
      return line.substring(0, MOST_CHARACTERS) + "...";
    }
    return line.endsWith(".") ? line : line + ".";
  }
}
