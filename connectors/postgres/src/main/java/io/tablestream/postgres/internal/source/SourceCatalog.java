package io.tablestream.postgres.internal.source;

import io.tablestream.TableName;
import io.tablestream.internal.model.Column;
import io.tablestream.internal.model.Table;
import io.tablestream.internal.support.Names;
import io.tablestream.jdbc.internal.Sql;
import io.tablestream.postgres.internal.Attribute;
import io.tablestream.postgres.internal.Server;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Reads tables from the source's catalog. It locks none, but for a generated column's expression.
 */
final class SourceCatalog {
  /** The first version whose log can hold generated columns. */
  static final int LOGS_GENERATED = 18;

  /**
   * A partition's columns are made by the same command as its system columns. ATTACH PARTITION
   * updates every one of them, which is how {@code born} tells the two apart.
   */
  private static final String RELATIONS =
      """
      WITH RECURSIVE tree AS (
        SELECT c.oid AS root, c.oid, '' AS link, true AS born
        FROM unnest(?::text[], ?::text[]) AS wanted (schema, name)
        JOIN pg_namespace n ON n.nspname = wanted.schema::name
        JOIN pg_class c ON c.relnamespace = n.oid AND c.relname = wanted.name::name
        WHERE c.relkind IN ('r', 'p')
        UNION ALL
        SELECT t.root, c.oid, t.link || '/' || i.xmin, t.born AND EXISTS (
          SELECT FROM pg_attribute own JOIN pg_attribute system USING (attrelid)
          WHERE attrelid = c.oid AND own.attnum > 0 AND system.attnum = -1
            AND own.xmin = system.xmin AND own.cmin = system.cmin)
        FROM tree t JOIN pg_inherits i ON i.inhparent = t.oid AND NOT i.inhdetachpending
        JOIN pg_class c ON c.oid = i.inhrelid AND c.relispartition),
      keys AS NOT MATERIALIZED (
        SELECT indrelid, indisprimary, indisreplident, indimmediate, ARRAY(
          SELECT a.attname::text FROM unnest(indkey::int2[]) WITH ORDINALITY AS k (attnum, n)
          JOIN pg_attribute a ON a.attrelid = indrelid AND a.attnum = k.attnum
          WHERE k.n <= indnkeyatts ORDER BY k.n) AS columns
        FROM pg_index WHERE indisvalid)
      SELECT t.*, n.nspname, c.relname, c.relkind::text, c.relfilenode, c.reltoastrelid,
        c.relpersistence = 'p' AS logged, c.relreplident = 'f' AS full_identity,
        (SELECT columns FROM keys WHERE indrelid = c.oid AND indimmediate AND CASE c.relreplident
          WHEN 'd' THEN indisprimary WHEN 'i' THEN indisreplident END) AS identity,
        (SELECT columns FROM keys WHERE indrelid = c.oid AND indisprimary) AS primary_key,
        EXISTS (SELECT FROM pg_index WHERE indrelid = c.oid AND indisprimary AND NOT indimmediate) AS deferrable,
        coalesce((SELECT coalesce(k.oid, i.indexrelid) || ':' || x.relfilenode
          FROM pg_index i JOIN pg_class x ON x.oid = i.indexrelid
            LEFT JOIN pg_constraint k ON k.conrelid = c.oid AND k.conindid = x.oid AND k.contype IN ('p', 'u')
          WHERE i.indrelid = c.oid AND (i.indisprimary OR i.indisreplident)
          ORDER BY i.indisreplident DESC LIMIT 1), '') AS guard,
        a.*,
        coalesce((SELECT p.xmin || '/' || coalesce(
            (SELECT oid::text FROM pg_publication_rel WHERE prpubid = p.oid AND prrelid = c.oid),
            -- What is published with its schema can leave it, or be unlogged, for a time.
            CASE WHEN p.puballtables THEN 'all' ELSE (SELECT s.oid || '/' || d.xmin
              FROM pg_publication_namespace s LEFT JOIN pg_depend d ON d.objid = c.oid
                AND d.classid = 'pg_class'::regclass AND d.refclassid = 'pg_namespace'::regclass
              WHERE s.pnpubid = p.oid AND s.pnnspid = c.relnamespace) END
            || '#' || CASE c.reltoastrelid WHEN 0 THEN c.relfilenode ELSE c.reltoastrelid END)
          FROM pg_publication p WHERE p.pubname = ?::name), '') AS published
      FROM tree t JOIN pg_class c USING (oid) JOIN pg_namespace n ON n.oid = c.relnamespace,
        LATERAL (SELECT array_agg(xmin::text ORDER BY attnum) AS stamps,
            array_agg(attname ORDER BY attnum) FILTER (WHERE NOT attisdropped)::text AS names,
            array_agg(attname::text ORDER BY attnum) FILTER (WHERE atthasmissing) AS filled,
            array_agg(array_to_string(attmissingval, '') ORDER BY attnum) FILTER (WHERE atthasmissing) AS fills
          FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0) a
      ORDER BY t.root, t.oid
      """;

  private SourceCatalog() {}

  /** Reads those of the tables that exist, as of one moment, in a transaction of its own. */
  static Map<TableName, SourceTable> read(Sql outer, String slot, Collection<TableName> names)
      throws SQLException {
    return outer.transaction(
        sql -> {
          sql.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY");
          return readInTransaction(sql, slot, names);
        });
  }

  static Map<TableName, SourceTable> readInTransaction(
      Sql sql, String slot, Collection<TableName> names) throws SQLException {
    Map<Long, List<SourceTable.Relation>> trees =
        sql
            .list(
                RELATIONS,
                SourceCatalog::relation,
                names.stream().map(TableName::schema).toArray(String[]::new),
                names.stream().map(TableName::table).toArray(String[]::new),
                GivenPublication.nameOr(sql, slot))
            .stream()
            .collect(
                Collectors.groupingBy(
                    SourceTable.Relation::root, LinkedHashMap::new, Collectors.toList()));
    Map<Long, List<Attribute>> attributes = Attribute.read(sql, trees.keySet());
    int version = Server.version(sql);
    Map<TableName, SourceTable> tables = new LinkedHashMap<>();
    trees.forEach(
        (oid, tree) -> {
          SourceTable.Relation root =
              tree.stream().filter(each -> each.oid() == oid).findAny().orElseThrow();
          List<Attribute> columns = attributes.getOrDefault(oid, List.of());
          List<SourceTable.Relation> leaves =
              tree.stream().filter(each -> !each.kind().equals("p")).toList();
          tables.put(
              root.name(), new SourceTable(table(root, columns, version), columns, root, leaves));
        });
    return tables;
  }

  private static SourceTable.Relation relation(ResultSet row) throws SQLException {
    return new SourceTable.Relation(
        row.getLong("root"),
        row.getLong("oid"),
        new TableName(row.getString("nspname"), row.getString("relname")),
        row.getString("relkind"),
        row.getBoolean("logged"),
        row.getBoolean("full_identity"),
        Sql.array(row, "identity"),
        Sql.array(row, "primary_key"),
        row.getBoolean("deferrable"),
        row.getString("guard"),
        row.getLong("relfilenode"),
        row.getLong("reltoastrelid"),
        fields(row),
        row.getString("link"),
        row.getBoolean("born"),
        row.getString("published"));
  }

  private static SourceTable.Fields fields(ResultSet row) throws SQLException {
    List<String> filled = Sql.array(row, "filled");
    List<String> fills = Sql.array(row, "fills");
    Map<String, String> missing = new HashMap<>();
    for (int i = 0; i < filled.size(); i++) {
      missing.put(filled.get(i), fills.get(i));
    }
    return new SourceTable.Fields(
        Sql.array(row, "stamps"), Names.digest(String.valueOf(row.getString("names"))), missing);
  }

  /** The key is what the log holds of an old row; under a full identity, the primary key. */
  private static Table table(SourceTable.Relation root, List<Attribute> attributes, int version) {
    List<Column> columns =
        attributes.stream().map(attribute -> column(attribute, version)).toList();
    List<String> names = columns.stream().map(Column::name).toList();
    boolean byIdentity = !root.identity().isEmpty();
    List<Integer> key =
        (byIdentity ? root.identity() : root.primaryKey()).stream().map(names::indexOf).toList();
    if (key.stream().anyMatch(index -> columns.get(index).expression() != null)) {
      key = List.of(); // We cannot write a generated column, so the whole row must identify it.
    }
    boolean deferrable = !key.isEmpty() && !byIdentity && root.deferrable();
    return new Table(root.name(), columns, key, deferrable, Server.PRODUCT, version, false);
  }

  private static Column column(Attribute attribute, int version) {
    return attribute.column(
        attribute.generated().isEmpty()
            || (attribute.generated().equals("s") && version >= LOGS_GENERATED));
  }
}
