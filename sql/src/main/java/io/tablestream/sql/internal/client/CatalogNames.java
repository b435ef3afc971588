package io.tablestream.sql.internal.client;

import io.tablestream.TableName;
import io.tablestream.internal.model.Column;
import io.tablestream.internal.model.Table;
import io.tablestream.sql.internal.catalog.Catalog;
import io.tablestream.sql.internal.catalog.FullName;
import io.tablestream.sql.internal.catalog.Location;
import io.tablestream.sql.internal.catalog.StreamEntry;
import io.tablestream.sql.internal.connector.StatementFailure;
import io.tablestream.sql.internal.listing.InformationSchema;
import io.tablestream.sql.internal.location.Connections;
import io.tablestream.sql.internal.location.Lookup;
import io.tablestream.sql.internal.syntax.Ident;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.flink.table.catalog.ObjectPath;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What Flink's names of two parts mean. A database is a location's default schema, or {@code
 * location.schema}. Flink does not say which names were quoted, so the exact spelling comes first.
 */
final class CatalogNames {
  private static final Logger LOG = LoggerFactory.getLogger(CatalogNames.class);

  /** Something that Flink takes for a table. */
  sealed interface Entry {}

  /** A location's table, without its generated columns, which no INSERT and no log holds. */
  record OfTable(Location location, Table table) implements Entry {}

  record OfStream(StreamEntry stream) implements Entry {}

  record OfListing(String name) implements Entry {}

  private record Database(String location, @Nullable String schema) {}

  private final Connections connections;

  private CatalogNames(Connections connections) {
    this.connections = connections;
  }

  /** Does some work on connections of its own, so that an idle client holds none. */
  static <T> T in(Catalog.Site site, Function<CatalogNames, T> work) {
    return StatementFailure.plainly(
        () -> {
          try (Catalog catalog = site.open(notice -> LOG.warn("{}", notice));
              Connections connections = new Connections(catalog)) {
            return work.apply(new CatalogNames(connections));
          }
        });
  }

  Connections connections() {
    return connections;
  }

  List<String> locations() {
    return connections.catalog().locations().names();
  }

  boolean hasDatabase(String name) {
    return name.equalsIgnoreCase(InformationSchema.SCHEMA) || database(name) != null;
  }

  private @Nullable Database database(String name) {
    List<String> locations = locations();
    for (int end = name.length(); end > 0; end = name.lastIndexOf('.', end - 1)) {
      String location = spelling(name.substring(0, end), locations);
      if (location != null) {
        return new Database(location, end == name.length() ? null : name.substring(end + 1));
      }
    }
    return null;
  }

  private static @Nullable String spelling(String name, Collection<String> names) {
    return names.contains(name) ? name : new Ident(name, false).find(names);
  }

  /** Returns the names of a database's tables and streams. */
  List<String> list(String database) {
    return List.copyOf(contents(database).keySet());
  }

  Optional<Entry> find(ObjectPath path) {
    Map<String, Supplier<Entry>> contents = contents(path.getDatabaseName());
    return Optional.ofNullable(spelling(path.getObjectName(), contents.keySet()))
        .map(contents::get)
        .map(Supplier::get);
  }

  private Map<String, Supplier<Entry>> contents(String name) {
    Map<String, Supplier<Entry>> contents = new TreeMap<>();
    if (name.equalsIgnoreCase(InformationSchema.SCHEMA)) {
      InformationSchema.TABLES.forEach(
          listing -> contents.put(listing, () -> new OfListing(listing)));
      return contents;
    }
    Database database = database(name);
    if (database == null) {
      return contents;
    }
    String location = database.location();
    Lookup lookup = new Lookup(connections, location);
    Map<TableName, Supplier<Entry>> all = new HashMap<>();
    for (TableName table : lookup.tables(location)) {
      all.put(
          table,
          () ->
              new OfTable(
                  connections.location(location),
                  stored(lookup.describe(new FullName(location, table)))));
    }
    for (StreamEntry stream : connections.catalog().streams().in(location)) {
      all.put(stream.name().inLocation(), () -> new OfStream(stream));
    }
    String schema =
        database.schema() == null
            ? connections.store(location).defaultSchema()
            : spelling(database.schema(), all.keySet().stream().map(TableName::schema).toList());
    all.forEach(
        (table, entry) -> {
          if (table.schema().equals(schema)) {
            contents.put(table.table(), entry);
          }
        });
    return contents;
  }

  private static Table stored(Table table) {
    List<Column> columns =
        table.columns().stream().filter(column -> column.expression() == null).toList();
    List<Integer> key =
        table.key().stream().map(table.columns()::get).map(columns::indexOf).toList();
    return new Table(
        table.name(),
        columns,
        key.contains(-1) ? List.of() : key,
        table.deferrable(),
        table.product(),
        table.version(),
        table.binary());
  }
}
