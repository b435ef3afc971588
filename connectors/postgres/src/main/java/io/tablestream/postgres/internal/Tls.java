package io.tablestream.postgres.internal;

import io.tablestream.internal.support.Certificates;
import io.tablestream.internal.support.Endpoint;
import io.tablestream.internal.support.Fatal;
import java.io.FileNotFoundException;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGProperty;
import org.postgresql.ssl.PGjdbcHostnameVerifier;

/**
 * Sees that no connection is less safe than the user has asked for, and says why one is refused.
 */
final class Tls {
  private static final String TRUST = "sslrootcert=ca.pem";

  private static final List<String> KNOWN =
      Stream.of(PGProperty.values()).map(PGProperty::getName).toList();

  /** It would print to standard error what {@link #refusal} says. Only a held logger stays off. */
  private static final Logger VERIFIER = Logger.getLogger(PGjdbcHostnameVerifier.class.getName());

  static {
    VERIFIER.setLevel(Level.OFF);
  }

  private Tls() {}

  /** Checks an address, and sets the defaults that psql would take and the driver does not. */
  static void apply(Endpoint endpoint, Properties defaults) {
    Certificates.requireKnown(endpoint, KNOWN, "sslmode=verify-full&" + TRUST);
    if (!endpoint.parameters().containsKey("ssl")) { // Which an sslmode would override.
      variable("PGSSLMODE").ifPresent(mode -> defaults.put("sslmode", mode));
    }
    variable("PGSSLROOTCERT").ifPresent(file -> defaults.put("sslrootcert", file));
  }

  private static Optional<String> variable(String name) {
    return Optional.ofNullable(System.getenv(name)).filter(value -> !value.isEmpty());
  }

  /** Returns the failure for an error of TLS, which no retry cures, or null for another. */
  static @Nullable Fatal refusal(SQLException error, String what) {
    String said = String.valueOf(error.getMessage());
    if (error.getCause() instanceof FileNotFoundException
        || said.contains("SSL root certificate")) {
      return new Fatal(
          what + ": " + said,
          "Give sslrootcert the path of a PEM file that every machine of the job can read.",
          error);
    }
    if (said.contains("does not support SSL")) {
      return new Fatal(
          what + ": it offers no TLS, which the address's sslmode asks for.",
          "Give the server a certificate, and ssl = on.",
          error);
    }
    return Certificates.refusal(error, what, TRUST);
  }
}
