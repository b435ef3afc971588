package io.tablestream.e2e.failures;

import static io.tablestream.e2e.failures.Frozen.TIMEOUT;
import static org.assertj.core.api.Assertions.assertThat;

import io.tablestream.internal.spi.Connector;
import io.tablestream.internal.spi.Target;
import io.tablestream.internal.support.Address;
import io.tablestream.internal.support.FailurePoint;
import io.tablestream.testkit.FailurePoints;
import io.tablestream.testkit.KafkaServer;
import io.tablestream.testkit.MiniFlink;
import io.tablestream.testkit.TcpProxy;
import io.tablestream.testkit.contract.KafkaTargetFixture;
import io.tablestream.testkit.contract.MySqlTargetFixture;
import io.tablestream.testkit.contract.PostgresTargetFixture;
import io.tablestream.testkit.contract.Rig;
import java.util.List;
import org.apache.flink.test.junit5.MiniClusterExtension;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Each kind of target freezes at the start, in the load, in a stage and in a commit. */
@Tag("soak")
class FrozenTargetsTest {
  @RegisterExtension static final MiniClusterExtension FLINK = MiniFlink.cluster();
  @RegisterExtension final FailurePoints points = new FailurePoints();
  private int rows;

  @Test
  void aJobOutlivesAFrozenPostgres() {
    try (Rig rig = new Rig(new PostgresTargetFixture());
        TcpProxy proxy = TcpProxy.before(rig.copy().address())) {
      outlive(rig, proxy);
    }
  }

  @Test
  void aJobOutlivesAFrozenMySql() {
    try (Rig rig = new Rig(new MySqlTargetFixture());
        TcpProxy proxy = TcpProxy.before(rig.copy().address())) {
      outlive(rig, proxy);
    }
  }

  @Test
  void aJobOutlivesAFrozenKafka() {
    TcpProxy proxy = KafkaServer.shared().proxy();
    try (Rig rig = new Rig(new KafkaTargetFixture(""))) {
      outlive(rig, proxy);
    } finally {
      proxy.admit();
      proxy.cut();
    }
  }

  @Test
  void aLongStatementInMySqlIsNotCutButAWriteThatIsStuckInTlsIs() {
    try (Rig rig = new Rig(new MySqlTargetFixture());
        TcpProxy proxy = TcpProxy.before(rig.copy().address())) {
      rig.source().execute("CREATE TABLE t (id int PRIMARY KEY, pad text)");
      String address = proxy.address(rig.copy().address().replace("DISABLED", "REQUIRED"), TIMEOUT);
      rig.start(rig.replication().to(address).parallelism(1));
      rig.catchUp();
      rig.target().execute("CREATE TRIGGER slow BEFORE INSERT ON t FOR EACH ROW DO sleep(8)");
      rig.notices().clear();

      rig.write("INSERT INTO t VALUES (1)");

      assertThat(rig.notices()).isEmpty();
      rig.target().execute("DROP TRIGGER slow");

      Frozen.assertNoticed(
          rig.job(),
          rig.notices(),
          () -> {
            proxy.freezeAtByte(1_000_000);
            rig.source().execute("INSERT INTO t VALUES (2, repeat('x', 20000000))");
          });
      rig.catchUp();
      rig.assertEqual();
    }
  }

  private void outlive(Rig rig, TcpProxy proxy) {
    rig.source().execute("CREATE TABLE t (id int PRIMARY KEY)");
    insert(rig);
    String address = proxy.address(rig.copy().address(), TIMEOUT);
    try (Target status =
        Connector.of(new Address(address)).target(new Address(address), notice -> {})) {
      assertThat(status.progress("none")).isNull();
      proxy.freezeAll();
      Frozen.assertFailsSoon(() -> status.progress("none"));
    }
    Frozen.assertFailsSoon(() -> rig.start(rig.replication().to(address)));
    proxy.admit();

    points.onceAt(FailurePoint.LOAD_WRITTEN, proxy::freezeOpen);
    rig.start(rig.replication().to(address));
    rig.catchUp();

    for (FailurePoint point : List.of(FailurePoint.LOG_READ, FailurePoint.PROGRESS_MOVED)) {
      var frozen = points.onceAt(point, proxy::freezeOpen);
      insert(rig);
      Frozen.assertSoon(rig::catchUp);
      assertThat(frozen).isDone();
    }

    Frozen.assertNoticed(
        rig.job(),
        rig.notices(),
        () -> {
          points.onceAt(FailurePoint.PROGRESS_MOVED, proxy::freezeAll);
          insert(rig);
        });
    Frozen.assertNoticed(rig.job(), rig.notices(), () -> {});
    proxy.admit();
    rig.catchUp();

    points.onceAt(FailurePoint.PROGRESS_MOVED, proxy::cut);
    insert(rig);
    rig.catchUp();
    rig.assertEqual();

    proxy.freezeAll();
    Frozen.assertSoon(rig::stop);
  }

  private void insert(Rig rig) {
    rig.source()
        .execute("INSERT INTO t SELECT generate_series(%s, %s)".formatted(rows + 1, rows + 10));
    rows += 10;
  }
}
