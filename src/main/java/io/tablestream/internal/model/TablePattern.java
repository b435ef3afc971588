package io.tablestream.internal.model;

import io.tablestream.TableName;
import io.tablestream.internal.support.Fatal;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A user's words for some tables: {@code schema.table}, where {@code *} stands for any characters.
 * A part in double quotes or backticks is taken letter for letter; any other ignores letter case,
 * unless a table is spelled exactly so. The first dot ends the schema; without one, the source's
 * default schema is meant.
 *
 * @param schema null for the default schema
 */
public record TablePattern(String text, @Nullable Part schema, Part table) implements Serializable {
  private static final String PART = "\"(?:[^\"]|\"\")++\"|`(?:[^`]|``)++`|[^.,\"`]++";
  private static final String DOTTED = "[^.,\"`]++(?:\\.[^.,\"`]++)++";
  private static final Pattern ITEM =
      Pattern.compile("\\s*+(?:(%1$s)\\.)?(%2$s|%1$s)\\s*(,|\\z)".formatted(PART, DOTTED));
  private static final int MOST_CHARACTERS = 1_000_000;

  /** A schema's or a table's name in a pattern. */
  public record Part(String name, boolean quoted) implements Serializable {
    static Part of(String written) {
      String quote = written.substring(0, 1);
      if (quote.equals("\"") || quote.equals("`")) {
        return new Part(
            written.substring(1, written.length() - 1).replace(quote + quote, quote), true);
      }
      return new Part(written.strip(), false);
    }

    String toCreate() {
      return quoted ? name : name.toLowerCase(Locale.ROOT);
    }

    boolean isWild() {
      return !quoted && name.contains("*");
    }

    boolean matches(String actual) {
      if (!isWild()) {
        return quoted ? name.equals(actual) : name.equalsIgnoreCase(actual);
      }
      String[] pieces = name.toLowerCase(Locale.ROOT).split("\\*", -1);
      String rest = actual.toLowerCase(Locale.ROOT);
      if (!rest.startsWith(pieces[0])) {
        return false;
      }
      int at = pieces[0].length();
      for (int i = 1; i < pieces.length - 1; i++) {
        at = rest.indexOf(pieces[i], at);
        if (at < 0) {
          return false;
        }
        at += pieces[i].length();
      }
      return rest.substring(at).endsWith(pieces[pieces.length - 1]);
    }
  }

  /** Returns the pattern for one table, letter for letter. */
  public static TablePattern exactly(TableName name) {
    return new TablePattern(
        name.toString(), new Part(name.schema(), true), new Part(name.table(), true));
  }

  /** Reads lists of patterns that commas divide. */
  public static List<TablePattern> parse(String... lists) {
    List<TablePattern> patterns = new ArrayList<>();
    for (String list : lists) {
      if (list.length() > MOST_CHARACTERS) {
        throw new Fatal("A list of tables is longer than 1,000,000 characters.", "Use schema.*.");
      }
      Matcher item = ITEM.matcher(list);
      int at = 0;
      do {
        if (!item.region(at, list.length()).lookingAt()) {
          throw new Fatal(
              "'" + list + "' is not a list of tables.",
              "Write schema.table or schema.*, with commas between, and put a name that holds a dot, a comma or a quote in double quotes.");
        }
        patterns.add(
            new TablePattern(
                list.substring(at, item.end(2)).strip(),
                item.group(1) == null ? null : Part.of(item.group(1)),
                Part.of(item.group(2))));
        at = item.end();
      } while (!list.substring(at).isBlank());
    }
    return patterns;
  }

  public boolean isWild() {
    return table.isWild() || (schema != null && schema.isWild());
  }

  /** Returns the name that a new table gets: in lower case, but for a part in quotes. */
  public TableName toCreate(String defaultSchema) {
    return new TableName(schema == null ? defaultSchema : schema.toCreate(), table.toCreate());
  }

  /** Returns whether this would mean a table, if no other had its name in another letter case. */
  public boolean matches(TableName name, String defaultSchema) {
    return !find(List.of(name), defaultSchema).isEmpty();
  }

  /** Returns the tables that this means. */
  public List<TableName> find(Collection<TableName> tables, String defaultSchema) {
    Part inSchema = schema == null ? new Part(defaultSchema, true) : schema;
    List<TableName> found =
        tables.stream()
            .filter(name -> inSchema.matches(name.schema()) && table.matches(name.table()))
            .toList();
    if (found.isEmpty() && schema != null) {
      // A topic has no schema, and its dots are part of its name.
      Part whole = new Part(schema.name() + "." + table.name(), schema.quoted() && table.quoted());
      return exact(
          tables.stream()
              .filter(name -> name.schema().isEmpty() && whole.matches(name.table()))
              .toList(),
          whole,
          TableName::table);
    }
    return exact(exact(found, inSchema, TableName::schema), table, TableName::table);
  }

  /** Where names differ only in case, prefers the one as written, then the one in lower case. */
  private static List<TableName> exact(
      List<TableName> found, Part part, Function<TableName, String> nameOf) {
    for (String spelling : List.of(part.name(), part.name().toLowerCase(Locale.ROOT))) {
      List<TableName> same = found.stream().filter(t -> nameOf.apply(t).equals(spelling)).toList();
      if (!part.isWild() && !same.isEmpty()) {
        return same;
      }
    }
    return found;
  }

  @Override
  public String toString() {
    return text;
  }
}
