package io.tablestream.jobs.internal.compare;

import static java.util.Objects.requireNonNull;

import io.tablestream.internal.spi.Comparing;
import io.tablestream.internal.spi.Doubt;
import io.tablestream.internal.spi.Operand;
import io.tablestream.internal.spi.Ranges;
import io.tablestream.internal.spi.Store;
import io.tablestream.internal.support.Failures;
import io.tablestream.internal.support.Retry;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;
import org.jspecify.annotations.Nullable;

/** The two databases of a comparison, each in a snapshot. They work at the same time. */
record Sides(Side source, Side target) {
  /** A database in a snapshot. */
  record Side(Store store, String snapshot, boolean isSource) {
    void fetch(Operand rows, @Nullable Ranges within, Consumer<byte[]> out) {
      Comparing comparing = store.comparing();
      if (comparing == null) {
        store.scan(rows.table(), rows.read(), snapshot, out);
      } else {
        comparing.fetch(rows, within, snapshot, out);
      }
    }

    Comparing comparing() {
      return requireNonNull(store.comparing());
    }
  }

  boolean canHash() {
    return source.store().comparing() != null && target.store().comparing() != null;
  }

  /** Returns the source's result and the target's. The target's work runs in this thread. */
  <T> List<T> both(Function<Side, T> work) {
    ExecutorService helper =
        Executors.newSingleThreadExecutor(new ExecutorThreadFactory("tablestream-compare"));
    try {
      Future<T> ofSource = helper.submit(() -> work.apply(source));
      T ofTarget = work.apply(target);
      return List.of(ofSource.get(), ofTarget);
    } catch (ExecutionException e) {
      throw e.getCause() instanceof Doubt.Raised raised
          ? raised
          : Failures.classify(requireNonNull(e.getCause()));
    } catch (InterruptedException e) {
      throw Retry.interrupted(e);
    } finally {
      helper.shutdownNow();
    }
  }
}
