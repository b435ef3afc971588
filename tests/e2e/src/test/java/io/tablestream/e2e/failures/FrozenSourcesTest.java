package io.tablestream.e2e.failures;

import static io.tablestream.e2e.failures.Frozen.TIMEOUT;
import static org.assertj.core.api.Assertions.assertThat;

import io.tablestream.TableName;
import io.tablestream.internal.support.FailurePoint;
import io.tablestream.jdbc.internal.Sql;
import io.tablestream.jobs.Replication;
import io.tablestream.jobs.ReplicationJob;
import io.tablestream.testkit.FailurePoints;
import io.tablestream.testkit.KafkaServer;
import io.tablestream.testkit.MiniFlink;
import io.tablestream.testkit.PostgresServer;
import io.tablestream.testkit.TcpProxy;
import io.tablestream.testkit.TestDatabase;
import io.tablestream.testkit.contract.KafkaSourceFixture;
import io.tablestream.testkit.contract.MongoDbSourceFixture;
import io.tablestream.testkit.contract.MySqlSourceFixture;
import io.tablestream.testkit.contract.PostgresSourceFixture;
import io.tablestream.testkit.contract.SourceFixture;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.flink.test.junit5.MiniClusterExtension;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Each kind of source freezes at the start, in the load and under the log, and is cut. */
@Tag("soak")
class FrozenSourcesTest {
  @RegisterExtension static final MiniClusterExtension FLINK = MiniFlink.cluster();
  @RegisterExtension final FailurePoints points = new FailurePoints();
  @AutoClose private final TestDatabase target = PostgresServer.target().newDatabase();
  private final List<String> notices = new CopyOnWriteArrayList<>();
  private int rows;

  @Test
  void aJobOutlivesAFrozenPostgres() {
    try (SourceFixture source = new PostgresSourceFixture();
        TcpProxy proxy = TcpProxy.before(source.address())) {
      outlive(source, proxy, source.address());
    }
  }

  @Test
  void aJobOutlivesAFrozenMySql() {
    try (SourceFixture source = new MySqlSourceFixture();
        TcpProxy proxy = TcpProxy.before(source.address())) {
      outlive(source, proxy, source.address());
    }
  }

  @Test
  void aJobOutlivesAFrozenMongoDb() {
    try (SourceFixture source = new MongoDbSourceFixture();
        TcpProxy proxy = TcpProxy.before(source.address())) {
      outlive(source, proxy, source.address().replace("replicaSet=rs", "directConnection=true"));
    }
  }

  @Test
  void aJobOutlivesAFrozenKafka() {
    TcpProxy proxy = KafkaServer.shared().proxy();
    try (SourceFixture source = new KafkaSourceFixture()) {
      outlive(source, proxy, source.address());
    } finally {
      proxy.admit();
      proxy.cut();
    }
  }

  private void outlive(SourceFixture source, TcpProxy proxy, String address) {
    TableName table = source.create("t");
    insert(source, table);
    Replication replication =
        MiniFlink.replication(proxy.address(address, TIMEOUT), target.address())
            .tables(table.schema().isEmpty() ? Sql.quote(table.table()) : Sql.quote(table))
            .onNotice(notices::add)
            .build();
    proxy.freezeAll();
    Frozen.assertFailsSoon(replication::start);
    proxy.admit();

    points.onceAt(FailurePoint.SNAPSHOT_TAKEN, proxy::freezeOpen);
    try (ReplicationJob job = replication.start()) {
      awaitCopied(job, table);

      for (Runnable failure : List.<Runnable>of(proxy::freezeOpen, proxy::cut)) {
        failure.run();
        insert(source, table);
        Frozen.assertSoon(() -> awaitCopied(job, table));
      }

      Frozen.assertNoticed(job, notices, proxy::freezeAll);
      insert(source, table);
      Frozen.assertNoticed(job, notices, () -> {});
      proxy.admit();
      awaitCopied(job, table);

      proxy.freezeAll();
      Frozen.assertSoon(job::close);
    }
  }

  private void insert(SourceFixture source, TableName table) {
    try (SourceFixture.Transaction transaction = source.begin()) {
      transaction.insert(table, rows + 1, rows + 10, "v");
      transaction.commit();
    }
    rows += 10;
  }

  private void awaitCopied(ReplicationJob job, TableName table) {
    MiniFlink.eventually(
        job.client(),
        () -> {
          assertThat(target.value("SELECT to_regclass(?)::text", Sql.quote(table.table())))
              .as("after %s", notices)
              .isNotNull();
          assertThat(target.value("SELECT count(*) FROM " + Sql.quote(table.table())))
              .as("after %s", notices)
              .isEqualTo(String.valueOf(rows));
        });
  }
}
