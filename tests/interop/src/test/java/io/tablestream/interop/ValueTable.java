package io.tablestream.interop;

import static java.util.stream.Collectors.joining;

import io.tablestream.testkit.TestDatabase;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.assertj.core.api.SoftAssertions;

/** A table with a column for each case: a type, a value, and how the target prints it. */
record ValueTable(String[][] cases) {
  String create() {
    return "CREATE TABLE vals (id int PRIMARY KEY, %s)"
        .formatted(each(i -> "c" + i + " " + cases[i][0]));
  }

  String insert(int id) {
    return "INSERT INTO vals VALUES (%d, %s)".formatted(id, each(i -> cases[i][1]));
  }

  void assertIn(TestDatabase target, int... ids) {
    SoftAssertions all = new SoftAssertions();
    for (int id : ids) {
      List<String> row =
          target
              .rows("SELECT %s FROM vals WHERE id = ?".formatted(each(i -> "c" + i + "::text")), id)
              .get(0);
      for (int i = 0; i < cases.length; i++) {
        all.assertThat(row.get(i)).as("%s in row %d", cases[i][0], id).isEqualTo(cases[i][2]);
      }
    }
    all.assertAll();
  }

  private String each(IntFunction<String> text) {
    return IntStream.range(0, cases.length).mapToObj(text).collect(joining(", "));
  }
}
