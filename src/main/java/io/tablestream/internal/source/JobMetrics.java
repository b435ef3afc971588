package io.tablestream.internal.source;

import io.tablestream.internal.spi.LoadCount;
import io.tablestream.internal.support.Names;
import java.util.Collections;
import java.util.Map;
import java.util.WeakHashMap;
import org.apache.flink.metrics.MetricGroup;

/**
 * The metrics that alerts rest on. They are the job manager's, since a task's metrics are gone
 * while it waits for its restart, and that is when lag must be seen to rise.
 */
final class JobMetrics {
  /** A global failover makes a new enumerator, but Flink keeps the gauges of the first. */
  private static final Map<MetricGroup, JobMetrics> REGISTERED =
      Collections.synchronizedMap(new WeakHashMap<>());

  private final long started = System.currentTimeMillis();
  private volatile Vitals vitals = new Vitals(0, null, null);

  private JobMetrics() {}

  static JobMetrics of(MetricGroup enumerator, String replication) {
    return REGISTERED.computeIfAbsent(Names.metrics(enumerator, replication), JobMetrics::register);
  }

  private static JobMetrics register(MetricGroup group) {
    JobMetrics metrics = new JobMetrics();
    group.gauge("lag", metrics::lag);
    group.gauge("logBytesHeld", metrics::held);
    group.gauge("loading", () -> metrics.vitals.load() == null ? 0 : 1);
    group.gauge("loadRows", metrics::loadRows);
    group.gauge("loadProgress", metrics::loadProgress);
    return metrics;
  }

  /** A new attempt knows less than the one before it, until it has looked. */
  void hear(Vitals heard) {
    Vitals old = vitals;
    vitals =
        new Vitals(
            Math.max(old.asOf(), heard.asOf()),
            heard.heldBytes() == null ? old.heldBytes() : heard.heldBytes(),
            heard.load());
  }

  private long lag() {
    long asOf = vitals.asOf();
    return Math.max(0, System.currentTimeMillis() - (asOf == 0 ? started : asOf / 1000));
  }

  private double held() {
    Long bytes = vitals.heldBytes();
    return bytes == null ? Double.NaN : bytes.doubleValue();
  }

  private long loadRows() {
    LoadCount load = vitals.load();
    return load == null ? 0 : load.rows();
  }

  private double loadProgress() {
    LoadCount load = vitals.load();
    if (load == null) {
      return 1;
    }
    return load.total() == 0 ? 0 : (double) load.done() / load.total();
  }
}
