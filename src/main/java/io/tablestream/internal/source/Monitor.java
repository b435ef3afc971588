package io.tablestream.internal.source;

import io.tablestream.internal.model.Advance;
import io.tablestream.internal.spi.Arrears;
import io.tablestream.internal.spi.Connector;
import io.tablestream.internal.spi.History;
import io.tablestream.internal.spi.LoadCount;
import io.tablestream.internal.spi.MessageHistory;
import io.tablestream.internal.spi.Progress;
import io.tablestream.internal.spi.Pulse;
import io.tablestream.internal.spi.Run;
import io.tablestream.internal.spi.Target;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Measures how far the lead is behind, for the metrics and for {@code status}. It has a thread and
 * a connection of its own, so it goes on while the task is held up. It never fails the job.
 */
final class Monitor implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Monitor.class);
  private static final Duration TICK = Duration.ofSeconds(1);
  private static final int FIRST_MEASURE = 2;
  private static final int TICKS_PER_MEASURE = 5;

  /** The target is told of the log that is held when that has changed by so much, and a tenth. */
  private static final long NOTABLE_BYTES = 1 << 20;

  private final SourceSpec spec;
  private final @Nullable Run run;
  private final Ledger ledger;
  private final ReaderMetrics reader;
  private final Consumer<Vitals> jobManager;
  private final Thread thread = new Thread(this::watch, "tablestream-monitor");
  private final Semaphore hurry = new Semaphore(0);
  private final CountDownLatch measured = new CountDownLatch(1);
  private final @Nullable String slot;

  private volatile boolean closed;
  private @Nullable History history;
  private volatile Arrears arrears = Arrears.UNKNOWN;
  private @Nullable Vitals sent;
  private @Nullable Long told;
  private boolean showsBytes;
  private boolean showsRecords;

  /** Where no target keeps progress, what a completed checkpoint holds counts as applied. */
  private volatile long checkpointedAsOf;

  private long pendingCheckpoint = -1;
  private long pendingAsOf;

  Monitor(
      SourceSpec spec,
      @Nullable Run run,
      @Nullable Tenure tenure,
      Ledger ledger,
      ReaderMetrics reader,
      Consumer<Vitals> jobManager) {
    this.spec = spec;
    this.run = run;
    this.ledger = ledger;
    this.reader = reader;
    this.jobManager = jobManager;
    this.slot = tenure != null ? tenure.slot() : run == null ? null : run.slot();
    thread.setDaemon(true);
    thread.start();
  }

  private void watch() {
    try {
      for (long tick = 1; !closed; tick++) {
        boolean hurried = hurry.tryAcquire(TICK.toMillis(), TimeUnit.MILLISECONDS);
        if (hurried || tick % TICKS_PER_MEASURE == FIRST_MEASURE) {
          quietly(this::measure);
          quietly(this::send);
          measured.countDown();
          quietly(this::tellTarget);
        } else {
          quietly(this::send);
        }
      }
    } catch (InterruptedException e) {
      LOG.debug("The reader was closed.", e);
    } finally {
      IOUtils.closeQuietly(history);
    }
  }

  /** The tasks meet the same trouble, and they report it. */
  private void quietly(Runnable step) {
    try {
      if (!closed) {
        step.run();
      }
    } catch (RuntimeException e) {
      LOG.debug("A measurement was left out.", e);
    }
  }

  private void measure() {
    History source =
        history != null
            ? history
            : Connector.of(spec.address()).history(spec.address(), notice -> {});
    history = source;
    Advance emitted = reader.advance();
    try {
      arrears =
          source.arrears(
              slot != null ? slot : CheckpointLedger.slot(spec, source.identity()),
              emitted == null ? null : emitted.to().place());
    } catch (RuntimeException e) {
      history = null;
      IOUtils.closeQuietly(source);
      throw e;
    }
    if (source instanceof MessageHistory topics) {
      reader.countErrors(topics::skipped);
    }
    if (!showsBytes && arrears.unreadBytes() != null) {
      showsBytes = true;
      reader
          .flink()
          .setPendingBytesGauge(() -> Objects.requireNonNullElse(arrears.unreadBytes(), 0L));
    }
    if (!showsRecords && arrears.unreadRecords() != null) {
      showsRecords = true;
      reader
          .flink()
          .setPendingRecordsGauge(() -> Objects.requireNonNullElse(arrears.unreadRecords(), 0L));
    }
  }

  private void send() {
    Progress progress = ledger.lastSeen();
    Vitals now;
    if (progress != null) {
      now = new Vitals(progress.asOf(), arrears.heldBytes(), load(progress));
    } else {
      boolean loading = run == null && reader.advance() == null && reader.loadedRows() > 0;
      now =
          new Vitals(
              checkpointedAsOf,
              arrears.heldBytes(),
              loading ? new LoadCount(reader.loadedRows(), 0, 0) : null);
    }
    if (!now.equals(sent)) {
      jobManager.accept(now);
      sent = now;
    }
  }

  private static @Nullable LoadCount load(Progress progress) {
    return progress.tables().values().stream()
        .filter(table -> table.shape() == null)
        .map(table -> new LoadCount(table.loadedRows(), table.loadDone(), table.loadTotal()))
        .reduce(LoadCount::plus)
        .orElse(null);
  }

  private void tellTarget() {
    Long held = arrears.heldBytes();
    if (run != null
        && held != null
        && (told == null || Math.abs(held - told) > Math.max(NOTABLE_BYTES, told / 10))) {
      try (Target target = run.connect()) {
        if (target.setPulse(run.name(), Pulse.of(run, Pulse.Kind.HOLDING, held))) {
          told = held;
        }
      }
    }
  }

  /**
   * Waits a moment for a first measure. While the target is down each attempt fails at once, and
   * that is when the source's log piles up.
   */
  void beforeRetry() {
    if (measured.getCount() > 0) {
      hurry.release();
      try {
        boolean unused = measured.await(TICK.toMillis(), TimeUnit.MILLISECONDS);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
    }
  }

  void checkpoint(long checkpoint) {
    Advance emitted = reader.advance();
    if (run == null && pendingCheckpoint < 0 && emitted != null) {
      pendingCheckpoint = checkpoint;
      pendingAsOf = emitted.asOf();
    }
  }

  void completed(long checkpoint) {
    if (pendingCheckpoint >= 0 && checkpoint >= pendingCheckpoint) {
      checkpointedAsOf = pendingAsOf;
      pendingCheckpoint = -1;
    }
  }

  @Override
  public void close() {
    closed = true;
    thread.interrupt();
  }
}
