package io.tablestream.e2e.process;

import io.tablestream.testkit.ChildProcess;
import io.tablestream.testkit.Cli;
import io.tablestream.testkit.PostgresServer;
import io.tablestream.testkit.SqlDatabase;
import io.tablestream.testkit.TestDatabase;
import io.tablestream.testkit.pgbench.Auditor;
import io.tablestream.testkit.pgbench.DuckDbCopy;
import io.tablestream.testkit.pgbench.Pgbench;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;

/** A source under pgbench, a copy under audit, and the command line that joins them. */
final class Bank implements AutoCloseable {
  final Cli cli;
  final TestDatabase source;
  final Pgbench pgbench;
  final SqlDatabase copy;
  final Auditor auditor;
  private final List<TestDatabase> databases;

  private Bank(Cli cli, SqlDatabase copy, List<TestDatabase> databases) {
    this.cli = cli;
    this.copy = copy;
    this.databases = databases;
    this.source = databases.get(0);
    this.pgbench = new Pgbench(source);
    pgbench.start();
    this.auditor = new Auditor(copy);
  }

  static Bank intoPostgres() {
    return between(PostgresServer.source(), PostgresServer.target());
  }

  static Bank between(PostgresServer from, PostgresServer to) {
    TestDatabase target = to.newDatabase();
    return new Bank(new Cli(), target, List.of(from.newDatabase(), target));
  }

  static Bank into(SqlDatabase copy) {
    return new Bank(new Cli(), copy, List.of(PostgresServer.source().newDatabase()));
  }

  static Bank intoDuckDb() {
    Cli cli = new Cli();
    return new Bank(
        cli,
        new DuckDbCopy(cli.workingDirectory().resolve("bank.duckdb")),
        List.of(PostgresServer.source().newDatabase()));
  }

  /** The arguments of a {@code replicate} that commits often. */
  String[] replicate(String... options) {
    return Stream.concat(
            Stream.of(
                "replicate",
                "--from=" + source.address(),
                "--to=" + copy.address(),
                "--tables=public.*",
                "--interval=200ms"),
            Stream.of(options))
        .toArray(String[]::new);
  }

  ChildProcess start(String... options) {
    return cli.start(replicate(options));
  }

  /** Waits until the copy has shown all that the source holds now, and then some more states. */
  void awaitStates(ChildProcess job, int count) {
    awaitCaughtUp(job);
    int enough = auditor.states() + count;
    job.await(count + " more states of the copy", () -> auditor.states() >= enough);
  }

  void awaitCaughtUp(ChildProcess job) {
    long committed = pgbench.transactions();
    job.await(committed + " transactions in the copy", () -> auditor.transactions() >= committed);
  }

  /** Stops pgbench, lets the job catch up, and compares row for row. */
  void assertEndsEqual(ChildProcess job) throws SQLException {
    pgbench.stop();
    awaitCaughtUp(job);
    pgbench.assertCopiedTo(copy);
  }

  @Override
  public void close() {
    try {
      auditor.close();
    } finally {
      cli.close();
      databases.forEach(TestDatabase::close);
    }
  }
}
