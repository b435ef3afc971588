package io.tablestream.jobs.internal.cutover;

import static java.math.BigInteger.valueOf;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NumberingTest {
  @ParameterizedTest
  @CsvSource({
    "1, 1, 7, 3, 7",
    "1, 1, 3, 7, 7",
    "50, 1, 7, 3, 50",
    "1, 2, 8, 0, 9",
    "1, 2, 9, 0, 9",
    "-1, -10, -36, -11, -41",
    "-1, -1, 5, 9, -1"
  })
  void aSequenceMovesInWholeStepsPastEveryFloorAndNeverBack(
      long now, long step, long one, long other, long next) {
    assertThat(Numbering.next(valueOf(now), step, List.of(valueOf(one), valueOf(other))))
        .isEqualTo(next);
  }
}
