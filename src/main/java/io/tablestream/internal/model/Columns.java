package io.tablestream.internal.model;

import java.util.Locale;

/** Makes the columns that come from no database: those that a user declares or a query computes. */
public final class Columns {
  private static final int MICROSECONDS = 6;

  private Columns() {}

  /** Returns a nullable column with no limit on its values. */
  public static Column of(String name, Kind kind) {
    boolean time = kind == Kind.TIME || kind == Kind.TIMESTAMP || kind == Kind.TIMESTAMPTZ;
    return of(name, kind, time ? MICROSECONDS : 0, 0);
  }

  /** Returns a nullable column. Its type is spelled as PostgreSQL spells it, like its values. */
  public static Column of(String name, Kind kind, int precision, int scale) {
    String digits = precision == MICROSECONDS ? "" : "(" + precision + ")";
    String type =
        switch (kind) {
          case DOUBLE -> "double precision";
          case DECIMAL -> precision == 0 ? "numeric" : "numeric(" + precision + "," + scale + ")";
          case TEXT, OTHER -> precision == 0 ? "text" : "character varying(" + precision + ")";
          case BYTES -> "bytea";
          case TIME -> "time" + digits + " without time zone";
          case TIMESTAMP -> "timestamp" + digits + " without time zone";
          case TIMESTAMPTZ -> "timestamp" + digits + " with time zone";
          default -> kind.name().toLowerCase(Locale.ROOT);
        };
    return new Column(name, kind, type, precision, scale, true, null, true, false, false);
  }

  /**
   * Returns whether a column fills its texts up with spaces, which mean nothing in a comparison.
   */
  public static boolean isPadded(Column column) {
    return column.kind() == Kind.TEXT
        && column.precision() > 0
        && column.type().startsWith("character(");
  }

  /** Returns a column under a type that any kind of database takes, and that holds its values. */
  public static Column respelled(Column column) {
    Kind kind = column.kind() == Kind.OTHER ? Kind.TEXT : column.kind();
    int precision = column.kind() == Kind.OTHER ? 0 : column.precision();
    return like(of("", kind, precision, column.scale()), column.name(), column.nullable());
  }

  /** Returns a plain column that holds the same values as another. */
  public static Column like(Column column, String name, boolean nullable) {
    return new Column(
        name,
        column.kind(),
        column.type(),
        column.precision(),
        column.scale(),
        nullable,
        null,
        true,
        false,
        column.foldsValues());
  }
}
