package io.tablestream.benchmark;

import io.tablestream.testkit.PostgresServer;
import io.tablestream.testkit.TestDatabase;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/** Runs each workload for each contender in turn, checks each copy, and prints the times. */
@Command(
    name = "benchmark",
    showDefaultValues = true,
    sortOptions = false,
    exitCodeOnExecutionException = 2,
    description = "Times TableStream beside its references, between two PostgreSQL servers.")
public final class Benchmark implements Runnable {
  private static final int POSTGRES = 17;
  private static final Map<String, String> SETTINGS =
      Map.of(
          "shared_buffers", "1GB",
          "max_wal_size", "8GB",
          "fsync", "on",
          // Or a subscription could be timed while it waits 5 s for its worker to be started.
          "wal_retrieve_retry_interval", "100ms");

  private static final List<Contender> CONTENDERS =
      List.of(
          new TableStream(),
          new TableStreamNewTable(),
          new FlinkCdc(),
          new Subscription(),
          new CopyPipe());

  @Option(names = "--rows", paramLabel = "N", description = "Rows in the table.")
  private long rows = 2_000_000;

  @Option(names = "--transactions", paramLabel = "N", description = "Transactions in the backlog.")
  private int transactions = 100_000;

  @Option(names = "--runs", paramLabel = "N", description = "Runs of each contender.")
  private int runs = 3;

  @Option(names = "--workloads", split = ",", paramLabel = "NAME", description = "What to time.")
  private List<String> workloadNames = workloads().stream().map(Workload::name).toList();

  @Option(
      names = "--contenders",
      split = ",",
      paramLabel = "NAME",
      description = "Whom to time. Ratios are to the first.")
  private List<String> contenderNames = CONTENDERS.stream().map(Contender::name).toList();

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Shows this help.")
  boolean help;

  public static void main(String[] args) {
    System.exit(new CommandLine(new Benchmark()).execute(args));
  }

  private List<Workload> workloads() {
    return List.of(new Load(), new Backlog(transactions), new Compare());
  }

  @Override
  public void run() {
    List<Workload> workloads = select(workloadNames, workloads(), Workload::name);
    List<Contender> contenders = select(contenderNames, CONTENDERS, Contender::name);
    if (rows < 1 || transactions < 1 || runs < 1) {
      throw wrongUse("--rows, --transactions and --runs must be at least 1.");
    }
    if (workloads.stream().anyMatch(Backlog.class::isInstance) && rows < 2L * transactions) {
      throw wrongUse(
          "Each transaction deletes a row, so --rows must be at least twice --transactions.");
    }
    contenders.forEach(Contender::install);
    try (PostgresServer source = PostgresServer.start(POSTGRES, SETTINGS);
        PostgresServer target = PostgresServer.start(POSTGRES, SETTINGS)) {
      TestDatabase original = source.newDatabase();
      System.out.printf(
          Locale.ROOT,
          "%,d rows, %,d transactions, %d runs; PostgreSQL %s, Java %s, %d cores%n",
          rows,
          transactions,
          runs,
          original.value("SHOW server_version"),
          System.getProperty("java.version"),
          Runtime.getRuntime().availableProcessors());
      Orders.fill(original, rows);
      for (Workload workload : workloads) {
        List<Contender> suited = contenders.stream().filter(workload::suits).toList();
        System.out.print(measure(workload, suited, original, target).table());
      }
    }
  }

  /** Contenders take turns, so that a slow spell of the machine does not fall on one of them. */
  private Results measure(
      Workload workload, List<Contender> contenders, TestDatabase original, PostgresServer target) {
    Results results = new Results(workload.name());
    for (int run = 1; run <= runs; run++) {
      for (Contender contender : contenders) {
        System.err.printf("%s, run %d of %d, %s: ", workload.name(), run, runs, contender.name());
        try (Trial trial = new Trial(original, rows, target)) {
          Duration time = workload.run(contender, trial);
          trial.verify();
          results.add(contender.name(), time);
          System.err.printf(Locale.ROOT, "%.1f s, target equals source%n", time.toNanos() / 1e9);
        }
      }
    }
    return results;
  }

  private <T> List<T> select(List<String> names, List<T> known, Function<T, String> nameOf) {
    List<String> choices = known.stream().map(nameOf).toList();
    List<T> selected = new ArrayList<>();
    for (String name : names) {
      if (!choices.contains(name)) {
        throw wrongUse(
            "There is no '" + name + "'. Choose from " + String.join(", ", choices) + ".");
      }
      selected.add(known.get(choices.indexOf(name)));
    }
    return selected;
  }

  private ParameterException wrongUse(String message) {
    return new ParameterException(new CommandLine(this), message);
  }
}
