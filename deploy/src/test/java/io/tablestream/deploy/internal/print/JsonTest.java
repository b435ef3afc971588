package io.tablestream.deploy.internal.print;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class JsonTest {
  @Test
  void mapsListsNumbersAndNullsNest() {
    assertThat(Json.write(Map.of("a", Arrays.asList(1L, 0.5, null, List.of()))))
        .isEqualTo("{\"a\":[1,0.5,null,[]]}");
  }

  @Test
  void quotesBackslashesAndControlCharactersAreEscaped() {
    assertThat(Json.write("\"\\\n😀")).isEqualTo("\"\\\"\\\\\\u000a😀\"");
  }
}
