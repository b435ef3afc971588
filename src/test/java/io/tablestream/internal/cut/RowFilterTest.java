package io.tablestream.internal.cut;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tablestream.TableName;
import io.tablestream.internal.model.Columns;
import io.tablestream.internal.model.Kind;
import io.tablestream.internal.model.RowBuilder;
import io.tablestream.internal.model.Rows;
import io.tablestream.internal.model.Table;
import io.tablestream.internal.support.Fatal;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RowFilterTest {
  private static final Table TABLE =
      new Table(
          new TableName("s", "t"),
          List.of(
              Columns.of("n", Kind.BIGINT),
              Columns.of("Name", Kind.TEXT),
              Columns.of("x", Kind.DOUBLE),
              Columns.of("at", Kind.TIMESTAMPTZ)),
          List.of(0),
          false,
          "any",
          1,
          false);

  private static RowFilter.Verdict judge(String filter, @Nullable String n, @Nullable String name) {
    RowBuilder row = new RowBuilder(16).begin(4);
    row.add(n);
    row.add(name);
    row.add(null);
    row.length(Rows.UNKNOWN);
    return new RowFilter(RowFilter.spell(filter), TABLE).judge(row.take());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      value = {
        "n = 9007199254740993            | 9007199254740992 | a    | OUT",
        "n>=-1 and n<=+1.0 and n!=0      | -1               | a    | IN",
        "n = 1 OR n = 2 AND name = 'b'   | 1                | a    | IN",
        "(n = 1 OR n = 2) AND name = 'b' | 1                | a    | OUT",
        "NOT n = 1                       |                  | a    | OUT",
        "n NOT IN (1, 2)                 |                  | a    | OUT",
        "NOT (n = 1 AND name = 'b')      |                  | a    | IN",
        "n NOT BETWEEN 1 AND 2           | 2                | a    | OUT",
        "`Name` = 'it''s' AND x IS NULL  | 1                | it's | IN",
        "n                               | 5                | a    | IN",
        "NOT n OR n IS NOT TRUE          | -1               | a    | OUT",
        "n = TRUE OR n IS FALSE          | 5                | a    | OUT",
        "n IS NOT TRUE                   |                  | a    | IN",
        "n\u00a0=\u00a01\u00a0           | 1                | a    | IN",
        "name = 'A'                      | 1                | a    | OUT",
        "at IS NULL                      | 1                | a    | UNKNOWN"
      })
  void aRowPassesOnlyIfTheConditionIsTrue(
      String filter, @Nullable String n, String name, RowFilter.Verdict verdict) {
    assertThat(judge(filter, n, name)).isEqualTo(verdict);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      value = {
        "name < 'm'              | knows the order",
        "x = 0.1                 | no exact comparison",
        "at > '2026-01-01 00:00' | with its zone",
        "n = '1'                 | without quotes",
        "n = NULL                | IS NULL",
        "n = 1e3                 | has e3 where",
        "lower(name) = 'a'       | no functions",
        "n = x                   | has x where",
        "n = 1; DROP TABLE t     | has ; where",
        "name = 'open            | has ' where",
        "n IN (1                 | ends where )",
        "\"name\" = 'a'          | does not have"
      })
  void whatCannotBeJudgedExactlyIsRefused(String filter, String said) {
    assertThatThrownBy(() -> judge(filter, "1", "a"))
        .isInstanceOf(Fatal.class)
        .hasMessageContaining(said);
  }

  @Test
  void likeMatchesWhatItsRegularExpressionDoes() {
    Random random = new Random(1);
    for (int i = 0; i < 5000; i++) {
      String pattern = some(random, "a", "😀", "%", "_");
      String text = some(random, "a", "😀", "\n");
      assertThat(Constants.like(pattern).test(text))
          .as("%s LIKE %s", text, pattern)
          .isEqualTo(text.matches("(?s)" + pattern.replace("%", ".*").replace('_', '.')));
    }
  }

  private static String some(Random random, String... pieces) {
    return random
        .ints(random.nextInt(6), 0, pieces.length)
        .mapToObj(i -> pieces[i])
        .collect(joining());
  }

  @Test
  void aCutIsStoredInFrontOfItsShape() {
    Cut cut = new Cut(Set.of(new Cut.Excluded("ssn", "a;b=c,ä")), "name = ';'");
    assertThat(Cut.of(cut.wrap("1;x;y"))).isEqualTo(cut);
    assertThat(Cut.shapeOf(cut.wrap("1;x;y"))).isEqualTo("1;x;y");
    assertThat(Cut.NONE.wrap("1;x;y")).isEqualTo("1;x;y");
  }
}
