package io.tablestream.mongodb.internal;

import static java.util.Objects.requireNonNull;

import io.tablestream.TableName;
import io.tablestream.internal.model.Selection;
import io.tablestream.internal.model.Table;
import io.tablestream.internal.model.TablePattern;
import io.tablestream.internal.spi.Findings;
import io.tablestream.internal.spi.Remedy;
import io.tablestream.internal.support.Problem;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Finds the selected collections, and all that keeps them from being read. It changes nothing. */
final class Survey {
  private static final TablePattern.Part ALL = new TablePattern.Part("*", false);

  private final Server server;
  private final Findings findings;
  private final Rights rights;
  private final Map<TableName, SourceCollection> known = new LinkedHashMap<>();
  private final Set<String> listed = new HashSet<>();

  Survey(Server server, Findings findings) {
    server.state();
    this.server = server;
    this.findings = findings;
    this.rights = new Rights(server);
  }

  List<Table> make(Selection selection) {
    List<String> databases = SourceCollection.databases(server);
    Set<TableName> names = new LinkedHashSet<>();
    for (TablePattern pattern : selection.included()) {
      boolean whole = true;
      for (String database : databasesOf(pattern, databases)) {
        whole &= list(database);
      }
      List<TableName> found = new ArrayList<>(pattern.find(known.keySet(), server.database()));
      if (pattern.isWild()) {
        found.removeIf(name -> requireNonNull(known.get(name)).type().equals("view"));
      } else if (found.size() > 1) {
        findings.problem(
            "%s may mean any of %s.".formatted(pattern, found), "Write the name in double quotes.");
      }
      if (found.isEmpty() && whole) {
        findings.problem(
            "The source has no collection " + pattern + ".",
            "Write it as database.collection, or create it.");
      }
      names.addAll(found);
    }
    boolean any = !names.isEmpty();
    for (TablePattern pattern : selection.excluded()) {
      pattern.find(known.keySet(), server.database()).forEach(names::remove);
    }
    if (any && names.isEmpty()) {
      findings.problem("Every collection that is named is also excluded.", "Exclude fewer.");
    }
    names.forEach(name -> check(requireNonNull(known.get(name))));
    Scope scope = Scope.of(names);
    if (!names.isEmpty() && !rights.mayWatch(scope)) {
      report(rights.lacking(scope.database()));
    }
    return names.stream().map(Documents::table).toList();
  }

  /** A database in which the user has no right is not listed, so a pattern's own word stands in. */
  private List<String> databasesOf(TablePattern pattern, List<String> databases) {
    TablePattern.Part part = pattern.schema();
    if (part == null) {
      return List.of(server.database());
    }
    List<String> found =
        new TablePattern(pattern.text(), part, ALL)
            .find(databases.stream().map(name -> new TableName(name, "")).toList(), "").stream()
                .map(TableName::schema)
                .toList();
    return found.isEmpty() && part.name().matches("[^*/\\\\. \"$\\x00]+")
        ? List.of(part.name())
        : found;
  }

  /** Returns whether the database's collections are known. */
  private boolean list(String database) {
    if (!rights.mayList(database)) {
      report(rights.lacking(database));
      return false;
    }
    if (listed.add(database)) {
      SourceCollection.in(server, database).forEach(each -> known.put(each.name(), each));
    }
    return true;
  }

  private void check(SourceCollection collection) {
    if (!collection.isPlain()) {
      findings.problem(
          "%s is a %s, whose changes no change stream shows."
              .formatted(
                  collection.name(), collection.type().equals("view") ? "view" : "time series"),
          Remedy.LEAVE_OUT.say(findings.caller()));
    } else if (!collection.images()) {
      findings.problem(
          "The collection %s keeps no post-images, so the log does not hold a document as an update left it."
              .formatted(collection.name()),
          "db.getSiblingDB(%s).runCommand(%s)"
              .formatted(quote(collection.name().schema()), collection.imagesOn().toJson()));
    }
  }

  private void report(Problem problem) {
    if (!findings.problems().contains(problem)) {
      findings.problems().add(problem);
    }
  }

  /** Returns a name as a string of MongoDB's shell. */
  static String quote(String name) {
    return '"' + name.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
  }
}
