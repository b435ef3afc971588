package io.tablestream.e2e.sql;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.tablestream.internal.support.FailurePoint;
import io.tablestream.testkit.FailurePoints;
import io.tablestream.testkit.Scratch;
import io.tablestream.testkit.SqlSession;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Dynamic tables against their own queries, run in the source, under seeded random histories. */
class DynamicModelTest extends WithOrders {
  private static final List<String> CITIES = List.of("Oslo", "Rome", "Lima", "Bern");
  private static final List<FailurePoint> POINTS =
      List.of(
          FailurePoint.LOG_READ,
          FailurePoint.STAGE_WRITTEN,
          FailurePoint.PARTS_JOINED,
          FailurePoint.BEFORE_COMMIT,
          FailurePoint.PROGRESS_MOVED,
          FailurePoint.AFTER_COMMIT);

  @RegisterExtension final FailurePoints failures = new FailurePoints();

  /** The query's result after each transaction of the source. */
  private final List<List<String>> states = new ArrayList<>();

  /** What the table has held before each of its commits, and at other moments. */
  private final List<List<String>> seen = new ArrayList<>();

  @Test
  void aJoinWithAGroupByShowsOnlyStatesOfTheSourceThroughFailures() {
    history(Long.getLong("tablestream.seed", 1), 1, 2);
  }

  @Tag("soak")
  @ParameterizedTest
  @ValueSource(longs = {2, 3, 4})
  void itDoesSoInParallelAndThroughMoreFailures(long seed) {
    history(seed, (int) seed, POINTS.size());
  }

  private void history(long seed, int parallelism, int failed) {
    Random random = new Random(seed);
    List<FailurePoint> points = new ArrayList<>(POINTS);
    Collections.shuffle(points, random);
    write(random, 30);
    String loaded;
    try (SqlSession shell = shell()) {
      shell.run("SET 'parallelism.default' = '%d'".formatted(parallelism));
      shell.run("CREATE DYNAMIC TABLE totals REFRESH INTERVAL 50 MILLISECOND AS " + TOTALS);
      assertThat(look()).isEqualTo(sorted(TOTALS));
      loaded = loadedFence();
      FailurePoint.FENCE_CHECKED.arm(this::look);
      for (FailurePoint point : points.subList(0, failed)) {
        CompletableFuture<Void> passed = failures.failOnceAt(point);
        writeUntil(random, passed::isDone);
        writeUntilItShows(random);
      }
      shop.execute(
          "SELECT pg_terminate_backend(active_pid) FROM pg_replication_slots WHERE database = current_database()");
      writeUntilItShows(random);

      // From another session, as the job is cut off between a checkpoint and its commit.
      write(random, 10);
      sql.run("ALTER DYNAMIC TABLE totals SUSPEND");
      List<String> suspended = look();
      write(random, 10);
      assertThat(look()).isEqualTo(suspended);
      sql.run("ALTER DYNAMIC TABLE totals RESUME");
      writeUntilItShows(random);
    }
    assertThat(loadedFence()).as("the run that has loaded it").isEqualTo(loaded);

    Scratch.delete(checkpoints());
    write(random, 10);
    sql.run("ALTER DYNAMIC TABLE totals REFRESH");
    assertThat(look()).as("seed " + seed).isEqualTo(sorted(TOTALS));
    assertThat(loadedFence()).isNotEqualTo(loaded);

    assertOnlyStatesOfTheSourceWereSeen();
    assertThat(Set.copyOf(seen)).hasSizeGreaterThan(failed + 3);
  }

  private synchronized void assertOnlyStatesOfTheSourceWereSeen() {
    int reached = 0;
    for (List<String> state : seen) {
      int later = states.subList(reached, states.size()).indexOf(state);
      assertThat(later)
          .as("%s as a state of the source from number %d on", state, reached)
          .isNotNegative();
      reached += later;
    }
  }

  private synchronized List<String> look() {
    List<String> state = sorted("SELECT * FROM totals");
    seen.add(state);
    return state;
  }

  private void writeUntil(Random random, BooleanSupplier done) {
    await()
        .pollInSameThread()
        .pollInterval(Duration.ofMillis(10))
        .atMost(PATIENCE)
        .until(
            () -> {
              write(random, 3);
              assertOnlyStatesOfTheSourceWereSeen();
              return done.getAsBoolean();
            });
  }

  /** Writes until the table shows a state that the source has yet to reach now. */
  private void writeUntilItShows(Random random) {
    int known = states.size();
    writeUntil(random, () -> states.indexOf(look()) >= known);
  }

  /** Each transaction has several statements, so that a part of one is no state of the source. */
  private void write(Random random, int transactions) {
    for (int i = 0; i < transactions; i++) {
      shop.execute(
          IntStream.range(0, 2 + random.nextInt(5))
              .mapToObj(n -> statement(random))
              .collect(joining("; ", "BEGIN; ", "; COMMIT")));
      states.add(sorted(TOTALS));
    }
  }

  private static String statement(Random random) {
    int customer = random.nextInt(8);
    int order = random.nextInt(40);
    return switch (random.nextInt(10)) {
      case 0, 1 ->
          "INSERT INTO customers VALUES (%d, '%s') ON CONFLICT (id) DO UPDATE SET city = excluded.city"
              .formatted(customer, CITIES.get(random.nextInt(CITIES.size())));
      case 2 -> "DELETE FROM customers WHERE id = " + customer;
      case 3 -> "DELETE FROM orders WHERE id = " + order;
      case 4 -> "UPDATE orders SET price = price + 0.01 WHERE customer = " + customer;
      case 5 ->
          "UPDATE orders SET id = %1$d WHERE id = %2$d AND NOT EXISTS (SELECT FROM orders WHERE id = %1$d)"
              .formatted(random.nextInt(40), order);
      default ->
          "INSERT INTO orders VALUES (%d, %s, %s) ON CONFLICT (id) DO UPDATE SET customer = excluded.customer, price = excluded.price"
              .formatted(
                  order,
                  random.nextInt(9) == 0 ? null : customer,
                  random.nextInt(9) == 0 ? null : random.nextInt(9000));
    };
  }

  @Tag("soak")
  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT * FROM orders WHERE price > 3000",
        "SELECT customer FROM orders",
        "SELECT o.id, c.city FROM orders o LEFT JOIN customers c ON c.id = o.customer",
        "SELECT o.id, c.id AS c FROM orders o FULL JOIN customers c ON c.id = o.customer AND o.price > c.id * 900",
        "SELECT o.id, c.city FROM orders o JOIN customers c ON c.id = o.id AND o.customer > c.id",
        "SELECT customer, MIN(price) AS low, MAX(price) AS high, COUNT(DISTINCT price) AS n FROM orders GROUP BY customer HAVING COUNT(*) > 1",
        "SELECT city, COUNT(*) AS n FROM customers GROUP BY ROLLUP (city)",
        "SELECT id FROM customers WHERE id NOT IN (SELECT customer FROM orders WHERE price > 7000 AND customer IS NOT NULL)",
        "SELECT id FROM customers UNION SELECT customer FROM orders EXCEPT SELECT id FROM orders",
        "SELECT id FROM customers UNION ALL SELECT id FROM orders",
        "SELECT id, price FROM orders WHERE price > (SELECT MAX(price) - 4000 FROM orders)",
        "SELECT id, price FROM orders WHERE price IS NOT NULL ORDER BY price DESC, id LIMIT 5",
        "WITH r AS (SELECT id, customer, ROW_NUMBER() OVER (PARTITION BY customer ORDER BY id DESC) AS place FROM orders) SELECT * FROM r WHERE place <= 2"
      })
  void anyQueryEqualsItselfRunInTheSource(String query) {
    Random random = new Random(query.hashCode());
    write(random, 30);
    sql.run("CREATE DYNAMIC TABLE kept AS " + query);
    assertThat(sorted("SELECT * FROM kept")).isEqualTo(sorted(query));
    String loaded = loadedFence();
    for (int round = 0; round < 2; round++) {
      write(random, 40);
      sql.run("ALTER DYNAMIC TABLE kept REFRESH");
      assertThat(sorted("SELECT * FROM kept")).isEqualTo(sorted(query));
    }
    assertThat(loadedFence()).isEqualTo(loaded);
  }

  @Test
  @Tag("soak")
  void constantRowsCountOnceAfterARestore() {
    anyQueryEqualsItselfRunInTheSource(
        "SELECT o.id, v.label FROM orders o JOIN (VALUES (1, 'one'), (2, 'two')) AS v (n, label) ON v.n = o.customer UNION ALL SELECT -1, 'all'");
  }
}
