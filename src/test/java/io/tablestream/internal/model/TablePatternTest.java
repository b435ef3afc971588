package io.tablestream.internal.model;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tablestream.TableName;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TablePatternTest {
  private static final List<TableName> TABLES =
      List.of(
          new TableName("public", "orders"),
          new TableName("public", "Orders"),
          new TableName("public", "Items"),
          new TableName("public", "a*"),
          new TableName("public", "aba"),
          new TableName("My.Schema", "a,\"b"),
          new TableName("sales", "orders"));

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      orders                  | public.orders
      Orders                  | public."Orders"
      ORDERS                  | public.orders
      items                   | public."Items"
      "items"                 | ''
      SALES.*                 | sales.orders
      *.orders                | public.orders sales.orders
      public.*der*            | public.orders public."Orders"
      a*                      | public."a*" public.aba
      "a*"                    | public."a*"
      ab*ba                   | ''
      "My.Schema"."a,""b"     | "My.Schema"."a,""b"
      `My.Schema`.*           | "My.Schema"."a,""b"
      items , sales.orders    | public."Items" sales.orders
      """)
  void aListMeansTheseTables(String list, String expected) {
    String found =
        TablePattern.parse(list).stream()
            .flatMap(pattern -> pattern.find(TABLES, "public").stream())
            .map(TableName::toString)
            .collect(joining(" "));

    assertThat(found).isEqualTo(expected);
  }

  @Test
  void aTablesPrintedNameMeansThatTableAlone() {
    for (TableName table : TABLES) {
      assertThat(TablePattern.parse(table.toString()).get(0).find(TABLES, "other"))
          .containsExactly(table);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"", " ", "a..c", "a.", ".a", "a,,b", "\"open", "\"\"", "\"a\"b"})
  void whatIsNoListIsRefusedWithTheRightForm(String list) {
    assertThatThrownBy(() -> TablePattern.parse(list))
        .hasMessageContainingAll("is not a list of tables", "schema.table");
  }
}
