package io.tablestream.internal.cut;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.tablestream.internal.codec.StateFormat;
import io.tablestream.internal.model.Column;
import io.tablestream.internal.model.Redefinition;
import io.tablestream.internal.model.Table;
import java.io.Serializable;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What is left out of one table. It is stored in front of the table's shape, so that it is
 * committed with the rows that it was applied to.
 *
 * @param excluded a column that was dropped stays among them, so that naming it is no mistake
 * @param filter empty for none
 */
public record Cut(Set<Excluded> excluded, String filter) implements Serializable {
  public static final Cut NONE = new Cut(Set.of(), "");

  private static final String PREFIX = "cut;";
  private static final int FORMAT = 1;

  /**
   * A column that is left out.
   *
   * @param asked the {@link ColumnPattern#key} by which the user has named it
   * @param column its name now
   */
  public record Excluded(String asked, String column) implements Serializable {}

  /** Returns the cut of a stored shape. */
  public static Cut of(@Nullable String stored) {
    if (stored == null || !stored.startsWith(PREFIX)) {
      return NONE;
    }
    String[] parts = stored.split(";", 5);
    StateFormat.require("A table's filter in progress", Integer.parseInt(parts[1]), FORMAT);
    Set<Excluded> excluded = new HashSet<>();
    for (String pair : parts[2].isEmpty() ? new String[0] : parts[2].split(",", -1)) {
      String[] names = pair.split("=", -1);
      excluded.add(
          new Excluded(URLDecoder.decode(names[0], UTF_8), URLDecoder.decode(names[1], UTF_8)));
    }
    return new Cut(Set.copyOf(excluded), URLDecoder.decode(parts[3], UTF_8));
  }

  /** Returns the source's own part of a stored shape. */
  public static String shapeOf(String stored) {
    return of(stored).equals(NONE) ? stored : stored.split(";", 5)[4];
  }

  /** Returns a source's shape as it is stored. */
  public String wrap(String shape) {
    if (equals(NONE)) {
      return shape;
    }
    String columns =
        excluded.stream()
            .map(each -> encode(each.asked) + "=" + encode(each.column))
            .sorted()
            .collect(joining(","));
    return PREFIX + String.join(";", String.valueOf(FORMAT), columns, encode(filter), shape);
  }

  private static String encode(String text) {
    return URLEncoder.encode(text, UTF_8);
  }

  /** Returns it after a schema change. A column that is renamed stays excluded. */
  public Cut after(Redefinition change) {
    Map<String, String> names = new HashMap<>();
    change.kept().forEach(column -> names.put(column.was().name(), column.now().name()));
    return new Cut(
        excluded.stream()
            .map(each -> new Excluded(each.asked, names.getOrDefault(each.column, each.column)))
            .collect(Collectors.toUnmodifiableSet()),
        filter);
  }

  public boolean names(Column column) {
    return excluded.stream().anyMatch(each -> each.column.equals(column.name()));
  }

  /** Returns whether a column is left out: by name, or since it is computed from one that is. */
  public boolean hides(Column column) {
    String expression = column.expression();
    return names(column)
        || (expression != null
            && excluded.stream().anyMatch(each -> mentions(expression, each.column)));
  }

  private static boolean mentions(String expression, String column) {
    String bare = "(?<![\\w$])" + Pattern.quote(column) + "(?![\\w$(])";
    return expression.contains('"' + column.replace("\"", "\"\"") + '"')
        || Pattern.compile(bare).matcher(expression).find();
  }

  /** Returns the indexes of the columns that are not left out. */
  public List<Integer> shown(Table table) {
    return IntStream.range(0, table.columns().size())
        .filter(index -> table.key().contains(index) || !hides(table.columns().get(index)))
        .boxed()
        .toList();
  }

  public @Nullable RowFilter filterOf(Table table) {
    return filter.isEmpty() ? null : new RowFilter(filter, table);
  }
}
