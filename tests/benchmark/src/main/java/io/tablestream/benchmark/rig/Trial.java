package io.tablestream.benchmark.rig;

import io.tablestream.benchmark.measure.Gauge;
import io.tablestream.testkit.ChildProcess;
import io.tablestream.testkit.Cli;
import io.tablestream.testkit.Exit;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/** One run of one contender: a target of its own, its processes, and what measures them. */
public final class Trial implements AutoCloseable {
  public static final Duration LIMIT = Duration.ofMinutes(30);
  private static final AtomicInteger COUNT = new AtomicInteger();

  private final String name = "trial_" + COUNT.incrementAndGet();
  private final Servers servers;
  private final Source source;
  private final Gauge gauge;
  private final Cli cli = new Cli();
  private final List<ChildProcess> jobs = new ArrayList<>();
  private final Deque<Runnable> cleanUps = new ArrayDeque<>();
  private Database target;

  public Trial(Servers servers, Source source) {
    this.servers = servers;
    this.source = source;
    this.target = servers.emptyTarget(source.route(), source.data());
    this.gauge = new Gauge(source.database().server(), target.server());
  }

  /** For what it makes in a source that other trials read too. */
  public String name() {
    return name;
  }

  public Dataset data() {
    return source.data();
  }

  public Database source() {
    return source.database();
  }

  public Database target() {
    return target;
  }

  /** The source, for a contender or a workload that knows it to be a PostgreSQL. */
  public Postgres postgresSource() {
    return (Postgres) source();
  }

  public Postgres postgresTarget() {
    return (Postgres) target;
  }

  public Gauge gauge() {
    return gauge;
  }

  /** Directories for local state that last as long as this trial, and a terminal. */
  public Cli cli() {
    return cli;
  }

  /** Replaces the target by one that holds the source's first rows, faster than any load. */
  public void fillTarget() {
    target.close();
    target = servers.fullTarget(data());
  }

  /** Gives every contender the same start. */
  public void settle() {
    source().settle();
    target.settle();
  }

  /** Runs a program of the contender to its end. */
  public Exit run(ProcessBuilder command) {
    return start(command).awaitExit(LIMIT);
  }

  /** Starts a program of the contender that is to run until the trial ends. */
  public void keepRunning(ProcessBuilder command) {
    jobs.add(start(command));
  }

  private ChildProcess start(ProcessBuilder command) {
    ChildProcess process = ChildProcess.start(command.directory(cli.workingDirectory().toFile()));
    gauge.watch(process.pid());
    return process;
  }

  /** Throws if a program that should keep running has ended. */
  public void requireRunning() {
    for (ChildProcess job : jobs) {
      if (!job.isAlive()) {
        throw new IllegalStateException("The contender ended with " + job.awaitExit());
      }
    }
  }

  public void verify() {
    source.requireEqual(target);
  }

  /** Registers a step for after the verification. The last one registered runs first. */
  public void onClose(Runnable cleanUp) {
    cleanUps.push(cleanUp);
  }

  /** Its slot goes with the source. */
  @Override
  public void close() {
    jobs.forEach(ChildProcess::close);
    Database last = target;
    try (last;
        cli) {
      while (!cleanUps.isEmpty()) {
        cleanUps.pop().run();
      }
    }
  }
}
