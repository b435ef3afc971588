package io.tablestream.kafka.internal.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tablestream.internal.spi.Topic;
import io.tablestream.internal.support.Fatal;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CellsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      INTEGER | "42" | 42
      INTEGER | " 42 " | 42
      INTEGER | 4.2e1 | 42
      BIGINT | 9007199254740993 | 9007199254740993
      DECIMAL | 123456789012345678901234567890.123456789012345 | 123456789012345678901234567890.123456789012345
      DECIMAL 10 2 | "1.5" | 1.50
      DOUBLE | "0.1" | 0.1
      DOUBLE | NaN | NaN
      DOUBLE | -0.0 | -0.0
      BOOLEAN | "TRUE" | t
      BOOLEAN | 0 | f
      TEXT | 1.50 | 1.50
      TEXT | {"a": [1, "}"]} | {"a": [1, "}"]}
      TEXT | "\\ud83d\\ude00" | 😀
      JSON | {"k":9007199254740993} | {"k":9007199254740993}
      JSON | "x" | "x"
      BYTES | "AP8=" | \\x00ff
      UUID | "123E4567-E89B-12D3-A456-426614174000" | 123e4567-e89b-12d3-a456-426614174000
      DATE | "2024-02-29" | 2024-02-29
      DATE | 19782 | 2024-02-29
      DATE | 1709164800000 | 2024-02-29
      DATE | "2024-02-29T00:00:00Z" | 2024-02-29
      TIME | "07:05" | 07:05:00
      TIME | 3600500 | 01:00:00.5
      TIMESTAMP | "2024-03-10T02:30:00" | 2024-03-10 02:30:00
      TIMESTAMP | "2024-03-10 02:30:00.123456" | 2024-03-10 02:30:00.123456
      TIMESTAMP | "2024-03-10T02:30:00+02:00" | 2024-03-10 00:30:00
      TIMESTAMP | 1700000000123 | 2023-11-14 22:13:20.123
      TIMESTAMP | "infinity" | infinity
      TIMESTAMPTZ | "2024-03-10T02:30:00" | 2024-03-10 02:30:00+00
      TIMESTAMPTZ | "2024-03-10t02:30:00.120000000z" | 2024-03-10 02:30:00.12+00
      TIMESTAMPTZ | "2024-03-10T02:30:00-0330" | 2024-03-10 06:00:00+00
      TIMESTAMPTZ | "2024-03-10T02:30+01:00[Europe/Oslo]" | 2024-03-10 01:30:00+00
      TIMESTAMPTZ | "2024-03-10T02:30[Europe/Oslo]" | 2024-03-10 01:30:00+00
          JSON | {"x":"NaN"} | {"x":"NaN"}
          TIMESTAMPTZ | "1700000000123" | 2023-11-14 22:13:20.123+00
      TIMESTAMPTZ | -1 | 1969-12-31 23:59:59.999+00
      """)
  void aValueIsReadAsPeopleWriteIt(String type, String json, String text) {
    assertThat(Reading.of(Topic.Format.JSON, "c " + type).read("{\"c\":" + json + "}"))
        .isEqualTo("I " + text);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      INTEGER | 1.5
      INTEGER | 2147483648
      INTEGER | ""
      INTEGER | "1,000"
      INTEGER | true
      BIGINT | 1e999999999
      DECIMAL 10 2 | 1.005
      DECIMAL | 1e999999999
      DOUBLE | 1e400
      DOUBLE | 1e-400
      DOUBLE | 9007199254740993
      DOUBLE | "1f"
      BOOLEAN | 2
      TEXT 3 | "abcd"
      TEXT | "\\ud83d"
      BYTES | "not base64"
      DATE | "2023-02-29"
      DATE | "2024-02-29T10:00:00"
      DATE | "01/02/2024"
      TIMESTAMP | "2024-03-10T02:30:00.123456789"
      TIMESTAMP 3 | "2024-03-10T02:30:00.1234"
      TIMESTAMPTZ | 1700000000
      TIMESTAMPTZ | 1700000000123456
      TIMESTAMPTZ | 1700000000.5
          TIMESTAMPTZ | "2024-10-27T02:30[Europe/Oslo]"
          TIMESTAMP | "20240310"
          TIMESTAMP | "20240310123000"
          TIMESTAMP | 631152000
          JSON | {"x":[NaN]}
      TIMESTAMPTZ | "2024-03-10T02:30:00 CET"
      """)
  void aValueThatWouldBeBentNamesItsColumnPartitionAndOffset(String type, String json) {
    assertThatThrownBy(
            () -> Reading.of(Topic.Format.JSON, "c " + type).read("{\"c\":" + json + "}"))
        .isInstanceOf(Fatal.class)
        .hasMessageContainingAll(
            "offset 7 of partition 3 of the topic t", "the column c", "Remedy:");
  }
}
