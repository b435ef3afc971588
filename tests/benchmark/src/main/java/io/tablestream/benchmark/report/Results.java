package io.tablestream.benchmark.report;

import static io.tablestream.benchmark.report.Markdown.format;
import static io.tablestream.benchmark.report.Markdown.number;
import static io.tablestream.benchmark.report.Markdown.time;

import io.tablestream.benchmark.measure.Measurement;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/** The runs of one workload, by contender. The first contender is the base of the ratios. */
public final class Results {
  static final String OURS = "tablestream";

  private final String workload;
  private final Map<String, List<Measurement>> runs = new LinkedHashMap<>();

  public Results(String workload) {
    this.workload = workload;
  }

  public void add(String contender, Measurement run) {
    runs.computeIfAbsent(contender, name -> new ArrayList<>()).add(run);
  }

  String workload() {
    return workload;
  }

  Set<String> contenders() {
    return runs.keySet();
  }

  /** The median time, or NaN if the contender has not run. */
  double seconds(String contender) {
    return median(contender, Measurement::seconds);
  }

  /** The median of the runs that have this figure, or NaN. */
  double extra(String contender, String name) {
    return median(contender, run -> run.extras().getOrDefault(name, Double.NaN));
  }

  /** The most of any run. */
  long peakBytes(String contender) {
    return of(contender).mapToLong(Measurement::peakBytes).max().orElse(0);
  }

  /** A Markdown table, or nothing if no contender ran. */
  public String table() {
    String base = contenders().stream().findFirst().orElse("");
    List<String> extras =
        contenders().stream()
            .flatMap(this::of)
            .flatMap(run -> run.extras().keySet().stream())
            .distinct()
            .toList();
    List<String> header = new ArrayList<>(List.of(workload, "runs", "median", "range", "ratio"));
    header.addAll(List.of("own CPU", "source CPU", "target CPU", "peak memory"));
    header.addAll(extras);
    Markdown table = new Markdown(header);
    for (String contender : contenders()) {
      double[] times = of(contender).mapToDouble(Measurement::seconds).sorted().toArray();
      List<String> row = new ArrayList<>(List.of(contender, Integer.toString(times.length)));
      row.add(time(seconds(contender)));
      row.add(time(times[0]) + " - " + time(times[times.length - 1]));
      row.add(format("%.2f", seconds(contender) / seconds(base)));
      row.add(cpu(contender, Measurement.Cpu::contender));
      row.add(cpu(contender, Measurement.Cpu::source));
      row.add(cpu(contender, Measurement.Cpu::target));
      row.add(Markdown.memory(peakBytes(contender)));
      for (String name : extras) {
        double value = extra(contender, name);
        row.add(Double.isNaN(value) ? "" : number(value));
      }
      table.add(row);
    }
    return table.toString();
  }

  /** One run in a few words. */
  public static String line(Measurement run) {
    return format(
        "%s (CPU: own %.1f s, source %.1f s, target %.1f s)",
        time(run.seconds()), run.cpu().contender(), run.cpu().source(), run.cpu().target());
  }

  private String cpu(String contender, ToDoubleFunction<Measurement.Cpu> part) {
    return format("%.2f s", median(contender, run -> part.applyAsDouble(run.cpu())));
  }

  private double median(String contender, ToDoubleFunction<Measurement> figure) {
    double[] sorted =
        of(contender).mapToDouble(figure).filter(value -> !Double.isNaN(value)).sorted().toArray();
    int count = sorted.length;
    return count == 0 ? Double.NaN : (sorted[(count - 1) / 2] + sorted[count / 2]) / 2;
  }

  private Stream<Measurement> of(String contender) {
    return runs.getOrDefault(contender, List.of()).stream();
  }
}
