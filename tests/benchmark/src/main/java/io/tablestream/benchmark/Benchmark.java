package io.tablestream.benchmark;

import io.tablestream.benchmark.contender.Contender;
import io.tablestream.benchmark.contender.CopyPipe;
import io.tablestream.benchmark.contender.FlinkCdc;
import io.tablestream.benchmark.contender.PlainFlink;
import io.tablestream.benchmark.contender.Subscription;
import io.tablestream.benchmark.contender.TableStream;
import io.tablestream.benchmark.contender.TableStreamNewTable;
import io.tablestream.benchmark.report.Chart;
import io.tablestream.benchmark.report.Goals;
import io.tablestream.benchmark.report.GrowthTable;
import io.tablestream.benchmark.report.Results;
import io.tablestream.benchmark.rig.Orders;
import io.tablestream.benchmark.rig.Servers;
import io.tablestream.benchmark.workload.Growth;
import io.tablestream.benchmark.workload.Sizes;
import io.tablestream.benchmark.workload.Workload;
import io.tablestream.benchmark.workload.Workloads;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/** The command: selects workloads and contenders, runs them, and prints the results. */
@Command(
    name = "benchmark",
    showDefaultValues = true,
    sortOptions = false,
    exitCodeOnExecutionException = 2,
    description = "Times TableStream beside its references.",
    footer = "%nExits with 2 if a run fails or leaves a wrong result. A missed goal is no failure.")
public final class Benchmark implements Callable<Integer> {
  private static final String GROWTH = "growth";
  private static final String IDLE = "idle";
  private static final Contender OURS = new TableStream();
  private static final List<Contender> CONTENDERS =
      List.of(
          OURS,
          new TableStreamNewTable(),
          new FlinkCdc(),
          new Subscription(),
          new CopyPipe(),
          new PlainFlink());

  @Option(
      names = "--workloads",
      split = ",",
      paramLabel = "NAME",
      description =
          "What to time. Beside the defaults there are grow-load, grow-backlog, grow-transaction,"
              + " grow-row-size, grow-columns, grow-tables, grow-target and idle, or growth for all"
              + " of those.")
  private List<String> workloadNames = List.copyOf(Workloads.standard(new Sizes()).keySet());

  @Option(
      names = "--contenders",
      split = ",",
      paramLabel = "NAME",
      description = "Whom to time. Ratios are to the first.")
  private List<String> contenderNames = CONTENDERS.stream().map(Contender::name).toList();

  @Option(
      names = "--growth-beside",
      split = ",",
      paramLabel = "NAME",
      showDefaultValue = CommandLine.Help.Visibility.NEVER,
      description = "References whose growth is timed too, such as subscription.")
  private List<String> growthNames = List.of();

  @Option(
      names = "--postgres",
      paramLabel = "SETTING=VALUE",
      showDefaultValue = CommandLine.Help.Visibility.NEVER,
      description = "A setting of both PostgreSQL servers, such as shared_buffers=4GB.")
  private Map<String, String> settings = new LinkedHashMap<>();

  @Option(names = "--runs", paramLabel = "N", description = "Runs of each contender.")
  private int runs = 3;

  @Option(
      names = "--slow-runs",
      paramLabel = "N",
      showDefaultValue = CommandLine.Help.Visibility.NEVER,
      description = "Runs of Flink CDC, if not as many as --runs.")
  private @Nullable Integer slowRuns;

  @Option(
      names = "--chart",
      paramLabel = "FILE",
      showDefaultValue = CommandLine.Help.Visibility.NEVER,
      description = "Draws the loads and backlogs into PostgreSQL as an SVG.")
  private @Nullable Path chart;

  @Mixin private Sizes sizes;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Shows this help.")
  boolean help;

  private final List<Workload> workloads = new ArrayList<>();
  private final List<Growth> growths = new ArrayList<>();
  private final List<Contender> contenders = new ArrayList<>();
  private final List<Contender> growing = new ArrayList<>(List.of(OURS));

  public static void main(String[] args) {
    System.exit(new CommandLine(new Benchmark()).execute(args));
  }

  @Override
  public Integer call() throws IOException {
    try {
      select();
    } catch (IllegalArgumentException e) {
      throw new ParameterException(new CommandLine(this), e.getMessage(), e);
    }
    contenders.stream()
        .filter(contender -> workloads.stream().anyMatch(workload -> workload.suits(contender)))
        .forEach(Contender::install);
    growing.forEach(Contender::install);
    try (Servers servers = new Servers(settings)) {
      System.out.printf(
          "%s; PostgreSQL %s%s, Java %s, %s cores%n",
          sizes,
          servers.postgresVersion(),
          settings.isEmpty() ? "" : " with " + settings,
          System.getProperty("java.version"),
          Runtime.getRuntime().availableProcessors());
      Runner runner = new Runner(servers, runs, slowRuns == null ? runs : slowRuns);
      List<Results> all = new ArrayList<>();
      for (Workload workload : workloads) {
        all.add(runner.run(workload, contenders));
        System.out.print(Goals.table(all.subList(all.size() - 1, all.size())));
        if (chart != null) {
          Files.writeString(chart, Chart.svg(all));
        }
      }
      GrowthTable growthTable = new GrowthTable();
      for (Growth growth : growths) {
        // The references know only that table.
        List<Contender> timed = growth.small().data() instanceof Orders ? growing : List.of(OURS);
        Results small = runner.run(growth.small(), timed);
        growthTable.add(small, runner.run(growth.large(), timed), growth.allowed());
      }
      System.out.print((all.size() > 1 ? Goals.table(all) : "") + growthTable);
      return runner.hasFailed() ? 2 : 0;
    }
  }

  /** Finds every wrong use before anything slow has begun. */
  private void select() {
    sizes.validate();
    if (runs < 1 || (slowRuns != null && slowRuns < 1)) {
      throw new IllegalArgumentException("--runs and --slow-runs must be at least 1.");
    }
    if (chart != null && !Files.isDirectory(chart.toAbsolutePath().resolveSibling("."))) {
      throw new IllegalArgumentException("The directory of " + chart + " is missing. Create it.");
    }
    Map<String, Runnable> byName = new LinkedHashMap<>();
    Workloads.standard(sizes)
        .forEach((name, workload) -> byName.put(name, () -> workloads.add(workload.get())));
    Map<String, Runnable> growth = new LinkedHashMap<>();
    Workloads.growth(sizes)
        .forEach((name, pairs) -> growth.put(name, () -> growths.addAll(pairs.get())));
    growth.put(IDLE, () -> workloads.add(Workloads.idle(sizes)));
    byName.putAll(growth);
    byName.put(GROWTH, () -> growth.values().forEach(Runnable::run));
    workloadNames.forEach(name -> find(name, byName).run());

    Map<String, Contender> known = new LinkedHashMap<>();
    CONTENDERS.forEach(contender -> known.put(contender.name(), contender));
    contenderNames.forEach(name -> contenders.add(find(name, known)));
    known.remove(OURS.name());
    growthNames.forEach(name -> growing.add(find(name, known)));
  }

  private static <T> T find(String name, Map<String, T> choices) {
    T found = choices.get(name);
    if (found == null) {
      throw new IllegalArgumentException(
          "There is no '" + name + "'. Choose from " + String.join(", ", choices.keySet()) + ".");
    }
    return found;
  }
}
