package io.tablestream.postgres.internal;

import io.tablestream.internal.model.Column;
import io.tablestream.internal.model.Kind;
import io.tablestream.jdbc.internal.Sql;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A column as PostgreSQL's catalog has it.
 *
 * @param base its type, with domains resolved
 * @param builtIn the name of that type if it is PostgreSQL's own, else empty
 * @param generated 's' if stored, 'v' if virtual, else empty
 * @param identity 'a' if always, 'd' if by default, else empty
 * @param collation its quoted name, if it is not the type's
 * @param labels each label of its enum, after that label's OID
 */
public record Attribute(
    long table,
    int number,
    String name,
    long typeOid,
    String type,
    String base,
    String builtIn,
    int modifier,
    boolean notNull,
    boolean hasDefault,
    String generated,
    @Nullable String expression,
    String identity,
    @Nullable String collation,
    boolean foldsValues,
    boolean portable,
    List<String> labels) {

  private static final int HEADER = 4;
  private static final int MICROSECONDS = 6;

  private static final String QUERY =
      """
      WITH RECURSIVE resolved AS (
        SELECT attrelid, attnum, atttypid AS base, atttypmod AS modifier FROM pg_attribute
        WHERE attrelid = ANY (?::bigint[]::oid[]) AND attnum > 0 AND NOT attisdropped
        UNION ALL
        SELECT r.attrelid, r.attnum, t.typbasetype, t.typtypmod
        FROM resolved r JOIN pg_type t ON t.oid = r.base AND t.typtype = 'd')
      SELECT a.attrelid, a.attnum, a.attname, a.atttypid, a.attnotnull, a.atthasdef, r.modifier,
        a.attgenerated::text AS generated, a.attidentity::text AS identity,
        format_type(a.atttypid, a.atttypmod) AS type, format_type(r.base, r.modifier) AS base,
        CASE WHEN b.typnamespace = 'pg_catalog'::regnamespace THEN b.typname ELSE '' END AS built_in,
        CASE WHEN a.attgenerated <> '' THEN (SELECT pg_get_expr(adbin, adrelid) FROM pg_attrdef
          WHERE adrelid = a.attrelid AND adnum = a.attnum) END AS expression,
        CASE WHEN a.attcollation <> b.typcollation THEN a.attcollation::regcollation::text END AS collation,
        coalesce((SELECT NOT collisdeterministic FROM pg_collation WHERE oid = a.attcollation), false) AS folds,
        a.atttypid = r.base AND (b.typtype = 'e' OR (e.typnamespace = 'pg_catalog'::regnamespace
          AND e.typtype IN ('b', 'r', 'm') AND e.typsend <> 0 AND e.typname !~ '^(reg|pg_)')) AS portable,
        CASE WHEN e.typtype = 'e' THEN ARRAY(SELECT oid || ' ' || enumlabel FROM pg_enum
          WHERE enumtypid = e.oid ORDER BY enumsortorder) END AS labels
      FROM resolved r
      JOIN pg_attribute a USING (attrelid, attnum)
      JOIN pg_type b ON b.oid = r.base AND b.typtype <> 'd'
      JOIN pg_type e ON e.oid = CASE WHEN b.typcategory = 'A' THEN b.typelem ELSE b.oid END
      ORDER BY a.attrelid, a.attnum
      """;

  /** Reads the columns of tables, by their OIDs. The search path must be empty. */
  public static Map<Long, List<Attribute>> read(Sql sql, Collection<Long> tables)
      throws SQLException {
    return sql
        .list(
            QUERY,
            row ->
                new Attribute(
                    row.getLong("attrelid"),
                    row.getInt("attnum"),
                    row.getString("attname"),
                    row.getLong("atttypid"),
                    row.getString("type"),
                    row.getString("base"),
                    row.getString("built_in"),
                    row.getInt("modifier"),
                    row.getBoolean("attnotnull"),
                    row.getBoolean("atthasdef"),
                    row.getString("generated"),
                    row.getString("expression"),
                    row.getString("identity"),
                    row.getString("collation"),
                    row.getBoolean("folds"),
                    row.getBoolean("portable"),
                    Sql.array(row, "labels")),
            oids(tables))
        .stream()
        .collect(Collectors.groupingBy(Attribute::table));
  }

  /** Returns OIDs as one value to bind. */
  public static Object oids(Collection<Long> oids) {
    return oids.stream().mapToLong(Long::longValue).toArray();
  }

  /** Returns it as a column, whose values the log may or may not hold. */
  public Column column(boolean logged) {
    return new Column(
        name,
        kind(),
        type,
        precision(),
        scale(),
        !notNull,
        expression,
        logged,
        portable,
        foldsValues);
  }

  /** Returns the labels of its enum, in their order. */
  public List<String> labelTexts() {
    return labels.stream().map(label -> label.substring(label.indexOf(' ') + 1)).toList();
  }

  public Kind kind() {
    return switch (builtIn) {
      case "bool" -> Kind.BOOLEAN;
      case "int2" -> Kind.SMALLINT;
      case "int4" -> Kind.INTEGER;
      case "int8" -> Kind.BIGINT;
      case "float4" -> Kind.REAL;
      case "float8" -> Kind.DOUBLE;
      case "numeric" -> Kind.DECIMAL;
      case "text", "varchar", "bpchar" -> Kind.TEXT;
      case "bytea" -> Kind.BYTES;
      case "date" -> Kind.DATE;
      case "time" -> Kind.TIME;
      case "timestamp" -> Kind.TIMESTAMP;
      case "timestamptz" -> Kind.TIMESTAMPTZ;
      case "uuid" -> Kind.UUID;
      case "json", "jsonb" -> Kind.JSON;
      default -> Kind.OTHER;
    };
  }

  /** See {@link Column#precision}. */
  public int precision() {
    return switch (kind()) {
      case DECIMAL -> modifier < 0 ? 0 : (modifier - HEADER) >> 16;
      case TEXT -> modifier < 0 ? 0 : modifier - HEADER;
      case TIME, TIMESTAMP, TIMESTAMPTZ -> modifier < 0 ? MICROSECONDS : modifier;
      default -> 0;
    };
  }

  public int scale() {
    // The scale is a signed number of 11 bits.
    return kind() == Kind.DECIMAL && modifier >= 0 ? (modifier - HEADER) << 21 >> 21 : 0;
  }
}
