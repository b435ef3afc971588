package io.tablestream.benchmark;

import io.tablestream.benchmark.contender.Contender;
import io.tablestream.benchmark.measure.Measurement;
import io.tablestream.benchmark.report.Results;
import io.tablestream.benchmark.rig.Servers;
import io.tablestream.benchmark.rig.Source;
import io.tablestream.benchmark.rig.Trial;
import io.tablestream.benchmark.workload.Workload;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** Runs a workload for its contenders, and checks each result. */
final class Runner {
  private record Turn(Contender contender, int run) {}

  private final Servers servers;
  private final int runs;
  private final int slowRuns;
  private boolean failed;

  Runner(Servers servers, int runs, int slowRuns) {
    this.servers = servers;
    this.runs = runs;
    this.slowRuns = slowRuns;
  }

  boolean hasFailed() {
    return failed;
  }

  /** Prints and returns the runs that were right. A failure ends only this workload. */
  Results run(Workload workload, List<Contender> contenders) {
    Results results = new Results(workload.name());
    List<Turn> turns = turns(contenders.stream().filter(workload::suits).toList());
    int together = workload.sharesSource() ? turns.size() : 1;
    try {
      for (int from = 0; from < turns.size(); from += together) {
        runOnOneSource(workload, turns.subList(from, from + together), results);
      }
    } catch (RuntimeException | AssertionError failure) {
      failed = true;
      System.out.println("\nFAILED: " + workload.name());
      failure.printStackTrace(System.err);
    }
    System.out.print(results.table());
    return results;
  }

  /** Contenders take turns, so that a slow spell of the machine does not fall on one of them. */
  private List<Turn> turns(List<Contender> contenders) {
    List<Turn> turns = new ArrayList<>();
    for (int run = 1; run <= Math.max(runs, slowRuns); run++) {
      for (Contender contender : contenders) {
        if (run <= (contender.isSlow() ? slowRuns : runs)) {
          turns.add(new Turn(contender, run));
        }
      }
    }
    return turns;
  }

  private void runOnOneSource(Workload workload, List<Turn> turns, Results results) {
    System.err.println(workload.name() + ": preparing");
    Deque<Trial> waiting = new ArrayDeque<>();
    try (Source source = new Source(servers, workload.route(), workload.data())) {
      try {
        for (Turn turn : turns) {
          waiting.add(new Trial(servers, source));
          workload.prepare(turn.contender(), waiting.getLast());
        }
        workload.write(source.database());
        for (Turn turn : turns) {
          String contender = turn.contender().name();
          try (Trial trial = waiting.remove()) {
            Measurement measurement = workload.measure(turn.contender(), trial);
            workload.verify(trial);
            results.add(contender, measurement);
            System.err.printf(
                "%s, run %s, %s: %s, equal to the source%n",
                workload.name(), turn.run(), contender, Results.line(measurement));
          }
        }
      } finally {
        waiting.forEach(Trial::close);
      }
    }
  }
}
