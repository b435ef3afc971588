package io.tablestream.sql.internal.catalog;

import io.tablestream.TableName;
import io.tablestream.internal.spi.Cursor;
import io.tablestream.internal.spi.Moment;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The tables whose log is kept for some days, whether or not a stream needs it. */
public final class Retentions {
  /** A table's {@code data_retention_days}, and from where its log is kept. */
  public record Retention(FullName table, int days, String slot, Cursor cursor) {}

  private final Catalog catalog;

  Retentions(Catalog catalog) {
    this.catalog = catalog;
  }

  public List<Retention> in(String location) {
    return catalog.list(
        "SELECT * FROM catalog_retentions WHERE location = ?",
        row ->
            new Retention(
                new FullName(
                    location,
                    new TableName(row.getString("table_schema"), row.getString("table_name"))),
                row.getInt("days"),
                row.getString("slot"),
                StreamEntries.cursor(row)),
        location);
  }

  public @Nullable Retention find(FullName table) {
    return in(table.location()).stream()
        .filter(each -> each.table().equals(table))
        .findAny()
        .orElse(null);
  }

  public void put(Retention retention) {
    FullName table = retention.table();
    Cursor cursor = retention.cursor();
    catalog.atomically(
        () -> {
          remove(table);
          catalog.update(
              "INSERT INTO catalog_retentions VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
              table.location(),
              table.inLocation().schema(),
              table.inLocation().table(),
              retention.days(),
              retention.slot(),
              cursor.place(),
              cursor.moment().micros(),
              cursor.shape());
        });
  }

  public void remove(FullName table) {
    catalog.update(
        "DELETE FROM catalog_retentions WHERE location = ? AND table_schema = ? AND table_name = ?",
        table.location(),
        table.inLocation().schema(),
        table.inLocation().table());
  }

  /** Returns the last moment that was noted by a time, or null. */
  public @Nullable Moment momentBy(String location, long micros) {
    return catalog
        .list(
            "SELECT place, micros FROM catalog_moments WHERE location = ? AND micros <= ? ORDER BY micros DESC LIMIT 1",
            row -> new Moment(row.getString(1), row.getLong(2)),
            location,
            micros)
        .stream()
        .findAny()
        .orElse(null);
  }

  /** Notes a moment, and forgets those that every retention has passed. */
  public void note(String location, Moment moment) {
    catalog.atomically(
        () -> {
          catalog.update(
              "DELETE FROM catalog_moments WHERE location = ? AND micros < (SELECT min(micros) FROM catalog_retentions WHERE location = ?)",
              location,
              location);
          catalog.update(
              "INSERT INTO catalog_moments VALUES (?, ?, ?) ON CONFLICT DO NOTHING",
              location,
              moment.micros(),
              moment.place());
        });
  }
}
