package io.tablestream.internal.model;

import io.tablestream.TableName;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The net effect of all schema changes of a table since the position.
 *
 * @param before the table as it was at the position
 * @param after the table as it is now. All rows of the attempt have its columns, older ones too.
 * @param origins for each column of {@code after}, its index in {@code before}, or {@link #NEW}
 * @param fills for a new column, by name, the source's text for what older rows hold. Those of the
 *     other new columns hold NULL.
 * @param labels for a column whose enum has gained labels, by name, all its labels in their order
 */
public record Redefinition(
    Table before,
    Table after,
    List<Integer> origins,
    Map<String, String> fills,
    Map<String, List<String>> labels)
    implements Serializable {

  /** The origin of a column that was added, even if a dropped one had its name. */
  public static final int NEW = -1;

  /** A column that both tables have. Its name, its type and its NOT NULL may differ. */
  public record Kept(Column was, Column now) {
    public boolean isRenamed() {
      return !was.name().equals(now.name());
    }

    /**
     * Returns whether each old value has the text that it had, as 1.5 at a larger scale has not.
     */
    public boolean keepsTexts() {
      return switch (was.kind()) {
        case SMALLINT, INTEGER, BIGINT ->
            now.kind() == was.kind() || now.kind() == Kind.INTEGER || now.kind() == Kind.BIGINT;
        case TEXT -> now.kind() == Kind.TEXT;
        case DECIMAL ->
            now.kind() == Kind.DECIMAL && (now.precision() == 0 || now.scale() == was.scale());
        default -> !isRetyped();
      };
    }

    public boolean isRetyped() {
      return !was.type().equals(now.type());
    }

    public boolean isRecomputed() {
      return !Objects.equals(was.expression(), now.expression());
    }
  }

  /** Matches columns by name, for a table that has taken the place of another. */
  public static Redefinition byName(Table before, Table after) {
    List<Integer> origins = after.columns().stream().map(c -> before.indexOf(c.name())).toList();
    return new Redefinition(before, after, origins, Map.of(), Map.of());
  }

  public TableName name() {
    return after.name();
  }

  public List<Kept> kept() {
    return IntStream.range(0, origins.size())
        .filter(i -> origins.get(i) != NEW)
        .mapToObj(i -> new Kept(before.columns().get(origins.get(i)), after.columns().get(i)))
        .toList();
  }

  public List<Column> added() {
    return IntStream.range(0, origins.size())
        .filter(i -> origins.get(i) == NEW)
        .mapToObj(after.columns()::get)
        .toList();
  }

  public List<Column> dropped() {
    return IntStream.range(0, before.columns().size())
        .filter(i -> !origins.contains(i))
        .mapToObj(before.columns()::get)
        .toList();
  }

  /** Returns what older rows hold in a new column. */
  public @Nullable String fill(Column added) {
    return fills.get(added.name());
  }

  /** Returns a row of {@code before}, in text, with the columns of {@code after}. */
  public byte[] lift(byte[] row) {
    RowBuilder lifted = new RowBuilder(row.length).begin(origins.size());
    for (int i = 0; i < origins.size(); i++) {
      if (origins.get(i) == NEW) {
        lifted.add(fill(after.columns().get(i)));
      } else {
        lifted.copy(row, Rows.field(row, 0, origins.get(i)));
      }
    }
    return lifted.take();
  }

  /** Returns whether the key has other columns. A renamed column is still the same. */
  public boolean isRekeyed() {
    return before.deferrable() != after.deferrable()
        || !after.key().stream().map(origins::get).toList().equals(before.key());
  }

  /** Returns whether a narrowed table has gained a column that was there, unread, before. */
  public boolean uncovers(Redefinition whole) {
    return added().stream()
        .anyMatch(column -> whole.origins.get(whole.after.indexOf(column.name())) != NEW);
  }

  /** Returns it for some columns of each table, which are found by name. */
  public Redefinition narrow(Table someBefore, Table someAfter) {
    List<Integer> narrowed = new ArrayList<>();
    for (Column column : someAfter.columns()) {
      int origin = origins.get(after.indexOf(column.name()));
      narrowed.add(origin == NEW ? NEW : someBefore.indexOf(before.columns().get(origin).name()));
    }
    return new Redefinition(
        someBefore, someAfter, List.copyOf(narrowed), of(someAfter, fills), of(someAfter, labels));
  }

  private static <T> Map<String, T> of(Table table, Map<String, T> byColumn) {
    Map<String, T> some = new HashMap<>(byColumn);
    some.keySet().removeIf(name -> table.indexOf(name) < 0);
    return Map.copyOf(some);
  }

  /** Returns whether no more has changed than a NOT NULL, or the labels of an enum. */
  public boolean keepsColumns() {
    return origins.equals(IntStream.range(0, before.columns().size()).boxed().toList())
        && kept().stream().noneMatch(column -> column.isRenamed() || column.isRetyped())
        && !isRekeyed();
  }

  /** Says what has changed, as the end of a sentence that starts with the table. */
  public String summary() {
    List<String> parts = describe();
    return parts.isEmpty() ? "was altered" : "has changed: " + String.join("; ", parts);
  }

  /** Says what has changed, a phrase for each thing, without any value. */
  public List<String> describe() {
    List<String> parts = new ArrayList<>();
    dropped().forEach(column -> parts.add("column " + quote(column) + " was dropped"));
    for (Kept column : kept()) {
      String now = "column " + quote(column.now);
      if (column.isRenamed()) {
        parts.add("column " + quote(column.was) + " was renamed to " + quote(column.now));
      }
      if (column.isRetyped()) {
        parts.add(now + " went from " + column.was.type() + " to " + column.now.type());
      }
      if (column.was.nullable() != column.now.nullable()) {
        parts.add(now + (column.now.nullable() ? " may now be NULL" : " is now NOT NULL"));
      }
      if (column.isRecomputed()) {
        parts.add(now + " is computed in another way");
      }
      if (labels.containsKey(column.now.name())) {
        parts.add("the enum of " + now + " has new labels");
      }
    }
    added().forEach(c -> parts.add("column " + quote(c) + " " + c.type() + " was added"));
    if (isRekeyed()) {
      parts.add(
          after.key().isEmpty()
              ? "its key was dropped"
              : "its key is now (" + String.join(", ", after.keyNames()) + ")");
    }
    return parts;
  }

  private static String quote(Column column) {
    return '"' + column.name().replace("\"", "\"\"") + '"';
  }
}
