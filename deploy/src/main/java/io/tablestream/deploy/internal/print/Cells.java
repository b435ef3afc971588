package io.tablestream.deploy.internal.print;

import io.tablestream.internal.model.Column;
import io.tablestream.internal.model.Kind;
import io.tablestream.internal.model.Values;

/** What all formats agree on about a value. */
final class Cells {
  private Cells() {}

  /** Returns a value as it is shown, which is its text form but for a boolean. */
  static String text(Column column, String value) {
    return column.kind() == Kind.BOOLEAN ? Values.parse(Kind.BOOLEAN, value).toString() : value;
  }

  static boolean isNumber(Column column) {
    return switch (column.kind()) {
      case SMALLINT, INTEGER, BIGINT, REAL, DOUBLE, DECIMAL -> true;
      default -> false;
    };
  }
}
