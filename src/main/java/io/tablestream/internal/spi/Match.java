package io.tablestream.internal.spi;

import io.tablestream.internal.model.Column;
import io.tablestream.internal.model.Values;
import java.io.Serializable;
import java.util.List;

/**
 * Says that a column has one of some values.
 *
 * @param column a whole number, a decimal, a text, a UUID or a date
 * @param values at least one, in the text form of {@link Values}
 */
public record Match(Column column, List<String> values) implements Serializable {

  /** Returns the values as objects, to be bound. */
  public List<Object> objects() {
    return values.stream().map(value -> Values.parse(column.kind(), value)).toList();
  }
}
