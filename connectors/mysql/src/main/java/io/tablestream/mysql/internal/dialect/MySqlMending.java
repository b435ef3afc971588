package io.tablestream.mysql.internal.dialect;

import io.tablestream.TableName;
import io.tablestream.jdbc.internal.Mending;
import io.tablestream.jdbc.internal.TargetColumn;
import io.tablestream.mysql.internal.Server;

/** Remedies for a session that has MySQL's usual quotes. */
final class MySqlMending implements Mending {
  @Override
  public String quote(String identifier) {
    return Server.shown(identifier);
  }

  @Override
  public String changeType(TableName table, TargetColumn column, String type) {
    return modify(table, column, type + (column.required() ? " NOT NULL" : ""));
  }

  @Override
  public String replaceType(TableName table, TargetColumn column, String type) {
    return changeType(table, column, type);
  }

  @Override
  public String allowNull(TableName table, TargetColumn column) {
    return modify(table, column, column.type() + " NULL");
  }

  private String modify(TableName table, TargetColumn column, String definition) {
    return "%s MODIFY %s %s;".formatted(alter(table), quote(column.name()), definition);
  }

  @Override
  public String compareExactly() {
    return "Give it the collation " + SqlType.EXACT_COLLATION + ".";
  }
}
