package io.tablestream.postgres.internal.source;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.tablestream.internal.spi.Findings;
import io.tablestream.internal.support.Fatal;
import io.tablestream.jdbc.internal.Sql;
import io.tablestream.postgres.internal.Attribute;
import io.tablestream.postgres.internal.Server;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A publication that someone else has made, and that the user has named. We never change it. It may
 * hold more than our tables, but must show all that happens to those.
 */
final class GivenPublication {
  private static final String ANY_PARTITION =
      "SELECT EXISTS (SELECT FROM pg_class WHERE oid = ANY (?::bigint[]::oid[]) AND relispartition)";

  private record Options(boolean allKinds, boolean viaRoot, boolean generated) {}

  private final Sql sql;
  private final String name;
  private final Collection<SourceTable> tables;

  private GivenPublication(Sql sql, String name, Collection<SourceTable> tables) {
    this.sql = sql;
    this.name = name;
    this.tables = tables;
  }

  /** Returns null if the user has named none. */
  static @Nullable GivenPublication of(Sql sql, Collection<SourceTable> tables)
      throws SQLException {
    String name = Server.givenPublication(sql);
    return name.isEmpty() ? null : new GivenPublication(sql, name, tables);
  }

  /** Returns the name of the publication that a slot is read through. */
  static String nameOr(Sql sql, String slot) throws SQLException {
    String name = Server.givenPublication(sql);
    return name.isEmpty() ? slot : name;
  }

  /** Returns that name as pgoutput's list of names. The driver puts it in quotes as it is. */
  static String asOption(Sql sql, String slot) throws SQLException {
    return Sql.quote(nameOr(sql, slot)).replace("'", "''");
  }

  void require() throws SQLException {
    Findings findings = new Findings();
    check(findings);
    Fatal.ifAny(findings.problems());
  }

  void check(Findings findings) throws SQLException {
    boolean logsGenerated = Server.version(sql) >= SourceCatalog.LOGS_GENERATED;
    boolean needsGenerated =
        logsGenerated
            && tables.stream()
                .flatMap(table -> table.attributes().stream())
                .anyMatch(attribute -> attribute.generated().equals("s"));
    List<Options> found =
        sql.list(
            "SELECT pubinsert AND pubupdate AND pubdelete AND pubtruncate, pubviaroot, %s FROM pg_publication WHERE pubname = ?"
                .formatted(logsGenerated ? "pubgencols = 's'" : "false"),
            row -> new Options(row.getBoolean(1), row.getBoolean(2), row.getBoolean(3)),
            name);
    if (found.isEmpty()) {
      findings.problem(
          "The source has no publication " + Sql.quote(name) + ".",
          "Check the name, whose letter case counts. Or have the tables' owner run:\nCREATE PUBLICATION %s%s%s;"
              .formatted(
                  Sql.quote(name),
                  tables.isEmpty() ? "" : " FOR TABLE " + list(lacking(Set.of())),
                  needsGenerated ? " WITH (publish_generated_columns = stored)" : ""));
      return;
    }
    Options options = found.get(0);
    if (!options.allKinds()) {
      refuse(
          findings,
          "omits inserts, updates, deletes or truncates",
          "SET (publish = 'insert, update, delete, truncate')");
    }
    if (needsGenerated && !options.generated()) {
      refuse(findings, "omits generated columns", "SET (publish_generated_columns = stored)");
    }
    Set<Long> shown = shown();
    if (options.viaRoot() && sql.is(ANY_PARTITION, Attribute.oids(leaves().keySet()))) {
      refuse(
          findings,
          "hides partitions behind their parent",
          "SET (publish_via_partition_root = false)");
    } else if (!shown.containsAll(leaves().keySet())) {
      List<SourceTable.Relation> lacking = lacking(shown);
      refuse(
          findings,
          "lacks " + lacking.stream().map(each -> each.name().toString()).collect(joining(", ")),
          "ADD TABLE " + list(lacking));
    }
    for (SourceTable.Relation leaf : filtered()) {
      String table = list(List.of(leaf));
      refuse(
          findings,
          "filters the rows or the columns of " + leaf.name(),
          "DROP TABLE %s;\nALTER PUBLICATION %s ADD TABLE %1$s".formatted(table, Sql.quote(name)));
    }
  }

  private void refuse(Findings findings, String fault, String alteration) {
    findings.problem(
        "The publication %s %s.".formatted(Sql.quote(name), fault),
        "Name another, or have its owner run this, which changes it for all its readers:\nALTER PUBLICATION %s %s;"
            .formatted(Sql.quote(name), alteration));
  }

  private Map<Long, SourceTable.Relation> leaves() {
    Map<Long, SourceTable.Relation> leaves = new LinkedHashMap<>();
    tables.forEach(table -> table.leaves().forEach(leaf -> leaves.put(leaf.oid(), leaf)));
    return leaves;
  }

  /** Returns the OIDs of the tables and partitions under whose names it gives changes. */
  private Set<Long> shown() throws SQLException {
    return new HashSet<>(
        sql.list(
            """
            SELECT c.oid FROM pg_publication_tables t JOIN pg_namespace n ON n.nspname = t.schemaname
            JOIN pg_class c ON c.relnamespace = n.oid AND c.relname = t.tablename WHERE t.pubname = ?
            """,
            row -> row.getLong(1),
            name));
  }

  /** Returns what to add so that all our tables are shown. */
  private List<SourceTable.Relation> lacking(Set<Long> shown) {
    List<SourceTable.Relation> lacking = new ArrayList<>();
    for (SourceTable table : tables) {
      if (!table.leaves().stream().allMatch(leaf -> shown.contains(leaf.oid()))) {
        table.toPublish().stream()
            .filter(each -> !shown.contains(each.oid()))
            .forEach(lacking::add);
      }
    }
    return lacking;
  }

  /** Even a list of all columns counts, since it would hide a later one. */
  private List<SourceTable.Relation> filtered() throws SQLException {
    Map<Long, SourceTable.Relation> leaves = leaves();
    return sql.list(
        """
        SELECT prrelid FROM pg_publication_rel r JOIN pg_publication p ON p.oid = r.prpubid
        WHERE p.pubname = ? AND prrelid = ANY (?::bigint[]::oid[])
          AND (prqual IS NOT NULL OR prattrs IS NOT NULL) ORDER BY 1
        """,
        row -> requireNonNull(leaves.get(row.getLong(1))),
        name,
        Attribute.oids(leaves.keySet()));
  }

  private static String list(List<SourceTable.Relation> relations) {
    return relations.stream().map(each -> "ONLY " + Sql.quote(each.name())).collect(joining(", "));
  }
}
