package io.tablestream.internal.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.tablestream.TableName;
import io.tablestream.internal.model.Columns;
import io.tablestream.internal.model.Commit;
import io.tablestream.internal.model.Kind;
import io.tablestream.internal.model.LoadRows;
import io.tablestream.internal.model.RowBuilder;
import io.tablestream.internal.model.Table;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ThrottleTest {
  private static final Table TABLE =
      new Table(
          new TableName("s", "t"),
          List.of(Columns.of("v", Kind.TEXT)),
          List.of(),
          false,
          "",
          0,
          false);

  private Duration now = Duration.ZERO;

  private Throttle throttle(long rate) {
    return new Throttle(rate, () -> now.toNanos(), time -> now = now.plus(time));
  }

  private static LoadRows block(int count) {
    RowBuilder rows = new RowBuilder(16);
    for (int i = 0; i < count; i++) {
      rows.begin(1);
      rows.add(String.valueOf(i));
    }
    return new LoadRows(TABLE, new Commit(1, 1, 0, 1), rows.take(), count);
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 7, 250, 100_000, Long.MAX_VALUE})
  void everyRowPassesOnceAndNoneBeforeItsTime(long rate) {
    List<String> passed = new ArrayList<>();

    throttle(rate)
        .pass(
            block(1003),
            piece -> {
              int before = passed.size();
              piece.forEach(row -> passed.add(row.getText("v")));
              assertThat(passed).hasSize(before + piece.count());
              assertThat(now.toNanos() / 1e9)
                  .isBetween(due(passed, rate) - 1e-3, due(passed, rate));
            });

    assertThat(passed).isEqualTo(IntStream.range(0, 1003).mapToObj(String::valueOf).toList());
  }

  private static double due(List<String> passed, long rate) {
    return (double) passed.size() / rate + 1e-9;
  }

  @Test
  void aLoadThatWasHeldUpMakesUpForOneSecondAtMost() {
    Throttle throttle = throttle(100);
    now = Duration.ofMinutes(1);

    throttle.pass(block(1000), piece -> {});

    assertThat(now).isEqualTo(Duration.ofSeconds(69));
  }
}
