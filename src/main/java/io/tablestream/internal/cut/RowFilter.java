package io.tablestream.internal.cut;

import static java.util.stream.Collectors.joining;

import io.tablestream.internal.model.Column;
import io.tablestream.internal.model.Kind;
import io.tablestream.internal.model.Rows;
import io.tablestream.internal.model.Strategy;
import io.tablestream.internal.model.Table;
import io.tablestream.internal.support.Fatal;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;

/** A filter that is bound to a table's columns. As in SQL, a row passes only if it is TRUE. */
public final class RowFilter {

  /** What a filter says of a row. */
  public enum Verdict {
    IN,
    OUT,
    /** The row lacks a value that the filter needs. */
    UNKNOWN
  }

  private enum Truth {
    TRUE,
    FALSE,
    NULL;

    static Truth of(boolean value) {
      return value ? TRUE : FALSE;
    }

    Truth not() {
      return this == NULL ? NULL : of(this == FALSE);
    }
  }

  private interface Test {
    Truth of(byte[] rows, int[] fields);
  }

  private final Table table;
  private final Set<Integer> columns = new TreeSet<>();
  private final Set<String> notices = new LinkedHashSet<>();
  private final Test test;

  /** Fails with a {@link Fatal} for a filter that cannot be judged exactly on this table. */
  public RowFilter(String text, Table table) {
    this.table = table;
    this.test = bind(new FilterParser(text).parse());
  }

  /** Checks all that needs no table, and returns the filter in its one spelling. */
  public static String spell(String text) {
    FilterParser parser = new FilterParser(text);
    Condition unused = parser.parse();
    return parser.spelled();
  }

  /** Returns the indexes of the columns that it reads. */
  public Set<Integer> columns() {
    return Collections.unmodifiableSet(columns);
  }

  /** Returns where the source's own SQL might select other rows. */
  public List<String> notices() {
    return List.copyOf(notices);
  }

  public Verdict judge(byte[] row) {
    int[] fields = new int[table.columns().size()];
    Rows.split(row, 0, fields);
    return judge(row, fields);
  }

  /** Judges one of several rows, whose fields {@link Rows#split} has found. */
  Verdict judge(byte[] rows, int[] fields) {
    for (int column : columns) {
      if (Rows.length(rows, fields[column]) == Rows.UNKNOWN) {
        return Verdict.UNKNOWN;
      }
    }
    return test.of(rows, fields) == Truth.TRUE ? Verdict.IN : Verdict.OUT;
  }

  private Test bind(Condition condition) {
    if (condition instanceof Condition.Junction junction) {
      return join(junction.parts().stream().map(this::bind).toList(), Truth.of(!junction.all()));
    }
    if (condition instanceof Condition.Not not) {
      Test part = bind(not.part());
      return (rows, fields) -> part.of(rows, fields).not();
    }
    if (condition instanceof Condition.IsNull isNull) {
      int index = find(isNull.column());
      return (rows, fields) -> Truth.of(Rows.length(rows, fields[index]) == Rows.NULL);
    }
    if (condition instanceof Condition.Like like) {
      return onValue(like.column(), "LIKE '" + like.pattern() + "'", column -> like(column, like));
    }
    Condition.Compare compare = (Condition.Compare) condition;
    String literals = compare.literals().stream().map(Object::toString).collect(joining(", "));
    return onValue(compare.column(), literals, column -> compare(column, compare));
  }

  /** Takes the truth that decides it: FALSE for AND, and TRUE for OR. */
  private static Test join(List<Test> parts, Truth deciding) {
    return (rows, fields) -> {
      Truth result = deciding.not();
      for (Test part : parts) {
        Truth truth = part.of(rows, fields);
        if (truth == deciding) {
          return deciding;
        }
        result = truth == Truth.NULL ? truth : result;
      }
      return result;
    };
  }

  private static Predicate<String> like(Column column, Condition.Like like) {
    if (column.kind() != Kind.TEXT) {
      throw new IllegalArgumentException("Use LIKE only on a text.");
    }
    return Constants.like(like.pattern());
  }

  private static Predicate<String> compare(Column column, Condition.Compare compare) {
    int sign =
        switch (compare.relation()) {
          case EQUAL -> 0;
          case LESS -> -1;
          case GREATER -> 1;
        };
    List<ToIntFunction<String>> constants =
        compare.literals().stream()
            .map(each -> Constants.against(column, each, sign != 0))
            .toList();
    return value -> {
      for (ToIntFunction<String> constant : constants) {
        if (Integer.signum(constant.applyAsInt(value)) == sign) {
          return true;
        }
      }
      return false;
    };
  }

  private Test onValue(String name, String with, Function<Column, Predicate<String>> maker) {
    int index = find(name);
    Column column = table.columns().get(index);
    Predicate<String> holds;
    try {
      holds = maker.apply(column);
    } catch (IllegalArgumentException e) {
      throw new Fatal(
          "The filter of %s cannot compare the column %s, of type %s, with %s."
              .formatted(table.name(), column.name(), column.type(), with),
          String.valueOf(e.getMessage()),
          e);
    }
    if (column.kind() == Kind.OTHER || column.foldsValues()) {
      notices.add(
          "The filter of %s compares %s letter for letter, as the source prints it. The source itself may take other texts for equal."
              .formatted(table.name(), column.name()));
    }
    return (rows, fields) -> {
      String value = Rows.text(rows, fields[index]);
      try {
        return value == null ? Truth.NULL : Truth.of(holds.test(value));
      } catch (IllegalArgumentException unreadable) {
        // Neither the value nor the cause, which holds it: the column may be an excluded one.
        throw new Fatal(
            "The filter of %s cannot judge a row: its %s is no valid %s."
                .formatted(table.name(), column.name(), column.type()),
            "Mend the value in the source, and reload the table. Or filter by another column.");
      }
    };
  }

  private int find(String name) {
    int index = Strategy.find(name, table);
    if (index < 0) {
      throw new Fatal(
          "The filter of %s names the column %s, which the table does not have."
              .formatted(table.name(), name),
          "Name one of " + table.columns().stream().map(Column::name).toList() + ".");
    }
    if (!table.columns().get(index).logged()) {
      throw new Fatal(
          "The filter of %s names the generated column %s, which the source's log does not hold."
              .formatted(table.name(), name),
          "Filter by the columns that it is computed from.");
    }
    columns.add(index);
    return index;
  }
}
