package io.tablestream.sql.internal.session;

import io.tablestream.internal.support.Failures;
import io.tablestream.internal.support.Retry;
import io.tablestream.sql.internal.catalog.Catalog;
import io.tablestream.sql.internal.catalog.TopicTable;
import io.tablestream.sql.internal.engine.Cancellation;
import io.tablestream.sql.internal.location.Connections;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;

/** Keeps the tables of stored queries up to date between the queries that read them. */
final class TopicTableKeeper implements AutoCloseable {
  private static final Duration LOOKS = Duration.ofSeconds(1);
  private static final Duration NEXT_TRY = Duration.ofSeconds(15);

  private record Failed(String error, Instant nextTry) {}

  private final Catalog.Site site;
  private final Consumer<String> notices;
  private final Cancellation cancellation;
  private final Function<Connections, StatementContext> contexts;

  /** By the id of a table's stream. */
  private final Map<String, Failed> failed = new HashMap<>();

  private final Thread thread =
      new ExecutorThreadFactory("tablestream-refresh").newThread(this::run);
  private volatile boolean closed;

  /** The contexts are this thread's alone, and have that cancellation. */
  TopicTableKeeper(
      Catalog.Site site,
      Consumer<String> notices,
      Cancellation cancellation,
      Function<Connections, StatementContext> contexts) {
    this.site = site;
    this.notices = notices;
    this.cancellation = cancellation;
    this.contexts = contexts;
  }

  void start() {
    thread.start();
  }

  private void run() {
    cancellation.begin();
    while (!closed) {
      try (Catalog catalog = site.open(notices)) {
        keepUp(catalog);
      } catch (RuntimeException e) {
        if (!closed) {
          fail("", "The tables of queries stand still for now. ", e);
        }
      }
    }
  }

  /**
   * Connections are kept for as long as the tables stay the same, and their locations with them.
   */
  private void keepUp(Catalog catalog) {
    Retry.pause(LOOKS);
    List<TopicTable> tables = ofQueries(catalog);
    try (Connections connections = new Connections(catalog)) {
      while (!closed && tables.equals(ofQueries(catalog))) {
        tables.forEach(table -> refresh(connections, table));
        Retry.pause(LOOKS);
      }
    }
  }

  private static List<TopicTable> ofQueries(Catalog catalog) {
    return catalog.topicTables().all().stream().filter(table -> table.query() != null).toList();
  }

  private void refresh(Connections connections, TopicTable table) {
    Failed last = failed.get(table.stream());
    if (closed || (last != null && last.nextTry().isAfter(Instant.now()))) {
      return;
    }
    try {
      new TopicTableRefresh(contexts.apply(connections)).catchUp(table);
      failed.remove(table.stream());
    } catch (RuntimeException e) {
      connections.close();
      if (!closed && connections.catalog().topicTables().streamOf(table) != null) {
        fail(table.stream(), "The table " + table.name() + " stands still. ", e);
      }
    }
  }

  private void fail(String id, String what, RuntimeException failure) {
    String error = Failures.cause(Failures.classify(failure));
    Failed last = failed.put(id, new Failed(error, Instant.now().plus(NEXT_TRY)));
    if (last == null || !last.error().equals(error)) {
      notices.accept(what + error);
    }
  }

  /** Ends a refresh that is under way, and waits for that. */
  @Override
  public void close() {
    closed = true;
    cancellation.cancel();
    try {
      thread.join();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
