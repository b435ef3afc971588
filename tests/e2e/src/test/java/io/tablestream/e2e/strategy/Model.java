package io.tablestream.e2e.strategy;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.tablestream.e2e.strategy.Changes.Change;
import io.tablestream.internal.model.Kind;
import io.tablestream.internal.model.Times;
import io.tablestream.internal.model.Values;
import io.tablestream.testkit.contract.TargetFixture;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the manual says of each strategy, done to lists and maps one change at a time. */
final class Model {
  private static final List<String> SHOWN = List.of("id", "alt", "part", "seq", "v");

  /** A row of the target. */
  private static final class Row {
    final Map<String, String> values;
    String type = "";
    long from;
    @Nullable Long to;
    boolean deleted;

    Row(Map<String, String> values) {
      this.values = values;
    }
  }

  private final Map<String, String> properties;
  private final String strategy;
  private final String key;
  private final @Nullable String sequence;
  private final String deletes;
  private final List<Row> table = new ArrayList<>();

  /** For each key, the row that the accepted changes have left, and the highest sequence. */
  private final Map<String, Map<String, String>> live = new HashMap<>();

  private final Map<String, Integer> highest = new HashMap<>();

  /** The {@code changed} of the rows that the current commit has removed last, by key. */
  private final Map<String, String> removedAt = new HashMap<>();

  /** After its load a job replaces no group, for it has written all that the table holds. */
  private boolean follows;

  Model(Map<String, String> properties) {
    this.properties = properties;
    this.strategy = properties.getOrDefault("strategy", "merge");
    this.key = properties.getOrDefault("partition_by", properties.getOrDefault("unique_key", "id"));
    this.sequence =
        properties.containsKey("sequence_by") || properties.containsKey("updated_at")
            ? "seq"
            : null;
    this.deletes = properties.getOrDefault("hard_deletes", "invalidate");
  }

  /** Reads {@code key=value} pairs with spaces between them. */
  static Map<String, String> properties(String text) {
    return Stream.of(text.split(" "))
        .map(pair -> pair.split("=", 2))
        .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1]));
  }

  boolean replacesGroups() {
    return strategy.equals("insert_overwrite")
        || (strategy.equals("delete+insert") && sequence == null);
  }

  void load(List<Change> rows, long micros) {
    List<Change> changes = new ArrayList<>(rows);
    if (!table.isEmpty() && !strategy.equals("insert_overwrite")) {
      changes.add(0, new Change("TRUNCATE", Map.of()));
    }
    if (!deletes.equals("ignore")) {
      highest.clear();
    }
    follows = false;
    commit(changes, micros);
    follows = true;
  }

  void commit(List<Change> changes, long micros) {
    if (strategy.equals("append")) {
      for (Change change : changes) {
        Row row = new Row(change.row());
        row.type = change.type();
        table.add(row);
      }
    } else if (replacesGroups()) {
      replace(changes);
    } else {
      for (int i = 0; i < changes.size(); i++) {
        if (!keepsKey(changes.get(i), changes.subList(i + 1, changes.size()))) {
          accept(changes.get(i), micros);
        }
      }
      if (strategy.equals("history")) {
        version(micros);
        removedAt.clear();
      }
    }
  }

  /** Returns whether a change is half of an update of one key. */
  private boolean keepsKey(Change change, List<Change> rest) {
    return change.type().equals("UPDATE_BEFORE")
        && rest.stream()
            .filter(
                next ->
                    next.type().equals("TRUNCATE") || keyOf(next.row()).equals(keyOf(change.row())))
            .limit(1)
            .anyMatch(
                next ->
                    next.type().equals("UPDATE_AFTER")
                        && (next == rest.get(0)
                            || next.row().get("id").equals(change.row().get("id"))));
  }

  private String keyOf(Map<String, String> row) {
    return String.valueOf(row.get(key));
  }

  private void replace(List<Change> changes) {
    List<Row> input = new ArrayList<>();
    for (Change change : changes) {
      Predicate<Row> gone =
          row ->
              change.type().equals("TRUNCATE")
                  || Objects.equals(row.values.get("id"), change.row().get("id"));
      table.removeIf(gone);
      input.removeIf(gone);
      if (change.writes()) {
        input.add(new Row(change.row()));
      }
    }
    if (!follows) {
      input.forEach(row -> table.removeIf(old -> keyOf(old.values).equals(keyOf(row.values))));
    }
    table.addAll(input);
  }

  private void accept(Change change, long micros) {
    if (!change.writes() && deletes.equals("ignore")) {
      return;
    }
    if (change.type().equals("TRUNCATE")) {
      highest.clear();
      removedAt.clear();
      List.copyOf(live.keySet()).forEach(each -> remove(each, micros));
      return;
    }
    String of = keyOf(change.row());
    if (sequence != null) {
      int own = Integer.parseInt(change.row().getOrDefault(sequence, "-1"));
      boolean always = !change.writes() && (own < 0 || !properties.containsKey("sequence_by"));
      if (own < highest.merge(of, own, Math::max) && !always) {
        return;
      }
    }
    removedAt.put(of, change.writes() ? null : change.row().get("changed"));
    if (change.writes()) {
      live.put(of, change.row());
      if (!strategy.equals("history")) {
        table.removeIf(row -> keyOf(row.values).equals(of));
        table.add(new Row(change.row()));
      }
    } else if (live.containsKey(of)
        && Objects.equals(live.get(of).get("id"), change.row().get("id"))) {
      remove(of, micros);
    }
  }

  private void remove(String of, long micros) {
    live.remove(of);
    if (strategy.equals("soft_delete")) {
      Row row = requireNonNull(last(of));
      row.deleted = true;
      row.to = micros;
    } else if (!strategy.equals("history")) {
      table.removeIf(row -> keyOf(row.values).equals(of));
    }
  }

  private @Nullable Row last(String of) {
    return table.stream()
        .filter(row -> keyOf(row.values).equals(of))
        .reduce((a, b) -> b)
        .orElse(null);
  }

  private void version(long micros) {
    Set<String> keys = new HashSet<>(live.keySet());
    table.forEach(row -> keys.add(keyOf(row.values)));
    for (String of : keys) {
      Row last = last(of);
      Map<String, String> now = live.get(of);
      Row held = last != null && last.to == null && !last.deleted ? last : null;
      if (now == null ? held == null : held != null && watched(held.values).equals(watched(now))) {
        continue;
      }
      long previous =
          last == null ? Long.MIN_VALUE : Objects.requireNonNullElse(last.to, last.from);
      long time = micros;
      if (now != null && properties.containsKey("updated_at") && now.containsKey("changed")) {
        long own = micros(now.get("changed"));
        time = held == null && own <= previous ? micros : own;
      }
      if (now == null
          && properties.containsKey("updated_at")
          && removedAt.get(of) != null
          && held.values.containsKey("changed")) {
        long own = micros(removedAt.get(of));
        time = own > micros(held.values.get("changed")) ? own : micros;
      }
      time = Math.max(time, previous + 1);
      if (last != null && last.to == null) {
        last.to = time;
      }
      if (now != null || deletes.equals("new_record")) {
        Row row = new Row(now == null ? requireNonNull(last).values : now);
        row.from = time;
        row.deleted = now == null;
        table.add(row);
      }
    }
  }

  private List<String> watched(Map<String, String> row) {
    String one = properties.getOrDefault("updated_at", properties.get("check_cols"));
    return (one == null ? Changes.COLUMNS : List.of(one))
        .stream().map(column -> String.valueOf(row.get(column))).toList();
  }

  private static long micros(String time) {
    return Times.micros(
        (Instant) Values.parse(Kind.TIMESTAMPTZ, time.endsWith("+00") ? time : time + "+00"));
  }

  /** Asserts that a table is the model's. Without times, it compares how intervals lie. */
  void assertIsIn(TargetFixture target, String name, boolean times) {
    boolean history = strategy.equals("history");
    boolean soft = strategy.equals("soft_delete");
    String own =
        Stream.of(
                strategy.equals("append") ? "__change_type" : "''",
                history ? target.spell("valid_from", "timestamptz") : "NULL",
                history || soft
                    ? target.spell(history ? "valid_to" : "deleted_at", "timestamptz")
                    : "NULL",
                soft || deletes.equals("new_record")
                    ? "CASE WHEN is_deleted = TRUE THEN 1 ELSE 0 END"
                    : "0",
                history ? "CASE WHEN is_current = TRUE THEN 1 ELSE 0 END" : "NULL")
            .collect(joining(", "));
    String order =
        history
            ? " ORDER BY valid_from"
            : strategy.equals("append") ? " ORDER BY __commit_version, __change_sequence, id" : "";
    List<Row> found = new ArrayList<>();
    for (List<@Nullable String> line :
        target.rows(
            "SELECT %s, body, %s FROM %s%s"
                .formatted(own, String.join(", ", SHOWN), name, order))) {
      Map<String, String> values = new HashMap<>();
      for (int i = 5; i < line.size(); i++) {
        values.put(i == 5 ? "body" : SHOWN.get(i - 6), line.get(i));
      }
      Row row = new Row(values);
      row.type = requireNonNull(line.get(0));
      row.from = line.get(1) == null ? 0 : micros(line.get(1));
      row.to = line.get(2) == null ? null : micros(line.get(2));
      row.deleted = "1".equals(line.get(3));
      if (history) {
        assertThat(line.get(4)).as("is_current of %s", line).isEqualTo(row.to == null ? "1" : "0");
        assertThat(row.to == null || row.to > row.from)
            .as("the interval of %s lasts", line)
            .isTrue();
      }
      found.add(row);
    }
    assertThat(lines(found, times))
        .as("%s in %s", properties, target.address())
        .containsExactlyElementsOf(lines(table, times));
  }

  private List<String> lines(List<Row> rows, boolean times) {
    List<String> lines = new ArrayList<>();
    Map<String, List<Row>> earlier = new HashMap<>();
    for (Row row : rows) {
      String body = row.values.get("body");
      String line =
          SHOWN.stream().map(column -> String.valueOf(row.values.get(column))).collect(joining("|"))
              + (body == null ? "" : "|" + body.substring(0, 4) + "x" + body.length())
              + " "
              + row.type
              + (row.deleted ? " deleted" : "")
              + (times ? " " + row.from + ".." + row.to : row.to == null ? "" : " ended");
      if (strategy.equals("history")) {
        List<Row> before = earlier.computeIfAbsent(keyOf(row.values), same -> new ArrayList<>());
        Long end = before.isEmpty() ? null : before.get(before.size() - 1).to;
        line =
            "%s #%02d %s %s"
                .formatted(
                    keyOf(row.values),
                    before.size(),
                    end == null
                        ? "first"
                        : List.of("overlaps", "touches", "follows")
                            .get(Long.signum(row.from - end) + 1),
                    line);
        before.add(row);
      }
      lines.add(line);
    }
    return strategy.equals("append") ? lines : lines.stream().sorted().toList();
  }
}
