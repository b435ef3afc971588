package io.tablestream.sql.internal.client;

import static java.util.Objects.requireNonNull;

import io.tablestream.sql.internal.catalog.Catalog.Site;
import io.tablestream.sql.internal.catalog.Location;
import io.tablestream.sql.internal.listing.InformationSchema;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.flink.table.catalog.CatalogBaseTable;
import org.apache.flink.table.catalog.CatalogDatabase;
import org.apache.flink.table.catalog.CatalogDatabaseImpl;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.catalog.exceptions.DatabaseNotExistException;
import org.apache.flink.table.catalog.exceptions.ProcedureNotExistException;
import org.apache.flink.table.catalog.exceptions.TableNotExistException;
import org.apache.flink.table.factories.Factory;
import org.apache.flink.table.procedures.Procedure;
import org.jspecify.annotations.Nullable;

/** Locations as Flink's databases, their tables and streams as its tables, and our procedures. */
final class LocationCatalog extends ReadOnlyCatalog {
  private static final String SYS = "sys";

  private record Opened(Site site, CatalogTables tables, ProcedureRunner runner) {}

  private final ClassLoader loader;
  private final Supplier<Site> toOpen;
  private @Nullable Opened opened;

  LocationCatalog(String name, ClassLoader loader, Supplier<Site> toOpen) {
    super(name, Location.LOCAL);
    this.loader = loader;
    this.toOpen = toOpen;
  }

  @Override
  public void open() {
    Site site = toOpen.get();
    CatalogNames.in(site, CatalogNames::locations); // A wrong option fails CREATE CATALOG.
    opened = new Opened(site, new CatalogTables(site), new ProcedureRunner(site, loader));
  }

  private Opened opened() {
    return requireNonNull(opened, "The catalog is not open.");
  }

  @Override
  public void close() {
    if (opened != null) {
      opened.runner().close();
    }
  }

  @Override
  public Optional<Factory> getFactory() {
    return Optional.of(opened().tables());
  }

  @Override
  public List<String> listDatabases() {
    return Stream.concat(
            CatalogNames.in(opened().site(), CatalogNames::locations).stream(),
            Stream.of(InformationSchema.SCHEMA, SYS))
        .distinct()
        .toList();
  }

  @Override
  public boolean databaseExists(String name) {
    return name.equalsIgnoreCase(SYS)
        || CatalogNames.in(opened().site(), entries -> entries.hasDatabase(name));
  }

  @Override
  public CatalogDatabase getDatabase(String name) throws DatabaseNotExistException {
    require(name);
    return new CatalogDatabaseImpl(Map.of(), null);
  }

  private void require(String database) throws DatabaseNotExistException {
    if (!databaseExists(database)) {
      throw new DatabaseNotExistException(getName(), database);
    }
  }

  @Override
  public List<String> listTables(String database) throws DatabaseNotExistException {
    require(database);
    return CatalogNames.in(opened().site(), entries -> entries.list(database));
  }

  @Override
  public CatalogBaseTable getTable(ObjectPath path) throws TableNotExistException {
    return opened()
        .tables()
        .describe(path)
        .orElseThrow(() -> new TableNotExistException(getName(), path));
  }

  @Override
  public boolean tableExists(ObjectPath path) {
    return CatalogNames.in(opened().site(), entries -> entries.find(path)).isPresent();
  }

  @Override
  public List<String> listProcedures(String database) throws DatabaseNotExistException {
    require(database);
    return List.copyOf(new TreeSet<>(procedures(database).keySet()));
  }

  @Override
  public Procedure getProcedure(ObjectPath path) throws ProcedureNotExistException {
    Procedure found =
        procedures(path.getDatabaseName()).get(path.getObjectName().toLowerCase(Locale.ROOT));
    if (found == null) {
      throw new ProcedureNotExistException(getName(), path);
    }
    return found;
  }

  private Map<String, Procedure> procedures(String database) {
    return database.equalsIgnoreCase(SYS) ? Procedures.all(opened().runner()) : Map.of();
  }
}
