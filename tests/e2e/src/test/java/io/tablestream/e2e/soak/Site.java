package io.tablestream.e2e.soak;

import io.tablestream.testkit.ChildProcess;
import io.tablestream.testkit.Cli;
import io.tablestream.testkit.PostgresServer;
import io.tablestream.testkit.SmallDisk;
import io.tablestream.testkit.TcpProxy;
import io.tablestream.testkit.TestDatabase;
import java.util.Map;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/** Two servers of the soak's own, a proxy before each, and the job between them. */
final class Site implements AutoCloseable {
  /** One of the two servers. */
  record End(String role, TestDatabase database, TcpProxy proxy) implements AutoCloseable {
    PostgresServer server() {
      return database.server();
    }

    @Override
    public void close() {
      proxy.close();
      server().close();
    }
  }

  final Cli cli = new Cli();
  final @Nullable SmallDisk disk = SmallDisk.mount(128);
  final End source = start("source", null);
  final End target = start("target", disk);
  private @Nullable ChildProcess job;

  private static End start(String role, @Nullable SmallDisk disk) {
    PostgresServer server = PostgresServer.start(Map.of("autovacuum_naptime", "10s"));
    if (disk != null) {
      server
          .newDatabase()
          .execute("CREATE TABLESPACE small LOCATION '%s'".formatted(disk.directory()));
    }
    TestDatabase database = server.newDatabase(disk == null ? "" : "TABLESPACE small");
    return new End(role, database, new TcpProxy(server.port()));
  }

  /** Returns the job, which it starts if it is the first time or after {@link #kill}. */
  ChildProcess job() {
    if (job == null) {
      job =
          cli.start(
              "replicate",
              "--from=" + source.proxy().address(source.database().address(), "timeout=3s"),
              "--to=" + target.proxy().address(target.database().address(), "timeout=3s"),
              "--tables=public.*",
              "--on-schema-change=sync_all_columns",
              "--interval=200ms",
              "--parallelism=2",
              // Failures follow each other so closely that the back-off would stay at its longest.
              "-Drestart-strategy.exponential-delay.max-backoff=1s");
    }
    return job;
  }

  void kill() {
    job().kill();
    job = null;
  }

  @Override
  public void close() {
    IOUtils.closeAllQuietly(cli, source, target, disk);
  }
}
