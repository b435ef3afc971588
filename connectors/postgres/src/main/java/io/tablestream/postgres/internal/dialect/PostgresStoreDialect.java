package io.tablestream.postgres.internal.dialect;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tablestream.TableName;
import io.tablestream.internal.edit.Expression;
import io.tablestream.internal.model.Column;
import io.tablestream.internal.model.Columns;
import io.tablestream.internal.model.Kind;
import io.tablestream.internal.model.Table;
import io.tablestream.internal.support.Fatal;
import io.tablestream.jdbc.internal.Bulk;
import io.tablestream.jdbc.internal.Dialect;
import io.tablestream.jdbc.internal.Sql;
import io.tablestream.jdbc.internal.TargetColumn;
import io.tablestream.jdbc.internal.store.Hashing;
import io.tablestream.jdbc.internal.store.StoreDialect;
import io.tablestream.postgres.internal.Attribute;
import io.tablestream.postgres.internal.Server;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** PostgreSQL's part of a user's statement. */
final class PostgresStoreDialect implements StoreDialect {
  private static final String READABLE =
      "pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace AND c.relkind IN ('r', 'p', 'v', 'm', 'f')";

  private final Dialect base = new PostgresDialect();

  /** The types that say more than their kind. A domain has a schema before its name. */
  private static final Pattern BEYOND_KIND =
      Pattern.compile("jsonb|bpchar|character.*|(\"|\\w+\\.).*", Pattern.DOTALL);

  /** For one transaction, each type's name without its domains and limits. */
  private final Map<String, String> unlimited = new HashMap<>();

  @Override
  public Dialect base() {
    return base;
  }

  @Override
  public String defaultSchema(Sql sql) throws SQLException {
    return sql.text("SELECT coalesce(current_schema(), 'public')");
  }

  @Override
  public List<TableName> tables(Sql sql) throws SQLException {
    return sql.list(
        "SELECT nspname, relname FROM %s WHERE nspname !~ '^pg_' AND nspname <> 'information_schema'"
            .formatted(READABLE),
        row -> new TableName(row.getString(1), row.getString(2)));
  }

  @Override
  public @Nullable Table describe(Sql sql, TableName name) throws SQLException {
    List<Long> found =
        sql.list(
            "SELECT c.oid FROM %s WHERE nspname = ? AND relname = ?".formatted(READABLE),
            row -> row.getLong(1),
            name.schema(),
            name.table());
    if (found.isEmpty()) {
      return null;
    }
    List<Attribute> attributes = TargetCatalog.attributes(sql, found.get(0));
    List<Integer> numbers = attributes.stream().map(Attribute::number).toList();
    // The key of a table does not hold for the rows of its heirs.
    List<Map.Entry<Integer, Boolean>> key =
        sql.list(
            """
            SELECT part.number, k.condeferrable
            FROM pg_constraint k JOIN pg_class c ON c.oid = k.conrelid,
              unnest(k.conkey) WITH ORDINALITY AS part (number, place)
            WHERE k.contype = 'p' AND c.oid = ?::bigint::oid
              AND NOT (c.relkind = 'r' AND c.relhassubclass)
            ORDER BY part.place
            """,
            row -> Map.entry(numbers.indexOf(row.getInt(1)), row.getBoolean(2)),
            found.get(0));
    return new Table(
        name,
        attributes.stream().map(attribute -> attribute.column(true)).toList(),
        key.stream().map(Map.Entry::getKey).toList(),
        key.stream().anyMatch(Map.Entry::getValue),
        Server.PRODUCT,
        Server.version(sql),
        false);
  }

  @Override
  public List<TableName> derivedTables(Sql sql) throws SQLException {
    return sql.list(
        "SELECT nspname, relname FROM %s WHERE relispartition OR relkind NOT IN ('r', 'p')"
            .formatted(READABLE),
        row -> new TableName(row.getString(1), row.getString(2)));
  }

  @Override
  public Hashing hashing() {
    return new PostgresHashing();
  }

  @Override
  public List<String> ownRows(Sql sql, TableName table, String qualifier) throws SQLException {
    return sql.list(
        "SELECT oid FROM pg_class WHERE oid = to_regclass(?) AND relkind = 'r' AND relhassubclass",
        row -> "%stableoid = %s::oid".formatted(qualifier, row.getLong(1)),
        Sql.quote(table));
  }

  @Override
  public void begin(Sql sql) throws SQLException {
    unlimited.clear();
    sql.execute("SET LOCAL work_mem = '64MB'; SET LOCAL default_statistics_target = 10");
  }

  @Override
  public void useZone(Sql sql, String zone) throws SQLException {
    sql.text("SELECT set_config('TimeZone', ?, true)", zone);
  }

  @Override
  public void checkName(String name) {
    if (name.getBytes(UTF_8).length > TargetCatalog.LONGEST_NAME) {
      throw new Fatal(
          "The name %s is longer than the %s bytes that PostgreSQL keeps."
              .formatted(Sql.quote(name), TargetCatalog.LONGEST_NAME),
          "Choose a shorter one.");
    }
  }

  @Override
  public String declaredType(Column column) {
    return column.type();
  }

  /**
   * A column may be another database's, whose name for it means something else here or nothing.
   * PostgreSQL spells no type with a capital first, and a known kind says all but for a few types.
   */
  @Override
  public String derivedType(Sql sql, Column column) throws SQLException {
    if ((column.kind() == Kind.OTHER || BEYOND_KIND.matcher(column.type()).matches())
        && !Character.isUpperCase(column.type().charAt(0))
        && sql.is("SELECT to_regtype(?) IS NOT NULL", column.type())) {
      return column.type();
    }
    return Columns.of("", column.kind(), column.precision(), column.scale()).type();
  }

  @Override
  public TargetColumn staged(Sql sql, Column column) throws SQLException {
    String type =
        column.kind() == Kind.OTHER || column.kind() == Kind.JSON
            ? unlimited(sql, derivedType(sql, column))
            : Columns.of("", column.kind()).type();
    return TargetColumn.like(column, type, null);
  }

  @Override
  public Bulk bulk(Sql sql, String temporary, List<String> columns) throws SQLException {
    return new CopyBulk(sql, new TableName("pg_temp", temporary), columns, false);
  }

  @Override
  public String convert(Sql sql, String value, @Nullable Column from, Column to)
      throws SQLException {
    if (from == null) {
      // A computed text may be meant for such a column. Any other gets PostgreSQL's assignment.
      return Expression.Converted.isTextual(to) && to.kind() != Kind.TEXT
          ? "CAST(%s AS %s)".formatted(value, unlimited(sql, to.type()))
          : "(" + value + ")";
    }
    // The direct way from a double to a decimal keeps only 15 digits.
    boolean floating = from.kind() == Kind.REAL || from.kind() == Kind.DOUBLE;
    return Expression.Converted.isTextual(from)
            || to.kind() == Kind.JSON
            || (floating && to.kind() == Kind.DECIMAL)
        ? "CAST(CAST(%s AS text) AS %s)".formatted(value, unlimited(sql, to.type()))
        : value;
  }

  /** A CAST to a type with a limit would cut a value, where an assignment refuses it. */
  private String unlimited(Sql sql, String type) throws SQLException {
    String name = unlimited.get(type);
    if (name == null) {
      name = sql.text("SELECT format_type(?::regtype, -1)", TargetCatalog.baseType(sql, type));
      unlimited.put(type, name);
    }
    return name;
  }

  @Override
  public String asText(String value, Column column) {
    return "CASE WHEN num_nulls(" + value + ") = 0 THEN concat(" + value + ") END";
  }

  /** Only one who may update a table may lock its rows. */
  @Override
  public String locking(Sql sql, TableName table, String alias) throws SQLException {
    return sql.is("SELECT has_any_column_privilege(?, 'UPDATE')", Sql.quote(table))
        ? "FOR NO KEY UPDATE OF " + Sql.quote(alias)
        : "";
  }
}
