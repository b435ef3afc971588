package io.tablestream.jdbc.internal;

import static java.util.stream.Collectors.joining;

import io.tablestream.TableName;
import io.tablestream.internal.model.Column;
import io.tablestream.internal.model.Table;
import io.tablestream.internal.spi.Findings;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What differs between the SQL databases that we write to. */
public interface Dialect {
  /** See {@link Target#identity}. */
  String identity(Database database);

  /** See {@link Target#instance}. */
  String instance(Database database);

  /** Returns a table's name as statements need it. */
  String name(Sql sql, TableName table) throws SQLException;

  /** Returns the form in which two names that mean one object are equal. */
  default String fold(String name) {
    return name;
  }

  default TableName fold(TableName name) {
    return new TableName(fold(name.schema()), fold(name.table()));
  }

  /** Returns the names of a schema's tables. */
  List<String> tables(Sql sql, String schema) throws SQLException;

  /** Describes a table, or returns null if there is none. */
  @Nullable TargetTable inspect(Sql sql, TableName table) throws SQLException;

  /** Returns the column to create for a source column, or null if it cannot have values here. */
  @Nullable TargetColumn define(Sql sql, Table table, Column column) throws SQLException;

  /** Returns whether the column holds the source's values exactly. */
  default boolean holds(Table table, Column source, TargetColumn target) {
    return target.holds(source);
  }

  /** Returns whether {@link Bulk} takes this table's values in the source's binary form. */
  default boolean takesBinary(Sql sql, Layout layout) throws SQLException {
    return false;
  }

  /** Finds what else keeps these tables from being written: rights, or limits of the database. */
  void check(Sql sql, List<Layout> layouts, Findings findings) throws SQLException;

  /** Returns whether a commit can run without firing foreign keys and triggers. */
  boolean silencesKeys(Sql sql) throws SQLException;

  /** Returns how to get the right that {@link #silencesKeys} needs. */
  default String howToSilenceKeys(Sql sql) throws SQLException {
    return "Drop the foreign keys.";
  }

  default Mending mending() {
    return Mending.STANDARD;
  }

  /** Returns whether a statement that creates, drops or renames a table commits the transaction. */
  default boolean commitsAtDdl() {
    return false;
  }

  /**
   * Runs work that locks a replication's progress row. Where {@link #commitsAtDdl}, that lock does
   * not last, so another must keep all such work on the replication apart.
   */
  default <T> T exclusively(Sql sql, String replication, Sql.Work<T> work) throws SQLException {
    return work.run(sql);
  }

  /** Where {@link #commitsAtDdl}: renames all these tables or none, in one statement. */
  default void rename(Sql sql, Map<TableName, TableName> names) throws SQLException {
    throw new UnsupportedOperationException("A table is created in its transaction");
  }

  /** Sets up a writer's connection, on which losing the last writes in a crash may be harmless. */
  default void beginStaging(Sql sql, boolean durable) throws SQLException {}

  /** Sets up the transaction of a commit. */
  default void beginCommit(Sql sql) throws SQLException {}

  /** Sets up a target table before the commit's first change of it. */
  default void beginChanging(Sql sql, Layout layout) throws SQLException {}

  /** Makes the current transaction fail rather than wait long for a lock. */
  default void limitWaits(Sql sql, Duration most) throws SQLException {}

  /** Creates a schema unless it exists, in a transaction. */
  void createSchema(Sql sql, String schema) throws SQLException;

  /** Creates a table of progress or of markers, unless it exists. */
  default void createOwn(Sql sql, String name, String columns) throws SQLException {
    sql.execute("CREATE TABLE IF NOT EXISTS %s (%s)".formatted(name, columns));
  }

  /** Returns the type of our own texts, which may have any length unless they are part of a key. */
  default String textType(boolean inKey) {
    return "text";
  }

  /** Creates a table's stage. */
  default void createStage(Sql sql, Layout layout, String name, String columns, boolean durable)
      throws SQLException {
    createHidden(sql, name, columns, durable);
  }

  /** Creates a stage or a load table, which need outlive a crash only if it is durable. */
  default void createHidden(Sql sql, String name, String columns, boolean durable)
      throws SQLException {
    sql.execute("CREATE TABLE %s (%s)".formatted(name, columns));
  }

  /** Creates a table of ours that has no key, and whose rows last. */
  default void createKept(Sql sql, String name, String columns) throws SQLException {
    createHidden(sql, name, columns, true);
  }

  /** Creates a planned table with its key, and runs the step that fills it. */
  void create(Sql sql, Layout layout, Sql.Step fill) throws SQLException;

  /** Runs the step that puts a load of so many rows into a table that was there before. */
  default void fill(Sql sql, Layout layout, long rows, Sql.Step insert) throws SQLException {
    insert.run(sql);
  }

  /** Adds values of a source table to its stage or its load table. */
  Bulk bulk(Sql sql, TableName into, List<String> columns, Table source) throws SQLException;

  /** Returns what the strategies need. */
  Spelling spelling();

  /** Returns what schema changes need. */
  Altering altering();

  default Applying applying() {
    return Applying.STANDARD;
  }

  /** Returns an INSERT that does nothing if the key is taken, from what follows its INTO. */
  default String insertUnlessTaken(String into) {
    return "INSERT INTO " + into + " ON CONFLICT DO NOTHING";
  }

  /**
   * Returns an UPDATE of a table's rows that meet a condition on them and on other tables. The
   * condition may hold a {@code ?}, whose value is bound only once.
   */
  default String updateFrom(
      String table,
      String alias,
      Map<String, String> assignments,
      String others,
      String condition) {
    return "UPDATE %s AS %s SET %s FROM %s WHERE %s"
        .formatted(
            table,
            alias,
            assignments.entrySet().stream()
                .map(each -> each.getKey() + " = " + each.getValue())
                .collect(joining(", ")),
            others,
            condition);
  }

  /**
   * Returns assignments to the table {@code t} with those that keep the database from changing the
   * source's other columns by itself.
   */
  default Map<String, String> onlyThese(Layout layout, Map<String, String> assignments) {
    return assignments;
  }

  /** Like {@link #updateFrom}, for a DELETE from the table {@code t}. */
  default String deleteUsing(String table, String others, String condition) {
    return "DELETE FROM %s AS t USING %s WHERE %s".formatted(table, others, condition);
  }

  /** Returns a value as text, for a message. */
  default String show(String value) {
    return "CAST(" + value + " AS text)";
  }

  /** Lets the planner know what a stage holds now. */
  default void analyze(Sql sql, String stage) throws SQLException {}

  /**
   * Runs a statement that finds the target's row for each of a stage's, which come in key order.
   */
  default void joinByKey(Sql sql, String statement) throws SQLException {
    sql.execute(statement);
  }

  /** Runs joins that no index serves, and for which a misjudged nested loop would take hours. */
  default void joinByHash(Sql sql, Sql.Step step) throws SQLException {
    step.run(sql);
  }

  /** Frees the space of a stage's applied rows, outside any transaction, without waiting. */
  default void tidy(Sql sql, String stage) throws SQLException {}

  /** Returns the hidden columns that tell equal rows of a table apart, if it has any. */
  List<String> rowId();

  /** Returns a text expression that is equal for two rows only if all these values are the same. */
  String image(List<String> values);

  /** Returns what follows an INSERT's column list so that identity columns take our values. */
  default String overriding() {
    return "";
  }
}
