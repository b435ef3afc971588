package io.tablestream.benchmark.measure;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;

/** Measures a contender's processes and the two servers while a task runs. */
public final class Gauge {
  /** A process takes its peak with it when it ends, so that is read this often. */
  private static final long SAMPLE_MILLIS = 50;

  private final Optional<ProcessHandle> source;
  private final Optional<ProcessHandle> target;
  private final List<ProcessHandle> contender = new CopyOnWriteArrayList<>();

  /** Takes the first process of each server. A file has none. */
  public Gauge(Optional<ProcessHandle> source, Optional<ProcessHandle> target) {
    this.source = source;
    this.target = target;
  }

  /** Counts a process as the contender's. So is each child of ours that ends during a task. */
  public void watch(long pid) {
    ProcessHandle.of(pid).ifPresent(contender::add);
  }

  /** Measures a task from its start to its end. */
  public Measurement measure(Runnable task) {
    return measureUntil(
        stopwatch -> {
          task.run();
          return stopwatch.elapsed();
        });
  }

  /** Measures a task that says at which time it was done. */
  public Measurement measureUntil(Function<Stopwatch, Duration> task) {
    AtomicLong peak = new AtomicLong();
    Runnable sample =
        () ->
            contender.stream()
                .filter(ProcessHandle::isAlive)
                .forEach(
                    process -> peak.accumulateAndGet(Usage.peakBytesOfJvm(process), Math::max));
    ScheduledExecutorService sampler = Executors.newSingleThreadScheduledExecutor();
    try {
      var unused = sampler.scheduleWithFixedDelay(sample, 0, SAMPLE_MILLIS, TimeUnit.MILLISECONDS);
      Measurement.Cpu before = cpu();
      Duration time = task.apply(new Stopwatch());
      Measurement.Cpu used = cpu().minus(before);
      sample.run();
      return new Measurement(time.toNanos() / 1e9, used, peak.get(), Map.of());
    } finally {
      sampler.shutdownNow();
    }
  }

  private Measurement.Cpu cpu() {
    double running =
        contender.stream().filter(ProcessHandle::isAlive).mapToDouble(Usage::cpuOfTree).sum();
    return new Measurement.Cpu(
        running + Usage.cpuOfEndedChildren(ProcessHandle.current()),
        source.map(Usage::cpuOfTree).orElse(0.0),
        target.map(Usage::cpuOfTree).orElse(0.0));
  }
}
