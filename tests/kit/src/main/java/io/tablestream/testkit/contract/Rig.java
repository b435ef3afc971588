package io.tablestream.testkit.contract;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.tablestream.TableName;
import io.tablestream.jdbc.internal.Sql;
import io.tablestream.jobs.Replication;
import io.tablestream.jobs.ReplicationJob;
import io.tablestream.testkit.MiniFlink;
import io.tablestream.testkit.PostgresServer;
import io.tablestream.testkit.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.UnaryOperator;
import org.assertj.core.api.SoftAssertions;
import org.jspecify.annotations.Nullable;

/**
 * A PostgreSQL source, a target, and the replications of all tables between them. The source has
 * one table of the rig's own, by which a test knows that the target has caught up.
 */
public final class Rig implements AutoCloseable {
  /** An expression for a new text of 100 kB. */
  public static final String LARGE = "repeat(md5(random()::text), 3200)";

  private final TestDatabase source;
  private final CopyFixture target;
  private final List<String> notices = new CopyOnWriteArrayList<>();
  private @Nullable ReplicationJob job;
  private int mark;

  public Rig(CopyFixture target) {
    this(PostgresServer.source(), target);
  }

  public Rig(PostgresServer server, CopyFixture target) {
    this.source = server.newDatabase();
    this.target = target;
    source.execute("CREATE TABLE mark (n int PRIMARY KEY)");
  }

  public TestDatabase source() {
    return source;
  }

  public CopyFixture copy() {
    return target;
  }

  /** Returns a target that is a SQL database. */
  public TargetFixture target() {
    return (TargetFixture) target;
  }

  public List<String> notices() {
    return notices;
  }

  /** Runs statements in the target, where the schema {@code public} then exists. */
  public void prepareTarget(String... statements) {
    target.prepare(statements);
  }

  public void onBoth(String... statements) {
    source.execute(statements);
    prepareTarget(statements);
  }

  public Replication.Builder replication() {
    return MiniFlink.replication(source.address(), target.address())
        .tables("*.*")
        .onNotice(notices::add);
  }

  public void runOnce() {
    replication().once().build().run();
  }

  /** Starts a replication, and returns when the target has caught up. */
  public void follow() {
    start(replication());
    catchUp();
  }

  public void start(Replication.Builder replication) {
    stop();
    job = replication.build().start();
  }

  public ReplicationJob job() {
    return requireNonNull(job);
  }

  public void stop() {
    if (job != null) {
      job.close();
    }
  }

  /** Runs statements in the source, and waits until the target has them. */
  public void write(String... statements) {
    source.execute(statements);
    catchUp();
  }

  /** Waits until the target holds all that the source has committed so far. */
  public void catchUp() {
    int awaited = ++mark;
    source.execute("INSERT INTO mark VALUES (" + awaited + ")");
    eventually(
        () -> {
          List<String> found;
          try {
            found = Results.lines(target.read(new TableName("public", "mark"), List.of("n")));
          } catch (IllegalStateException notLoadedYet) {
            throw new AssertionError("After the notices " + notices, notLoadedYet);
          }
          assertThat(found)
              .as("the last mark, after the notices %s", notices)
              .containsOnlyOnce("" + awaited);
        });
  }

  public void eventually(Runnable assertions) {
    MiniFlink.eventually(job().client(), assertions);
  }

  /** Returns the names of the target's stages and load tables that hold these letters. */
  public List<String> hiddenTables(String letters) {
    return target()
        .lines(
            """
        SELECT concat(table_schema, '.', table_name) FROM information_schema.tables
        WHERE concat(table_schema, '.', table_name) LIKE '%s%%%s%%'
        """
                .formatted(target().own("r"), letters));
  }

  /** Asserts that the target holds the source's rows of every table now, each as often. */
  public void assertEqual() {
    Map<TableName, List<String>> columns = new HashMap<>();
    for (List<@Nullable String> column :
        source.rows(
            """
            SELECT schemaname, relname, attname
            FROM pg_stat_user_tables JOIN pg_attribute ON attrelid = relid
            WHERE attnum > 0 AND NOT attisdropped AND relname <> 'mark' ORDER BY attnum
            """)) {
      TableName table = new TableName(requireNonNull(column.get(0)), requireNonNull(column.get(1)));
      columns.computeIfAbsent(table, name -> new ArrayList<>()).add(requireNonNull(column.get(2)));
    }
    UnaryOperator<TableName> copyOf =
        table -> new TableName(target.schemaFor(table.schema()), table.table());
    Map<TableName, List<String>> asked = new HashMap<>();
    columns.forEach((table, names) -> asked.put(copyOf.apply(table), names));
    Map<TableName, List<List<@Nullable String>>> copies = target.read(asked);
    SoftAssertions softly = new SoftAssertions();
    try (Connection from = source.connect()) {
      for (Map.Entry<TableName, List<String>> table : columns.entrySet()) {
        String query =
            "SELECT %s FROM %s"
                .formatted(Sql.quoteAll(table.getValue()), Sql.quote(table.getKey()));
        List<String> expected = Results.lines(from, query);
        List<String> actual =
            Results.lines(requireNonNull(copies.get(copyOf.apply(table.getKey()))));
        if (!actual.equals(expected)) {
          softly.assertThat(actual).as(query).containsExactlyInAnyOrderElementsOf(expected);
        }
      }
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
    softly.assertAll();
  }

  @Override
  public void close() {
    stop();
    source.close();
    target.close();
  }
}
