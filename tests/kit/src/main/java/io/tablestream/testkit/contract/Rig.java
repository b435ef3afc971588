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
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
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
  private final TargetFixture target;
  private final List<String> notices = new CopyOnWriteArrayList<>();
  private @Nullable ReplicationJob job;
  private int mark;

  public Rig(TargetFixture target) {
    this(PostgresServer.source(), target);
  }

  public Rig(PostgresServer server, TargetFixture target) {
    this.source = server.newDatabase();
    this.target = target;
    source.execute("CREATE TABLE mark (n int PRIMARY KEY)");
  }

  public TestDatabase source() {
    return source;
  }

  public TargetFixture target() {
    return target;
  }

  public List<String> notices() {
    return notices;
  }

  /** Runs statements in the target, where the schema {@code public} then exists. */
  public void prepareTarget(String... statements) {
    target.execute(
        Stream.concat(Stream.of("CREATE SCHEMA IF NOT EXISTS public"), Stream.of(statements))
            .toArray(String[]::new));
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
            found = target.lines("SELECT n FROM public.mark WHERE n = " + awaited);
          } catch (IllegalStateException notLoadedYet) {
            throw new AssertionError("After the notices " + notices, notLoadedYet);
          }
          assertThat(found).as("the last mark, after the notices %s", notices).hasSize(1);
        });
  }

  public void eventually(Runnable assertions) {
    MiniFlink.eventually(job().client(), assertions);
  }

  /** Returns the names of the target's stages and load tables that hold these letters. */
  public List<String> hiddenTables(String letters) {
    return target.lines(
        """
        SELECT concat(table_schema, '.', table_name) FROM information_schema.tables
        WHERE concat(table_schema, '.', table_name) LIKE '%s%%%s%%'
        """
            .formatted(target.own("r"), letters));
  }

  /** Asserts that the target holds the source's rows of every table now, each as often. */
  public void assertEqual() {
    List<List<@Nullable String>> tables =
        source.rows(
            """
            SELECT string_agg('"' || replace(attname, '"', '""') || '"', ', ' ORDER BY attnum),
              schemaname, relname
            FROM pg_stat_user_tables JOIN pg_attribute ON attrelid = relid
            WHERE attnum > 0 AND NOT attisdropped AND relname <> 'mark' GROUP BY schemaname, relname
            """);
    SoftAssertions softly = new SoftAssertions();
    try (Connection from = source.connect();
        Connection to = target.connect()) {
      for (List<@Nullable String> table : tables) {
        String schema = requireNonNull(table.get(1));
        UnaryOperator<String> select =
            in ->
                "SELECT %s FROM %s"
                    .formatted(
                        table.get(0), Sql.quote(new TableName(in, requireNonNull(table.get(2)))));
        String query = select.apply(schema);
        List<String> expected = Results.lines(from, query);
        List<String> actual = Results.lines(to, select.apply(target.schemaFor(schema)));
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
