package io.tablestream.postgres.internal.dialect;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tablestream.TableName;
import io.tablestream.internal.model.Kind;
import io.tablestream.internal.spi.Findings;
import io.tablestream.jdbc.internal.Layout;
import io.tablestream.jdbc.internal.ProgressTables;
import io.tablestream.jdbc.internal.Sql;
import io.tablestream.jdbc.internal.TargetColumn;
import io.tablestream.jdbc.internal.TargetTable;
import io.tablestream.postgres.internal.Attribute;
import io.tablestream.postgres.internal.Server;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads what a target's catalog says of tables and rights. */
final class TargetCatalog {
  static final int LONGEST_NAME = 63;

  private record Related(boolean parent, TableName table) {}

  private TargetCatalog() {}

  static boolean hasSchema(Sql sql, String schema) throws SQLException {
    return sql.is("SELECT EXISTS (SELECT FROM pg_namespace WHERE nspname = ?)", schema);
  }

  /** Returns a type without the domains around it, whose constraints a stage must not have. */
  static String baseType(Sql sql, String type) throws SQLException {
    if (!type.contains(".")) {
      return type; // Only PostgreSQL's own types have no schema, and we meet none of its domains.
    }
    return sql.text(
        """
        WITH RECURSIVE resolved AS (
          SELECT to_regtype(?)::oid AS oid, ?::text AS name, 0 AS depth
          UNION ALL
          SELECT t.typbasetype, format_type(t.typbasetype, t.typtypmod), r.depth + 1
          FROM resolved r JOIN pg_type t ON t.oid = r.oid AND t.typtype = 'd')
        SELECT name FROM resolved ORDER BY depth DESC LIMIT 1
        """,
        type,
        type);
  }

  static @Nullable TargetTable inspect(Sql sql, TableName name) throws SQLException {
    List<Long> found =
        sql.list(
            """
            SELECT c.oid FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
            WHERE n.nspname = ? AND c.relname = ? AND c.relkind IN ('r', 'p')
            """,
            row -> row.getLong(1),
            name.schema(),
            name.table());
    if (found.isEmpty()) {
      return null;
    }
    long oid = found.get(0);
    List<Related> related =
        sql.list(
            """
            SELECT side.parent, n.nspname, c.relname
            FROM pg_constraint k,
              LATERAL (VALUES (true, k.conrelid, k.confrelid), (false, k.confrelid, k.conrelid))
                AS side (parent, own, other)
              JOIN pg_class c ON c.oid = side.other JOIN pg_namespace n ON n.oid = c.relnamespace
            WHERE k.contype = 'f' AND k.conparentid = 0 AND side.own = ?::bigint::oid
            """,
            row ->
                new Related(row.getBoolean(1), new TableName(row.getString(2), row.getString(3))),
            oid);
    return new TargetTable(
        name,
        columns(sql, oid),
        uniques(sql, oid),
        related.stream().filter(Related::parent).map(Related::table).collect(Collectors.toSet()),
        related.stream()
            .filter(each -> !each.parent())
            .map(Related::table)
            .collect(Collectors.toSet()),
        sql.is(
            """
            SELECT EXISTS (SELECT FROM pg_trigger
              WHERE tgrelid = ?::bigint::oid AND NOT tgisinternal AND tgenabled = 'O')
            """,
            oid),
        sql.is(
            "SELECT relkind = 'r' AND relhassubclass FROM pg_class WHERE oid = ?::bigint::oid",
            oid));
  }

  private static List<TargetColumn> columns(Sql sql, long oid) throws SQLException {
    return attributes(sql, oid).stream().map(TargetCatalog::column).toList();
  }

  /** Reads a table's columns, with their types' names in full. */
  static List<Attribute> attributes(Sql sql, long oid) throws SQLException {
    String path = sql.text("SHOW search_path");
    sql.execute("SET search_path = ''");
    List<Attribute> attributes = Attribute.read(sql, List.of(oid)).getOrDefault(oid, List.of());
    sql.texts("SELECT set_config('search_path', ?, false)", path);
    return attributes;
  }

  private static TargetColumn column(Attribute attribute) {
    // These two pad or rewrite what they are given, so they hold only values of their own type.
    boolean rewrites = Set.of("bpchar", "jsonb").contains(attribute.builtIn());
    return new TargetColumn(
        attribute.name(),
        rewrites ? Kind.OTHER : attribute.kind(),
        attribute.type(),
        attribute.base()
            + (attribute.collation() == null ? "" : " COLLATE " + attribute.collation()),
        attribute.precision(),
        attribute.scale(),
        attribute.expression(),
        attribute.notNull() && !attribute.hasDefault() && attribute.identity().isEmpty(),
        attribute.identity().equals("a"),
        attribute.foldsValues());
  }

  private static List<Set<String>> uniques(Sql sql, long oid) throws SQLException {
    return sql.list(
        """
        SELECT CASE WHEN i.indisunique AND i.indisvalid AND i.indpred IS NULL AND i.indexprs IS NULL
          THEN ARRAY(SELECT attname::text FROM pg_attribute WHERE attrelid = i.indrelid
            AND attnum = ANY ((i.indkey::int2[])[0:i.indnkeyatts - 1])) END AS columns
        FROM pg_index i WHERE i.indrelid = ?::bigint::oid AND (i.indisunique OR i.indisexclusion)
        """,
        row -> Set.copyOf(Sql.array(row, "columns")),
        oid);
  }

  /** Returns the foreign keys of a table that change its rows when their parents change. */
  static List<String> rewritingKeys(Sql sql, TableName name) throws SQLException {
    return sql.texts(
        """
        SELECT conname FROM pg_constraint k
          JOIN pg_class c ON c.oid = k.conrelid JOIN pg_namespace n ON n.oid = c.relnamespace
        WHERE n.nspname = ? AND c.relname = ? AND k.contype = 'f' AND k.conparentid = 0
          AND (k.confupdtype IN ('c', 'n', 'd') OR k.confdeltype IN ('n', 'd'))
        ORDER BY 1
        """,
        name.schema(),
        name.table());
  }

  static void checkRights(Sql sql, List<Layout> layouts, Findings findings) throws SQLException {
    if (sql.is("SELECT current_setting('transaction_read_only')::boolean")) {
      findings.problem(
          "The target database is read-only.",
          "Name the primary server, or turn default_transaction_read_only off.");
    }
    String user = Server.user(sql);
    if (!layouts.stream().allMatch(Layout::isCopy)
        && !sql.is("SELECT has_database_privilege(current_database(), 'TEMPORARY')")) {
      findings.problem(
          "The user %s may not make temporary tables in the target, which the strategy needs."
              .formatted(user),
          "GRANT TEMPORARY ON DATABASE %s TO %s;".formatted(Server.database(sql), user));
    }
    Map<String, Boolean> createsIn = new TreeMap<>(Map.of(ProgressTables.SCHEMA, true));
    for (Layout layout : layouts) {
      TableName name = layout.target().name();
      createsIn.merge(name.schema(), !layout.exists(), Boolean::logicalOr);
      if (layout.exists()) {
        checkTable(sql, name, user, findings);
      } else {
        checkNameIsFree(sql, name, findings);
      }
    }
    List<String> missing = new ArrayList<>();
    for (Map.Entry<String, Boolean> schema : createsIn.entrySet()) {
      String rights = schema.getValue() ? "USAGE, CREATE" : "USAGE";
      if (!hasSchema(sql, schema.getKey())) {
        missing.add(schema.getKey());
      } else if (!sql.is(
          "SELECT bool_and(has_schema_privilege(?, r)) FROM unnest(string_to_array(?, ', ')) r",
          schema.getKey(),
          rights)) {
        findings.problem(
            "The user %s lacks a right on the target's schema %s."
                .formatted(user, Sql.quote(schema.getKey())),
            "GRANT %s ON SCHEMA %s TO %s;".formatted(rights, Sql.quote(schema.getKey()), user));
      }
    }
    if (!missing.isEmpty()
        && !sql.is("SELECT has_database_privilege(current_database(), 'CREATE')")) {
      findings.problem(
          "The user %s may not create the schema %s in the target."
              .formatted(user, Sql.quoteAll(missing)),
          "GRANT CREATE ON DATABASE %s TO %s;".formatted(Server.database(sql), user));
    }
    for (String schema : missing) {
      if (schema.isEmpty()
          || schema.getBytes(UTF_8).length > LONGEST_NAME
          || schema.startsWith("pg_")) {
        findings.problem(
            "PostgreSQL cannot have a schema named " + Sql.quote(schema) + ".",
            "Give --target-schema a name of 1 to 63 bytes that does not start with pg_.");
      }
    }
  }

  private static void checkTable(Sql sql, TableName name, String user, Findings findings)
      throws SQLException {
    boolean allowed =
        sql.is(
            """
            SELECT bool_and(has_table_privilege(c.oid, r))
            FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace,
              unnest(ARRAY['SELECT', 'INSERT', 'UPDATE', 'DELETE']) r
            WHERE n.nspname = ? AND c.relname = ?
            """,
            name.schema(),
            name.table());
    if (!allowed) {
      findings.problem(
          "The user %s may not read and write the target table %s.".formatted(user, name),
          "GRANT SELECT, INSERT, UPDATE, DELETE ON %s TO %s;".formatted(Sql.quote(name), user));
    }
  }

  private static void checkNameIsFree(Sql sql, TableName name, Findings findings)
      throws SQLException {
    boolean taken =
        sql.is(
            """
            SELECT EXISTS (SELECT FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
              WHERE n.nspname = ? AND c.relname = ?)
            """,
            name.schema(),
            name.table());
    if (taken) {
      findings.problem(
          "The target has a view or other object named " + name + ", which is not a table.",
          "Rename it, or choose another --target-schema.");
    }
  }
}
