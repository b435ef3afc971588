package io.tablestream.internal.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tablestream.TableName;
import io.tablestream.internal.support.Fatal;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StrategyTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "strategy=upsert | one of 'merge', 'append', 'delete+insert'",
        "strategy=insert_overwrite | partition_by is needed",
        "strategy=append sequence_by=n | sequence_by has no effect with the strategy 'append'",
        "updated_at=t | updated_at has no effect with the strategy 'merge'",
        "strategy=history history_strategy=timestamp | updated_at is needed",
        "strategy=history history_strategy=commit check_cols=a | the history_strategy 'commit'",
        "strategy=history updated_at=a,b | Give it one column",
        "strategy=soft_delete hard_deletes=new_record | use the strategy 'history'",
        "on_schema_change=drop | 'sync_all_columns'",
        "unique_key= | the names of columns",
        "unique_key=a,,b | the names of columns",
        "unique_key=a, | the names of columns",
        "unique_key=\"a | the names of columns"
      })
  void aPropertyThatIsWrongOrWouldHaveNoEffectIsRefused(String given, String said) {
    Map<String, String> properties =
        Stream.of(given.split(" "))
            .map(pair -> pair.split("=", 2))
            .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1]));
    assertThatThrownBy(() -> Strategy.of(properties))
        .isInstanceOf(Fatal.class)
        .hasMessageContaining(said);
  }

  @Test
  void aColumnsNameIgnoresLetterCaseUnlessItIsQuotedOrAmbiguous() {
    List<Column> columns =
        Stream.of("Id", "a,\"b", "n", "N").map(name -> Columns.of(name, Kind.TEXT)).toList();
    Table table = new Table(new TableName("s", "t"), columns, List.of(0), false, "", 0, false);
    Strategy strategy = Strategy.of(Map.of("unique_key", " ID , \"a,\"\"b\",N,\"id\""));

    assertThat(strategy.uniqueKey())
        .map(name -> Strategy.find(name, table))
        .containsExactly(0, 1, 3, -1);
    assertThat(strategy.copies(table)).isFalse();
    assertThat(Strategy.of(Map.of("unique_key", "id")).copies(table)).isTrue();
  }
}
