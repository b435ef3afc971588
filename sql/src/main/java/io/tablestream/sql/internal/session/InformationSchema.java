package io.tablestream.sql.internal.session;

import static java.util.stream.Collectors.joining;

import io.tablestream.TableName;
import io.tablestream.TableStreamException;
import io.tablestream.internal.support.Fatal;
import io.tablestream.sql.internal.catalog.CdcEntry;
import io.tablestream.sql.internal.catalog.FullName;
import io.tablestream.sql.internal.catalog.Location;
import io.tablestream.sql.internal.catalog.TopicTable;
import io.tablestream.sql.internal.read.Scan;
import io.tablestream.sql.internal.stream.Tracking;
import io.tablestream.sql.internal.stream.Upkeep;
import io.tablestream.sql.internal.syntax.Ident;
import io.tablestream.sql.internal.syntax.Name;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The tables of {@code information_schema}. They cover all locations, unless their name has one.
 */
final class InformationSchema {
  private static final String SCHEMA = "information_schema";

  /** One of them. */
  record Part(FullName name, Scan scan) {}

  /** A table of a location. */
  record TableLine(FullName name, Map<String, String> properties) {
    String propertiesText() {
      return properties.entrySet().stream().map(String::valueOf).collect(joining(", "));
    }
  }

  static final Listing<TableLine> TABLES =
      new Listing<TableLine>()
          .text("table_name", line -> line.name().inLocation().table())
          .text("table_schema", line -> line.name().inLocation().schema())
          .text("location", line -> line.name().location())
          .text("properties", TableLine::propertiesText);

  private InformationSchema() {}

  /** Returns null if the name is of another schema. */
  static @Nullable Part find(Context context, Name name) {
    List<Ident> parts = name.parts();
    if (parts.size() == 1 || !parts.get(parts.size() - 2).text().equalsIgnoreCase(SCHEMA)) {
      return null;
    }
    String only = parts.size() == 3 ? context.lookup().location(parts.get(0)) : null;
    List<String> locations =
        only == null
            ? context.catalog().locations().all().stream().map(Location::name).toList()
            : List.of(only);
    String table = name.last().text().toLowerCase(Locale.ROOT);
    Scan scan =
        switch (table) {
          case "streams" ->
              StreamListing.LISTING.scan(
                  () ->
                      StreamListing.lines(
                          context,
                          locations.stream()
                              .flatMap(
                                  each ->
                                      context
                                          .catalog()
                                          .topicTables()
                                          .withoutOwn(context.catalog().streams().in(each))
                                          .stream())
                              .toList()));
          case "cdc_ingests" ->
              CdcStatements.LISTING.scan(
                  () -> CdcStatements.lines(context, kept(context, locations)));
          case "dynamic_tables" ->
              DynamicStatements.LISTING.scan(
                  () -> DynamicStatements.lines(context, kept(context, locations)));
          case "tables" -> TABLES.scan(() -> reachableTables(context, locations));
          default ->
              throw new Fatal(
                  "There is no table " + name + ".",
                  "Name streams, tables, cdc_ingests or dynamic_tables.");
        };
    return new Part(
        new FullName(Objects.requireNonNullElse(only, "*"), new TableName(SCHEMA, table)), scan);
  }

  private static List<CdcEntry> kept(Context context, List<String> locations) {
    return locations.stream()
        .flatMap(each -> context.catalog().cdcTables().in(each).stream())
        .toList();
  }

  private static List<TableLine> reachableTables(Context context, List<String> locations) {
    List<TableLine> lines = new ArrayList<>();
    for (String location : locations) {
      try {
        lines.addAll(tables(context, location));
      } catch (TableStreamException e) {
        context.cancellation().check();
        context.notice(
            "Warning: The tables of the location "
                + location
                + " are left out. "
                + Upkeep.cause(e));
      }
    }
    return lines;
  }

  static List<TableLine> tables(Context context, String location) {
    Map<TableName, Map<String, String>> properties =
        new Tracking(context.connections()).properties(location);
    for (TopicTable table : context.catalog().topicTables().in(location)) {
      properties
          .computeIfAbsent(table.name().inLocation(), same -> new TreeMap<>())
          .putAll(TopicTableStatements.properties(context.catalog(), table.name()));
    }
    for (CdcEntry table : context.catalog().cdcTables().in(location)) {
      properties
          .computeIfAbsent(table.name().inLocation(), same -> new TreeMap<>())
          .putAll(new TreeMap<>(DynamicStatements.properties(context.catalog(), table.name())));
    }
    return context.lookup().tables(location).stream()
        .map(
            table ->
                new TableLine(
                    new FullName(location, table), properties.getOrDefault(table, Map.of())))
        .toList();
  }
}
