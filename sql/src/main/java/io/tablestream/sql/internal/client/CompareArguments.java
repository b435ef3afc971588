package io.tablestream.sql.internal.client;

import io.tablestream.internal.edit.Fit;
import io.tablestream.internal.model.TablePattern;
import io.tablestream.internal.support.Address;
import io.tablestream.internal.support.Fatal;
import io.tablestream.jobs.internal.compare.Request;
import io.tablestream.jobs.internal.compare.Sentences;
import io.tablestream.sql.internal.catalog.Catalog;
import io.tablestream.sql.internal.catalog.Location;
import io.tablestream.sql.internal.syntax.Ident;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** The arguments of {@code sys.compare}. */
record CompareArguments(String from, String to, String tables, String options) {
  private static final String TARGET_TABLE = "target_table";
  private static final String EXCLUDE_TABLES = "exclude_tables";
  private static final List<String> KNOWN =
      Stream.concat(
              Request.OF_READING.stream(),
              Stream.of(
                  Request.REPAIR,
                  Request.STRATEGY,
                  Request.TARGET_SCHEMA,
                  TARGET_TABLE,
                  EXCLUDE_TABLES))
          .toList();

  Request request(Catalog catalog) {
    Request.Builder request =
        new Request.Builder()
            .to(location(catalog, to).orElseGet(() -> new Address(to)))
            .tables(TablePattern.parse(tables))
            .most(Sentences.SHOWN);
    location(catalog, from).ifPresentOrElse(request::from, () -> request.from(from));
    for (String option : options.split(";", -1)) {
      if (option.isBlank()) {
        continue;
      }
      String[] parts = option.split("=", 2);
      String name = parts[0].strip().toLowerCase(Locale.ROOT).replace('-', '_');
      if (parts.length < 2 || !KNOWN.contains(name)) {
        throw new Fatal(
            "%s is no option of sys.compare.".formatted(Fit.show(option.strip())),
            "Write name=value, with semicolons between. The names are "
                + String.join(", ", KNOWN)
                + ".");
      }
      String value = parts[1].strip();
      switch (name) {
        case TARGET_TABLE -> request.targetTable(value);
        case EXCLUDE_TABLES -> request.exclude(TablePattern.parse(value));
        default -> request.set(name, value);
      }
    }
    return request.build();
  }

  private static Optional<Address> location(Catalog catalog, String name) {
    return new Ident(name, false)
        .select(catalog.locations().all(), Location::name).stream()
            .findFirst()
            .map(Location::address);
  }

  /** An address may hold a password. */
  @Override
  public String toString() {
    return tables;
  }
}
