package io.tablestream.benchmark.rig;

import static java.util.Objects.requireNonNull;

import io.tablestream.testkit.MySqlDatabase;
import io.tablestream.testkit.MySqlServer;
import io.tablestream.testkit.PostgresServer;
import io.tablestream.testkit.TestDatabase;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The servers, which make databases. Rows are generated once, and copied as files after that. */
public final class Servers implements AutoCloseable {
  private static final int POSTGRES = 17;
  private static final Map<String, String> SETTINGS =
      Map.of(
          "shared_buffers", "1GB",
          "max_wal_size", "8GB",
          "fsync", "on",
          // Or a subscription could be timed while it waits 5 s for its worker to be started.
          "wal_retrieve_retry_interval", "100ms");

  private final PostgresServer source;
  private final PostgresServer target;
  private final Map<Dataset, TestDatabase> originals = new HashMap<>();
  private final Map<Dataset, TestDatabase> copies = new HashMap<>();
  private @Nullable MySqlServer mySql;

  /** Starts them, with some settings of PostgreSQL in place of the usual ones. */
  public Servers(Map<String, String> changed) {
    Map<String, String> settings = new HashMap<>(SETTINGS);
    settings.putAll(changed);
    source = PostgresServer.start(POSTGRES, settings);
    target = PostgresServer.start(POSTGRES, settings);
  }

  public String postgresVersion() {
    try (TestDatabase any = source.newDatabase()) {
      return requireNonNull(any.value("SHOW server_version"));
    }
  }

  /** A new source with the rows. */
  public Database source(Route route, Dataset data) {
    if (route == Route.MYSQL_TO_POSTGRES) {
      MySqlDatabase database = mySql().newDatabase();
      ((Orders) data).fillMySql(database);
      return new MySql(database);
    }
    TestDatabase database = originals.computeIfAbsent(data, key -> filled(source, data)).copy();
    data.makeSource(database);
    return new Postgres(database);
  }

  /** A new target. In PostgreSQL it has the tables, empty. */
  Database emptyTarget(Route route, Dataset data) {
    if (route == Route.POSTGRES_TO_DUCKDB) {
      return new DuckDb();
    }
    TestDatabase database = newDatabase(target);
    data.create(database);
    return new Postgres(database);
  }

  /** A new target in PostgreSQL that equals a new source. */
  Database fullTarget(Dataset data) {
    return new Postgres(copies.computeIfAbsent(data, key -> filled(target, data)).copy());
  }

  private static TestDatabase filled(PostgresServer server, Dataset data) {
    TestDatabase database = newDatabase(server);
    data.fill(database);
    new Postgres(database).tidy();
    return database;
  }

  private static TestDatabase newDatabase(PostgresServer server) {
    TestDatabase database = server.newDatabase();
    database.execute("CREATE EXTENSION pg_prewarm");
    return database;
  }

  /** Nothing is written to it while a contender is timed, so it need not flush. */
  private MySqlServer mySql() {
    if (mySql == null) {
      mySql =
          MySqlServer.start(
              "--innodb-buffer-pool-size=1G",
              "--innodb-redo-log-capacity=1G",
              "--innodb-stats-persistent=ON",
              "--default-time-zone=+00:00");
    }
    return mySql;
  }

  @Override
  public void close() {
    try (source;
        target) {
      if (mySql != null) {
        mySql.close();
      }
    }
  }
}
