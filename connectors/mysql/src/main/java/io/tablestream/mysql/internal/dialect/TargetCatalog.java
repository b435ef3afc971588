package io.tablestream.mysql.internal.dialect;

import static java.util.Objects.requireNonNull;

import io.tablestream.TableName;
import io.tablestream.jdbc.internal.Sql;
import io.tablestream.jdbc.internal.TargetColumn;
import io.tablestream.jdbc.internal.TargetTable;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads what a target's catalog says of a table. */
public final class TargetCatalog {
  private static final int LONGEST_NAME = 64;
  private static final String OF_TABLE = "table_schema = ? AND table_name = ?";

  private record Part(String index, @Nullable String column, boolean isPrefix) {}

  private TargetCatalog() {}

  /** Returns whether MySQL can give a database, a table or a column this name. */
  public static boolean isName(String name) {
    return !name.isEmpty()
        && name.length() <= LONGEST_NAME
        && !name.endsWith(" ")
        && name.chars().noneMatch(letter -> letter == 0 || Character.isSurrogate((char) letter));
  }

  /** Returns a table's storage engine, an empty text for a view, or null if there is neither. */
  public static @Nullable String engine(Sql sql, TableName name) throws SQLException {
    if (!isName(name.schema()) || !isName(name.table())) {
      return null;
    }
    List<String> found =
        sql.texts(
            "SELECT coalesce(engine, '') FROM information_schema.tables WHERE " + OF_TABLE,
            name.schema(),
            name.table());
    return found.isEmpty() ? null : found.get(0);
  }

  static boolean hasDatabase(Sql sql, String name) throws SQLException {
    return isName(name)
        && sql.is(
            "SELECT EXISTS (SELECT 1 FROM information_schema.schemata WHERE schema_name = ?)",
            name);
  }

  /**
   * Describes a table. Its foreign keys are left out, since a commit does not check them.
   *
   * @param stored its name in MySQL
   */
  static @Nullable TargetTable inspect(Sql sql, TableName name, TableName stored)
      throws SQLException {
    List<TargetColumn> columns =
        Objects.requireNonNullElse(engine(sql, stored), "").isEmpty()
            ? List.of()
            : columns(sql, stored);
    if (columns.isEmpty()) {
      return null;
    }
    List<Set<String>> uniques = name.equals(stored) ? uniques(sql, stored) : List.of();
    return new TargetTable(name, columns, uniques, Set.of(), Set.of(), false, false);
  }

  private static List<TargetColumn> columns(Sql sql, TableName name) throws SQLException {
    return sql
        .list(
            """
            SELECT column_name, column_type, character_set_name, collation_name, generation_expression,
              is_nullable = 'NO' AND column_default IS NULL AND generation_expression = ''
                AND extra NOT LIKE '%auto_increment%'
            FROM information_schema.columns WHERE table_schema = ? AND table_name = ?
            ORDER BY ordinal_position
            """,
            row ->
                MySqlTypes.describe(
                    row.getString(1),
                    row.getString(2)
                        + (row.getString(3) == null
                            ? ""
                            : " CHARACTER SET "
                                + row.getString(3)
                                + " COLLATE "
                                + row.getString(4)),
                    row.getString(5).isEmpty() ? null : row.getString(5),
                    row.getBoolean(6)),
            name.schema(),
            name.table())
        .stream()
        .filter(column -> !column.name().equals(MySqlDialect.NUMBER))
        .toList();
  }

  /** A key on the start of a column counts twice: as one on that column, and as a stricter one. */
  private static List<Set<String>> uniques(Sql sql, TableName name) throws SQLException {
    Map<String, List<Part>> indexes =
        sql
            .list(
                "SELECT index_name, column_name, sub_part IS NOT NULL FROM information_schema.statistics WHERE non_unique = 0 AND "
                    + OF_TABLE,
                row -> new Part(row.getString(1), row.getString(2), row.getBoolean(3)),
                name.schema(),
                name.table())
            .stream()
            .collect(Collectors.groupingBy(Part::index));
    List<Set<String>> uniques = new ArrayList<>();
    for (List<Part> parts : indexes.values()) {
      if (parts.stream().allMatch(part -> part.column() != null)) {
        uniques.add(
            parts.stream().map(part -> requireNonNull(part.column())).collect(Collectors.toSet()));
      }
      if (parts.stream().anyMatch(part -> part.column() == null || part.isPrefix())) {
        uniques.add(Set.of());
      }
    }
    return uniques;
  }

  /** Returns the columns that MySQL computes. */
  public static Set<String> generated(Sql sql, TableName name) throws SQLException {
    return Set.copyOf(
        sql.texts(
            "SELECT column_name FROM information_schema.columns WHERE generation_expression <> '' AND "
                + OF_TABLE,
            name.schema(),
            name.table()));
  }

  static boolean hasTriggers(Sql sql, TableName name) throws SQLException {
    return sql.is(
        "SELECT EXISTS (SELECT 1 FROM information_schema.triggers WHERE event_object_schema = ? AND event_object_table = ?)",
        name.schema(),
        name.table());
  }
}
