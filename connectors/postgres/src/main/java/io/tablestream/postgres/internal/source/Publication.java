package io.tablestream.postgres.internal.source;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.tablestream.TableName;
import io.tablestream.internal.spi.Findings;
import io.tablestream.jdbc.internal.Sql;
import io.tablestream.postgres.internal.Attribute;
import io.tablestream.postgres.internal.Server;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Our publication: a plain list of tables. Partitions are published under their own names, since
 * the log would otherwise hide a partition's TRUNCATE and its replica identity.
 */
final class Publication {
  private final Sql sql;
  private final String name;
  private final Map<Long, TableName> wanted = new LinkedHashMap<>();

  /** Stands in for ours if the user has named one, and is only checked. */
  private final @Nullable GivenPublication given;

  Publication(Sql sql, String name, Collection<SourceTable> tables) throws SQLException {
    this.given = GivenPublication.of(sql, tables);
    this.sql = sql;
    this.name = name;
    tables.forEach(table -> table.toPublish().forEach(each -> wanted.put(each.oid(), each.name())));
  }

  /**
   * Where we may not make the publication what it must be, gives the statements to someone who may.
   */
  void check(Findings findings) throws SQLException {
    if (given != null) {
      given.check(findings);
    } else {
      checkRights(statements(), findings);
    }
  }

  /**
   * Like {@link #check}, for {@link #add}. Other streams rely on it, so it is never mended in
   * silence.
   */
  void checkAdding(Findings findings) throws SQLException {
    if (given != null) {
      given.check(findings);
      return;
    }
    if (rightOptions().contains(false)) {
      findings.problem(
          "The publication "
              + name
              + " omits inserts, updates, deletes or truncates, or hides partitions.",
          "ALTER PUBLICATION %s SET (%s);".formatted(Sql.quote(name), options()));
    }
    List<Long> members = members();
    wanted.forEach(
        (oid, table) -> {
          if (members.contains(-oid)) {
            findings.problem(
                "The publication %s filters the rows or the columns of %s.".formatted(name, table),
                "ALTER PUBLICATION %s DROP TABLE %s;".formatted(Sql.quote(name), Sql.quote(table)));
          }
        });
    checkRights(additions(), findings);
  }

  /** Like {@link #check}, for tables that join others, which {@link #make} will be given too. */
  void checkJoining(Findings findings) throws SQLException {
    if (given != null) {
      given.check(findings);
    } else {
      checkRights(additions(), findings);
    }
  }

  private void checkRights(List<String> statements, Findings findings) throws SQLException {
    if (statements.isEmpty() || wanted.isEmpty()) {
      return;
    }
    boolean allowed =
        sql.is(
            """
            SELECT coalesce((SELECT pg_has_role(pubowner, 'USAGE') FROM pg_publication WHERE pubname = ?),
                has_database_privilege(current_database(), 'CREATE'))
              AND NOT EXISTS (SELECT FROM pg_class
                WHERE oid = ANY (?::bigint[]::oid[]) AND NOT pg_has_role(relowner, 'USAGE'))
            """,
            name,
            Attribute.oids(wanted.keySet()));
    if (!allowed) {
      findings.problem(
          "The user %s may not publish the source's tables: that takes owning them, and the right to create in the database."
              .formatted(Server.user(sql)),
          "Name a publication that has them with --publication, or have their owner run:\n"
              + String.join(";\n", statements)
              + ";");
    }
  }

  /** Makes the publication what it must be, and returns whether it had to change anything. */
  boolean make() throws SQLException {
    return given == null ? run(statements()) : requireGiven(given);
  }

  /** Like {@link #make}, but leaves the publication's other tables in it. */
  boolean add() throws SQLException {
    return given == null ? run(additions()) : requireGiven(given);
  }

  private static boolean requireGiven(GivenPublication given) throws SQLException {
    given.require();
    return false;
  }

  boolean exists() throws SQLException {
    return given != null || !rightOptions().isEmpty();
  }

  /** Takes all other tables out, if we may. */
  void dropOthers() throws SQLException {
    for (String table :
        sql.texts(
            """
            SELECT prrelid::regclass::text FROM pg_publication_rel r JOIN pg_publication p ON p.oid = r.prpubid
            WHERE p.pubname = ? AND pg_has_role(pubowner, 'USAGE') AND prrelid <> ALL (?::bigint[]::oid[])
            """,
            name,
            Attribute.oids(wanted.keySet()))) {
      sql.execute("ALTER PUBLICATION %s DROP TABLE ONLY %s".formatted(Sql.quote(name), table));
    }
  }

  private boolean run(List<String> statements) throws SQLException {
    for (String statement : statements) {
      sql.execute(statement);
    }
    return !statements.isEmpty();
  }

  private List<String> statements() throws SQLException {
    String list = list(wanted.keySet());
    List<Boolean> rightOptions = rightOptions();
    String publication = "PUBLICATION " + Sql.quote(name);
    if (rightOptions.isEmpty()) {
      return List.of(
          "CREATE %s%s WITH (%s)"
              .formatted(publication, list.isEmpty() ? "" : " FOR TABLE " + list, options()));
    }
    List<String> statements = new ArrayList<>();
    if (!rightOptions.get(0)) {
      statements.add("ALTER %s SET (%s)".formatted(publication, options()));
    }
    if (!Set.copyOf(members()).equals(wanted.keySet()) && !list.isEmpty()) {
      statements.add("ALTER %s SET TABLE %s".formatted(publication, list));
    }
    return statements;
  }

  private List<String> additions() throws SQLException {
    if (!exists()) {
      return statements();
    }
    Set<Long> missing = new LinkedHashSet<>(wanted.keySet());
    members().forEach(missing::remove);
    return missing.isEmpty()
        ? List.of()
        : List.of("ALTER PUBLICATION %s ADD TABLE %s".formatted(Sql.quote(name), list(missing)));
  }

  private String list(Set<Long> oids) {
    return oids.stream()
        .map(oid -> "ONLY " + Sql.quote(requireNonNull(wanted.get(oid))))
        .collect(joining(", "));
  }

  /** Version 18 refuses updates under a full identity unless generated columns are published. */
  private String options() throws SQLException {
    return "publish = 'insert, update, delete, truncate', publish_via_partition_root = false"
        + (logsGenerated() ? ", publish_generated_columns = stored" : "");
  }

  private boolean logsGenerated() throws SQLException {
    return Server.version(sql) >= SourceCatalog.LOGS_GENERATED;
  }

  /** Returns whether it has our options; nothing if it does not exist. */
  private List<Boolean> rightOptions() throws SQLException {
    return sql.list(
        "SELECT pubinsert AND pubupdate AND pubdelete AND pubtruncate AND NOT pubviaroot %s FROM pg_publication WHERE pubname = ?"
            .formatted(logsGenerated() ? "AND pubgencols = 's'" : ""),
        row -> row.getBoolean(1),
        name);
  }

  /** Returns the OIDs of its tables; negated for those whose rows or columns it filters. */
  private List<Long> members() throws SQLException {
    return sql.list(
        """
        SELECT CASE WHEN prqual IS NULL AND prattrs IS NULL THEN 1 ELSE -1 END * prrelid::bigint
        FROM pg_publication_rel r JOIN pg_publication p ON p.oid = r.prpubid WHERE p.pubname = ?
        """,
        row -> row.getLong(1),
        name);
  }

  /** One that the tables' owner has made is left to them. Without a slot it holds nothing back. */
  static boolean drop(Sql sql, String name, Consumer<String> notices) throws SQLException {
    List<Boolean> ours =
        sql.list(
            "SELECT pg_has_role(pubowner, 'USAGE') FROM pg_publication WHERE pubname = ?",
            row -> row.getBoolean(1),
            name);
    String statement = "DROP PUBLICATION " + Sql.quote(name);
    if (ours.contains(true)) {
      sql.execute(statement);
    } else if (!ours.isEmpty()) {
      notices.accept("The publication is another user's. Have its owner run: " + statement + ";");
    }
    return ours.contains(true);
  }
}
