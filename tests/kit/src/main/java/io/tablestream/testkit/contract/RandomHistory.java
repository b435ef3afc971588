package io.tablestream.testkit.contract;

import io.tablestream.internal.support.FailurePoint;
import io.tablestream.internal.support.Retry;
import io.tablestream.jobs.Replication;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;

/**
 * Random transactions of two overlapping sessions, and random failures of the job. The seed decides
 * the statements and the failure points; which commit a failure hits is left to timing.
 */
public final class RandomHistory {
  /** The tables, and what each has beside the columns {@code id}, {@code u} and {@code big}. */
  public static final Map<String, String> TABLES =
      Map.of(
          "by_key", ", PRIMARY KEY (id)",
          "in_full", ", PRIMARY KEY (id)",
          "keyless", "",
          "deferred", ", PRIMARY KEY (id) DEFERRABLE",
          "second_unique", ", PRIMARY KEY (id), UNIQUE (u)",
          "own_column", ", PRIMARY KEY (id), UNIQUE (u)");

  public static final String COLUMNS = "id int, u int, big text, other text";

  private static final List<String> NAMES = TABLES.keySet().stream().sorted().toList();
  private static final int ROUNDS = 5;
  private static final int STEPS = 250;

  /** Few, so that statements meet each other's rows. */
  private static final int KEYS = 10;

  /** A duplicate, or a row that the other session holds. */
  private static final Set<String> REFUSALS = Set.of("23505", "55P03");

  private final Rig rig;
  private final Random random;

  public RandomHistory(Rig rig, long seed) {
    this.rig = rig;
    this.random = new Random(seed);
  }

  /**
   * Returns the seeds from 1 to {@code -Dtablestream.seeds}, or {@code -Dtablestream.seed} alone.
   */
  public static LongStream seeds() {
    Long only = Long.getLong("tablestream.seed");
    return only != null
        ? LongStream.of(only)
        : LongStream.rangeClosed(1, Long.getLong("tablestream.seeds", 1));
  }

  /**
   * Creates the source's tables, and those of the target that a replication would make otherwise.
   */
  public void createTables() {
    createSourceTables();
    rig.prepareTarget(
        "CREATE TABLE public.second_unique (%s%s)".formatted(COLUMNS, TABLES.get("second_unique")),
        "CREATE TABLE public.own_column (%s, own int%s)"
            .formatted(COLUMNS, TABLES.get("own_column")));
  }

  public void createSourceTables() {
    for (String table : NAMES) {
      boolean full = Set.of("in_full", "keyless", "deferred").contains(table);
      rig.source()
          .execute(
              "CREATE TABLE %s (%s%s)".formatted(table, COLUMNS, TABLES.get(table)),
              "ALTER TABLE %s REPLICA IDENTITY %s, ALTER big SET STORAGE EXTERNAL, ALTER other SET STORAGE EXTERNAL"
                  .formatted(table, full ? "FULL" : "DEFAULT"));
    }
  }

  /** Writes before, during and after the load, and compares after each round. */
  public void run(Replication.Builder replication) throws SQLException {
    try (Connection one = session();
        Connection other = session()) {
      List<Connection> sessions = List.of(one, other);
      write(sessions);
      rig.start(replication.parallelism(1 + random.nextInt(3)));
      for (int round = 0; round < ROUNDS; round++) {
        armFailure();
        armFailure();
        write(sessions);
        rig.catchUp();
        rig.assertEqual();
      }
    }
  }

  private Connection session() throws SQLException {
    Connection connection = rig.source().connect();
    try (Statement statement = connection.createStatement()) {
      statement.execute("SET lock_timeout = 1"); // One thread drives both, so neither may wait.
    }
    connection.setAutoCommit(false);
    return connection;
  }

  private void armFailure() {
    List<FailurePoint> points = FailurePoint.ofReplication();
    FailurePoint point = points.get(random.nextInt(points.size()));
    AtomicInteger passes = new AtomicInteger(1 + random.nextInt(2));
    point.arm(
        () -> {
          if (passes.decrementAndGet() == 0) {
            throw new Retry("A test has failed the job at " + point + ".");
          }
        });
  }

  private void write(List<Connection> sessions) throws SQLException {
    for (int step = 0; step < STEPS; step++) {
      Connection session = sessions.get(random.nextInt(sessions.size()));
      int choice = random.nextInt(100);
      if (choice < 15) {
        session.commit();
      } else if (choice < 17) {
        session.rollback();
      } else {
        attempt(
            session,
            statement().replace("@", NAMES.get(random.nextInt(NAMES.size()))),
            choice < 22);
      }
    }
    for (Connection session : sessions) {
      session.commit();
    }
  }

  private static void attempt(Connection session, String sql, boolean undo) throws SQLException {
    Savepoint before = session.setSavepoint();
    try (Statement statement = session.createStatement()) {
      statement.execute(sql);
      if (undo) {
        session.rollback(before);
      }
    } catch (SQLException e) {
      if (!REFUSALS.contains(e.getSQLState())) {
        throw e;
      }
      session.rollback(before);
    }
  }

  private String statement() {
    int choice = random.nextInt(100);
    String row =
        " WHERE ctid = (SELECT ctid FROM @ ORDER BY id < %s, id, u LIMIT 1)".formatted(key());
    if (choice < 30) {
      return "INSERT INTO @ VALUES (%s, %s, %s, %s)".formatted(key(), unique(), text(), text());
    } else if (choice < 45) {
      return "UPDATE @ SET u = " + unique() + row;
    } else if (choice < 55) {
      return "UPDATE @ SET %s = %s%s"
          .formatted(random.nextBoolean() ? "big" : "other", text(), row);
    } else if (choice < 78) {
      return "UPDATE @ SET id = " + key() + row;
    } else if (choice < 83) {
      return "UPDATE @ SET id = %s, big = %s%s".formatted(key(), text(), row);
    } else if (choice < 88) {
      return "UPDATE @ SET id = (id + 1) % " + KEYS;
    }
    return choice < 99 ? "DELETE FROM @" + row : "TRUNCATE @";
  }

  private int key() {
    return random.nextInt(KEYS);
  }

  private String unique() {
    return random.nextInt(4) == 0 ? "NULL" : String.valueOf(key());
  }

  /** More than half of them are stored out of line. */
  private String text() {
    return switch (random.nextInt(5)) {
      case 0 -> "NULL";
      case 1 -> "'small'";
      default -> "repeat(md5('%s'), 100)".formatted(random.nextInt());
    };
  }
}
