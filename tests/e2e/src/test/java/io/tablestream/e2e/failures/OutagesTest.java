package io.tablestream.e2e.failures;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.tablestream.jobs.Replication;
import io.tablestream.jobs.ReplicationJob;
import io.tablestream.testkit.MiniFlink;
import io.tablestream.testkit.MySqlDatabase;
import io.tablestream.testkit.MySqlServer;
import io.tablestream.testkit.PostgresServer;
import io.tablestream.testkit.SmallDisk;
import io.tablestream.testkit.SqlDatabase;
import io.tablestream.testkit.TestDatabase;
import io.tablestream.testkit.contract.DuckDbFixture;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.flink.test.junit5.MiniClusterExtension;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A job goes on by itself after a long outage, and after its target's disk was full. */
@Tag("soak")
class OutagesTest {
  @RegisterExtension static final MiniClusterExtension FLINK = MiniFlink.cluster();
  private static final String NEEDS_ROOT = "Mounting a small disk takes root on Linux";
  private static final String BACKOFF = "restart-strategy.exponential-delay.";

  @AutoClose private final TestDatabase source = PostgresServer.source().newDatabase();
  private final List<String> notices = new CopyOnWriteArrayList<>();

  @BeforeEach
  void createTable() {
    source.execute("CREATE TABLE t (id int PRIMARY KEY, pad text)", "INSERT INTO t VALUES (0)");
  }

  /** Restarts as a user's job does, only with shorter pauses. */
  private ReplicationJob start(SqlDatabase target) {
    ReplicationJob job =
        Replication.builder()
            .from(source.address())
            .to(target.address())
            .tables("t")
            .parallelism(1)
            .option("execution.checkpointing.interval", "100ms")
            .option(BACKOFF + "initial-backoff", "1ms")
            .option(BACKOFF + "max-backoff", "10ms")
            .onNotice(notices::add)
            .build()
            .start();
    awaitCopied(job, target);
    return job;
  }

  /** At the longest pause that a user's job makes, those are the restarts of an hour. */
  @Test
  void aJobNeverGivesUpOnAServerThatIsDownAndLeaksNoThreadMeanwhile() {
    try (PostgresServer server = PostgresServer.start(Map.of())) {
      TestDatabase target = server.newDatabase();
      try (ReplicationJob job = start(target)) {
        int threads = Thread.getAllStackTraces().size();
        server.stop();
        insertMuch();
        awaitRetries(job, "Cannot connect to the target", 120);
        server.start();

        awaitCopied(job, target);
        assertThat(Thread.getAllStackTraces()).hasSizeLessThan(threads + 40);
      }
    }
  }

  @Test
  void aJobGoesOnWhenPostgresHasRoomAgain() throws IOException {
    try (SmallDisk disk = requireNonNull(SmallDisk.mount(96), NEEDS_ROOT);
        PostgresServer server = PostgresServer.start(Map.of())) {
      server.newDatabase().execute("CREATE TABLESPACE s LOCATION '" + disk.directory() + "'");
      outliveFull(disk, server.newDatabase("TABLESPACE s"));
    }
  }

  /** A trigger stands in for the quota, which PostgreSQL reports as an internal error. */
  @Test
  void aJobRetriesAWriteThatAQuotaRefuses() {
    try (TestDatabase target = PostgresServer.target().newDatabase();
        ReplicationJob job = start(target)) {
      target.execute(
          """
          CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
            RAISE internal_error USING MESSAGE = 'could not extend file "base/5/1": Disk quota exceeded';
          END $$;
          CREATE TRIGGER refuse BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION refuse();
          ALTER TABLE t ENABLE ALWAYS TRIGGER refuse
          """);
      source.execute("INSERT INTO t VALUES (1)");
      awaitRetries(job, "Disk quota exceeded", 2);

      target.execute("DROP TRIGGER refuse ON t");

      awaitCopied(job, target);
    }
  }

  @Test
  void aJobGoesOnWhenMySqlHasRoomAgain() throws IOException {
    try (MySqlServer server = MySqlServer.start()) {
      MySqlDatabase target = server.newDatabase();
      try (SmallDisk disk =
          requireNonNull(SmallDisk.mount(server.file(target.name()), 128), NEEDS_ROOT)) {
        outliveFull(disk, target);
      }
    }
  }

  @Test
  void aJobGoesOnWhenDuckDbHasRoomAgain() throws IOException {
    try (SmallDisk disk = requireNonNull(SmallDisk.mount(96), NEEDS_ROOT)) {
      DuckDbFixture file = new DuckDbFixture(disk.directory().resolve("copy.duckdb"));
      outliveFull(
          disk,
          new SqlDatabase() {
            @Override
            public String address() {
              return file.address();
            }

            @Override
            public Connection connect() throws SQLException {
              return file.connect();
            }
          });
    }
  }

  private void outliveFull(SmallDisk disk, SqlDatabase target) {
    try (ReplicationJob job = start(target)) {
      disk.fill();
      insertMuch();
      MiniFlink.eventually(
          job.client(),
          () -> {
            disk.fill();
            assertThat(notices.stream().filter(said -> said.endsWith("Retrying.")))
                .hasSizeGreaterThan(5)
                .anyMatch(said -> said.matches(".*(No space left|is full).*"));
          });
      disk.free();

      awaitCopied(job, target);
    }
  }

  private void insertMuch() {
    source.execute(
        """
        INSERT INTO t SELECT n, (SELECT string_agg(md5(n || '.' || k), '') FROM generate_series(1, 15) k)
        FROM generate_series(1, 8000) n
        """);
  }

  private void awaitRetries(ReplicationJob job, String text, int count) {
    MiniFlink.eventually(
        job.client(),
        () ->
            assertThat(notices.stream().filter(said -> said.contains(text)).count())
                .isGreaterThanOrEqualTo(count));
  }

  private void awaitCopied(ReplicationJob job, SqlDatabase target) {
    String summary = "SELECT count(*), sum(id), sum(length(pad)) FROM ";
    String copy = target instanceof MySqlDatabase ? "t" : "public.t";
    List<String> expected = source.lines(summary + "t");
    MiniFlink.eventually(
        job.client(),
        () -> {
          try {
            assertThat(target.lines(summary + copy)).as("after %s", notices).isEqualTo(expected);
          } catch (IllegalStateException notLoadedYet) {
            throw new AssertionError("After the notices " + notices, notLoadedYet);
          }
        });
  }
}
