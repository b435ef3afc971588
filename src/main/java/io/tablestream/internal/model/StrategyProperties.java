package io.tablestream.internal.model;

import static java.util.stream.Collectors.joining;

import io.tablestream.internal.model.Strategy.HardDeletes;
import io.tablestream.internal.model.Strategy.Method;
import io.tablestream.internal.model.Strategy.OnSchemaChange;
import io.tablestream.internal.model.Strategy.Versions;
import io.tablestream.internal.support.Fatal;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a {@link Strategy}, and refuses a property that would have no effect on it. */
final class StrategyProperties {
  private static final Pattern NAME =
      Pattern.compile("\\G\\s*+(\"(?:[^\"]|\"\")++\"|[^\",\\s][^\",]*+)\\s*+(,|\\z)");

  private final Map<String, String> given;

  StrategyProperties(Map<String, String> given) {
    this.given = given;
  }

  Strategy read() {
    Method method = choice(Strategy.STRATEGY, Method.MERGE);
    boolean history = method == Method.HISTORY;
    boolean overwrites = method == Method.INSERT_OVERWRITE;
    boolean appends = method == Method.APPEND;
    boolean flags = history || method == Method.SOFT_DELETE;
    String with = "the strategy '" + method + "'";
    allow(Strategy.UNIQUE_KEY, !appends, with);
    allow(Strategy.PARTITION_BY, overwrites, with);
    allow(Strategy.SEQUENCE_BY, !appends && !overwrites, with);
    allow(Strategy.HARD_DELETES, flags, with);
    allow(Strategy.COLUMN_PREFIX, flags, with);
    allow(Strategy.HISTORY_STRATEGY, history, with);
    require(Strategy.PARTITION_BY, overwrites, with);

    Versions implied =
        given.containsKey(Strategy.UPDATED_AT)
            ? Versions.TIMESTAMP
            : given.containsKey(Strategy.CHECK_COLS) ? Versions.CHECK : Versions.COMMIT;
    Versions versions = choice(Strategy.HISTORY_STRATEGY, implied);
    String by = history ? "the history_strategy '" + spell(versions) + "'" : with;
    allow(Strategy.UPDATED_AT, history && versions == Versions.TIMESTAMP, by);
    allow(Strategy.CHECK_COLS, history && versions == Versions.CHECK, by);
    require(Strategy.UPDATED_AT, versions == Versions.TIMESTAMP, by);
    if (columns(Strategy.UPDATED_AT).size() > 1) {
      throw wrong(Strategy.UPDATED_AT, "one column");
    }

    HardDeletes deletes = choice(Strategy.HARD_DELETES, HardDeletes.INVALIDATE);
    if (deletes == HardDeletes.NEW_RECORD && !history) {
      throw wrong(Strategy.HARD_DELETES, "'invalidate' or 'ignore', or use the strategy 'history'");
    }
    String prefix = given.getOrDefault(Strategy.COLUMN_PREFIX, "");
    if (!prefix.matches("\\w{0,40}")) {
      throw wrong(Strategy.COLUMN_PREFIX, "up to 40 letters, digits or '_'");
    }
    boolean checksAll = given.getOrDefault(Strategy.CHECK_COLS, "").equalsIgnoreCase("all");
    return new Strategy(
        method,
        columns(Strategy.UNIQUE_KEY),
        columns(Strategy.PARTITION_BY),
        columns(Strategy.SEQUENCE_BY),
        choice(Strategy.ON_SCHEMA_CHANGE, OnSchemaChange.APPEND_NEW_COLUMNS),
        versions,
        columns(Strategy.UPDATED_AT),
        checksAll ? List.of() : columns(Strategy.CHECK_COLS),
        given.containsKey(Strategy.HARD_DELETES) ? deletes : null,
        prefix);
  }

  private void allow(String key, boolean allowed, String with) {
    if (given.containsKey(key) && !allowed) {
      throw new Fatal(
          "%s has no effect with %s.".formatted(key, with), "Leave it out, or choose another.");
    }
  }

  private void require(String key, boolean required, String with) {
    if (required && !given.containsKey(key)) {
      throw new Fatal("With %s, %s is needed.".formatted(with, key), "Name a column with it.");
    }
  }

  private <E extends Enum<E>> E choice(String key, E otherwise) {
    String value = given.get(key);
    List<E> all = List.of(otherwise.getDeclaringClass().getEnumConstants());
    return value == null
        ? otherwise
        : all.stream()
            .filter(each -> spell(each).equalsIgnoreCase(value.strip()))
            .findAny()
            .orElseThrow(
                () ->
                    wrong(
                        key,
                        all.stream()
                            .map(StrategyProperties::spell)
                            .collect(joining("', '", "one of '", "'"))));
  }

  private static String spell(Enum<?> choice) {
    return choice.toString().toLowerCase(Locale.ROOT);
  }

  private List<String> columns(String key) {
    String value = given.get(key);
    if (value == null) {
      return List.of();
    }
    List<String> names = new ArrayList<>();
    for (Matcher name = NAME.matcher(value); name.find(); ) {
      names.add(name.group(1).strip());
      if (name.group(2).isEmpty()) {
        return names.stream().distinct().toList();
      }
    }
    throw wrong(key, "the names of columns, with commas between them");
  }

  private Fatal wrong(String key, String allowed) {
    return new Fatal(
        "%s cannot be '%s'.".formatted(key, given.get(key)), "Give it " + allowed + ".");
  }
}
