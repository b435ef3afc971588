package io.tablestream.testkit.contract;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.tablestream.TableName;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.assertj.core.api.SoftAssertions;
import org.jspecify.annotations.Nullable;

/**
 * Sends samples through load, insert, update and delete, in a table with a key and in one without,
 * whose rows the target must find by all their values.
 */
public final class ValueTrip {
  private static final List<String> TABLES = List.of("keyed", "keyless");

  private final Rig rig;
  private final List<Samples.Sample> samples;

  /** Creates the tables, with a column for each sample. The last row holds only NULLs. */
  public ValueTrip(Rig rig, List<List<Samples.Sample>> groups) {
    this.rig = rig;
    this.samples = groups.stream().flatMap(List::stream).toList();
    int rows = samples.stream().mapToInt(sample -> sample.values().size()).max().orElseThrow() + 1;
    rig.source()
        .execute(
            "CREATE TABLE keyed (id int PRIMARY KEY, %s)"
                .formatted(each(i -> "c" + i + " " + samples.get(i).type())),
            IntStream.range(0, rows)
                .mapToObj(
                    row ->
                        "INSERT INTO keyed VALUES (%s, %s)"
                            .formatted(row, each(i -> literal(i, row))))
                .collect(joining(";")),
            "CREATE TABLE keyless AS TABLE keyed",
            "ALTER TABLE keyless REPLICA IDENTITY FULL");
  }

  /** Starts the replication, and asserts that every value arrives by each way. */
  public void run() {
    rig.follow();
    assertArrived("the load");
    String columns = each(i -> "c" + i);
    write("INSERT INTO @ SELECT id + 100, " + columns + " FROM @");
    assertArrived("an insert");
    write("UPDATE @ SET id = id + 200 WHERE id < 100; UPDATE @ SET id = id WHERE id < 200");
    assertArrived("an update");
    write("DELETE FROM @ WHERE id < 200");
    assertArrived("a delete");
  }

  /** Returns whether the running job has asked the source for its binary form. */
  public boolean isBinary() {
    String command =
        rig.source()
            .value(
                """
            SELECT query FROM pg_stat_activity JOIN pg_replication_slots ON active_pid = pid
            WHERE database = current_database()
            """);
    return requireNonNull(command).contains("\"binary\" 'true'");
  }

  private void write(String statements) {
    rig.write(TABLES.stream().map(table -> statements.replace("@", table)).collect(joining(";")));
  }

  private String each(Function<Integer, String> text) {
    return IntStream.range(0, samples.size()).boxed().map(text).collect(joining(", "));
  }

  private String literal(int sample, int row) {
    List<String> values = samples.get(sample).values();
    return row < values.size() && rig.copy().canHold(samples.get(sample).type(), values.get(row))
        ? quote(values.get(row))
        : "NULL";
  }

  private static String quote(@Nullable String text) {
    return text == null ? "NULL" : "'" + text.replace("'", "''") + "'";
  }

  /** The source reads what the target prints, so that two spellings of one value compare equal. */
  private void assertArrived(String after) {
    Map<String, String> types = new LinkedHashMap<>();
    samples.forEach(sample -> types.put("c" + types.size(), sample.type()));
    SoftAssertions softly = new SoftAssertions();
    for (String table : TABLES) {

      List<List<@Nullable String>> expected =
          rig.source()
              .rows(
                  "SELECT %s, id FROM public.%s ORDER BY id".formatted(each(i -> "c" + i), table));
      List<List<@Nullable String>> printed =
          rig.copy().spelled(new TableName("public", table), types);
      assertThat(printed).as("%s after %s", table, after).hasSameSizeAs(expected);
      List<List<@Nullable String>> actual =
          rig.source().rows(printed.stream().map(this::readBack).collect(joining(" UNION ALL ")));
      for (int row = 0; row < expected.size(); row++) {
        for (int i = 0; i <= samples.size(); i++) {
          if (!Objects.equals(actual.get(row).get(i), expected.get(row).get(i))) {
            softly.fail(
                "%s in %s after %s: expected <%s>, but the target has <%s>",
                i < samples.size() ? samples.get(i).type() : "id",
                table,
                after,
                expected.get(row).get(i),
                printed.get(row).get(i));
          }
        }
      }
    }
    softly.assertAll();
  }

  private String readBack(List<@Nullable String> row) {
    return "SELECT %s, %s"
        .formatted(
            each(i -> "CAST(%s AS %s)".formatted(quote(row.get(i)), samples.get(i).type())),
            row.get(samples.size()));
  }
}
