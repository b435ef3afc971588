package io.tablestream.internal.source;

import io.tablestream.TableName;
import io.tablestream.internal.model.Redefinition;
import io.tablestream.internal.model.Table;
import io.tablestream.internal.spi.Altered;
import io.tablestream.internal.spi.Doubt;
import io.tablestream.internal.spi.Findings;
import io.tablestream.internal.spi.Target;
import io.tablestream.internal.support.Retry;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What an attempt does about the tables that were altered since the position. A schema change is a
 * load without rows: one commit alters the target, and holds the log up to a place after it.
 *
 * @param changes for the target, of the columns that are emitted
 * @param lifted the shapes, as they are now, of the altered tables that go on without a load
 */
public record Redefining(List<Redefinition> changes, Map<TableName, String> lifted) {

  static final Redefining NONE = new Redefining(List.of(), Map.of());

  /** Takes the doubts about definitions out of a list, or makes them doubts about rows. */
  static final class Sorter {
    private final Ledger ledger;
    private final List<Doubt> doubts;
    private final Map<TableName, Redefinition> changes = new LinkedHashMap<>();
    private final Map<TableName, String> lifted = new LinkedHashMap<>();

    Sorter(Ledger ledger, List<Doubt> doubts) {
      this.ledger = ledger;
      this.doubts = doubts;
    }

    /**
     * Returns the shapes of the tables that may have been altered: those that do not just go on.
     */
    Map<TableName, String> suspects(
        List<TableName> names, Map<TableName, String> stored, Set<TableName> following) {
      Map<TableName, String> suspects = new LinkedHashMap<>(ledger.lastShapes());
      suspects.putAll(stored);
      Set<TableName> calm = new HashSet<>(following);
      doubts.forEach(doubt -> calm.remove(doubt.table()));
      suspects.keySet().retainAll(new HashSet<>(names));
      suspects.keySet().removeAll(calm);
      return suspects;
    }

    /** Takes what the source says of a table, and the same for its emitted columns. */
    void add(Altered altered, Redefinition emitted) {
      TableName name = emitted.name();
      boolean told = ledger.redefines();
      if (told && !emitted.describe().isEmpty()) {
        changes.put(name, emitted);
      }
      Doubt doubt =
          doubts.stream().filter(each -> each.table().equals(name)).findAny().orElse(null);
      if (doubt == null || !doubt.isOfDefinition() || !(told || emitted.keepsColumns())) {
        return;
      }
      doubts.remove(doubt);
      if (altered.unexplained() != null) {
        doubts.add(new Doubt(name, altered.unexplained(), Doubt.About.ROWS));
      } else if (emitted.uncovers(altered.change())) {
        doubts.add(new Doubt(name, altered.change().summary(), Doubt.About.ROWS));
      } else {
        lifted.put(name, altered.shape());
      }
    }

    /** Asks the target, and has those tables loaded whose old rows it cannot bring in line. */
    Target.Fit fit(
        List<Table> tables, Set<TableName> mustBeEmpty, Set<TableName> unheld, Findings findings) {
      List<Redefinition> redefined = List.copyOf(changes.values());
      if (!redefined.isEmpty() && !lifted.isEmpty()) {
        Findings trial = new Findings(findings.caller());
        Target.Fit fit = ledger.fit(tables, mustBeEmpty, replaced(unheld), redefined, trial);
        for (Redefinition change : redefined) {
          if (fit.missing().contains(change.name())) {
            lifted.remove(change.name());
          } else if (trial.problems().isEmpty()
              && !fit.adaptable().contains(change.name())
              && lifted.remove(change.name()) != null) {
            String reason = change.summary() + ", and the target cannot bring its rows in line";
            doubts.add(new Doubt(change.name(), reason, Doubt.About.ROWS));
          }
        }
      }
      Target.Fit fit = ledger.fit(tables, mustBeEmpty, replaced(unheld), redefined, findings);
      changes.keySet().removeAll(fit.missing());
      lifted.keySet().removeAll(fit.missing());
      return fit;
    }

    private Set<TableName> replaced(Set<TableName> unheld) {
      Set<TableName> replaced = new LinkedHashSet<>(unheld);
      doubts.forEach(doubt -> replaced.add(doubt.table()));
      return replaced;
    }

    Redefining done(Findings findings) {
      for (Redefinition change : changes.values()) {
        if (lifted.containsKey(change.name())) {
          findings.notice("The source table " + change.name() + " " + change.summary() + ".");
        }
      }
      return new Redefining(List.copyOf(changes.values()), Map.copyOf(lifted));
    }
  }

  /** Fails the attempt if a table was altered again between two looks at the catalog. */
  static void requireSurveyed(Altered altered, List<Table> surveyed) {
    Table after = altered.change().after();
    if (!surveyed.contains(after)) {
      throw Retry.planned("The source table " + after.name() + " was altered again.");
    }
  }
}
