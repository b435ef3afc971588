package io.tablestream.e2e.soak;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.tablestream.testkit.ChildProcess;
import io.tablestream.testkit.SqlDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Measures and prints each {@link Gauge}, and judges those of the job's last process. */
final class Samples {
  private static final double MEGABYTE = 1 << 20;
  private static final String CONNECTIONS =
      "SELECT count(*) FROM pg_stat_activity WHERE application_name LIKE 'tablestream%'";
  private static final String STAGES =
      """
      SELECT coalesce(sum(pg_total_relation_size(oid)), 0) FROM pg_class
      WHERE relnamespace = '_tablestream'::regnamespace AND relkind = 'r'
      """;
  private static final String WAL =
      "SELECT pg_current_wal_lsn() - min(restart_lsn) FROM pg_replication_slots";

  private final SqlDatabase source;
  private final SqlDatabase target;
  private final Path commands;
  private final List<Map<Gauge, Double>> ofProcess = new ArrayList<>();
  private long pid;

  Samples(SqlDatabase source, SqlDatabase target, Path directory) throws IOException {
    this.source = source;
    this.target = target;
    // The histogram counts only what a full collection has left.
    this.commands =
        Files.writeString(directory.resolve("jcmd"), "GC.class_histogram\nThread.print\n");
    System.out.println(
        "    time"
            + Arrays.stream(Gauge.values())
                .map(gauge -> "%13s".formatted(gauge.title()))
                .collect(Collectors.joining())
            + "  after");
  }

  void take(ChildProcess job, long seconds, String event) {
    if (job.pid() != pid) {
      pid = job.pid();
      ofProcess.clear();
    }
    String jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd").toString();
    String jvm =
        ChildProcess.start(new ProcessBuilder(jcmd, "" + pid, "-f", commands.toString()))
            .awaitExit()
            .assertSuccess()
            .stdout();
    Map<Gauge, Double> sample = new EnumMap<>(Gauge.class);
    sample.put(Gauge.HEAP, find(jvm, "(?m)^Total +\\d+ +(\\d+)") / MEGABYTE);
    sample.put(
        Gauge.THREADS,
        (double) jvm.lines().filter(line -> line.matches("\".*\" #\\d+ .*")).count());
    sample.put(Gauge.CONNECTIONS, ask(source, CONNECTIONS) + ask(target, CONNECTIONS));
    sample.put(Gauge.STAGES, ask(target, STAGES) / MEGABYTE);
    sample.put(Gauge.WAL, ask(source, WAL) / MEGABYTE);
    ofProcess.add(sample);
    System.out.printf(Locale.ROOT, "%5d:%02d", seconds / 60, seconds % 60);
    sample.values().forEach(value -> System.out.printf(Locale.ROOT, "%13.1f", value));
    System.out.println("  " + event);
  }

  private static double find(String text, String pattern) {
    Matcher found = Pattern.compile(pattern).matcher(text);
    assertThat(found.find()).as("%s in what jcmd has printed", pattern).isTrue();
    return Double.parseDouble(found.group(1));
  }

  private static double ask(SqlDatabase database, String query) {
    return Double.parseDouble(requireNonNull(database.value(query)));
  }

  void assertFlat() {
    System.out.printf(
        "Medians of the two halves of the last process's %s samples:%n", ofProcess.size());
    List<Gauge> growing = new ArrayList<>();
    for (Gauge gauge : Gauge.values()) {
      Gauge.Trend trend =
          gauge.trend(ofProcess.stream().map(sample -> requireNonNull(sample.get(gauge))).toList());
      System.out.printf(
          Locale.ROOT,
          "%13s %8.1f, then %8.1f (at most %.1f)%n",
          gauge.title(),
          trend.early(),
          trend.late(),
          trend.limit());
      if (!trend.isFlat()) {
        growing.add(gauge);
      }
    }
    assertThat(growing).as("what has grown").isEmpty();
  }
}
