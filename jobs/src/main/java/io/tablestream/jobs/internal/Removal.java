package io.tablestream.jobs.internal;

import io.tablestream.internal.source.CheckpointLedger;
import io.tablestream.internal.source.SourceSpec;
import io.tablestream.internal.spi.Connector;
import io.tablestream.internal.spi.Progress;
import io.tablestream.internal.spi.Source;
import io.tablestream.internal.spi.Target;
import io.tablestream.internal.support.Address;
import io.tablestream.internal.support.Fatal;
import io.tablestream.internal.support.Names;
import io.tablestream.internal.support.Retry;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/** Removes what a replication keeps in its source and its target. */
public final class Removal {
  private Removal() {}

  /**
   * Removes slot, publication, progress and stages. The source goes first, so that a second try
   * still finds the slot's name in the target.
   *
   * @return whether there was anything to remove
   */
  public static boolean drop(String name, Address from, Address to, Consumer<String> notices) {
    try (Source source = Connector.of(from).source(from, notices);
        Target target = Connector.of(to).target(to, notices)) {
      Progress progress = target.progress(name);
      String slot =
          progress == null
              ? Names.slot(name, source.identity(), target.identity())
              : progress.slot();
      boolean sameSource = progress == null || source.succeeds(progress.source());
      // A query may read several databases, and its progress names the slot in only one.
      boolean hadSlot =
          drop(
              name,
              source,
              sameSource ? slot : Names.slot(name, source.identity(), target.identity()));
      if (!sameSource && !slot.isEmpty()) {
        notices.accept(
            "Replication '%s' had another source. If that still exists, remove the slot and the publication %s there: the slot holds its log."
                .formatted(name, slot));
      }
      target.drop(name);
      return hadSlot || progress != null;
    }
  }

  public static void dropSource(SourceSpec spec) {
    try (Source source = spec.connect()) {
      drop(spec.name(), source, new CheckpointLedger(spec).slot(source));
    }
  }

  private static boolean drop(String name, Source source, String slot) {
    AtomicBoolean asked = new AtomicBoolean();
    try {
      source.acquire(
          slot,
          () -> {
            asked.set(true);
            return false;
          });
    } catch (Retry failure) {
      if (!asked.get()) {
        throw failure;
      }
      throw new Fatal(
          "Replication '" + name + "' is running. " + failure.getMessage(),
          "Stop it, and then drop it.",
          failure);
    }
    return source.drop(slot);
  }
}
