package io.tablestream.deploy.internal.cli;

import io.tablestream.internal.support.Fatal;
import io.tablestream.sql.internal.catalog.Catalog;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The option that says where locations and streams are kept. */
final class CatalogOption {
  @Option(
      names = "--catalog",
      paramLabel = "ADDRESS",
      description =
          "A PostgreSQL that holds a shared catalog (default: $TABLESTREAM_CATALOG, else catalog.db in $TABLESTREAM_HOME).")
  private @Nullable String address;

  Catalog.Site site() {
    // An empty option is more likely an unset variable of a script than a wish for the local
    // catalog.
    if (address != null && address.isBlank()) {
      throw new Fatal("--catalog is empty.", "Give an address, or leave it out.");
    }
    return Catalog.Site.of(null, address);
  }
}
