package io.tablestream.mongodb.internal;

import com.mongodb.connection.ClusterDescription;
import com.mongodb.connection.ServerDescription;
import com.mongodb.connection.SslSettings;
import io.tablestream.internal.support.Certificates;
import io.tablestream.internal.support.Endpoint;
import io.tablestream.internal.support.Fatal;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/** Gives the Java driver {@code tlsCAFile}, which MongoDB's other clients have and it ignores. */
final class Tls {
  static final String AUTHORITY = "tlsCAFile";

  /** The driver takes them in any letter case. */
  private static final List<String> KNOWN =
      List.of(
          AUTHORITY,
          "tls",
          "ssl",
          "tlsInsecure",
          "tlsAllowInvalidHostnames",
          "sslInvalidHostNameAllowed");

  private Tls() {}

  /** Adds to what the driver has read from the address. */
  static void apply(Endpoint endpoint, SslSettings.Builder settings) {
    List<String> known = new ArrayList<>(KNOWN);
    endpoint.parameters().keySet().stream()
        .filter(name -> KNOWN.stream().anyMatch(name::equalsIgnoreCase))
        .forEach(known::add);
    Certificates.requireKnown(endpoint, known, "tls=true&tlsCAFile=ca.pem");
    for (Map.Entry<String, String> parameter : endpoint.parameters().entrySet()) {
      if (parameter.getKey().equalsIgnoreCase(AUTHORITY)) {
        settings.enabled(true).context(trusting(parameter.getValue(), endpoint));
      }
    }
  }

  /** Returns the failure if TLS has refused every member. The driver only finds no primary. */
  static @Nullable Fatal refusal(ClusterDescription cluster, String what) {
    Fatal refusal = null;
    for (ServerDescription member : cluster.getServerDescriptions()) {
      Throwable error = member.getException();
      refusal = error == null ? null : Certificates.refusal(error, what, "tlsCAFile=ca.pem");
      if (refusal == null) {
        break;
      }
    }
    return refusal;
  }

  private static SSLContext trusting(String file, Endpoint endpoint) {
    try (InputStream in = new FileInputStream(file)) {
      KeyStore authorities = KeyStore.getInstance(KeyStore.getDefaultType());
      authorities.load(null, null);
      for (Certificate each : CertificateFactory.getInstance("X.509").generateCertificates(in)) {
        authorities.setCertificateEntry("authority " + authorities.size(), each);
      }
      if (authorities.size() == 0) {
        throw new CertificateException("It is empty.");
      }
      TrustManagerFactory trust =
          TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
      trust.init(authorities);
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(keysOfJvm(), trust.getTrustManagers(), null);
      return context;
    } catch (GeneralSecurityException | IOException e) {
      throw new Fatal(
          "TLS cannot be set up for the MongoDB server %s: %s".formatted(endpoint, e.getMessage()),
          "Give tlsCAFile the path of a PEM file that every machine of the job can read.",
          e);
    }
  }

  /** Only the JVM's default context presents its client certificate unasked. */
  private static KeyManager[] keysOfJvm() throws GeneralSecurityException, IOException {
    String path = System.getProperty("javax.net.ssl.keyStore", "");
    if (path.isEmpty()) {
      return new KeyManager[0];
    }
    char[] password = System.getProperty("javax.net.ssl.keyStorePassword", "").toCharArray();
    KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
    keys.init(KeyStore.getInstance(new File(path), password), password);
    return keys.getKeyManagers();
  }
}
