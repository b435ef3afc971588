package io.tablestream.sql.internal.engine;

import io.tablestream.internal.support.Retry;
import io.tablestream.sql.internal.catalog.FullName;
import io.tablestream.sql.internal.read.SampleScan;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A query of a made-up stream, which starts Flink and loads its planner while a user is still
 * typing.
 */
public final class Warmup {
  private static final Logger LOG = LoggerFactory.getLogger(Warmup.class);

  private final Thread thread;

  /** Starts it in the background. A cluster is sent no job. */
  public Warmup(Engine engine) {
    thread = new Thread(() -> run(engine), "tablestream-warmup");
    thread.setDaemon(true);
    thread.start();
  }

  static PlannedQuery plan(Engine engine) {
    List<String> path = Planner.path(new FullName("*", SampleScan.TABLE.name()));
    return new Planner(engine, new Cancellation()).metadata(path, Map.of(path, new SampleScan()));
  }

  private static void run(Engine engine) {
    try {
      PlannedQuery query = plan(engine);
      if (engine.isEmbedded()) {
        try (QueryRows rows = query.run()) {
          rows.forEachRemaining(row -> {});
        }
      } else {
        LOG.debug("Planned {}", query.explain());
      }
    } catch (RuntimeException e) {
      LOG.info("The warm-up has failed. A statement that meets the same will report it.", e);
    }
  }

  /** Waits for its end, since two threads that initialize the planner's classes could deadlock. */
  public void await() {
    try {
      thread.join();
    } catch (InterruptedException e) {
      throw Retry.interrupted(e);
    }
  }
}
