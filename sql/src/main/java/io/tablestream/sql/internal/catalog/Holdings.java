package io.tablestream.sql.internal.catalog;

import java.util.List;

/**
 * What we keep in sources. Each is noted before it is made, so that neither a crash nor a source
 * that cannot be reached leaves a slot of which nobody knows.
 */
public final class Holdings {
  /** What is held. The names are stored. */
  public enum What {
    SLOT,
    INITIAL_ROWS
  }

  /**
   * One thing in a source.
   *
   * @param source the identity of that database
   * @param released for a slot, the place before which its log has been released; at first empty
   */
  public record Holding(String location, String name, What what, String source, String released) {}

  private final Catalog catalog;

  Holdings(Catalog catalog) {
    this.catalog = catalog;
  }

  public List<Holding> in(String location) {
    return catalog.list(
        "SELECT * FROM catalog_holdings WHERE location = ? ORDER BY name",
        row ->
            new Holding(
                location,
                row.getString("name"),
                What.valueOf(row.getString("kind")),
                row.getString("source"),
                row.getString("released")),
        location);
  }

  public void add(String location, String name, What what, String source) {
    catalog.update(
        "INSERT INTO catalog_holdings VALUES (?, ?, ?, ?, '') ON CONFLICT DO NOTHING",
        location,
        name,
        what.name(),
        source);
  }

  public void setReleased(Holding slot, String place) {
    catalog.update(
        "UPDATE catalog_holdings SET released = ? WHERE location = ? AND name = ?",
        place,
        slot.location(),
        slot.name());
  }

  public void remove(Holding holding) {
    catalog.update(
        "DELETE FROM catalog_holdings WHERE location = ? AND name = ?",
        holding.location(),
        holding.name());
  }
}
