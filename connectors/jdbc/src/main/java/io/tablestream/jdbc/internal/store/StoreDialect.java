package io.tablestream.jdbc.internal.store;

import io.tablestream.TableName;
import io.tablestream.internal.edit.Expression;
import io.tablestream.internal.edit.Fit;
import io.tablestream.internal.model.Column;
import io.tablestream.internal.model.Table;
import io.tablestream.internal.spi.Comparing;
import io.tablestream.jdbc.internal.Bulk;
import io.tablestream.jdbc.internal.Dialect;
import io.tablestream.jdbc.internal.Sql;
import io.tablestream.jdbc.internal.TargetColumn;
import io.tablestream.jdbc.internal.TargetTable;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What differs between databases in a user's statement. */
public interface StoreDialect {
  /** Returns what the database shares with a replication's target. */
  Dialect base();

  /** See {@link Store#defaultSchema}. */
  String defaultSchema(Sql sql) throws SQLException;

  /** Returns the tables and views outside the system's schemas. */
  List<TableName> tables(Sql sql) throws SQLException;

  /** Describes a table or a view. Its key, if it has one, tells all of its rows apart. */
  @Nullable Table describe(Sql sql, TableName name) throws SQLException;

  /** Returns those of them whose rows are another table's: views and partitions. */
  List<TableName> derivedTables(Sql sql) throws SQLException;

  Hashing hashing();

  /** See {@link Comparing#ties}. */
  default Comparing.Ties ties(Sql sql, TableName table) throws SQLException {
    TargetTable found = base().inspect(sql, table);
    return found == null
        ? new Comparing.Ties(Set.of(), false, List.of())
        : new Comparing.Ties(found.parents(), !found.children().isEmpty(), found.uniques());
  }

  /**
   * Returns the conditions that leave out the rows of other tables which inherit from this one.
   *
   * @param qualifier what goes before the name of a column
   */
  default List<String> ownRows(Sql sql, TableName table, String qualifier) throws SQLException {
    return List.of();
  }

  /** Returns whether a primary key's index finds the rows of many stretches of its first column. */
  default boolean seeksRanges() {
    return true;
  }

  /** Sets up the transaction of an edit. */
  void begin(Sql sql) throws SQLException;

  /** Gives the transaction of an edit another zone than UTC, by its IANA name. */
  void useZone(Sql sql, String zone) throws SQLException;

  /** Runs the last statements of an edit's transaction, which may commit it. */
  default void end(Sql sql) throws SQLException {}

  /** Returns what updates and deletes rows, if the standard statements do not. */
  default @Nullable Actor actor() {
    return null;
  }

  /** Returns the statements that create a temporary table. */
  default List<String> makeTemporary(String name, String definition) {
    return List.of("CREATE TEMPORARY TABLE " + name + " " + definition);
  }

  /** Returns the definition of an input's table, which has the column {@link Transaction#ROW}. */
  default String defineInput(String columns) {
    return "(" + columns + ")";
  }

  /**
   * Returns the statements that keep a SELECT's result, which has the column {@link
   * Transaction#ROW}, in a temporary table.
   *
   * @param locking empty, or what {@link #locking} has returned
   */
  default List<String> keep(String name, String select, String locking) {
    return makeTemporary(name, "AS " + select + " " + locking);
  }

  default String dropTemporary(String name) {
    return "DROP TABLE " + name;
  }

  /** Returns whether a statement may name a temporary table more than once. */
  default boolean reopensTemporaries() {
    return true;
  }

  /** Rewrites what the database would not understand, or would understand otherwise. */
  default Expression translate(Sql sql, Expression expression) throws SQLException {
    return expression;
  }

  /** See {@link Fit#mayBend}. */
  default boolean mayBend(Column from, Column to) {
    return Fit.mayBend(from, to);
  }

  /** See {@link Fit#bends}. */
  default boolean bends(Sql sql, Column from, Column to, String value) throws SQLException {
    return Fit.bends(from, to, value);
  }

  /** Sets up a table before its rows are updated or deleted. */
  default void beginChanging(Sql sql, Table table) throws SQLException {}

  /** Runs work on a statement, and ends it when the thread is interrupted. */
  default <T> T interruptibly(Statement statement, Running<T> work) throws SQLException {
    return work.run();
  }

  /** Work that may take long. */
  interface Running<T> {
    T run() throws SQLException;
  }

  /** Refuses a name that the database would change. */
  default void checkName(String name) {}

  /** Returns the type for a column that a user declares. */
  String declaredType(Column column);

  /**
   * Returns the type that keeps the values of an input's column, which may be another database's.
   */
  String derivedType(Sql sql, Column column) throws SQLException;

  /** Returns the column of a temporary table that takes the values of an input's column. */
  TargetColumn staged(Sql sql, Column column) throws SQLException;

  /** Adds rows to a temporary table, with a value for each of its columns. */
  Bulk bulk(Sql sql, String temporary, List<String> columns) throws SQLException;

  /** Returns a string literal. */
  default String literal(String text) {
    return "'" + text.replace("'", "''") + "'";
  }

  /** See {@link Expression.Converted}. */
  String convert(Sql sql, String value, @Nullable Column from, Column to) throws SQLException;

  /** Returns an expression for a value in the text form of {@link Values}. */
  String asText(String value, Column column);

  /**
   * Returns the end of a query that keeps others from changing the rows that it reads of a table.
   */
  default String locking(Sql sql, TableName table, String alias) throws SQLException {
    return "";
  }
}
