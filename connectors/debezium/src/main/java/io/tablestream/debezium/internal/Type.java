package io.tablestream.debezium.internal;

import io.tablestream.internal.model.Column;
import io.tablestream.internal.model.Columns;
import io.tablestream.internal.model.Kind;
import java.util.function.Function;

/**
 * How one of Debezium's types travels.
 *
 * @param column one of this type, without a name
 * @param printer gives a value's text, or throws {@link IllegalArgumentException} with the reason
 * @param isLostIfUnchanged whether a value can be large, and has no placeholder
 */
record Type(Column column, Function<Object, String> printer, boolean isLostIfUnchanged) {
  static Type of(Kind kind, Function<Object, String> printer) {
    return new Type(Columns.of("", kind), printer, false);
  }

  static Type of(Kind kind, int precision, int scale, Function<Object, String> printer) {
    return new Type(Columns.of("", kind, precision, scale), printer, false);
  }

  /** A type that PostgreSQL has under this name, and that other targets keep as text. */
  static Type named(String name, Function<Object, String> printer) {
    return new Type(
        new Column("", Kind.OTHER, name, 0, 0, true, null, true, false, false), printer, false);
  }

  /** A type of which no value but NULL can be carried. */
  static Type refused(String reason) {
    return of(
        Kind.TEXT,
        value -> {
          throw new IllegalArgumentException(reason);
        });
  }

  Type lostIfUnchanged() {
    return new Type(column, printer, true);
  }
}
