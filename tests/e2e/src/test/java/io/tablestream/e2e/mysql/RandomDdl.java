package io.tablestream.e2e.mysql;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;

/** A seeded history of writes and ALTERs of the table {@code t}, all of which MySQL accepts. */
final class RandomDdl {
  static final String CREATE = "CREATE TABLE t (id int PRIMARY KEY)";

  /** Types that each hold all values of those before, and values for the first. */
  private record Family(List<String> types, List<String> values) {}

  private static final List<Family> FAMILIES =
      List.of(
          new Family(
              List.of("tinyint", "int", "bigint", "decimal(22,1)", "decimal(25,3)"),
              List.of("0", "-7", "100")),
          new Family(
              List.of("enum('a','é')", "enum('a','é','c')", "varchar(3)", "varchar(300)"),
              List.of("'a'", "'é'")),
          new Family(
              List.of("datetime", "datetime(3)", "datetime(6)"),
              List.of("'2020-01-01 10:00:00'", "'1999-12-31'")));

  private record Held(String name, Family family, int width) {
    String type() {
      return family.types().get(width);
    }
  }

  private final Random random;
  private final List<Held> columns = new ArrayList<>();
  private int rows;

  RandomDdl(long seed) {
    this.random = new Random(seed);
  }

  private <T> T any(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  /** Names come back, so that a new column is easily taken for an old one. */
  private String freeName() {
    List<String> names = new ArrayList<>(List.of("a", "b", "c", "d", "e", "f"));
    columns.forEach(column -> names.remove(column.name()));
    return any(names);
  }

  private String position() {
    return any(List.of("", " FIRST", " AFTER id"));
  }

  private String assignments() {
    return columns.stream()
        .map(column -> ", " + column.name() + " = " + any(column.family().values()))
        .collect(Collectors.joining());
  }

  String insert() {
    return "INSERT INTO t SET id = " + ++rows + assignments();
  }

  private String write() {
    int id = random.nextInt(rows + 1);
    return switch (random.nextInt(6)) {
      case 0 -> "DELETE FROM t WHERE id = " + id;
      case 1 -> "UPDATE t SET id = %d WHERE id = %d".formatted(++rows, id);
      case 2 -> "UPDATE t SET id = id%s WHERE id %% 3 = %d".formatted(assignments(), id % 3);
      default -> insert();
    };
  }

  /** Returns one whose effect on rows the log tells. */
  private String alter() {
    int choice = columns.isEmpty() ? 0 : random.nextInt(columns.size() < 5 ? 0 : 2, 6);
    if (choice < 2) {
      Held added = new Held(freeName(), any(FAMILIES), 0);
      columns.add(added);
      String initial = any(List.of("", " NOT NULL")) + " DEFAULT " + any(added.family().values());
      return "ALTER TABLE t ADD %s %s%s%s"
          .formatted(added.name(), added.type(), any(List.of("", initial, initial)), position());
    }
    Held old = columns.remove(random.nextInt(columns.size()));
    if (choice == 2) {
      return "ALTER TABLE t DROP " + old.name();
    }
    int width = Math.min(old.width() + (choice == 3 ? 0 : 1), old.family().types().size() - 1);
    Held next = new Held(freeName(), old.family(), width);
    columns.add(next);
    if (choice == 3) {
      return "ALTER TABLE t RENAME COLUMN %s TO %s".formatted(old.name(), next.name());
    }
    String change = "ALTER TABLE t CHANGE %s %s %s".formatted(old.name(), next.name(), next.type());
    return random.nextBoolean()
        ? change + position()
        : "UPDATE t SET %1$s = %2$s WHERE %1$s IS NULL; %3$s NOT NULL"
            .formatted(old.name(), any(old.family().values()), change);
  }

  /** Returns a few ALTERs with writes around each. */
  String[] batch() {
    List<String> statements = new ArrayList<>(List.of(write()));
    for (int left = 1 + random.nextInt(4); left > 0; left--) {
      statements.addAll(List.of(write(), alter(), write()));
    }
    return statements.toArray(String[]::new);
  }
}
