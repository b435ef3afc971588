package io.tablestream.sql.internal.catalog;

import io.tablestream.TableName;
import io.tablestream.sql.internal.syntax.Ident;
import java.io.Serializable;

/** The name of a table or a stream in a location. */
public record FullName(String location, TableName inLocation) implements Serializable {
  @Override
  public String toString() {
    return new Ident(location, !location.matches("[a-z_][a-z0-9_]*")) + "." + inLocation;
  }
}
