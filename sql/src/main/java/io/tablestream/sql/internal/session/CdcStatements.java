package io.tablestream.sql.internal.session;

import io.tablestream.internal.model.Kind;
import io.tablestream.internal.support.Fatal;
import io.tablestream.sql.internal.catalog.Catalog;
import io.tablestream.sql.internal.catalog.CdcEntry;
import io.tablestream.sql.internal.catalog.FullName;
import io.tablestream.sql.internal.catalog.StreamEntry;
import io.tablestream.sql.internal.cdc.CdcTables;
import io.tablestream.sql.internal.cdc.IngestStatus;
import io.tablestream.sql.internal.syntax.Name;
import io.tablestream.sql.internal.syntax.Statement;
import java.util.List;

/** The statements about CDC tables. Each returns the sentence that says what it has done. */
final class CdcStatements {
  private static final String WHILE_OPEN =
      " It keeps up while a shell or 'tablestream sql --follow' is open.";

  static final Listing<IngestStatus> LISTING =
      new Listing<IngestStatus>()
          .text("table_name", line -> line.table().name().inLocation().table())
          .text("table_schema", line -> line.table().name().inLocation().schema())
          .text("location", line -> line.table().name().location())
          .text("stream_name", line -> line.stream().inLocation().table())
          .text("state", IngestStatus::state)
          .text("position", IngestStatus::position)
          .with("rows_applied", Kind.BIGINT, IngestStatus::rowsApplied)
          .with("lag_seconds", Kind.DOUBLE, IngestStatus::lag)
          .text("last_error", IngestStatus::error);

  private final Catalog catalog;
  private final Lookup lookup;
  private final CdcTables tables;

  CdcStatements(Context context) {

    this.catalog = context.catalog();
    this.lookup = context.lookup();
    this.tables = context.cdcTables();
  }

  static List<IngestStatus> lines(Context context, List<CdcEntry> tables) {
    return tables.stream().map(table -> IngestStatus.of(context.connections(), table)).toList();
  }

  String create(Statement.CreateCdcTable create) {
    CdcEntry existing = lookup.findCdcTable(create.table());
    if (existing != null) {
      String exists = "The CDC table " + existing.name() + " exists already.";
      if (!create.ifNotExists()) {
        throw new Fatal(exists, "Write IF NOT EXISTS to keep it, or choose another name.");
      }
      return exists;
    }
    StreamEntry stream = lookup.stream(create.stream());
    TopicTableStatements.requireUnowned(catalog, stream);
    FullName found = lookup.findTable(create.table());
    FullName name = found == null ? lookup.placeTable(create.table()) : found;
    tables.create(name, stream, create.properties());
    return "Created and loaded the CDC table " + name + "." + whileOpen();
  }

  private String whileOpen() {
    return tables.keepUp() ? "" : WHILE_OPEN;
  }

  String alter(Statement.AlterCdcTable alter) {
    CdcEntry table = table(alter.table());
    String sentence =
        switch (alter.action()) {
          case SUSPEND -> {
            tables.suspend(table);
            yield "is suspended. Its stream holds the source's log meanwhile.";
          }
          case RESUME -> tables.resume(table) ? "is resumed." + whileOpen() : "is running already.";
          case REFRESH -> {
            tables.refresh(table);
            yield "has caught up.";
          }
          case RELOAD -> {
            tables.reload(table);
            yield "is loaded again.";
          }
        };
    return "The CDC table " + table.name() + " " + sentence;
  }

  String drop(Statement.DropCdcTable drop) {
    if (drop.ifExists() && lookup.findCdcTable(drop.table()) == null) {
      return "There is no CDC table " + drop.table() + ".";
    }
    CdcEntry table = table(drop.table());
    if (lookup.findTopicTable(drop.table()) != null) {
      throw new Fatal(table.name() + " is a source table.", "Use DROP TABLE.");
    }
    tables.drop(table);
    return "Dropped the CDC table "
        + table.name()
        + ". Its rows stay, and its stream holds the source's log until it is consumed or dropped.";
  }

  private CdcEntry table(Name name) {
    CdcEntry table = lookup.findCdcTable(name);
    if (table == null) {
      throw new Fatal(
          "There is no CDC table " + name + " in its location.",
          "See SHOW CDC TABLES, or write location.schema.table.");
    }
    return table;
  }
}
