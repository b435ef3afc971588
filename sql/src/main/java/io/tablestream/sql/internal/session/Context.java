package io.tablestream.sql.internal.session;

import io.tablestream.sql.internal.catalog.Catalog;
import io.tablestream.sql.internal.cdc.CdcTables;
import io.tablestream.sql.internal.engine.Cancellation;
import io.tablestream.sql.internal.engine.Planner;
import io.tablestream.sql.internal.query.Relations;
import io.tablestream.sql.internal.stream.Connections;
import io.tablestream.sql.internal.syntax.Name;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * What one statement works with.
 *
 * @param planner starts Flink, which a statement that needs none never asks for
 * @param flinkTables finds a table that a statement for Flink has made, without starting Flink
 */
record Context(
    Settings settings,
    Connections connections,
    Lookup lookup,
    Supplier<Planner> planner,
    Function<Name, Optional<Relations.Known>> flinkTables,
    CdcTables cdcTables,
    Cancellation cancellation) {
  Catalog catalog() {
    return connections.catalog();
  }

  void notice(String notice) {
    catalog().notices().accept(notice);
  }
}
