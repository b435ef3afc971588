package io.tablestream.postgres.internal.source;

import static java.util.stream.Collectors.joining;

import io.tablestream.TableName;
import io.tablestream.internal.support.Fatal;
import io.tablestream.internal.support.Retry;
import io.tablestream.internal.support.Wait;
import io.tablestream.jdbc.internal.Sql;
import io.tablestream.postgres.internal.Attribute;
import io.tablestream.postgres.internal.Server;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** {@code change_tracking}: whether a table and all its partitions have a full replica identity. */
final class OldRows {
  private OldRows() {}

  /** A partitioned table's own setting does nothing, but tells of one that has no partition yet. */
  static Set<TableName> tracked(Sql sql) throws SQLException {
    return Set.copyOf(
        sql.list(
            """
            SELECT n.nspname, c.relname FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
            WHERE CASE c.relkind WHEN 'r' THEN c.relreplident = 'f' WHEN 'p' THEN coalesce(
              (SELECT bool_and(leaf.relreplident = 'f') FROM pg_partition_tree(c.oid) t
               JOIN pg_class leaf ON leaf.oid = t.relid WHERE t.isleaf), c.relreplident = 'f') END
            """,
            row -> new TableName(row.getString(1), row.getString(2))));
  }

  static void set(Sql sql, SourceTable table, boolean full, Consumer<String> notices)
      throws SQLException {
    List<SourceTable.Relation> wrong =
        Stream.concat(Stream.of(table.root()), table.leaves().stream())
            .distinct()
            .filter(each -> each.fullIdentity() != full)
            .toList();
    if (wrong.isEmpty()) {
      return;
    }
    requireHarmless(sql, table, wrong, full);
    String statements =
        wrong.stream()
            .map(
                each ->
                    "ALTER TABLE ONLY %s REPLICA IDENTITY %s;"
                        .formatted(Sql.quote(each.name()), full ? "FULL" : "DEFAULT"))
            .collect(joining("\n"));
    for (Wait wait = new Wait(notices); !alter(sql, table, statements); ) {
      wait.pause("Waiting for the open transactions that use " + table.name() + " to end.");
      Retry.pause(Duration.ofMillis(500));
    }
  }

  /** The application's statements queue behind an ALTER that waits, so it waits only briefly. */
  private static boolean alter(Sql sql, SourceTable table, String statements) throws SQLException {
    try {
      return sql.transaction(
          inner -> {
            inner.execute(
                "SET LOCAL lock_timeout = '250ms'; SET TRANSACTION READ WRITE;" + statements);
            return true;
          });
    } catch (SQLException e) {
      if ("42501".equals(e.getSQLState())) {
        throw new Fatal(
            "The user %s does not own %s.".formatted(Server.user(sql), table.name()),
            "Have its owner run:\n" + statements,
            e);
      }
      if (!Set.of("55P03", "40P01").contains(String.valueOf(e.getSQLState()))) {
        throw e;
      }
      return false;
    }
  }

  /** Refuses a change after which the application's own updates would fail. */
  private static void requireHarmless(
      Sql sql, SourceTable table, List<SourceTable.Relation> changed, boolean full)
      throws SQLException {
    boolean keyless = table.root().primaryKey().isEmpty() || table.root().deferrable();
    boolean generated = table.attributes().stream().anyMatch(each -> !each.generated().isEmpty());
    String harmful =
        full
            ? "EXISTS (SELECT FROM pg_publication_rel r WHERE r.prpubid = p.oid AND r.prattrs IS NOT NULL AND r.prrelid IN (SELECT c.oid UNION SELECT pg_partition_ancestors(c.oid)))"
                + (generated && Server.version(sql) >= SourceCatalog.LOGS_GENERATED
                    ? " OR p.pubgencols <> 's'"
                    : "")
            : keyless + " OR t.rowfilter IS NOT NULL";
    List<String> publications =
        sql.texts(
            """
            SELECT DISTINCT p.pubname::text
            FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
            JOIN pg_publication_tables t ON t.schemaname = n.nspname AND t.tablename = c.relname
            JOIN pg_publication p ON p.pubname = t.pubname
            WHERE c.oid = ANY (?::bigint[]::oid[]) AND (p.pubupdate OR p.pubdelete) AND (%s) ORDER BY 1
            """
                .formatted(harmful),
            Attribute.oids(changed.stream().map(SourceTable.Relation::oid).toList()));
    if (!publications.isEmpty()) {
      throw new Fatal(
          "%s is in the publication %s, under which PostgreSQL would refuse its updates and deletes %s full old rows."
              .formatted(table.name(), String.join(", ", publications), full ? "with" : "without"),
          full
              ? "Have that publication hold all of the table's columns, or take the table out of it."
              : "Take the table out of that publication, or leave change_tracking on.");
    }
  }
}
