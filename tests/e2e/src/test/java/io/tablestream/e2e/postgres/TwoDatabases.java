package io.tablestream.e2e.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.tablestream.internal.support.FailurePoint;
import io.tablestream.jobs.Replication;
import io.tablestream.jobs.ReplicationJob;
import io.tablestream.testkit.FailurePoints;
import io.tablestream.testkit.MiniFlink;
import io.tablestream.testkit.PostgresServer;
import io.tablestream.testkit.TestDatabase;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.flink.test.junit5.MiniClusterExtension;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A source and a target on the shared servers, for tests of what PostgreSQL does. */
public abstract class TwoDatabases {
  @RegisterExtension protected static final MiniClusterExtension FLINK = MiniFlink.cluster();
  @RegisterExtension protected final FailurePoints points = new FailurePoints();

  protected final List<String> notices = new CopyOnWriteArrayList<>();
  protected TestDatabase source;
  protected TestDatabase target;

  @BeforeEach
  void createDatabases() {
    source = PostgresServer.source().newDatabase();
    target = PostgresServer.target().newDatabase();
  }

  @AfterEach
  void dropDatabases() {
    source.close();
    target.close();
  }

  protected Replication.Builder replication(String tables) {
    return MiniFlink.replication(source.address(), target.address())
        .tables(tables)
        .onNotice(notices::add);
  }

  protected void catchUp(String tables) {
    replication(tables).once().build().run();
  }

  /** Writes to the source once the next run has read its last change, and before that run ends. */
  protected void writeAfterLastRead(String statement) {
    CompletableFuture<Void> read = points.onceAt(FailurePoint.LOG_READ, () -> {});
    points.onceAt(
        FailurePoint.BEFORE_COMMIT,
        () -> {
          await().until(() -> read.isDone() && !isSlotActive());
          source.execute(statement);
        });
  }

  protected boolean isSlotActive() {
    return source.value(
            "SELECT active_pid FROM pg_replication_slots WHERE database = current_database()")
        != null;
  }

  /** A table's rows in order; none if there is no such table yet. */
  protected static List<String> rows(TestDatabase database, String table) {
    if (database.value("SELECT to_regclass(?)::text", table) == null) {
      return List.of();
    }
    return database.rows("SELECT r::text FROM " + table + " r ORDER BY 1").stream()
        .map(row -> row.get(0))
        .toList();
  }

  protected void assertCopied(String... tables) {
    for (String table : tables) {
      assertThat(target.value("SELECT to_regclass(?)::text", table))
          .as("the table " + table)
          .isNotNull();
      assertThat(rows(target, table)).as(table).isEqualTo(rows(source, table));
    }
  }

  protected void awaitCopied(ReplicationJob job, String... tables) {
    MiniFlink.eventually(job.client(), () -> assertCopied(tables));
  }

  /** The transaction that wrote each row of the target, which a reload would change. */
  protected List<List<String>> writers(String table) {
    return target.rows("SELECT DISTINCT xmin::text FROM " + table);
  }
}
