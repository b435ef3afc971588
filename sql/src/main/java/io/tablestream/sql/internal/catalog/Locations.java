package io.tablestream.sql.internal.catalog;

import io.tablestream.internal.support.Fatal;
import io.tablestream.internal.support.Secrets;
import java.util.ArrayList;
import java.util.List;

/** The catalog's locations. */
public final class Locations {
  private final Catalog catalog;

  Locations(Catalog catalog) {
    this.catalog = catalog;
  }

  public Location local() {
    return new Location(
        Location.LOCAL,
        "duckdb",
        "duckdb:" + catalog.site().home().resolve("local.duckdb").toAbsolutePath().normalize());
  }

  public List<Location> all() {
    List<Location> all = new ArrayList<>(List.of(local()));
    all.addAll(
        catalog.list(
            "SELECT name, scheme, address FROM catalog_locations ORDER BY name",
            row -> new Location(row.getString(1), row.getString(2), row.getString(3))));
    return all;
  }

  public List<String> names() {
    return all().stream().map(Location::name).toList();
  }

  public Location get(String name) {
    return all().stream()
        .filter(each -> each.name().equals(name))
        .findAny()
        .orElseThrow(() -> missing(name));
  }

  public static Fatal missing(Object name) {
    return new Fatal(
        Secrets.hide("There is no location " + name + "."),
        "See SHOW LOCATIONS, or make it with CREATE LOCATION.");
  }

  /** Returns false if there is one of that name. */
  public boolean add(Location location) {
    return !location.name().equals(Location.LOCAL)
        && catalog.update(
                "INSERT INTO catalog_locations VALUES (?, ?, ?) ON CONFLICT DO NOTHING",
                location.name(),
                location.scheme(),
                location.text())
            > 0;
  }

  public void remove(String name) {
    catalog.atomically(
        () -> {
          catalog.update("DELETE FROM catalog_moments WHERE location = ?", name);
          catalog.update("DELETE FROM catalog_holdings WHERE location = ?", name);
          catalog.update("DELETE FROM catalog_locations WHERE name = ?", name);
        });
  }
}
