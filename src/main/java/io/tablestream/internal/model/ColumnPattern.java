package io.tablestream.internal.model;

import io.tablestream.internal.support.Fatal;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A user's words for a column of some tables: a {@link TablePattern}, a dot and the column. A name
 * alone means that column of every table.
 *
 * @param column as {@link Strategy#find} takes it
 */
public record ColumnPattern(String text, TablePattern tables, String column)
    implements Serializable {
  private static final String QUOTED = "\"(?:[^\"]++|\"\")++\"|`(?:[^`]++|``)++`";
  private static final String PART = "(?:" + QUOTED + "|[^.,\"`\\s][^.,\"`]*+)";
  private static final Pattern ITEM =
      Pattern.compile("\\G\\s*+(((?:%1$s\\.){0,2})(%1$s))\\s*+(,|\\z)".formatted(PART));

  /** Reads lists that commas divide. */
  public static List<ColumnPattern> parse(String... lists) {
    List<ColumnPattern> patterns = new ArrayList<>();
    for (String list : lists) {
      Matcher item = ITEM.matcher(list);
      do {
        if (!item.find()) {
          throw new Fatal(
              "'" + list + "' is not a list of columns.",
              "Write schema.table.column, with commas between, and put a name that holds a dot, a comma or a quote in double quotes.");
        }
        String tables = item.group(2).isEmpty() ? "*.*" : item.group(2).replaceFirst("\\.\\z", "");
        TablePattern.Part column = TablePattern.Part.of(item.group(3));
        patterns.add(
            new ColumnPattern(
                item.group(1).strip(),
                TablePattern.parse(tables).get(0),
                column.quoted() ? '"' + column.name().replace("\"", "\"\"") + '"' : column.name()));
      } while (!list.substring(item.end()).isBlank());
    }
    return patterns;
  }

  /** Returns the patterns for a list of bare columns in each of a list of tables. */
  public static List<String> within(String tables, String columns) {
    List<String> patterns = new ArrayList<>();
    for (ColumnPattern column : parse(columns)) {
      if (!column.text.matches(PART)) {
        throw new Fatal(
            "'" + column + "' is more than the name of a column.",
            "Under a table, name the column alone, in double quotes if it holds a dot.");
      }
      TablePattern.parse(tables).forEach(table -> patterns.add(table + "." + column));
    }
    return patterns;
  }

  /** Returns the column in one spelling, which tells whether a later run names the same. */
  public String key() {
    return column.startsWith("\"") ? column : column.toLowerCase(Locale.ROOT);
  }

  @Override
  public String toString() {
    return text;
  }
}
