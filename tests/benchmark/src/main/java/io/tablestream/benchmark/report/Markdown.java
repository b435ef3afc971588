package io.tablestream.benchmark.report;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;

/** A table whose first column is text and whose others are figures. */
final class Markdown {
  private final List<List<String>> rows = new ArrayList<>();

  Markdown(List<String> header) {
    rows.add(header);
  }

  void add(List<String> row) {
    rows.add(row);
  }

  static String time(double seconds) {
    return seconds < 1 ? format("%.0f ms", seconds * 1000) : format("%.1f s", seconds);
  }

  static String memory(long bytes) {
    return bytes == 0 ? "" : format("%,d MiB", bytes >> 20);
  }

  static String number(double value) {
    return value < 100 ? format("%.2f", value) : format("%,.0f", value);
  }

  @SuppressWarnings("AnnotateFormatMethod")
  static String format(String format, Object... values) {
    return String.format(Locale.ROOT, format, values);
  }

  /** An empty line and the table, or nothing if it has no rows. */
  @Override
  public String toString() {
    if (rows.size() == 1) {
      return "";
    }
    List<List<String>> lines = new ArrayList<>(rows);
    List<String> rule = new ArrayList<>(Collections.nCopies(rows.get(0).size(), "---:"));
    rule.set(0, "---");
    lines.add(1, rule);
    StringBuilder text = new StringBuilder("\n");
    for (List<String> line : lines) {
      for (int i = 0; i < line.size(); i++) {
        int column = i;
        int width = lines.stream().mapToInt(any -> any.get(column).length()).max().orElseThrow();
        String padding = " ".repeat(width - line.get(i).length());
        text.append("| ")
            .append(i == 0 ? line.get(i) + padding : padding + line.get(i))
            .append(' ');
      }
      text.append("|\n");
    }
    return text.toString();
  }
}
