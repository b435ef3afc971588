package io.tablestream.deploy.internal.print;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WordsTest {
  @ParameterizedTest
  @CsvSource({
    "0.04, 0.0 s",
    "59.4, 59.4 s",
    "59.6, 1 min 0 s",
    "3599, 59 min 59 s",
    "90061, 25 h 1 min"
  })
  void aTimeHasItsTwoLargestUnits(double seconds, String expected) {
    assertThat(Words.time(seconds)).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({"0, 0 rows", "1, 1 row", "1234567, '1,234,567 rows'"})
  void aCountIsGroupedAndAgreesWithItsNoun(long count, String expected) {
    assertThat(Words.count(count, "row")).isEqualTo(expected);
  }
}
