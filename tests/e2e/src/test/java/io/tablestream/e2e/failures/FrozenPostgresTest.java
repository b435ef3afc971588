package io.tablestream.e2e.failures;

import static io.tablestream.e2e.failures.Frozen.TIMEOUT;
import static org.assertj.core.api.Assertions.assertThat;

import io.tablestream.e2e.postgres.TwoDatabases;
import io.tablestream.internal.spi.Connector;
import io.tablestream.internal.support.Address;
import io.tablestream.internal.support.FailurePoint;
import io.tablestream.jdbc.internal.CatalogHost;
import io.tablestream.jdbc.internal.Database;
import io.tablestream.jobs.Replication;
import io.tablestream.jobs.ReplicationJob;
import io.tablestream.testkit.MiniFlink;
import io.tablestream.testkit.PostgresServer;
import io.tablestream.testkit.TcpProxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.function.Predicate;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Single connections freeze, while the server keeps their sessions and all that those hold. */
class FrozenPostgresTest extends TwoDatabases {
  private static final Predicate<String> LOG = opening -> opening.contains("replication\0");

  @AutoClose private final TcpProxy toSource = new TcpProxy(PostgresServer.source().port());
  @AutoClose private final TcpProxy toTarget = new TcpProxy(PostgresServer.target().port());

  @BeforeEach
  void createTable() {
    source.execute("CREATE TABLE t (id int PRIMARY KEY, pad text)", "INSERT INTO t VALUES (1)");
  }

  private Replication.Builder throughProxies() {
    return replication("t")
        .from(toSource.address(source.address(), TIMEOUT))
        .to(toTarget.address(target.address(), TIMEOUT));
  }

  private ReplicationJob start() {
    ReplicationJob job = throughProxies().build().start();
    awaitCopied(job, "t");
    return job;
  }

  @Test
  void aFrozenLogAndAFrozenCommitThatHoldsProgressAreNoticedAndOvercome() {
    try (ReplicationJob job = start()) {
      Frozen.assertNoticed(job, notices, () -> toSource.freezeOpen(LOG));
      assertThat(notices.get(0)).startsWith("Cannot read the slot");
      source.execute("INSERT INTO t VALUES (2)");
      awaitCopied(job, "t");

      Frozen.assertNoticed(
          job,
          notices,
          () -> {
            points.onceAt(FailurePoint.PROGRESS_MOVED, toTarget::freezeOpen);
            source.execute("INSERT INTO t VALUES (3)");
          });
      awaitCopied(job, "t");
    }
  }

  @Test
  void aLongStatementAndAnIdleLogAreNotCut() {
    try (ReplicationJob job = start()) {
      slowDownInserts();
      notices.clear();

      source.execute("INSERT INTO t VALUES (2)");

      awaitCopied(job, "t");
      assertThat(notices).isEmpty();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"CONNECTION LIMIT 1", "SET role = pg_monitor"})
  @Tag("soak")
  void aLongStatementIsNotCutWhereTheServerTellsLess(String setting) throws SQLException {
    String user = "slow_" + target.name();
    target.execute("CREATE ROLE %s LOGIN PASSWORD 'p' IN ROLE pg_monitor".formatted(user));
    target.execute("ALTER ROLE %s %s".formatted(user, setting));
    Address address = new Address(toTarget.address(target.address(user, "p"), TIMEOUT));

    try (Database database =
        ((CatalogHost.Provider) Connector.of(address)).catalogHost(address).database()) {
      assertThat(database.<String>use(sql -> sql.text("SELECT 'done' FROM pg_sleep(8)")))
          .isEqualTo("done");
    }
  }

  @Test
  @Tag("soak")
  void aCommitWaitsForAnApplicationsLockAndDoesNotEndItsIdleSession() throws SQLException {
    try (ReplicationJob job = start();
        Connection application = target.connect();
        Statement statement = application.createStatement()) {
      statement.execute("BEGIN; LOCK TABLE t IN SHARE MODE");
      notices.clear();
      source.execute("INSERT INTO t VALUES (2)");
      String waiting =
          "SELECT count(*)::text FROM pg_locks WHERE NOT granted AND waitstart < now() - interval '9s'";
      MiniFlink.eventually(job.client(), () -> assertThat(target.value(waiting)).isNotEqualTo("0"));

      statement.execute("COMMIT");

      awaitCopied(job, "t");
      assertThat(notices).isEmpty();
    }
  }

  @Test
  @Tag("soak")
  void aNewRunEndsTheFrozenSessionsOfAStoppedOneThatHoldProgressAndTheSlot() {
    try (ReplicationJob job = start()) {
      points.onceAt(
          FailurePoint.PROGRESS_MOVED,
          () -> {
            toTarget.freezeAll();
            toSource.freezeAll();
          });
      source.execute("INSERT INTO t VALUES (2)");
      MiniFlink.eventually(job.client(), () -> assertThat(toSource.frozen()).isPositive());
    }
    toSource.admit();
    toTarget.admit();

    Frozen.assertSoon(() -> start().close());
  }

  /** The network is lost while the writer finds out, so it cannot end its own session. */
  @Test
  @Tag("soak")
  void aWriterThatIsFrozenInItsCopyDoesNotKeepItsTableFromTheNextAttempt() {
    source.execute("INSERT INTO t SELECT n, repeat('x', 1000) FROM generate_series(2, 30000) n");
    toTarget.freezeAtByte(300_000);
    try (ReplicationJob job = throughProxies().parallelism(1).build().start()) {
      MiniFlink.eventually(job.client(), () -> assertThat(toTarget.frozen()).isPositive());
      Frozen.assertNoticed(job, notices, toTarget::freezeAll);
      toTarget.admit();

      awaitCopied(job, "t");
    }
  }

  @Test
  @Tag("soak")
  void aFrozenLookAtTheCatalogIsNoticed() {
    try (ReplicationJob job = start()) {
      Frozen.assertNoticed(job, notices, () -> toSource.freezeOpen(LOG.negate()));
      source.execute("INSERT INTO t VALUES (2)");
      awaitCopied(job, "t");
    }
  }

  private void slowDownInserts() {
    target.execute(
        "CREATE FUNCTION slow() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(5); RETURN NEW; END'",
        "CREATE TRIGGER slow BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION slow()",
        "ALTER TABLE t ENABLE ALWAYS TRIGGER slow");
  }
}
