package io.tablestream.sql.internal.catalog;

import io.tablestream.internal.spi.Connector;
import io.tablestream.internal.spi.History;
import io.tablestream.internal.spi.Store;
import io.tablestream.internal.spi.Target;
import io.tablestream.internal.support.Address;
import io.tablestream.internal.support.Fatal;
import java.util.function.Consumer;

/**
 * A named database.
 *
 * @param text its address as written, which may hold a password
 */
public record Location(String name, String scheme, String text) {
  /** The location that every user has: a DuckDB file in the home directory. */
  public static final String LOCAL = "local";

  public Connector connector() {
    return Connector.of(scheme);
  }

  /** Returns the address, after checking that its references lead to a database of its kind. */
  public Address address() {
    Address address = new Address(text);
    if (!connector().schemes().contains(address.scheme())) {
      throw new Fatal(
          "The location %s is a %s database, and its URL starts with '%s:'."
              .formatted(name, scheme, address.scheme()),
          "Correct the URL, or the SOURCE.");
    }
    return address;
  }

  /**
   * Returns its address as written; but a file's as a path that holds in every working directory.
   */
  public String pinned() {
    return connector().isEmbedded() ? scheme + ":" + connector().pin(address()).path() : text;
  }

  public Store store(Consumer<String> notices) {
    return connector().store(address(), notices);
  }

  public Target target(Consumer<String> notices) {
    return connector().target(address(), notices);
  }

  public History history(Consumer<String> notices) {
    return connector().history(address(), notices);
  }

  @Override
  public String toString() {
    return name;
  }
}
