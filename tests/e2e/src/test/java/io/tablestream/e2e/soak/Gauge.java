package io.tablestream.e2e.soak;

import java.util.List;

/** Something that must not grow while a job runs. */
enum Gauge {
  HEAP("heap MB", 0.1, 5),
  THREADS("threads", 0, 8),
  CONNECTIONS("connections", 0, 2),
  STAGES("stages MB", 0.5, 8),
  WAL("WAL MB", 0.5, 32);

  private final String title;
  private final double share;
  private final double slack;

  /** It may grow by a share of itself and by a slack, which cover how it varies. */
  Gauge(String title, double share, double slack) {
    this.title = title;
    this.share = share;
    this.slack = slack;
  }

  String title() {
    return title;
  }

  /** The medians of the two halves of some samples, and the most that the later one may be. */
  record Trend(double early, double late, double limit) {
    boolean isFlat() {
      return late <= limit;
    }
  }

  /** Takes two samples or more. */
  Trend trend(List<Double> samples) {
    double early = median(samples.subList(0, samples.size() / 2));
    double late = median(samples.subList(samples.size() / 2, samples.size()));
    return new Trend(early, late, early * (1 + share) + slack);
  }

  private static double median(List<Double> samples) {
    return samples.stream().sorted().toList().get((samples.size() - 1) / 2);
  }
}
