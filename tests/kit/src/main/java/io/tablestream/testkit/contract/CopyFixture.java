package io.tablestream.testkit.contract;

import static java.util.Objects.requireNonNull;

import io.tablestream.TableName;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** An empty target of one test, of any kind, and the tables that a reader finds in it. */
public interface CopyFixture extends AutoCloseable {
  String address();

  /** Makes tables by standard SQL, or whatever stands for them, before a replication does. */
  void prepare(String... statements);

  /**
   * Returns some columns of some tables as text. Throws {@link IllegalStateException} if a table is
   * not there.
   */
  Map<TableName, List<List<@Nullable String>>> read(Map<TableName, List<String>> columns);

  default List<List<@Nullable String>> read(TableName table, List<String> columns) {
    return requireNonNull(read(Map.of(table, columns)).get(table));
  }

  /**
   * Returns a table's rows in the order of its column {@code id}: some columns as texts that
   * PostgreSQL reads as their values, and then the id.
   */
  List<List<@Nullable String>> spelled(TableName table, Map<String, String> sourceTypes);

  /**
   * Returns whether a created table holds a value. The target's own tests show that it refuses the
   * others.
   */
  default boolean canHold(String sourceType, String value) {
    return true;
  }

  /** Returns the schema that gets the tables of a source's schema. */
  default String schemaFor(String sourceSchema) {
    return sourceSchema;
  }

  @Override
  void close();
}
