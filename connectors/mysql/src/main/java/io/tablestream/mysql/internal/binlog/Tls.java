package io.tablestream.mysql.internal.binlog;

import com.github.shyiko.mysql.binlog.network.SSLSocketFactory;
import io.tablestream.internal.support.Fatal;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.net.SocketException;
import java.net.URL;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import java.util.Locale;
import java.util.Optional;
import java.util.Properties;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;
import org.jspecify.annotations.Nullable;

/** Secures the log's connection as the JDBC driver's parameters in the address say. */
final class Tls implements SSLSocketFactory {
  private final Properties settings;
  private final String host;
  private final String mode;

  Tls(Properties settings, String host) {
    this.settings = settings;
    this.host = host;
    this.mode = settings.getProperty("sslMode", olderMode(settings)).toUpperCase(Locale.ROOT);
  }

  /** The driver still takes the parameters that sslMode has replaced. */
  private static String olderMode(Properties settings) {
    if (!isOn(settings.getProperty("useSSL", "true"))) {
      return "DISABLED";
    }
    if (isOn(settings.getProperty("verifyServerCertificate", "false"))) {
      return "VERIFY_CA";
    }
    return isOn(settings.getProperty("requireSSL", "false")) ? "REQUIRED" : "PREFERRED";
  }

  private static boolean isOn(String value) {
    return value.equalsIgnoreCase("true") || value.equalsIgnoreCase("yes");
  }

  /** Returns whether to use TLS, and throws if it must be used and the server does not offer it. */
  boolean isUsed(boolean offered) throws IOException {
    if (!offered && !mode.equals("DISABLED") && !mode.equals("PREFERRED")) {
      throw new javax.net.ssl.SSLHandshakeException("The server offers no TLS");
    }
    return offered && !mode.equals("DISABLED");
  }

  @Override
  public SSLSocket createSocket(Socket plain) throws SocketException {
    try {
      KeyManagerFactory keys =
          KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
      keys.init(store("client", "keyStore"), password("client", "keyStore"));
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(keys.getKeyManagers(), trust(), null);
      SSLSocket socket =
          (SSLSocket) context.getSocketFactory().createSocket(plain, host, plain.getPort(), true);
      SSLParameters parameters = socket.getSSLParameters();
      if (mode.equals("VERIFY_IDENTITY")) {
        parameters.setEndpointIdentificationAlgorithm("HTTPS");
      }
      Optional.ofNullable(settings.getProperty("tlsVersions"))
          .ifPresent(versions -> parameters.setProtocols(versions.split("\\s*,\\s*", -1)));
      Optional.ofNullable(settings.getProperty("tlsCiphersuites"))
          .ifPresent(suites -> parameters.setCipherSuites(suites.split("\\s*,\\s*", -1)));
      socket.setSSLParameters(parameters);
      return socket;
    } catch (GeneralSecurityException | IOException e) {
      throw new Fatal(
          "TLS cannot be set up for the binary log of " + host + ": " + e.getMessage(),
          "Check the address's key stores and their passwords.",
          e);
    }
  }

  private TrustManager[] trust() throws GeneralSecurityException, IOException {
    if (mode.equals("PREFERRED") || mode.equals("REQUIRED")) {
      return new TrustManager[] {new AnyServer()};
    }
    TrustManagerFactory trust =
        TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    trust.init(store("trust", "trustStore"));
    return trust.getTrustManagers();
  }

  private @Nullable KeyStore store(String ours, String ofJvm)
      throws GeneralSecurityException, IOException {
    String url = settings.getProperty(ours + "CertificateKeyStoreUrl");
    String path = System.getProperty("javax.net.ssl." + ofJvm, "");
    if (url == null && path.isEmpty()) {
      return null;
    }
    KeyStore store =
        KeyStore.getInstance(settings.getProperty(ours + "CertificateKeyStoreType", "JKS"));
    char[] password = password(ours, ofJvm);
    try (InputStream in = new URL(url == null ? "file:" + path : url).openStream()) {
      store.load(in, password.length == 0 ? null : password);
    }
    return store;
  }

  private char[] password(String ours, String ofJvm) {
    return settings
        .getProperty(
            ours + "CertificateKeyStorePassword",
            System.getProperty("javax.net.ssl." + ofJvm + "Password", ""))
        .toCharArray();
  }

  /** MySQL's modes PREFERRED and REQUIRED encrypt, and do not ask who the server is. */
  private static final class AnyServer implements X509TrustManager {
    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type) {}

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type) {}

    @Override
    public X509Certificate[] getAcceptedIssuers() {
      return new X509Certificate[0];
    }
  }
}
