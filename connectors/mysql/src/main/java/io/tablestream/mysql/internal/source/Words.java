package io.tablestream.mysql.internal.source;

import io.tablestream.TableName;
import io.tablestream.mysql.internal.binlog.Query;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Says what a logged statement does to tables, from its words alone. It knows the few forms that
 * name a table's fate, so DDL that it does not understand is harmless on other tables.
 */
final class Words {
  private static final Set<String> WRITES_ROWS =
      Set.of("INSERT", "UPDATE", "DELETE", "REPLACE", "LOAD", "SELECT", "WITH", "DO", "CALL");

  /** The starts of the clauses of an ALTER TABLE that change neither rows nor columns. */
  private static final Pattern HARMLESS =
      Pattern.compile(
          """
          (?x) ( ADD\\ (INDEX|KEY|UNIQUE|FULLTEXT|SPATIAL|FOREIGN|CHECK|PARTITION)
          | ADD\\ CONSTRAINT(?!\\ (\\S+\\ )?PRIMARY)
          | DROP\\ (INDEX|KEY|FOREIGN|CHECK|CONSTRAINT)(?!\\ `PRIMARY)
          | RENAME\\ (INDEX|KEY) | ALTER | ALGORITHM | LOCK | COMMENT | AUTO_INCREMENT | FORCE
          | ENGINE\\ (=\\ )?['`]?INNODB | ROW_FORMAT | KEY_BLOCK_SIZE | STATS_\\w+
          | (ENABLE|DISABLE)\\ KEYS | (ANALYZE|OPTIMIZE|REBUILD)\\ PARTITION
          | REORGANIZE\\ PARTITION(?!.*\\ VALUES\\ IN\\ ) # A shorter list drops rows.
          ) (\\ .*)?
          """,
          Pattern.DOTALL);

  /** What a statement has done to a table. */
  enum Effect {
    TRUNCATED,
    ALTERED,
    /** Dropped, renamed, or replaced by another. */
    REPLACED
  }

  /** A word, a sign, or what stood between quotes; {@code quote} is 0 if there were none. */
  private record Word(String text, char quote) {
    /** Spells it so that only what had no quotes can be taken for a keyword. */
    String keyword() {
      return (quote == 0 ? "" : quote == '\'' ? "'" : "`") + text.toUpperCase(Locale.ROOT);
    }
  }

  private final Query query;
  private final List<Word> words = new ArrayList<>();
  private int at;

  Words(Query query) {
    this.query = query;
    String text = query.text();
    int next = 0;
    while (next < text.length()) {
      next = read(text, next);
    }
  }

  private int read(String text, int start) {
    char first = text.charAt(start);
    int end = start + 1;
    if (text.startsWith("/*!", start)) { // The server has run this comment's contents.
      end = start + 3;
      while (end < text.length() && Character.isDigit(text.charAt(end))) {
        end++;
      }
    } else if (text.startsWith("*/", start)) {
      end++;
    } else if (text.startsWith("/*", start)) {
      end = after(text, "*/", start + 2);
    } else if (first == '#'
        || (text.startsWith("--", start)
            && (start + 2 == text.length() || text.charAt(start + 2) <= ' '))) {
      end = after(text, "\n", start);
    } else if (first == '`' || first == '"' || first == '\'') {
      end = quoted(text, end, first);
    } else if (first > ' ') {
      while (isLetter(first) && end < text.length() && isLetter(text.charAt(end))) {
        end++;
      }
      words.add(new Word(text.substring(start, end), (char) 0));
    }
    return end;
  }

  private static int after(String text, String mark, int from) {
    int found = text.indexOf(mark, from);
    return found < 0 ? text.length() : found + mark.length();
  }

  private static boolean isLetter(char each) {
    return each >= 0x80 || each == '_' || each == '$' || Character.isLetterOrDigit(each);
  }

  private int quoted(String text, int start, char quote) {
    StringBuilder inner = new StringBuilder();
    int next = start;
    while (next < text.length()) {
      char each = text.charAt(next++);
      boolean more = next < text.length();
      if (each == quote && !(more && text.charAt(next) == quote)) {
        break;
      }
      boolean pair = each == quote || (each == '\\' && more && query.escapesIn(quote));
      inner.append(pair ? text.charAt(next++) : each);
    }
    words.add(new Word(inner.toString(), quote));
    return next;
  }

  /** Returns whether it has changed rows that the log does not hold. */
  boolean writesRows() {
    return !words.isEmpty() && WRITES_ROWS.contains(words.get(0).keyword());
  }

  boolean mentions(String name) {
    return words.stream().anyMatch(w -> w.quote() != '\'' && w.text().equalsIgnoreCase(name));
  }

  /** Returns the database that it has dropped, if any. */
  @Nullable String droppedDatabase() {
    at = 0;
    if (take("DROP") && (take("DATABASE") || take("SCHEMA"))) {
      skip("IF", "EXISTS");
      return next();
    }
    return null;
  }

  Map<TableName, Effect> effects() {
    Map<TableName, Effect> effects = new LinkedHashMap<>();
    at = 0;
    if (take("TRUNCATE")) {
      skip("TABLE");
      effects.put(table(), Effect.TRUNCATED);
    } else if (take("ALTER")) {
      if (take("TABLE")) {
        alter(effects);
      }
    } else if (take("DROP") || take("RENAME")) {
      if (take("TABLE") || take("TABLES")) {
        skip("IF", "EXISTS");
        do {
          effects.put(table(), Effect.REPLACED);
        } while (take(",") || take("TO"));
      } else if (take("INDEX") && next().equalsIgnoreCase("PRIMARY") && take("ON")) {
        effects.put(table(), Effect.ALTERED);
      }
    }
    return effects;
  }

  private void alter(Map<TableName, Effect> effects) {
    TableName altered = table();
    List<String> clause = new ArrayList<>();
    for (int depth = 0; at < words.size(); ) {
      if (take("WITH") && take("TABLE")) { // EXCHANGE PARTITION
        effects.put(table(), Effect.REPLACED);
      } else if (renamesTable()) {
        effects.put(altered, Effect.REPLACED);
        effects.put(table(), Effect.REPLACED);
      } else if (at < words.size()) {
        String word = words.get(at++).keyword();
        depth += word.equals("(") ? 1 : word.equals(")") ? -1 : 0;
        clause.add(depth == 0 && word.equals(",") ? "\0" : word);
      }
    }
    for (String each : String.join(" ", clause).split(" \0 ", -1)) {
      if (!each.isEmpty() && !HARMLESS.matcher(each).matches()) {
        effects.put(altered, Effect.ALTERED);
      }
    }
  }

  /** Takes the words before a table's new name, if they come next. */
  private boolean renamesTable() {
    int start = at;
    if (take("RENAME") && !take("COLUMN") && !take("INDEX") && !take("KEY")) {
      skip("TO", "AS", "=");
      return true;
    }
    at = start;
    return false;
  }

  private TableName table() {
    String first = next();
    return take(".") ? new TableName(first, next()) : new TableName(query.database(), first);
  }

  private String next() {
    return at < words.size() ? words.get(at++).text() : "";
  }

  private boolean take(String keyword) {
    boolean found = at < words.size() && words.get(at).keyword().equals(keyword);
    at += found ? 1 : 0;
    return found;
  }

  private void skip(String... keywords) {
    for (String keyword : keywords) {
      take(keyword);
    }
  }
}
