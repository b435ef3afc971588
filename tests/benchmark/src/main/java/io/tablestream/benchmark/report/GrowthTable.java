package io.tablestream.benchmark.report;

import static io.tablestream.benchmark.report.Results.OURS;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** How the time grows from a size to ten times that size. */
public final class GrowthTable {
  private final Markdown table =
      new Markdown(
          List.of(
              "Growth on a 1 GiB heap",
              "at a tenth",
              "time",
              "ratio",
              "goal",
              "peak memory",
              "result"));

  /** A size that has failed, as for lack of memory, misses the goal. */
  public void add(Results small, Results large, double allowed) {
    double ratio = large.seconds(OURS) / small.seconds(OURS);
    table.add(
        List.of(
            large.workload(),
            time(small, OURS),
            time(large, OURS),
            number(ratio),
            "at most " + Goals.plain(allowed),
            Markdown.memory(large.peakBytes(OURS)),
            Goals.verdict(ratio <= allowed)));
    Set<String> references = new LinkedHashSet<>(small.contenders());
    references.addAll(large.contenders());
    references.remove(OURS);
    for (String reference : references) {
      table.add(
          List.of(
              "the same, by " + reference,
              time(small, reference),
              time(large, reference),
              number(large.seconds(reference) / small.seconds(reference)),
              "",
              "",
              ""));
    }
  }

  private static String number(double ratio) {
    return Double.isNaN(ratio) ? "" : Markdown.number(ratio);
  }

  private static String time(Results results, String contender) {
    double seconds = results.seconds(contender);
    return Double.isNaN(seconds) ? "failed" : Markdown.time(seconds);
  }

  @Override
  public String toString() {
    return table.toString();
  }
}
