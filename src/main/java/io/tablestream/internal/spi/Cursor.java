package io.tablestream.internal.spi;

import java.io.Serializable;

/** Where a stream stands in the changes of a table, and the shape that the table had there. */
public record Cursor(Moment moment, String shape) implements Serializable {
  public String place() {
    return moment.place();
  }
}
