package io.tablestream.jobs.internal.compare;

import static java.util.stream.Collectors.joining;

import io.tablestream.TableName;
import io.tablestream.internal.edit.Fit;
import io.tablestream.jobs.Difference;
import io.tablestream.jobs.TableReport;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A comparison's results as people read them. */
public final class Sentences {
  /** How many differences of a table are shown, unless all are asked for. */
  public static final int SHOWN = 10;

  private Sentences() {}

  /** Returns each table's counts, its first differences below them, and a verdict. */
  public static List<String> of(
      List<TableReport> reports, List<Difference> first, boolean repaired) {
    Map<TableName, List<Difference>> byTable =
        first.stream().collect(Collectors.groupingBy(Difference::table));
    List<String> lines = new ArrayList<>();
    for (TableReport report : reports) {
      lines.add(counts(report));
      List<Difference> shown = byTable.getOrDefault(report.table(), List.of());
      shown.forEach(difference -> lines.add("  " + line(difference)));
      if (!shown.isEmpty() && report.differences() > shown.size()) {
        lines.add(
            String.format(Locale.ROOT, "  and %,d more", report.differences() - shown.size()));
      }
    }
    long all = reports.stream().mapToLong(TableReport::differences).sum();
    lines.add(
        all == 0
            ? "No differences."
            : (repaired ? "Repaired " : "Found ") + count(all, "difference") + ".");
    return lines;
  }

  private static String counts(TableReport report) {
    return String.format(
        Locale.ROOT,
        "%s: %s, %s, %s, %s%,d unchanged%s.",
        report.table(),
        count(report.inserts(), "insert"),
        count(report.updates(), "update"),
        count(report.deletes(), "delete"),
        report.duplicates() == 0 ? "" : count(report.duplicates(), "duplicate") + ", ",
        report.unchanged(),
        report.live() ? " (live)" : "");
  }

  private static String count(long number, String thing) {
    return String.format(Locale.ROOT, "%,d %s%s", number, thing, number == 1 ? "" : "s");
  }

  private static String line(Difference difference) {
    Difference.Type type = difference.type();
    Map<String, @Nullable String> row =
        type == Difference.Type.INSERT ? difference.input() : difference.target();
    String values =
        type == Difference.Type.UPDATE
            ? difference.changed().stream()
                .map(name -> change(name, difference))
                .collect(joining("; "))
            : list(
                row.keySet().stream().filter(name -> !difference.key().contains(name)).toList(),
                row);
    String key = list(difference.key(), row);
    return "%-9s %s%s%s"
        .formatted(
            type.name().toLowerCase(Locale.ROOT),
            key,
            key.isEmpty() || values.isEmpty() ? "" : ": ",
            values);
  }

  /** Long values are shown from just before the place where they part. */
  private static String change(String column, Difference difference) {
    String given = difference.input().get(column);
    String held = difference.target().get(column);
    int context = 20;
    int same =
        given == null || held == null
            ? 0
            : Arrays.mismatch(given.toCharArray(), held.toCharArray());
    int from = same > 4 * context ? same - context : 0;
    return "%s is %s in the input, %s in the target"
        .formatted(column, show(given, from), show(held, from));
  }

  private static String list(List<String> columns, Map<String, @Nullable String> row) {
    return columns.stream()
        .map(name -> name + " = " + show(row.get(name), 0))
        .collect(joining(", "));
  }

  /** No value may move the cursor, or command the terminal. */
  private static String show(@Nullable String value, int from) {
    return Fit.show(value == null || from == 0 ? value : "..." + value.substring(from))
        .codePoints()
        .mapToObj(
            c ->
                Character.isISOControl(c)
                    ? "\\x" + HexFormat.of().toHexDigits((byte) c)
                    : Character.toString(c))
        .collect(joining());
  }
}
