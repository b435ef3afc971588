package io.tablestream.e2e.sql;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;

/** A table and its streams as plain maps and lists. It shares no code with what it checks. */
final class Model {
  private static final List<String> STATES = Arrays.asList("packed", "sent", "", null);

  record Row(int id, String state) {
    @Override
    public String toString() {
      return id + "|" + state;
    }
  }

  /** One row's change; either side may be null. */
  private record Step(Row before, Row after, int commit) {}

  private final Random random;
  private final boolean keyed;
  private final Map<Integer, Row> rows = new TreeMap<>();
  private final List<Step> steps = new ArrayList<>();
  private int commits;
  private int unusedId = 100;

  /** With no key, a row keeps its id and no id is used again, since a MERGE on it needs that. */
  Model(Random random, boolean keyed) {
    this.random = random;
    this.keyed = keyed;
  }

  /** Returns the statements of a random transaction, which may end in a rollback. */
  String[] transaction() {
    Map<Integer, Row> rowsBefore = new TreeMap<>(rows);
    int stepsBefore = steps.size();
    commits++;
    List<String> statements = new ArrayList<>(List.of("BEGIN"));
    for (int left = 1 + random.nextInt(5); left > 0; left--) {
      statements.add(statement());
    }
    boolean commit = random.nextInt(8) > 0;
    if (!commit) {
      rows.clear();
      rows.putAll(rowsBefore);
      steps.subList(stepsBefore, steps.size()).clear();
    }
    statements.add(commit ? "COMMIT" : "ROLLBACK");
    return statements.toArray(String[]::new);
  }

  private String statement() {
    List<Row> present = List.copyOf(rows.values());
    int free = keyed ? random.nextInt(8) : unusedId++;
    String state = STATES.get(random.nextInt(STATES.size()));
    String literal = state == null ? "NULL" : "'" + state + "'";
    int kind = random.nextInt(10);
    if (!rows.containsKey(free) && (present.isEmpty() || kind < 4)) {
      apply(null, new Row(free, state));
      return "INSERT INTO parcels VALUES (%d, %s, 1.5)".formatted(free, literal);
    }
    Row row = present.get(random.nextInt(present.size()));
    if (kind == 4 || kind == 5) {
      apply(row, null);
      return "DELETE FROM parcels WHERE id = " + row.id();
    }
    if (kind == 6 && keyed && !rows.containsKey(free)) {
      apply(row, new Row(free, row.state()));
      return "UPDATE parcels SET id = %d WHERE id = %d".formatted(free, row.id());
    }
    apply(row, new Row(row.id(), state));
    return "UPDATE parcels SET state = %s WHERE id = %d".formatted(literal, row.id());
  }

  private void apply(Row before, Row after) {
    if (before != null) {
      rows.remove(before.id());
    }
    if (after != null) {
      rows.put(after.id(), after);
    }
    steps.add(new Step(before, after, commits));
  }

  /** Returns the position of a stream that has just been made or consumed. */
  int position() {
    return steps.size();
  }

  List<String> rows() {
    return rows.values().stream().map(Row::toString).toList();
  }

  /** Each line is the change's type, id, state and the number of its transaction. */
  List<String> changelog(int position) {
    List<String> lines = new ArrayList<>();
    steps.subList(position, steps.size()).forEach(step -> add(lines, step));
    return lines;
  }

  List<String> appendOnly(int position) {
    return changelog(position).stream().filter(line -> line.startsWith("INSERT")).toList();
  }

  /** The difference between the table at the position and the table now. */
  List<String> standard(int position) {
    Map<Integer, Row> then = new TreeMap<>();
    Map<Integer, Integer> lastCommit = new TreeMap<>();
    for (int i = 0; i < steps.size(); i++) {
      Step step = steps.get(i);
      Stream.of(step.before(), step.after())
          .filter(Objects::nonNull)
          .forEach(row -> lastCommit.put(row.id(), step.commit()));
      if (i < position && step.before() != null) {
        then.remove(step.before().id());
      }
      if (i < position && step.after() != null) {
        then.put(step.after().id(), step.after());
      }
    }
    List<String> lines = new ArrayList<>();
    lastCommit.forEach(
        (id, commit) -> {
          if (!Objects.equals(then.get(id), rows.get(id))) {
            add(lines, new Step(then.get(id), rows.get(id), commit));
          }
        });
    return lines;
  }

  private static void add(List<String> lines, Step step) {
    if (step.before() != null) {
      lines.add(
          (step.after() == null ? "DELETE|" : "UPDATE_BEFORE|")
              + step.before()
              + "|"
              + step.commit());
    }
    if (step.after() != null) {
      lines.add(
          (step.before() == null ? "INSERT|" : "UPDATE_AFTER|")
              + step.after()
              + "|"
              + step.commit());
    }
  }
}
