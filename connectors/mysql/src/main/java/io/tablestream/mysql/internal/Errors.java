package io.tablestream.mysql.internal;

import io.tablestream.TableStreamException;
import io.tablestream.internal.support.Certificates;
import io.tablestream.internal.support.Failures;
import io.tablestream.internal.support.Fatal;
import io.tablestream.internal.support.Retry;
import io.tablestream.jdbc.internal.Database;
import io.tablestream.jdbc.internal.Watchdog;
import java.io.IOException;
import java.net.ConnectException;
import java.net.UnknownHostException;
import java.security.GeneralSecurityException;
import java.sql.SQLException;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import javax.net.ssl.SSLHandshakeException;
import org.apache.flink.util.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/** Sorts MySQL's errors into those that a retry may cure and those that need a person. */
public final class Errors {
  static final String TRUST = "trustCertificateKeyStoreUrl=file:ca.jks";

  private static final int MOST_CHARACTERS = 600;

  /** Full disks, too many connections, shutdowns, lock waits, deadlocks and killed statements. */
  private static final Set<Integer> PASSING =
      Set.of(1021, 1040, 1053, 1114, 1203, 1205, 1213, 1317, 3032, 3169, 3572, 4031);

  private static final Set<Integer> DENIED = Set.of(1142, 1143, 1227, 1370);
  private static final int NO_RIGHT_IN_DATABASE = 1044;
  private static final int WRONG_PASSWORD = 1045;
  private static final int UNKNOWN_DATABASE = 1049;

  private static final String TLS_REMEDY =
      "Check the address's sslMode and trustCertificateKeyStoreUrl, and the server's certificate.";

  private Errors() {}

  /** Returns the failure for an error, with a message that starts with {@code what}. */
  public static TableStreamException explain(SQLException error, String what) {
    String state = Objects.requireNonNullElse(error.getSQLState(), "");
    Fatal refusal = state.startsWith("08") ? Certificates.refusal(error, what, TRUST) : null;
    if (refusal != null) {
      return refusal;
    }
    String message = what + ": " + describe(error);
    String remedy = remedy(error, state);
    if (remedy != null) {
      return new Fatal(message, remedy, error);
    }
    if (state.startsWith("08")
        || PASSING.contains(error.getErrorCode())
        || has(error, IOException.class)
        || Failures.isOutOfRoom(error.getMessage())
        || Thread.currentThread().isInterrupted()) {
      return new Retry(message, error);
    }
    return new Fatal(message, Database.OTHER_REMEDY, error);
  }

  private static @Nullable String remedy(SQLException error, String state) {
    String text = String.valueOf(error.getMessage());
    if (error.getErrorCode() == WRONG_PASSWORD) {
      return "Check the user and the password: in the address, or in MYSQL_PWD.";
    }
    if (error.getErrorCode() == UNKNOWN_DATABASE) {
      return "Check the database's name, or create it.";
    }
    if (error.getErrorCode() == NO_RIGHT_IN_DATABASE) {
      return "MySQL lets a user into a database only with a right there. Grant SELECT on a source's tables, or the rights of a target.";
    }
    if (DENIED.contains(error.getErrorCode())) {
      return "Grant that right, and run again. Nothing is lost.";
    }
    if (has(error, GeneralSecurityException.class) || text.contains("SSL Connection required")) {
      return TLS_REMEDY;
    }
    if (text.contains("Public Key Retrieval")) {
      return "Connect with TLS, or add allowPublicKeyRetrieval=true to the address.";
    }
    if (state.startsWith("23")) {
      return Database.CONSTRAINT_REMEDY;
    }
    return state.startsWith("22")
        ? "Give the target's column a type that holds the value, and run again. Nothing is lost."
        : null;
  }

  /** Returns what the server or the driver has said, in whole sentences. */
  public static String describe(SQLException error) {
    Optional<String> silence = Watchdog.describe(error);
    if (silence.isPresent()) {
      return silence.get();
    }
    if (has(error, ConnectException.class)) {
      return "nothing answers there.";
    }
    if (has(error, UnknownHostException.class)) {
      return "the host is unknown.";
    }
    Optional<SSLHandshakeException> tls =
        ExceptionUtils.findThrowable(error, SSLHandshakeException.class);
    if (tls.isEmpty() && "08S01".equals(error.getSQLState()) && error.getErrorCode() == 0) {
      return "the connection is lost.";
    }
    String said = tls.isPresent() ? tls.get().getMessage() : error.getMessage();
    String line = String.valueOf(said).strip().replaceAll("\\s+", " ");
    if (line.length() > MOST_CHARACTERS) {
      return line.substring(0, MOST_CHARACTERS) + "...";
    }
    return line.endsWith(".") ? line : line + ".";
  }

  private static boolean has(Throwable error, Class<? extends Throwable> cause) {
    return ExceptionUtils.findThrowable(error, cause).isPresent();
  }
}
