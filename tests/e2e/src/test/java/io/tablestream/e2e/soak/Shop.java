package io.tablestream.e2e.soak;

import static java.util.Objects.requireNonNull;

import io.tablestream.jdbc.internal.Sql;
import io.tablestream.testkit.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/**
 * The source's tables, and two sessions that write to them at random. The tables do not grow, and
 * every transaction keeps what {@link Reader} checks.
 */
final class Shop implements AutoCloseable {
  /** How many of the last steps the journal holds. */
  static final int JOURNAL = 500;

  static final int ACCOUNTS = 2000;

  private static final int ITEMS = 3000;
  private static final int MOST_EXTRAS = 4;
  private static final Duration PAUSE = Duration.ofMillis(25);

  /** A value that is stored out of line, and so is not in the log of an update that leaves it. */
  private static final String LARGE =
      "(SELECT string_agg(md5(n || ?::text), '') FROM generate_series(1, 400) n)";

  private final TestDatabase database;
  private final Random ddl;

  /** The columns that DDL has added to the items. All hold numbers. */
  private final List<String> extras = new ArrayList<>();

  private final List<Loop> writers;
  private int names;
  private String newest = "c0";

  Shop(TestDatabase database, long seed) {
    this.database = database;
    this.ddl = new Random(seed);
    database.execute(
        "CREATE TABLE accounts (id int PRIMARY KEY, balance bigint NOT NULL, note text)",
        "INSERT INTO accounts SELECT generate_series(1, %s), 0".formatted(ACCOUNTS),
        "CREATE TABLE clock (id int PRIMARY KEY, step bigint, stock bigint)",
        "INSERT INTO clock VALUES (1, 0, 0)",
        "CREATE TABLE journal (step bigint, made timestamptz)",
        "ALTER TABLE journal REPLICA IDENTITY FULL",
        "CREATE TABLE items (id int PRIMARY KEY, amount int NOT NULL, label text)",
        "CREATE TABLE bulk (id int PRIMARY KEY, pad text)",
        "CREATE TABLE c0 (id int PRIMARY KEY)");
    Random transfers = new Random(seed + 1);
    Random steps = new Random(seed + 2);
    writers =
        List.of(
            new Loop(database, PAUSE, sql -> transfer(sql, transfers)),
            new Loop(database, PAUSE, sql -> step(sql, steps)));
  }

  /** An account's key changes its sign now and then. */
  private static void transfer(Sql sql, Random random) throws SQLException {
    int amount = random.nextInt(1000);
    int from = 1 + random.nextInt(ACCOUNTS);
    int to = 1 + random.nextInt(100);
    int kind = random.nextInt(20);
    String add = "UPDATE accounts SET balance = balance + ?%s WHERE id IN (?, -?)";
    Sql.Step transfer =
        unused -> {
          sql.update(add.formatted(""), -amount, from, from);
          switch (kind) {
            case 0 -> sql.update(add.formatted(", note = " + LARGE), amount, amount, to, to);
            case 1 -> sql.update(add.formatted(", note = NULL"), amount, to, to);
            case 2, 3 -> sql.update(add.formatted(", id = -id"), amount, to, to);
            case 4 -> sql.connection().rollback();
            default -> sql.update(add.formatted(""), amount, to, to);
          }
        };
    sql.transaction(transfer.asWork());
  }

  private synchronized void step(Sql sql, Random random) throws SQLException {
    Sql.Step step =
        unused -> {
          changeItems(sql, random);
          sql.execute(
              """
              UPDATE clock SET step = step + 1, stock = (SELECT coalesce(sum(amount), 0) FROM items);
              INSERT INTO journal SELECT step, now() FROM clock;
              DELETE FROM journal WHERE step = (SELECT step - %s FROM clock)
              """
                  .formatted(JOURNAL));
        };
    sql.transaction(step.asWork());
  }

  private void changeItems(Sql sql, Random random) throws SQLException {
    int first = random.nextInt(ITEMS);
    int last = first + (random.nextInt(50) == 0 ? 500 : random.nextInt(5));
    int kind = random.nextInt(1000);
    if (kind == 0) {
      sql.execute("TRUNCATE items");
    } else if (kind < 200) {
      sql.update("DELETE FROM items WHERE id BETWEEN ? AND ?", first, last);
    } else if (kind < 400 && !extras.isEmpty()) {
      String column = extras.get(random.nextInt(extras.size()));
      sql.update(
          "UPDATE items SET %s = ? WHERE id BETWEEN ? AND ?".formatted(column), kind, first, last);
    } else {
      sql.update(
          """
          INSERT INTO items (id, amount, label) SELECT n, ?, md5(n::text) FROM generate_series(?, ?) n
          ON CONFLICT (id) DO UPDATE SET amount = excluded.amount
          """,
          kind,
          first,
          last);
    }
  }

  /** Replaces the rows of one table by some megabytes of others, in one transaction. */
  void burst() {
    database.execute(
        """
        TRUNCATE bulk;
        INSERT INTO bulk SELECT n, repeat(md5(n || '%s'), 20) FROM generate_series(1, 6000) n
        """
            .formatted(ddl.nextInt()));
  }

  /** Changes a table's definition, or puts a new table in the place of the last. Says which. */
  synchronized String alter() {
    String name = "c" + ++names;
    if (ddl.nextInt(6) == 0) {
      database.execute(
          """
          DROP TABLE %s; CREATE TABLE %s (id int PRIMARY KEY);
          INSERT INTO %2$s SELECT generate_series(1, 100)
          """
              .formatted(newest, name));
      String said = "DROP TABLE %s; CREATE TABLE %s".formatted(newest, name);
      newest = name;
      return said;
    }
    int kind = extras.isEmpty() ? ddl.nextInt(3) : ddl.nextInt(8);
    String statement;
    if (kind < 3 && extras.size() < MOST_EXTRAS) {
      extras.add(name);
      // The last leaves values that the log does not show.
      String fill = List.of("", " DEFAULT 7", " DEFAULT (random() * 100)::int").get(kind);
      statement = "ALTER TABLE items ADD COLUMN " + name + " int" + fill;
    } else {
      statement = alterOld(kind, ddl.nextInt(extras.size()), name);
    }
    database.execute(statement);
    return statement;
  }

  private String alterOld(int kind, int column, String name) {
    return switch (kind) {
      case 3 -> "ALTER TABLE items RENAME %s TO %s".formatted(extras.set(column, name), name);
      case 4 -> "ALTER TABLE items ALTER %s TYPE bigint".formatted(extras.get(column));
      case 5 ->
          "ALTER TABLE items ALTER %1$s TYPE bigint USING %1$s + 1".formatted(extras.get(column));
      default -> "ALTER TABLE items DROP " + extras.remove(column);
    };
  }

  /** Returns the table that was created last. */
  synchronized String newest() {
    return newest;
  }

  /** Returns the number of the last step that has committed. */
  long lastStep() {
    writers.forEach(Loop::rethrow);
    return Long.parseLong(requireNonNull(database.value("SELECT step FROM clock")));
  }

  /** Ends the writes with a last step, so that a copy which has that step has everything. */
  void finish() throws SQLException {
    close();
    try (Connection connection = database.connect()) {
      step(new Sql(connection), ddl);
    }
  }

  @Override
  public void close() {
    writers.forEach(Loop::close);
  }
}
