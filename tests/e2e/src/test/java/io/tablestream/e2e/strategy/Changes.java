package io.tablestream.e2e.strategy;

import static java.util.stream.Collectors.joining;

import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Random transactions on a small table, as SQL and as the changes that its log then holds. */
final class Changes {
  static final List<String> COLUMNS = List.of("id", "alt", "part", "seq", "changed", "v", "body");
  static final String TABLE =
      """
      CREATE TABLE t (id int PRIMARY KEY, alt int, part int, seq int, changed timestamp, v text, body text);
      ALTER TABLE t ALTER body SET STORAGE EXTERNAL
      """;
  private static final int KEYS = 6;

  /** A row's values by column. One that is NULL, or that the log lacks, is absent. */
  record Change(String type, Map<String, String> row) {
    boolean writes() {
      return type.equals("INSERT") || type.equals("UPDATE_AFTER");
    }
  }

  record Transaction(String sql, List<Change> changes) {}

  private final Random random;
  private final boolean oldRows;
  private final Map<String, Map<String, String>> rows = new TreeMap<>();
  private int made;

  /** Without old rows, the changes are those of PostgreSQL's default replica identity. */
  Changes(long seed, boolean oldRows) {
    this.random = new Random(seed);
    this.oldRows = oldRows;
  }

  /** Returns the table's rows as a load gives them. */
  List<Change> load() {
    return rows.values().stream().map(row -> new Change("INSERT", row)).toList();
  }

  Transaction next() {
    StringJoiner sql = new StringJoiner("; ", "BEGIN; ", "; COMMIT");
    List<Change> changes = new ArrayList<>();
    for (int left = 1 + random.nextInt(4); left > 0; left--) {
      sql.add(step(changes));
    }
    return new Transaction(sql.toString(), changes);
  }

  private String step(List<Change> changes) {
    if (random.nextInt(25) == 0) {
      rows.clear();
      changes.add(new Change("TRUNCATE", Map.of()));
      return "TRUNCATE t";
    }
    String id = "" + random.nextInt(KEYS);
    Map<String, String> old = rows.remove(id);
    Map<String, String> fresh = newRow(id);
    if (old == null) {
      rows.put(id, fresh);
      changes.add(new Change("INSERT", fresh));
      return COLUMNS.stream()
          .map(column -> literal(fresh.get(column)))
          .collect(joining(", ", "INSERT INTO t VALUES (", ")"));
    }
    if (random.nextInt(4) == 0) {
      changes.add(new Change("DELETE", oldRows ? old : Map.of("id", id)));
      return "DELETE FROM t WHERE id = " + id;
    }
    Map<String, String> row = new HashMap<>(old);
    StringJoiner set = new StringJoiner(", ").setEmptyValue("v = v");
    for (List<String> group :
        List.of(
            List.of("alt"),
            List.of("part"),
            List.of("seq", "changed"),
            List.of("v"),
            List.of("body"))) {
      for (String column :
          random.nextInt(group.size() > 1 ? 2 : 4) == 0 ? group : List.<String>of()) {
        row.compute(column, (same, was) -> fresh.get(column));
        set.add(column + " = " + literal(fresh.get(column)));
      }
    }
    String other = "" + random.nextInt(KEYS * 2);
    boolean moves = !other.equals(id) && Integer.parseInt(other) < KEYS && !rows.containsKey(other);
    if (moves) {
      row.put("id", other);
      set.add("id = " + other);
    }
    rows.put(moves ? other : id, row);
    if (oldRows || moves) {
      changes.add(
          oldRows ? new Change("UPDATE_BEFORE", old) : new Change("DELETE", Map.of("id", id)));
    }
    changes.add(new Change(moves && !oldRows ? "INSERT" : "UPDATE_AFTER", row));
    return "UPDATE t SET " + set + " WHERE id = " + id;
  }

  /** No two rows share {@code alt}, not even its NULL. The sequence mostly rises. */
  private Map<String, String> newRow(String id) {
    Map<String, String> row = new HashMap<>(Map.of("id", id));
    List<Integer> free =
        IntStream.rangeClosed(0, KEYS).boxed().collect(Collectors.toCollection(ArrayList::new));
    rows.values().forEach(each -> free.remove(Integer.valueOf(each.getOrDefault("alt", "0"))));
    int alt = free.get(random.nextInt(free.size()));
    if (alt > 0) {
      row.put("alt", "" + alt);
    }
    if (random.nextInt(3) > 0) {
      row.put("part", "" + random.nextInt(2));
    }
    int seq = made++ / 6 + random.nextInt(4);
    if (random.nextInt(10) > 0) {
      row.put("seq", "" + seq);
      row.put("changed", LocalDate.of(2020, 1, 1).plusDays(seq) + " 00:00:00");
    }
    if (random.nextInt(4) > 0) {
      row.put("v", List.of("", "a", "A").get(random.nextInt(3)));
    }
    row.put("body", String.format(Locale.ROOT, "%04d", made).repeat(600));
    return row;
  }

  private static String literal(@Nullable String value) {
    return value == null ? "NULL" : "'" + value + "'";
  }
}
