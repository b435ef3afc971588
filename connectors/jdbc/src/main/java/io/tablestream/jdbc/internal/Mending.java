package io.tablestream.jdbc.internal;

import io.tablestream.TableName;

/** Spells the statements that a remedy gives a user, who runs them in the database's own client. */
public interface Mending {
  Mending STANDARD = new Mending() {};

  default String quote(String identifier) {
    return Sql.quote(identifier);
  }

  default String alter(TableName table) {
    return "ALTER TABLE " + quote(table.schema()) + "." + quote(table.table());
  }

  default String changeType(TableName table, TargetColumn column, String type) {
    return "%s ALTER COLUMN %s TYPE %s;".formatted(alter(table), quote(column.name()), type);
  }

  /** Like {@link #changeType}, for a table that is empty, and types that have no cast. */
  default String replaceType(TableName table, TargetColumn column, String type) {
    String start = alter(table) + " ALTER COLUMN " + quote(column.name());
    return "%1$s DROP DEFAULT; %1$s TYPE %2$s USING CAST(NULL AS %2$s);".formatted(start, type);
  }

  default String allowNull(TableName table, TargetColumn column) {
    return "%s ALTER COLUMN %s DROP NOT NULL;".formatted(alter(table), quote(column.name()));
  }

  /** Returns how to make a column tell all texts apart. */
  default String compareExactly() {
    return "Give it the default collation.";
  }
}
