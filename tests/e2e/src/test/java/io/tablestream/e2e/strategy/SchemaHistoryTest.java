package io.tablestream.e2e.strategy;

import static org.assertj.core.api.Assertions.assertThat;

import io.tablestream.internal.support.FailurePoint;
import io.tablestream.testkit.contract.RandomHistory;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Random ALTERs of a PostgreSQL table, with writes around them, stops and failures. */
@Tag("soak")
@Tag("random")
class SchemaHistoryTest extends WithSchemaChanges {
  private static final int ROUNDS = 8;

  /** Few, so that a new column is easily taken for an old one. */
  private static final List<String> NAMES = List.of("a", "b", "c", "d", "e");

  private static final List<FailurePoint> POINTS =
      List.of(
          FailurePoint.STAGE_WRITTEN,
          FailurePoint.TABLE_ALTERED,
          FailurePoint.TABLE_APPLIED,
          FailurePoint.PROGRESS_MOVED,
          FailurePoint.AFTER_COMMIT);

  private final Random random = new Random();
  private final List<String> held = new ArrayList<>(List.of("a", "b", "c"));
  private int rows = 2;

  static Stream<Arguments> histories() {
    return RandomHistory.seeds()
        .boxed()
        .flatMap(
            seed ->
                Stream.of(
                    Arguments.of(Database.POSTGRES, "ignore", seed),
                    Arguments.of(Database.POSTGRES, "append_new_columns", seed),
                    Arguments.of(Database.MYSQL, "sync_all_columns", seed),
                    Arguments.of(Database.MYSQL, "append_new_columns", seed),
                    Arguments.of(Database.DUCKDB, "sync_all_columns", seed)));
  }

  @ParameterizedTest
  @MethodSource("histories")
  void theColumnsThatBothHaveStayEqual(Database database, String policy, long seed) {
    open(database, "on_schema_change=" + policy);
    random.setSeed(List.of(database.name(), policy, seed).hashCode());
    rig.source()
        .execute(
            "ALTER TABLE t ALTER a TYPE text, ALTER a DROP NOT NULL, ALTER b TYPE text, DROP gone, ADD c text");
    follow();
    List<String> history = new ArrayList<>();
    for (int round = 0; round < ROUNDS; round++) {
      boolean stops = random.nextInt(3) == 0;
      List<String> batch = batch();
      history.addAll(batch);
      if (stops) {
        rig.stop();
      }
      var unused = failures.failOnceAt(any(POINTS));
      rig.source().execute(batch.toArray(String[]::new));
      if (stops) {
        rig.start(replication());
      }
      rig.catchUp();

      List<String> copied = List.of(columns().split("\\|"));
      if (policy.equals("sync_all_columns")) {
        assertThat(copied).hasSize(1 + held.size());
      }
      String query =
          held.stream()
              .filter(name -> !policy.equals("ignore") || copied.contains(name))
              .map(name -> ", " + name)
              .collect(Collectors.joining("", "SELECT id", " FROM public.t"));
      assertThat(rig.target().lines(query))
          .as("%s after %s", query, history)
          .containsExactlyInAnyOrderElementsOf(
              rig.source().lines(query).stream()
                  .map(line -> line.replace("null", "<null>"))
                  .toList());
    }
  }

  private <T> T any(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  private List<String> batch() {
    List<String> statements = new ArrayList<>();
    for (int left = 1 + random.nextInt(3); left > 0; left--) {
      statements.addAll(List.of(write(), alter()));
    }
    statements.add(write());
    return random.nextBoolean()
        ? statements
        : List.of("BEGIN; " + String.join("; ", statements) + "; COMMIT");
  }

  private String write() {
    int id = 1 + random.nextInt(rows);
    String column = any(held);
    String value = "'" + random.nextInt(1000) + "'";
    return switch (random.nextInt(6)) {
      case 0 -> "DELETE FROM t WHERE id = " + id;
      case 1 -> "UPDATE t SET id = %d WHERE id = %d".formatted(++rows, id);
      case 2, 3 -> "UPDATE t SET %s = %s WHERE id = %d".formatted(column, value, id);
      default -> "INSERT INTO t (id, %s) VALUES (%d, %s)".formatted(column, ++rows, value);
    };
  }

  private String alter() {
    List<String> free = NAMES.stream().filter(name -> !held.contains(name)).toList();
    String old = any(held);
    int choice = random.nextInt(10);
    if (choice == 0) {
      return "ALTER TABLE t ALTER %1$s TYPE text USING %1$s || '1'".formatted(old);
    }
    if (free.isEmpty() || (choice < 4 && held.size() > 1)) {
      held.remove(old);
      return "ALTER TABLE t DROP " + old;
    }
    String name = any(free);
    held.add(name);
    if (choice >= 7) {
      held.remove(old);
      return "ALTER TABLE t RENAME %s TO %s".formatted(old, name);
    }
    return "ALTER TABLE t ADD %s %s %s"
        .formatted(
            name,
            any(List.of("int", "bigint", "text", "varchar(30)")),
            any(List.of("", "DEFAULT '" + random.nextInt(1000) + "'")));
  }
}
