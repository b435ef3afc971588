package io.tablestream.sql.internal.session;

import io.tablestream.TableStreamException;
import io.tablestream.sql.internal.catalog.Catalog;
import io.tablestream.sql.internal.cdc.JobTables;
import io.tablestream.sql.internal.cdc.Supervisor;
import io.tablestream.sql.internal.engine.Cancellation;
import io.tablestream.sql.internal.engine.Engine;
import io.tablestream.sql.internal.engine.Warmup;
import io.tablestream.sql.internal.location.Connections;
import io.tablestream.sql.internal.location.Lookup;
import io.tablestream.sql.internal.stream.Consumption;
import io.tablestream.sql.internal.syntax.Statement;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.flink.configuration.Configuration;
import org.jspecify.annotations.Nullable;

/**
 * Runs statements, one at a time, on one Flink. Each statement opens its own connections, so a
 * server's restart between two does no harm, and an idle session holds nothing.
 */
public final class Session implements AutoCloseable {
  /** Says that a statement has ended because {@link #cancel} was called. */
  public static final class Cancelled extends TableStreamException {
    private static final long serialVersionUID = 1L;

    Cancelled(Throwable cause) {
      super("The statement was cancelled.", cause);
    }

    @Override
    public boolean isRetryable() {
      return false;
    }
  }

  private final Catalog.Site site;
  private final Engine engine;
  private final Consumer<String> notices;
  private final SessionSettings settings = new SessionSettings();
  private final Cancellation cancellation = new Cancellation();
  private final Planners planners;
  private @Nullable Warmup warmup;
  private @Nullable TopicTableKeeper keeper;
  private @Nullable Supervisor supervisor;

  /**
   * Opens nothing yet.
   *
   * @param options for Flink
   * @param notices hears, from any thread, what stops nothing
   */
  public Session(Catalog.Site site, Configuration options, Consumer<String> notices) {
    this(site, new Engine(options), notices);
  }

  /** Runs its jobs on an engine, which it closes. */
  public Session(Catalog.Site site, Engine engine, Consumer<String> notices) {
    this.site = site;
    this.engine = engine;
    this.notices = notices;
    this.planners = new Planners(engine, cancellation, this::awaitWarmup);
  }

  /** Runs a statement, and then releases the log that its locations no longer need. */
  public void execute(Statement statement, Output out) {
    cancellation.begin();
    try (Catalog catalog = site.open(notices);
        Connections connections = new Connections(catalog)) {
      StatementContext context = context(connections);
      new Dispatcher(context, out).run(statement, false);
      Maintenance.afterStatement(context);
    } catch (RuntimeException e) {
      throw cancellation.end() && !(e instanceof Consumption.ResultLost) ? new Cancelled(e) : e;
    } finally {
      cancellation.end();
    }
  }

  private StatementContext context(Connections connections) {
    return context(connections, settings, planners, cancellation);
  }

  private StatementContext context(
      Connections connections, SessionSettings under, Planners with, Cancellation by) {
    return new StatementContext(
        under,
        connections,
        new Lookup(connections, under.location()),
        with,
        new JobTables(connections, engine, supervisor),
        by);
  }

  /** Once a second thread plans queries, neither may be the first to. */
  private void awaitWarmup() {
    Warmup awaited;
    synchronized (this) {
      if (warmup == null && keeper != null) {
        warmUp();
      }
      awaited = warmup;
    }
    Optional.ofNullable(awaited).ifPresent(Warmup::await);
  }

  /**
   * Releases the log that no stream and no retention needs, in every location, and warns of the
   * streams that still hold much.
   *
   * @param done takes a sentence for each location that has streams
   * @throws Fatal with the problem of each location where that failed, after trying all
   */
  public void maintain(Consumer<String> done) {
    try (Catalog catalog = site.open(notices);
        Connections connections = new Connections(catalog)) {
      Maintenance.ofAll(context(connections), done);
    }
  }

  /**
   * From now on, keeps the catalog's CDC tables and dynamic tables running on the embedded Flink.
   * On a cluster they need no session.
   */
  public void runJobTables() {
    if (supervisor == null && engine.isEmbedded()) {
      supervisor = new Supervisor(site, engine, notices, this::awaitWarmup);
      Cancellation its = new Cancellation();
      Planners others = new Planners(engine, its, this::awaitWarmup);
      keeper =
          new TopicTableKeeper(
              site,
              notices,
              its,
              connections -> context(connections, new SessionSettings(), others, its));
      keeper.start();
      supervisor.start();
    }
  }

  /** Gets Flink ready in the background, so that the first query starts fast. */
  public synchronized void warmUp() {
    if (warmup == null) {
      warmup = new Warmup(engine);
    }
  }

  /** Returns whether jobs end with this session. */
  public boolean isEmbedded() {
    return engine.isEmbedded();
  }

  /** Ends the statement that another thread runs, and returns false if there is none. */
  public boolean cancel() {
    return cancellation.cancel();
  }

  /** Returns the location that a name without one is in. */
  public String location() {
    return settings.location();
  }

  @Override
  public void close() {
    if (keeper != null) {
      keeper.close();
    }
    if (supervisor != null) {
      supervisor.close();
    }
    engine.close();
  }
}
