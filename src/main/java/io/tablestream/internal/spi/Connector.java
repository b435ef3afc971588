package io.tablestream.internal.spi;

import io.tablestream.internal.support.Address;
import io.tablestream.internal.support.Fatal;
import io.tablestream.internal.support.Parameter;
import java.util.List;
import java.util.ServiceLoader;
import java.util.function.Consumer;

/** One kind of database, found through {@link ServiceLoader}. */
public interface Connector {
  /** Returns the schemes of its addresses, the usual one first. */
  List<String> schemes();

  /** Returns the parameters of its addresses that it reads itself. */
  default List<Parameter> parameters() {
    return List.of();
  }

  /** Returns an address that means the same in every process, whatever its working directory. */
  default Address pin(Address address) {
    return address;
  }

  /** Returns the address of a source that is read through a publication of someone else's. */
  default Address throughPublication(Address address, String name) {
    throw new Fatal(
        "A " + schemes().get(0) + " source has no publications.", "Leave --publication out.");
  }

  /** Returns whether only one process at a time can use such a database. */
  default boolean isEmbedded() {
    return false;
  }

  /**
   * Returns whether its tables are collections of documents. {@code CREATE STREAM} names one with
   * {@code COLLECTION}, and gives each document only as a change has left it.
   */
  default boolean hasCollections() {
    return false;
  }

  /**
   * Returns whether it holds topics. Its source is then a {@link MessageSource}, and its history a
   * {@link MessageHistory}.
   */
  default boolean hasTopics() {
    return false;
  }

  /**
   * Returns whether a database has schemas. If not, a table's schema is its database, and tables
   * that are copied from or to one go to the target's {@link #defaultSchema}.
   */
  default boolean hasSchemas() {
    return true;
  }

  /** Returns whether its tables keep their schemas' names in a target. */
  default boolean keepsSchemasIn(Connector target) {
    return hasSchemas() && !hasTopics() && target.hasSchemas();
  }

  /**
   * Returns whether its rows reach such a target unconverted, and all subtasks can read a load. To
   * stage a row then costs less than to send it to another subtask.
   */
  default boolean passesRowsTo(Connector target) {
    return false;
  }

  /** Returns the schema of a table that is named without one. */
  default String defaultSchema(Address address, Consumer<String> notices) {
    try (Store store = store(address, notices)) {
      return store.defaultSchema();
    }
  }

  Source source(Address address, Consumer<String> notices);

  Target target(Address address, Consumer<String> notices);

  /** Returns the database's log as that of streams. */
  History history(Address address, Consumer<String> notices);

  /**
   * Returns whether it has a log. If not, {@link #source} and {@link #history} throw the reason.
   */
  default boolean hasLog() {
    return true;
  }

  /** Returns the database's tables as a location's. */
  default Store store(Address address, Consumer<String> notices) {
    throw new Fatal("A " + schemes().get(0) + " location has no tables.", "Name another location.");
  }

  /** Returns the connector for an address. */
  static Connector of(Address address) {
    return of(address.scheme());
  }

  /** Returns the connector for a scheme in lower case. */
  static Connector of(String scheme) {
    for (Connector connector : all()) {
      if (connector.schemes().contains(scheme)) {
        return connector;
      }
    }
    throw new Fatal(
        "No connector reads addresses that start with '" + scheme + ":'.",
        "Use one of %s, or put the connector's jar on the class path."
            .formatted(usualSchemes().stream().map(each -> each + ":").toList()));
  }

  /** Returns the first scheme of every connector, in alphabetical order. */
  static List<String> usualSchemes() {
    return all().stream().map(each -> each.get().schemes().get(0)).sorted().toList();
  }

  private static ServiceLoader<Connector> all() {
    return ServiceLoader.load(Connector.class, Connector.class.getClassLoader());
  }
}
