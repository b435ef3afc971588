package io.tablestream.mysql.internal.types;

import io.tablestream.TableName;
import io.tablestream.internal.model.Column;
import io.tablestream.internal.model.Kind;
import io.tablestream.internal.model.Table;
import io.tablestream.jdbc.internal.Sql;
import io.tablestream.mysql.internal.Server;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads tables' columns and keys from {@code information_schema}. */
public final class Catalog {
  private static final String COLUMNS =
      """
      SELECT table_name, column_name, data_type, column_type, character_set_name, collation_name,
        is_nullable = 'YES' AS nullable, character_maximum_length, numeric_precision,
        numeric_scale, datetime_precision
      FROM information_schema.columns WHERE table_schema = ? AND table_name IN (%s)
      ORDER BY ordinal_position
      """;

  private static final String KEYS =
      """
      SELECT table_name, column_name FROM information_schema.statistics
      WHERE table_schema = ? AND table_name IN (%s) AND index_name = 'PRIMARY'
      ORDER BY seq_in_index
      """;

  private static final Pattern CHARSET = Pattern.compile(" CHARACTER SET (\\w+) COLLATE (\\w+)$");
  private static final int UNSIGNED_BIGINT_DIGITS = 20;

  private Catalog() {}

  /** Returns those of the tables and views that exist. */
  public static Map<TableName, Table> read(Sql sql, Collection<TableName> names)
      throws SQLException {
    Map<TableName, Table> tables = new HashMap<>();
    for (String schema : names.stream().map(TableName::schema).distinct().toList()) {
      List<String> values = new ArrayList<>(List.of(schema));
      names.stream().filter(n -> n.schema().equals(schema)).forEach(n -> values.add(n.table()));
      Map<String, List<String>> keys = byTable(sql, KEYS, values, row -> row.getString(2));
      int version = Server.version(sql);
      byTable(sql, COLUMNS, values, Catalog::column)
          .forEach(
              (table, columns) -> {
                TableName name = new TableName(schema, table);
                List<String> order = columns.stream().map(Column::name).toList();
                List<Integer> key =
                    keys.getOrDefault(table, List.of()).stream().map(order::indexOf).toList();
                tables.put(
                    name, new Table(name, columns, key, false, Server.PRODUCT, version, false));
              });
    }
    return tables;
  }

  private static <T> Map<String, List<T>> byTable(
      Sql sql, String query, List<String> values, Sql.RowReader<T> reader) throws SQLException {
    String marks = String.join(", ", Collections.nCopies(values.size() - 1, "?"));
    Map<String, List<T>> found = new HashMap<>();
    sql.list(
        query.formatted(marks),
        row ->
            found
                .computeIfAbsent(row.getString(1), table -> new ArrayList<>())
                .add(reader.read(row)),
        values.toArray());
    return found;
  }

  private static Column column(ResultSet row) throws SQLException {
    String base = row.getString("data_type");
    String type = row.getString("column_type");
    String collation = row.getString("collation_name");
    int digits = row.getInt("numeric_precision");
    Kind kind = kind(base, type.contains(" unsigned"), digits);
    int precision =
        switch (kind) {
          case DECIMAL -> base.equals("decimal") ? digits : UNSIGNED_BIGINT_DIGITS;
          case TEXT -> base.endsWith("char") ? row.getInt("character_maximum_length") : 0;
          case TIME, TIMESTAMP, TIMESTAMPTZ -> row.getInt("datetime_precision");
          default -> 0;
        };
    if (collation != null) {
      type += " CHARACTER SET " + row.getString("character_set_name") + " COLLATE " + collation;
    }
    return new Column(
        row.getString("column_name"),
        kind,
        type,
        precision,
        base.equals("decimal") ? row.getInt("numeric_scale") : 0,
        row.getBoolean("nullable"),
        null,
        true,
        false,
        collation != null && !collation.equals("utf8mb4_0900_bin"));
  }

  /**
   * Returns the narrowest kind that holds every value of a type.
   *
   * @param bits the width of a BIT
   */
  public static Kind kind(String base, boolean unsigned, int bits) {
    return switch (base) {
      case "tinyint", "year" -> Kind.SMALLINT;
      case "smallint" -> unsigned ? Kind.INTEGER : Kind.SMALLINT;
      case "mediumint" -> Kind.INTEGER;
      case "int" -> unsigned ? Kind.BIGINT : Kind.INTEGER;
      case "bigint" -> unsigned ? Kind.DECIMAL : Kind.BIGINT;
      case "bit" -> bits == 1 ? Kind.BOOLEAN : bits < Long.SIZE ? Kind.BIGINT : Kind.DECIMAL;
      case "decimal" -> Kind.DECIMAL;
      case "float" -> Kind.REAL;
      case "double" -> Kind.DOUBLE;
      case "char", "varchar", "tinytext", "text", "mediumtext", "longtext", "enum", "set" ->
          Kind.TEXT;
      case "json" -> Kind.JSON;
      case "date" -> Kind.DATE;
      case "time" -> Kind.TIME;
      case "datetime" -> Kind.TIMESTAMP;
      case "timestamp" -> Kind.TIMESTAMPTZ;
      default -> Kind.BYTES; // Binary strings, and the geometry types.
    };
  }

  /** Returns the name of a column's type, without its length and attributes. */
  public static String base(Column column) {
    return column.type().split("[ (]", 2)[0];
  }

  /** Returns the character set of a column's text. */
  public static String charset(Column column) {
    Matcher found = CHARSET.matcher(column.type());
    return found.find() ? found.group(1) : "utf8mb4";
  }

  /** Returns an expression that takes bound bytes for a value of a text column. */
  public static String fromBytes(Column column) {
    Matcher found = CHARSET.matcher(column.type());
    return found.find()
        ? "CONVERT(? USING %s) COLLATE %s".formatted(found.group(1), found.group(2))
        : "?";
  }
}
