package io.tablestream.mysql.internal.dialect;

import io.tablestream.TableName;
import io.tablestream.internal.model.Column;
import io.tablestream.internal.spi.Findings;
import io.tablestream.internal.spi.Remedy;
import io.tablestream.jdbc.internal.Layout;
import io.tablestream.jdbc.internal.Sql;
import io.tablestream.jdbc.internal.TargetColumn;
import io.tablestream.mysql.internal.Server;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the settings, rights and limits of MySQL that keep tables from being written. */
final class TargetCheck {
  private static final List<String> TO_WRITE = List.of("SELECT", "INSERT", "UPDATE", "DELETE");
  private static final List<String> TO_CREATE =
      List.of("SELECT", "INSERT", "UPDATE", "DELETE", "CREATE");
  private static final List<String> TO_STAGE =
      List.of(
          "SELECT",
          "INSERT",
          "UPDATE",
          "DELETE",
          "CREATE",
          "DROP",
          "ALTER",
          "INDEX",
          "CREATE TEMPORARY TABLES");

  private final Sql sql;
  private final String database;
  private final Findings findings;
  private final Grants grants;

  TargetCheck(Sql sql, String database, Findings findings) throws SQLException {
    this.sql = sql;
    this.database = database;
    this.findings = findings;
    this.grants = new Grants(sql);
  }

  void check(List<Layout> layouts) throws SQLException {
    if (sql.is("SELECT @@read_only OR @@transaction_read_only")) {
      findings.problem(
          "The target server is read-only.",
          "Name the primary server, or: SET PERSIST read_only = OFF;");
    }
    if (sql.is("SELECT @@log_bin AND @@binlog_format = 'STATEMENT'")) {
      findings.problem(
          "The target server logs statements, which rules out READ COMMITTED.",
          "SET PERSIST binlog_format = ROW;");
    }
    requireRights(TO_STAGE, database, null);
    Set<String> createsIn = new TreeSet<>();
    for (Layout layout : layouts) {
      TableName name = layout.target().name();
      checkNames(layout);
      if (!layout.exists()) {
        createsIn.add(name.schema());
      } else if (!name.schema().equals(database)) {
        requireRights(TO_WRITE, name.schema(), name.table());
      }
      checkEngine(name);
      if (layout.exists()) {
        checkExisting(layout);
      }
    }
    createsIn.remove(database);
    for (String other : createsIn) {
      requireRights(TO_CREATE, other, null);
    }
  }

  void requireRights(List<String> rights, String schema, @Nullable String table)
      throws SQLException {
    List<String> lacking = grants.lacking(rights, schema, table);
    if (!lacking.isEmpty()) {
      String object = Server.shown(schema) + "." + (table == null ? "*" : Server.shown(table));
      String user = Server.user(sql);
      findings.problem(
          "The user %s lacks a right on %s in the target.".formatted(user, object),
          "GRANT %s ON %s TO %s;".formatted(String.join(", ", lacking), object, user));
    }
  }

  private void checkNames(Layout layout) {
    TableName name = layout.target().name();
    Stream.concat(
            Stream.of(name.schema(), name.table()),
            layout.target().columns().stream().map(TargetColumn::name))
        .filter(each -> !TargetCatalog.isName(each))
        .forEach(
            each ->
                findings.problem(
                    "%s needs the name %s, but MySQL's have 1 to 64 characters, none beyond U+FFFF, and no space at the end."
                        .formatted(name, Sql.quote(each)),
                    Remedy.LEAVE_OUT.say(findings.caller())));
    if (MySqlDialect.isOwn(name)) {
      findings.problem(
          "%s has a name like those of TableStream's own tables.".formatted(name),
          Remedy.LEAVE_OUT.say(findings.caller()));
    }
  }

  private void checkEngine(TableName name) throws SQLException {
    String engine = TargetCatalog.engine(sql, name);
    if (engine != null && engine.isEmpty()) {
      findings.problem(
          "The target has a view named " + name + ", which is not a table.",
          "Rename it, or choose another --target-schema.");
    } else if (engine != null && !engine.equals(MySqlDialect.ENGINE)) {
      findings.problem(
          "The target table %s is stored by %s, which cannot commit with its progress."
              .formatted(name, engine),
          "ALTER TABLE %s ENGINE = %s;".formatted(Server.shown(name), MySqlDialect.ENGINE));
    }
  }

  private void checkExisting(Layout layout) throws SQLException {
    TableName name = layout.target().name();
    if (TargetCatalog.hasTriggers(sql, name)) {
      findings.notice(
          "The triggers of %s will fire, and may change its rows. MySQL cannot turn them off."
              .formatted(name));
    }
    // Two collations that both take some texts for equal need not take the same.
    for (Layout.Slot slot : layout.key()) {
      Column source = layout.table().columns().get(slot.index());
      String own = SqlType.of(slot.column().type()).collation();
      boolean fromMySql = layout.table().product().equals(Server.PRODUCT);
      if (source.foldsValues()
          && slot.column().foldsValues()
          && !(fromMySql && SqlType.of(source.type()).collation().equals(own))) {
        findings.problem(
            "The key column %s of the target table %s has the collation %s, which is not the source's."
                .formatted(Sql.quote(slot.column().name()), name, own),
            "Give it the source's, or " + SqlType.EXACT_COLLATION + ".");
      }
    }
  }
}
