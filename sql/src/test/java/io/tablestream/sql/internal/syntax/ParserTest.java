package io.tablestream.sql.internal.syntax;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.tablestream.internal.model.Column;
import io.tablestream.internal.model.Kind;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class ParserTest {
  static List<Examples.Example> statements() {
    return Examples.read("statements.txt");
  }

  private static Statement parse(String text) {
    return Objects.requireNonNull(new Script(text).next()).statement();
  }

  /** Shows every part of a statement, but no token's place. */
  private static String show(@Nullable Object value) throws ReflectiveOperationException {
    if (value instanceof Fragment fragment) {
      return fragment.tokens().stream().map(FlinkText::of).collect(joining(" ", "<", ">"));
    }
    if (value instanceof Column column) {
      return column.type() + (column.nullable() ? "" : " not null");
    }
    List<String> parts = new ArrayList<>();
    if (value instanceof List<?> list) {
      for (Object item : list) {
        parts.add(show(item));
      }
      return parts.toString();
    }
    if (!(value instanceof Record) || value instanceof Ident || value instanceof Name) {
      return String.valueOf(value);
    }
    for (RecordComponent component : value.getClass().getRecordComponents()) {
      parts.add(show(component.getAccessor().invoke(value)));
    }
    return value.getClass().getSimpleName() + "(" + String.join(", ", parts) + ")";
  }

  @ParameterizedTest
  @MethodSource("statements")
  void everyFormIsParsedIntoItsParts(Examples.Example example) throws Exception {
    assertThat(show(parse(example.text()))).isEqualTo(example.expected());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          STRING | TEXT | text
          VARCHAR | TEXT | text
          VARCHAR(2147483647) | TEXT | text
          character varying(5) | TEXT | character varying(5)
          CHAR(3) | TEXT | character(3)
          TINYINT | SMALLINT | smallint
          INT4 | INTEGER | integer
          BIGINT | BIGINT | bigint
          FLOAT | REAL | real
          FLOAT(53) | DOUBLE | double precision
          DOUBLE PRECISION | DOUBLE | double precision
          NUMERIC | DECIMAL | numeric
          DECIMAL(7) | DECIMAL | numeric(7,0)
          DECIMAL(45, 2) | DECIMAL | numeric(45,2)
          BYTES | BYTES | bytea
          BOOLEAN | BOOLEAN | boolean
          DATE | DATE | date
          TIME | TIME | time without time zone
          TIME WITH TIME ZONE | OTHER | time with time zone
          TIMESTAMP(3) WITHOUT TIME ZONE | TIMESTAMP | timestamp(3) without time zone
          TIMESTAMP(0) WITH LOCAL TIME ZONE | TIMESTAMPTZ | timestamp(0) with time zone
          TIMESTAMP_LTZ | TIMESTAMPTZ | timestamp with time zone
          UUID | UUID | uuid
          JSON | JSON | json
          JSONB | JSON | jsonb
          ARRAY<ARRAY<STRING>> | OTHER | text[][]
          DOUBLE ARRAY | OTHER | double precision[]
          INT[3] | OTHER | integer[]
          INET | OTHER | INET
          ext.vector(3) | OTHER | ext.vector(3)
          """)
  void aTypeIsTakenInFlinksSpellingAndInPostgreSqls(String written, Kind kind, String type) {
    Statement.CreateTable table =
        (Statement.CreateTable) parse("CREATE TABLE t (A " + written + ")");
    Column column = table.columns().get(0).column();
    assertThat(column)
        .extracting(Column::name, Column::kind, Column::type)
        .containsExactly("a", kind, type);
    assertThat(table.columns().get(0).rest().tokens()).isEmpty();
  }

  @Test
  void theKeywordsAreSortedAndEachIsThereOnce() {
    assertThat(Keywords.ALL).isSorted().doesNotHaveDuplicates().contains("STREAM", "MERGE");
  }
}
