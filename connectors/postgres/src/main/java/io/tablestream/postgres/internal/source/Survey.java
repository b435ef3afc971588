package io.tablestream.postgres.internal.source;

import static java.util.Objects.requireNonNull;

import io.tablestream.TableName;
import io.tablestream.internal.model.Selection;
import io.tablestream.internal.model.Table;
import io.tablestream.internal.model.TablePattern;
import io.tablestream.internal.spi.Findings;
import io.tablestream.internal.spi.Remedy;
import io.tablestream.internal.support.Fatal;
import io.tablestream.jdbc.internal.ProgressTables;
import io.tablestream.jdbc.internal.Sql;
import io.tablestream.postgres.internal.Attribute;
import io.tablestream.postgres.internal.Server;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;

/** Finds the selected tables, and all that keeps them from being replicated. It changes nothing. */
final class Survey {
  private static final String CANDIDATES =
      """
      SELECT n.nspname, c.relname, c.oid,
        ARRAY(SELECT relid::oid FROM pg_partition_ancestors(c.oid) WHERE relid <> c.oid) AS ancestors
      FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
      WHERE c.relkind IN ('r', 'p') AND n.nspname !~ '^pg_' AND n.nspname NOT IN ('information_schema', ?)
      ORDER BY 1, 2
      """;

  private static final String AWAITS_US =
      """
      SELECT regexp_split_to_array(lower(current_setting('synchronous_standby_names')), '[\\s,()"]+')
        && ARRAY['*', nullif(lower(current_setting('application_name')), '')]
      """;

  static final String MORE_SLOTS =
      "Drop one that is not needed with pg_drop_replication_slot, or raise max_replication_slots and restart the server.";

  private record Candidate(TableName name, String oid, List<String> ancestors) {}

  private final Sql sql;
  private final String slot;
  private final Findings findings;

  Survey(Sql sql, String slot, Findings findings) {
    this.sql = sql;
    this.slot = slot;
    this.findings = findings;
  }

  List<Table> make(Selection selection) throws SQLException {
    checkServer();
    List<SourceTable> tables = check(select(selection));
    new Publication(sql, slot, tables).check(findings);
    return tables.stream().map(SourceTable::table).toList();
  }

  /** Looks at tables that are to join the publication's others. */
  List<Table> makeAdded(List<TableName> names) throws SQLException {
    List<SourceTable> tables = check(names);
    // Nobody is told to publish a table whose updates would then fail.
    if (findings.problems().isEmpty()) {
      new Publication(sql, slot, tables).checkJoining(findings);
    }
    return tables.stream().map(SourceTable::table).toList();
  }

  private List<SourceTable> check(List<TableName> names) throws SQLException {
    Map<TableName, SourceTable> found = SourceCatalog.read(sql, slot, names);
    List<SourceTable> tables = names.stream().map(found::get).filter(Objects::nonNull).toList();
    checkIdentities(tables);
    for (TableName name : checkLeaves(tables)) {
      findings.notice(
          "Other tables inherit from " + name + ". Only its own rows are copied under its name.");
    }
    return tables;
  }

  /** Finds what keeps the slot from following one more table, for a stream. */
  void checkForStream(SourceTable table) throws SQLException {
    Findings general = new Findings();
    Survey survey = new Survey(sql, slot, general);
    survey.checkServer();
    if (general.problems().isEmpty()
        && !sql.is("SELECT EXISTS (SELECT FROM pg_replication_slots WHERE slot_name = ?)", slot)) {
      survey.checkSlots(2, "a stream's replication slot and the copy of it that a statement reads");
    }
    survey.checkIdentities(List.of(table));
    for (TableName name : survey.checkLeaves(List.of(table))) {
      findings.problem(
          "Other tables inherit from "
              + name
              + ", and the log does not show their rows as its own.",
          "Create a stream on each of those, or use partitions instead.");
    }
    // A stream has one table, so leaving it out is no remedy.
    general
        .problems()
        .forEach(
            each ->
                findings.problem(
                    each.cause(),
                    each.remedy().replaceFirst("(?i)(\\n|, )or [^\\n]*--exclude-tables.*", "")));
    for (String parent :
        sql.texts(
            "SELECT pg_partition_root(oid)::text FROM pg_class WHERE oid = ?::bigint::oid AND relispartition",
            table.root().oid())) {
      findings.problem(
          table.name() + " is a partition, and is read under its parent's name.",
          "Name " + parent + " instead.");
    }
    new Publication(sql, slot, List.of(table)).checkAdding(findings);
  }

  private void checkServer() throws SQLException {
    String restart = " Then restart the server.";
    String level = sql.text("SHOW wal_level");
    if (!level.equals("logical")) {
      findings.problem(
          "The source server has wal_level = " + level + ", so its log does not hold rows.",
          "ALTER SYSTEM SET wal_level = logical;" + restart);
    }
    if (sql.is("SELECT pg_is_in_recovery()")) {
      throw new Fatal("The source server is a standby.", "Name the primary server.");
    }
    if (sql.is("SELECT current_setting('max_wal_senders')::int = 0")) {
      findings.problem(
          "The source server has max_wal_senders = 0.",
          "ALTER SYSTEM SET max_wal_senders = 10;" + restart);
    }
    checkSlots(1, "a replication slot");
    if (sql.is("SELECT current_setting('max_slot_wal_keep_size') = '-1'")) {
      findings.warning(
          "Nothing limits the WAL that a slot holds, so a job that stays stopped can fill the source's disk.",
          "Set a limit that the disk has room for. A replication that falls further behind needs a reload.\n"
              + "ALTER SYSTEM SET max_slot_wal_keep_size = '50GB'; SELECT pg_reload_conf();");
    }
    if (sql.is(AWAITS_US)) {
      findings.warning(
          "The source's synchronous_standby_names matches TableStream, whose word can then stand in for a standby's, and acknowledge a commit that no standby has.",
          "List the standbys there by their names, with no star.");
    }
    // Amazon RDS gives the right through a role.
    if (!sql.is(
        """
        SELECT bool_or(CASE WHEN rolname = current_user THEN rolsuper OR rolreplication
          ELSE pg_has_role(oid, 'USAGE') END)
        FROM pg_roles WHERE rolname IN (current_user, 'rds_replication')
        """)) {
      findings.problem(
          "The user " + Server.user(sql) + " may not read the source's log.",
          "ALTER ROLE " + Server.user(sql) + " REPLICATION;");
    }
  }

  /** Slots whose names start with ours are our own, or left by an attempt that is ending. */
  void checkSlots(int needed, String what) throws SQLException {
    if (sql.is(
        """
        SELECT count(*) + ? > current_setting('max_replication_slots')::int
        FROM pg_replication_slots WHERE NOT starts_with(slot_name, ?)
          AND NOT (temporary AND starts_with(slot_name, 'tablestream_'))
        """,
        needed,
        slot)) {
      findings.problem("The source server has no room for " + what + ".", MORE_SLOTS);
    }
  }

  /** A partition is copied under its parent's name if the parent is selected too. */
  List<TableName> select(Selection selection) throws SQLException {
    Map<TableName, Candidate> all = new LinkedHashMap<>();
    sql.list(
            CANDIDATES,
            row ->
                new Candidate(
                    new TableName(row.getString(1), row.getString(2)),
                    row.getString(3),
                    Sql.array(row, "ancestors")),
            ProgressTables.SCHEMA)
        .forEach(candidate -> all.put(candidate.name(), candidate));
    Set<TableName> included = new HashSet<>();
    for (TablePattern pattern : selection.included()) {
      List<TableName> found = pattern.find(all.keySet(), PostgresSource.DEFAULT_SCHEMA);
      if (found.isEmpty()) {
        findings.problem(
            "The source has no table " + pattern + ".",
            "Check the name, or create the table. Views are not replicated. Write a name in double quotes if it holds a dot or a comma.");
      }
      included.addAll(found);
    }
    Set<String> oids =
        all.values().stream()
            .filter(each -> included.contains(each.name()))
            .map(Candidate::oid)
            .collect(Collectors.toSet());
    all.values()
        .removeIf(
            each ->
                !included.contains(each.name()) || !Collections.disjoint(each.ancestors(), oids));
    Set<TableName> selected = new LinkedHashSet<>(all.keySet());
    for (TablePattern pattern : selection.excluded()) {
      List<TableName> found = pattern.find(all.keySet(), PostgresSource.DEFAULT_SCHEMA);
      if (found.isEmpty()) {
        findings.notice(
            "--exclude-tables names "
                + pattern
                + ", which is not among the tables, or is a partition of one.");
      }
      found.forEach(selected::remove);
    }
    if (selected.isEmpty() && !included.isEmpty()) {
      findings.problem("--exclude-tables leaves no table to replicate.", "Exclude fewer.");
    }
    return List.copyOf(selected);
  }

  /** Publishing a table without an identity would make the application's own updates fail. */
  private void checkIdentities(List<SourceTable> tables) {
    List<String> names = new ArrayList<>();
    StringBuilder statements = new StringBuilder();
    for (SourceTable table : tables) {
      List<SourceTable.Relation> lacking =
          table.leaves().stream().filter(leaf -> !table.isIdentified(leaf)).toList();
      if (!lacking.isEmpty()) {
        names.add(table.name().toString());
        lacking.forEach(
            leaf ->
                statements.append(
                    "ALTER TABLE %s REPLICA IDENTITY FULL;\n".formatted(Sql.quote(leaf.name()))));
      }
      boolean virtual =
          table.attributes().stream().anyMatch(attribute -> attribute.generated().equals("v"));
      if (virtual && table.leaves().stream().anyMatch(SourceTable.Relation::fullIdentity)) {
        findings.problem(
            table.name()
                + " has a virtual generated column and REPLICA IDENTITY FULL. PostgreSQL refuses updates of such a table once it is published.",
            "Give it a primary key and REPLICA IDENTITY DEFAULT. "
                + Remedy.OR_LEAVE_OUT.say(findings.caller(), table.name()));
      }
    }
    if (!names.isEmpty()) {
      findings.problem(
          "The log would not say which row an update or a delete means in %s: there is no primary key that it can use, and no replica identity."
              .formatted(String.join(", ", names)),
          statements + Remedy.OR_LEAVE_OUT.say(findings.caller(), String.join(",", names)));
    }
  }

  /** Returns the tables that others inherit from. */
  private List<TableName> checkLeaves(List<SourceTable> tables) throws SQLException {
    String user = Server.user(sql);
    Map<Long, SourceTable.Relation> leaves = new LinkedHashMap<>();
    tables.forEach(table -> table.leaves().forEach(leaf -> leaves.put(leaf.oid(), leaf)));
    for (SourceTable.Relation leaf : leaves.values()) {
      if (!leaf.logged() || !leaf.kind().equals("r")) {
        findings.problem(
            leaf.name() + " is unlogged or foreign, so the log does not hold its changes.",
            "ALTER TABLE "
                + Sql.quote(leaf.name())
                + " SET LOGGED;\n"
                + Remedy.OR_LEAVE_OUT.say(findings.caller(), leaf.name()));
      }
    }
    for (TableName name : where("NOT has_table_privilege(oid, 'SELECT')", leaves)) {
      findings.problem(
          "The user %s may not read the source table %s.".formatted(user, name),
          "GRANT SELECT ON %s TO %s;".formatted(Sql.quote(name), user));
    }
    where("NOT has_schema_privilege(relnamespace, 'USAGE')", leaves).stream()
        .map(name -> Sql.quote(name.schema()))
        .distinct()
        .forEach(
            schema ->
                findings.problem(
                    "The user %s may not use the source's schema %s.".formatted(user, schema),
                    "GRANT USAGE ON SCHEMA %s TO %s;".formatted(schema, user)));
    for (TableName name : where("row_security_active(oid)", leaves)) {
      findings.problem(
          "Row security hides rows of %s from the user %s.".formatted(name, user),
          "ALTER ROLE " + user + " BYPASSRLS;");
    }
    return where("EXISTS (SELECT FROM pg_inherits WHERE inhparent = oid)", leaves);
  }

  private List<TableName> where(String condition, Map<Long, SourceTable.Relation> leaves)
      throws SQLException {
    return sql.list(
        "SELECT oid FROM pg_class WHERE oid = ANY (?::bigint[]::oid[]) AND %s ORDER BY relname"
            .formatted(condition),
        row -> requireNonNull(leaves.get(row.getLong(1))).name(),
        Attribute.oids(leaves.keySet()));
  }
}
