package io.tablestream.benchmark.measure;

import java.util.LinkedHashMap;
import java.util.Map;

/**
 * What one run of one contender took.
 *
 * @param seconds the figure that is compared: the task's time, or a percentile of its lag
 * @param peakBytes the most resident memory of the contender's JVM; 0 if it has none
 * @param extras other figures of the workload, by a name that includes their unit
 */
public record Measurement(double seconds, Cpu cpu, long peakBytes, Map<String, Double> extras) {
  /** CPU seconds, of user and kernel. */
  public record Cpu(double contender, double source, double target) {
    Cpu minus(Cpu earlier) {
      return new Cpu(
          contender - earlier.contender, source - earlier.source, target - earlier.target);
    }
  }

  public Measurement with(String extra, double value) {
    Map<String, Double> more = new LinkedHashMap<>(extras);
    more.put(extra, value);
    return new Measurement(seconds, cpu, peakBytes, more);
  }

  public Measurement withSeconds(double other) {
    return new Measurement(other, cpu, peakBytes, extras);
  }
}
