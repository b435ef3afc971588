package io.tablestream.e2e.tables;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.tablestream.e2e.postgres.TwoDatabases;
import io.tablestream.internal.support.Retry;
import io.tablestream.jobs.ReplicationJob;
import io.tablestream.testkit.MiniFlink;
import io.tablestream.testkit.PostgresServer;
import io.tablestream.testkit.TestDatabase;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Slots and connections depend on the parallelism, and not on the number of tables. */
class ManyTablesTest extends TwoDatabases {
  private static final int MOST_CONNECTIONS = 8;

  @Test
  void fortyTablesRunOnOneSlotAndAFewConnections() {
    replicate(40, target);
  }

  @Test
  @Tag("soak")
  void aThousandTablesRunOnOneSlotAndAsFewConnections() {
    // A server's table of locks is as small as PostgreSQL makes it by default.
    try (PostgresServer plain =
            PostgresServer.start(Map.of("max_connections", "100", "max_wal_senders", "10"));
        TestDatabase copy = plain.newDatabase()) {
      replicate(1000, copy);
    }
  }

  private void replicate(int count, TestDatabase copy) {
    forEach(
        count,
        "CREATE TABLE t%1$d (id int PRIMARY KEY, v text); INSERT INTO t%1$d VALUES (1, 'a')");
    AtomicBoolean done = new AtomicBoolean();
    CompletableFuture<Integer> ofSource = mostConnections(source, done);
    CompletableFuture<Integer> ofTarget = mostConnections(copy, done);
    try (ReplicationJob job =
        MiniFlink.replication(source.address(), copy.address())
            .tables("public.*")
            .build()
            .start()) {
      awaitAll(job, copy, count, "a");
      forEach(count, "UPDATE t%d SET v = 'b'");
      awaitAll(job, copy, count, "b");
      assertThat(
              source.value(
                  "SELECT count(*) FROM pg_replication_slots WHERE database = current_database()"))
          .isEqualTo("1");
    } finally {
      done.set(true);
    }
    assertThat(ofSource.join()).as("to the source").isBetween(2, MOST_CONNECTIONS);
    assertThat(ofTarget.join()).as("to the target").isBetween(2, MOST_CONNECTIONS);
  }

  private void forEach(int count, String statement) {
    source.execute(IntStream.range(0, count).mapToObj(statement::formatted).toArray(String[]::new));
  }

  private static void awaitAll(ReplicationJob job, TestDatabase target, int count, String value) {
    String last = "t" + (count - 1);
    MiniFlink.eventually(
        job.client(), () -> assertThat(rows(target, last)).containsExactly("(1," + value + ")"));
    // The last table's commit is the source's last, so the target holds all the others too.
    assertThat(
            target.lines(
                IntStream.range(0, count)
                    .mapToObj("(SELECT v FROM t%d)"::formatted)
                    .collect(joining(", ", "SELECT unnest(ARRAY[", "])"))))
        .hasSize(count)
        .containsOnly(value);
  }

  /** Counts the job's connections until it is done, and returns the most that it has seen. */
  private static CompletableFuture<Integer> mostConnections(
      TestDatabase database, AtomicBoolean done) {
    String count =
        "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND application_name ILIKE 'tablestream%'";
    return CompletableFuture.supplyAsync(
        () -> {
          int most = 0;
          try (Connection connection = database.connect();
              Statement statement = connection.createStatement()) {
            while (!done.get()) {
              try (ResultSet row = statement.executeQuery(count)) {
                row.next();
                most = Math.max(most, row.getInt(1));
              }
              Retry.pause(Duration.ofMillis(20));
            }
          } catch (SQLException e) {
            throw new IllegalStateException(e);
          }
          return most;
        },
        work -> new Thread(work, "counter").start());
  }
}
