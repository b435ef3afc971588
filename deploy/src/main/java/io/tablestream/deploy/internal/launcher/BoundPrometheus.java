package io.tablestream.deploy.internal.launcher;

import io.prometheus.client.CollectorRegistry;
import io.prometheus.client.exporter.HTTPServer;
import java.io.IOException;
import java.lang.reflect.Field;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.Properties;
import org.apache.flink.metrics.MetricConfig;
import org.apache.flink.metrics.prometheus.AbstractPrometheusReporter;
import org.apache.flink.metrics.reporter.MetricReporter;
import org.apache.flink.metrics.reporter.MetricReporterFactory;
import org.jspecify.annotations.Nullable;

/** Flink's Prometheus reporter on one address. Flink's own factory listens on all of them. */
public final class BoundPrometheus implements MetricReporterFactory {
  private static final String PREFIX = "metrics.reporter.tablestream.";
  private static final String HOST = "host";
  private static final String PORT = "port";

  /** Returns the options of Flink that turn it on. */
  public static Map<String, String> options(String host, int port) {
    return Map.of(
        PREFIX + "factory.class",
        BoundPrometheus.class.getName(),
        PREFIX + HOST,
        host,
        PREFIX + PORT,
        Integer.toString(port),
        // Or two tables whose names differ only in a sign would be one series.
        PREFIX + "filterLabelValueCharacters",
        "false");
  }

  @Override
  public MetricReporter createMetricReporter(Properties properties) {
    return new Reporter();
  }

  private static final class Reporter extends AbstractPrometheusReporter {
    private @Nullable HTTPServer server;

    @Override
    public void open(MetricConfig config) {
      super.open(config);
      InetSocketAddress address =
          new InetSocketAddress(config.getProperty(HOST), config.getInteger(PORT, 0));
      try {
        // Flink shows it only to its own package. The launcher fixes the version of Flink.
        Field registry = AbstractPrometheusReporter.class.getDeclaredField("registry");
        registry.setAccessible(true);
        server = new HTTPServer(address, (CollectorRegistry) registry.get(this), true);
      } catch (IOException | ReflectiveOperationException e) {
        throw new IllegalStateException("Metrics cannot be served on " + address + ".", e);
      }
    }

    @Override
    public void close() {
      if (server != null) {
        server.stop();
      }
      super.close();
    }
  }
}
