package io.tablestream.internal.model;

import java.io.Serializable;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * How changes are kept in a table. Columns are named as the user wrote them; see {@link #find}.
 *
 * @param hardDeletes null if the user has not said
 * @param prefix what the names of a history's or a soft delete's own columns start with
 */
public record Strategy(
    Method method,
    List<String> uniqueKey,
    List<String> partitionBy,
    List<String> sequenceBy,
    OnSchemaChange onSchemaChange,
    Versions versions,
    List<String> updatedAt,
    List<String> checkCols,
    @Nullable HardDeletes hardDeletes,
    String prefix)
    implements Serializable {
  public static final String STRATEGY = "strategy";
  public static final String UNIQUE_KEY = "unique_key";
  public static final String PARTITION_BY = "partition_by";
  public static final String SEQUENCE_BY = "sequence_by";
  public static final String ON_SCHEMA_CHANGE = "on_schema_change";
  public static final String HISTORY_STRATEGY = "history_strategy";
  public static final String UPDATED_AT = "updated_at";
  public static final String CHECK_COLS = "check_cols";
  public static final String HARD_DELETES = "hard_deletes";
  public static final String COLUMN_PREFIX = "column_prefix";

  /** The names of its properties. */
  public static final List<String> KEYS =
      List.of(
          STRATEGY,
          UNIQUE_KEY,
          PARTITION_BY,
          SEQUENCE_BY,
          ON_SCHEMA_CHANGE,
          HISTORY_STRATEGY,
          UPDATED_AT,
          CHECK_COLS,
          HARD_DELETES,
          COLUMN_PREFIX);

  /** A copy of the source. */
  public static final Strategy DEFAULT = of(Map.of());

  /** The values of the property {@code strategy}. */
  public enum Method {
    MERGE,
    APPEND,
    DELETE_INSERT,
    INSERT_OVERWRITE,
    SOFT_DELETE,
    HISTORY;

    @Override
    public String toString() {
      return this == DELETE_INSERT ? "delete+insert" : name().toLowerCase(Locale.ROOT);
    }
  }

  /** What to do where the input's columns are not the target's. */
  public enum OnSchemaChange {
    APPEND_NEW_COLUMNS,
    SYNC_ALL_COLUMNS,
    IGNORE,
    FAIL
  }

  /** What makes a new version in a history. */
  public enum Versions {
    COMMIT,
    TIMESTAMP,
    CHECK
  }

  /** What a delete does to a history or a soft delete. */
  public enum HardDeletes {
    INVALIDATE,
    IGNORE,
    NEW_RECORD
  }

  /** A column that a strategy adds to the input's. */
  public enum Own {
    VALID_FROM("valid_from", Kind.TIMESTAMPTZ, false),
    VALID_TO("valid_to", Kind.TIMESTAMPTZ, true),
    IS_CURRENT("is_current", Kind.BOOLEAN, false),
    IS_DELETED("is_deleted", Kind.BOOLEAN, false),
    DELETED_AT("deleted_at", Kind.TIMESTAMPTZ, true),
    CHANGE_TYPE("__change_type", Kind.TEXT, true),
    COMMIT_VERSION("__commit_version", Kind.BIGINT, true),
    COMMIT_TIMESTAMP("__commit_timestamp", Kind.TIMESTAMPTZ, true),
    CHANGE_SEQUENCE("__change_sequence", Kind.BIGINT, true);

    private final String column;
    private final Kind kind;
    private final boolean nullable;

    Own(String column, Kind kind, boolean nullable) {
      this.column = column;
      this.kind = kind;
      this.nullable = nullable;
    }

    /** Returns the columns that a stream adds to a change. */
    public static List<Own> metadata() {
      return List.copyOf(EnumSet.range(CHANGE_TYPE, CHANGE_SEQUENCE));
    }
  }

  /** Reads properties whose keys are in lower case. It passes over those that are not its own. */
  public static Strategy of(Map<String, String> properties) {
    return new StrategyProperties(properties).read();
  }

  /** Returns the properties that decide what a table's rows mean, as one text. */
  public String describe() {
    StringJoiner text = new StringJoiner(", ").add(method.toString());
    new TreeMap<>(
            Map.of(
                UNIQUE_KEY, uniqueKey,
                PARTITION_BY, partitionBy,
                SEQUENCE_BY, sequenceBy,
                UPDATED_AT, updatedAt,
                CHECK_COLS, checkCols))
        .forEach(
            (key, columns) -> {
              if (!columns.isEmpty()) {
                text.add(key + " (" + String.join(", ", columns) + ")");
              }
            });
    if (hardDeletes != null && hardDeletes != HardDeletes.INVALIDATE) {
      text.add(HARD_DELETES + " " + hardDeletes.name().toLowerCase(Locale.ROOT));
    }
    return (prefix.isEmpty() ? text : text.add(COLUMN_PREFIX + " " + prefix)).toString();
  }

  /** Returns whether it asks for nothing but a copy, whatever the table. */
  public boolean isCopy() {
    return method == Method.MERGE && sequenceBy.isEmpty() && uniqueKey.isEmpty();
  }

  /** Returns whether it asks for nothing but a copy of this table. */
  public boolean copies(Table table) {
    return isCopy()
        || (method == Method.MERGE
            && sequenceBy.isEmpty()
            && uniqueKey.stream()
                .map(name -> find(name, table))
                .collect(Collectors.toSet())
                .equals(Set.copyOf(table.key())));
  }

  /** Returns whether a load cannot stand in for the changes before it. */
  public boolean keepsEveryChange() {
    return method == Method.APPEND || method == Method.HISTORY;
  }

  /** Returns the columns that it adds to the input's. */
  public List<Own> own() {
    return switch (method) {
      case APPEND -> Own.metadata();
      case SOFT_DELETE -> List.of(Own.IS_DELETED, Own.DELETED_AT);
      case HISTORY ->
          hardDeletes == HardDeletes.NEW_RECORD
              ? List.of(Own.VALID_FROM, Own.VALID_TO, Own.IS_CURRENT, Own.IS_DELETED)
              : List.of(Own.VALID_FROM, Own.VALID_TO, Own.IS_CURRENT);
      case MERGE, DELETE_INSERT, INSERT_OVERWRITE -> List.of();
    };
  }

  public Column column(Own own) {
    return Columns.like(Columns.of("", own.kind), prefix + own.column, own.nullable);
  }

  /** Returns the names of the columns that it adds. */
  public List<String> ownColumns() {
    return own().stream().map(own -> column(own).name()).toList();
  }

  /** Returns the values that its own columns have in the rows which the source holds now. */
  public Map<String, Boolean> currentRows() {
    Map<String, Boolean> values = new LinkedHashMap<>();
    own().stream()
        .filter(own -> own.kind == Kind.BOOLEAN)
        .forEach(own -> values.put(column(own).name(), own == Own.IS_CURRENT));
    return values;
  }

  /** Returns the index of the one column that a name means, or -1. Quotes keep its letter case. */
  public static int find(String name, Table table) {
    if (name.startsWith("\"")) {
      return table.indexOf(name.substring(1, name.length() - 1).replace("\"\"", "\""));
    }
    List<String> alike =
        table.columns().stream().map(Column::name).filter(name::equalsIgnoreCase).toList();
    return table.indexOf(alike.size() == 1 ? alike.get(0) : name);
  }
}
