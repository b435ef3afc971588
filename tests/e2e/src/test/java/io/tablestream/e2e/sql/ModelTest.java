package io.tablestream.e2e.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.tablestream.testkit.contract.RandomHistory;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Random histories, consumed at random points, against {@link Model}. */
class ModelTest extends WithSql {
  private static final int ROUNDS = 6;
  private static final String READ =
      """
      SELECT 'changelog' AS s, __change_type, id, state, __commit_version AS v, __change_sequence AS n FROM changelog
      UNION ALL SELECT 'inserts', __change_type, id, state, __commit_version, __change_sequence FROM inserts
      UNION ALL SELECT 'moves', __change_type, id, state, __commit_version, __change_sequence FROM moves
      UNION ALL SELECT 'witness', __change_type, id, state, __commit_version, __change_sequence FROM witness
      ORDER BY v, n
      """;

  static Stream<Arguments> histories() {
    return RandomHistory.seeds()
        .boxed()
        .flatMap(seed -> Stream.of(Arguments.of(seed, true), Arguments.of(seed, false)));
  }

  @ParameterizedTest(name = "seed {0}, with a key: {1}")
  @MethodSource("histories")
  @Tag("random")
  void eachModeGivesWhatTheModelDoesAndTheMergeKeepsACopyEqual(long seed, boolean keyed) {
    Random random = new Random(2 * seed + (keyed ? 1 : 0));
    Model model = new Model(random, keyed);
    createParcels();
    shop.execute("CREATE TABLE sink (id int)");
    if (!keyed) {
      shop.execute("ALTER TABLE parcels DROP CONSTRAINT parcels_pkey");
    }
    createMoves();
    sql.run(
        """
        CREATE TABLE STREAM inserts ON TABLE parcels WITH PROPERTIES ('TABLE_STREAM_MODE' = 'APPEND_ONLY');
        CREATE TABLE STREAM changelog ON TABLE parcels WITH PROPERTIES ('TABLE_STREAM_MODE' = 'CHANGELOG');
        CREATE STREAM witness TABLE = 'public.parcels'
        """);
    Map<String, Integer> positions =
        new HashMap<>(Map.of("moves", 0, "inserts", 0, "changelog", 0));

    for (int round = 1; round <= ROUNDS; round++) {
      for (int left = random.nextInt(12); left > 0; left--) {
        shop.execute(model.transaction());
      }
      Map<String, List<String>> read = read(model);
      assertThat(read.get("witness")).isEqualTo(model.changelog(0));
      assertThat(read.get("changelog")).isEqualTo(model.changelog(positions.get("changelog")));
      assertThat(read.get("inserts")).isEqualTo(model.appendOnly(positions.get("inserts")));
      assertThat(read.get("moves"))
          .containsExactlyInAnyOrderElementsOf(model.standard(positions.get("moves")));

      if (random.nextBoolean() || round == ROUNDS) {
        assertThat(sql.run(MERGE).consumed()).isEqualTo(read.get("moves").size());
        assertThat(inShop("SELECT id, state FROM parcels_copy ORDER BY id"))
            .isEqualTo(model.rows());
        positions.put("moves", model.position());
      }
      for (String stream : List.of("inserts", "changelog")) {
        if (random.nextInt(3) == 0) {
          assertThat(sql.run("INSERT INTO sink SELECT id FROM " + stream).consumed())
              .isEqualTo(read.get(stream).size());
          positions.put(stream, model.position());
        }
      }
    }
  }

  /**
   * Reads all streams, with the model's transaction numbers for versions. The witness, which is
   * never consumed, pairs the two.
   */
  private Map<String, List<String>> read(Model model) {
    List<List<String>> rows = sql.run(READ).rows();
    List<String> versions =
        rows.stream()
            .filter(row -> row.get(0).equals("witness"))
            .map(row -> row.get(4))
            .distinct()
            .toList();
    List<String> commits =
        model.changelog(0).stream().map(line -> line.replaceAll(".*\\|", "")).distinct().toList();
    assertThat(versions).hasSameSizeAs(commits);
    Map<String, List<String>> lines = new HashMap<>();
    List.of("witness", "changelog", "inserts", "moves")
        .forEach(stream -> lines.put(stream, new ArrayList<>()));
    for (List<String> row : rows) {
      lines
          .get(row.get(0))
          .add(
              String.join("|", row.subList(1, 4))
                  + "|"
                  + commits.get(versions.indexOf(row.get(4))));
    }
    return lines;
  }
}
