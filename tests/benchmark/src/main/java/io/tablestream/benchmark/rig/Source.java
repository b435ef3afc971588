package io.tablestream.benchmark.rig;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A source that the trials of a workload read. It must not change after its first check. */
public final class Source implements AutoCloseable {
  private final Route route;
  private final Dataset data;
  private final Database database;
  private @Nullable List<String> expected;

  public Source(Servers servers, Route route, Dataset data) {
    this.route = route;
    this.data = data;
    this.database = servers.source(route, data);
  }

  Route route() {
    return route;
  }

  Dataset data() {
    return data;
  }

  public Database database() {
    return database;
  }

  /** Throws unless the target has the same rows. */
  void requireEqual(Database target) {
    if (expected == null) {
      expected = checksums(database);
    }
    List<String> actual = checksums(target);
    if (!actual.equals(expected)) {
      throw new IllegalStateException(
          "The target's rows and checksums are " + actual + ", but the source's are " + expected);
    }
  }

  /** PostgreSQL's own hash is the faster, and takes any table. */
  private List<String> checksums(Database of) {
    return route == Route.POSTGRES_TO_POSTGRES
        ? ((Postgres) of).checksums()
        : of.checksumOfOrders();
  }

  @Override
  public void close() {
    database.close();
  }
}
