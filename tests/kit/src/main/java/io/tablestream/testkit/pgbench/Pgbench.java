package io.tablestream.testkit.pgbench;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.tablestream.testkit.ChildProcess;
import io.tablestream.testkit.SqlDatabase;
import io.tablestream.testkit.TestDatabase;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The four tables of pgbench, and its transactions at a gentle rate. Each adds one amount to an
 * account, a teller and a branch, and appends it to a history that has no key.
 */
public final class Pgbench {
  private static final List<String> CONTENTS =
      List.of(
          "SELECT * FROM public.pgbench_accounts ORDER BY aid",
          "SELECT * FROM public.pgbench_tellers ORDER BY tid",
          "SELECT * FROM public.pgbench_branches ORDER BY bid",
          "SELECT tid, bid, aid, delta, mtime, filler FROM public.pgbench_history ORDER BY mtime, 1, 3, 4");

  /** Enough for a load of several blocks. */
  private static final int ACCOUNTS = 30_000;

  /** The built-in transaction, which would assume 100,000 accounts. */
  private static final String TRANSACTION =
      """
      \\set aid random(1, :accounts)
      \\set tid random(1, 10)
      \\set delta random(-5000, 5000)
      BEGIN;
      UPDATE pgbench_accounts SET abalance = abalance + :delta WHERE aid = :aid;
      UPDATE pgbench_tellers SET tbalance = tbalance + :delta WHERE tid = :tid;
      UPDATE pgbench_branches SET bbalance = bbalance + :delta;
      INSERT INTO pgbench_history VALUES (:tid, 1, :aid, :delta, now());
      END;
      """;

  private static final Pattern TIME_ZEROS = Pattern.compile("(:\\d\\d(?:\\.\\d*[1-9])?)\\.?0*\\|");
  private static final Path SCRIPT = script();

  private final TestDatabase database;
  private @Nullable ChildProcess clients;

  /** Creates the tables. */
  public Pgbench(TestDatabase database) {
    this.database = database;
    database.pgbench("--initialize", "--init-steps=dtp").awaitExit().assertSuccess();
    database.execute(
        "INSERT INTO pgbench_branches VALUES (1, 0)",
        "INSERT INTO pgbench_tellers SELECT generate_series(1, 10), 1, 0",
        "INSERT INTO pgbench_accounts SELECT generate_series(1, %d), 1, 0, ''".formatted(ACCOUNTS),
        "ALTER TABLE pgbench_history REPLICA IDENTITY FULL");
  }

  private static Path script() {
    try {
      Path file = Files.createTempFile("tablestream-pgbench-", ".sql");
      file.toFile().deleteOnExit();
      return Files.writeString(file, TRANSACTION);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Starts the transactions anew, as is needed after a restart of the server. */
  public void start() {
    stop();
    long before = transactions();
    clients =
        database.pgbench(
            "--no-vacuum",
            "--client=2",
            "--rate=100",
            "--time=3600",
            "--file=" + SCRIPT,
            "--define=accounts=" + ACCOUNTS);
    clients.await("a transaction", () -> transactions() > before);
  }

  /** Returns once no further transaction can commit. */
  public void stop() {
    if (clients != null) {
      clients.kill();
      clients = null;
      await("the end of pgbench's sessions")
          .pollInSameThread()
          .pollDelay(Duration.ZERO)
          .atMost(Duration.ofMinutes(1))
          .until(
              () ->
                  database
                      .rows(
                          "SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'pgbench'")
                      .isEmpty());
    }
  }

  /** How many have committed. */
  public long transactions() {
    return Long.parseLong(requireNonNull(database.value("SELECT count(*) FROM pgbench_history")));
  }

  /** Compares all four tables, row for row. */
  public void assertCopiedTo(SqlDatabase copy) {
    for (String query : CONTENTS) {
      List<String> expected = lines(database, query);
      List<String> actual = lines(copy, query);
      for (int row = 0; row < Math.min(expected.size(), actual.size()); row++) {
        if (!actual.get(row).equals(expected.get(row))) {
          assertThat(actual.get(row)).as("row %s of %s", row, query).isEqualTo(expected.get(row));
        }
      }
      assertThat(actual.size()).as("the rows of %s", query).isEqualTo(expected.size());
    }
  }

  /** Drivers differ in the zeros that end a time. */
  private static List<String> lines(SqlDatabase database, String query) {
    return database.lines(query).stream()
        .map(line -> TIME_ZEROS.matcher(line).replaceAll("$1|"))
        .toList();
  }
}
