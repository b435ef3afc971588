package io.tablestream.benchmark.rig;

import io.tablestream.testkit.SqlDatabase;
import java.util.List;
import java.util.Optional;

/** A source or a target. Closing it removes it. */
public sealed interface Database extends AutoCloseable permits Postgres, MySql, DuckDb {
  SqlDatabase sql();

  default String address() {
    return sql().address();
  }

  /** The first process of its server, if it has one. */
  Optional<ProcessHandle> server();

  /** Does the upkeep that a load leaves to do, so that it falls into no timing. */
  default void tidy() {}

  /** Leaves the server's cache full of these tables and clean, whatever has run before. */
  default void settle() {}

  /** The number of rows in {@code orders}, and a checksum that is the same in every database. */
  List<String> checksumOfOrders();

  @Override
  void close();
}
