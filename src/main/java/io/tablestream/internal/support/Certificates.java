package io.tablestream.internal.support;

import java.security.cert.CertPathValidatorException;
import java.security.cert.CertificateException;
import java.security.cert.CertificateExpiredException;
import java.security.cert.CertificateNotYetValidException;
import java.util.Collection;
import java.util.Locale;
import java.util.regex.Pattern;
import org.apache.flink.util.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/** What every connector says of a server that TLS has refused, and of a misspelled TLS setting. */
public final class Certificates {
  /** The JDK and the drivers have no exception of their own for this. */
  private static final Pattern OTHER_HOST =
      Pattern.compile(
          "(?i)subject alternative|No name matching|identity verification failed|could not be verified by hostnameverifier");

  private static final Pattern ABOUT_TLS =
      Pattern.compile("(?i)(use|require)?[_-]?(ssl|tls)[a-z_-]*");

  private Certificates() {}

  /**
   * Returns the failure for an error that refuses the server's certificate, or null for another.
   *
   * @param what starts the message
   * @param trust the parameter that names an authority
   */
  public static @Nullable Fatal refusal(Throwable error, String what, String trust) {
    for (Throwable cause = error; cause != null; cause = cause.getCause()) {
      if (OTHER_HOST.matcher(String.valueOf(cause.getMessage())).find()) {
        return new Fatal(
            what + ": its certificate is for another host.",
            "Name the host as the certificate does.",
            error);
      }
    }
    if (has(error, CertificateExpiredException.class)
        || has(error, CertificateNotYetValidException.class)) {
      return new Fatal(
          what + ": its certificate has expired, or is not valid yet.",
          "Renew it, or set this machine's clock.",
          error);
    }
    return has(error, CertificateException.class) || has(error, CertPathValidatorException.class)
        ? new Fatal(
            what + ": its certificate is not trusted.",
            "Name the authority that signed it: " + trust,
            error)
        : null;
  }

  private static boolean has(Throwable error, Class<? extends Throwable> cause) {
    return ExceptionUtils.findThrowable(error, cause).isPresent();
  }

  /**
   * Refuses a parameter that is meant for TLS and that the driver would ignore, since the
   * connection would then be less safe than the user believes.
   *
   * @param example how to ask this driver to verify the server
   */
  public static void requireKnown(Endpoint endpoint, Collection<String> known, String example) {
    for (String name : endpoint.parameters().keySet()) {
      if (ABOUT_TLS.matcher(name).matches() && !known.contains(name)) {
        throw new Fatal(
            "The address of %s has the parameter %s, which its driver would ignore."
                .formatted(endpoint, name),
            known.stream()
                .filter(each -> plain(each).equals(plain(name)))
                .map(each -> "Spell it " + each + ", as in: ")
                .findFirst()
                .orElse("Leave it out. To verify the server, write: ")
                .concat(example));
      }
    }
  }

  private static String plain(String name) {
    return name.replaceAll("[_-]", "").toLowerCase(Locale.ROOT);
  }
}
