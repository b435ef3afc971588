package io.tablestream.e2e.process;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What Prometheus would get from a port. */
record Scrape(List<String> samples) {
  static final String OF_JOB = "flink_jobmanager_job_operator_coordinator_enumerator_tablestream_";
  static final String OF_TASK = "flink_taskmanager_job_task_operator_";

  static Scrape of(int port) {
    return new Scrape(
        Loopback.get(port, "/metrics").lines().filter(line -> !line.startsWith("#")).toList());
  }

  Set<String> names() {
    return samples.stream().map(line -> line.split("[{ ]", 2)[0]).collect(Collectors.toSet());
  }

  /** Returns the sum of a metric's series that have some labels, each as {@code name="value"}. */
  double sum(String name, String... labels) {
    List<Double> values =
        samples.stream()
            .filter(line -> line.startsWith(name + "{"))
            .filter(line -> Stream.of(labels).allMatch(line::contains))
            .map(line -> Double.valueOf(line.substring(line.lastIndexOf(' ') + 1)))
            .toList();
    assertThat(values).as("%s %s", name, List.of(labels)).isNotEmpty();
    return values.stream().mapToDouble(Double::doubleValue).sum();
  }
}
