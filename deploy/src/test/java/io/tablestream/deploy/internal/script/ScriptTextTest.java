package io.tablestream.deploy.internal.script;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ScriptTextTest {
  private static final String TEXT = "SELECT 1;\r\nSELECT 2;\rSELECT 'é';\n";

  private static String read(byte[] bytes) {
    return ScriptText.read("a.sql", new ByteArrayInputStream(bytes)).text();
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE"})
  void unicodeIsReadWithOrWithoutAByteOrderMark(String encoding) {
    for (String mark : List.of("", "\uFEFF")) {
      assertThat(read((mark + TEXT + "-- 😀").getBytes(Charset.forName(encoding))))
          .isIn(TEXT + "-- 😀", mark + TEXT + "-- 😀");
    }
  }

  @Test
  void anEmptyFileAndTheEndMarkOfDosAreNothing() {
    assertThat(read(new byte[0])).isEmpty();
    assertThat(read((TEXT + "\u001a").getBytes(UTF_8))).isEqualTo(TEXT);
  }

  @Test
  void bytesThatAreNoCharacterAreAnErrorThatNamesTheirLine() {
    byte[] utf16 = TEXT.getBytes(StandardCharsets.UTF_16LE);

    assertThatThrownBy(() -> read(TEXT.getBytes(StandardCharsets.ISO_8859_1)))
        .hasMessageStartingWith("a.sql, line 3: there are bytes that are not UTF-8.");
    assertThatThrownBy(() -> read(Arrays.copyOf(utf16, 25)))
        .hasMessageStartingWith("a.sql, line 2: there are bytes that are not UTF-16LE.");
    assertThatThrownBy(() -> ScriptText.ofArgument(TEXT.replace('é', '\uFFFD')))
        .hasMessageStartingWith("Line 3: the text of -e holds bytes");
  }

  @Test
  void anErrorGetsItsStatementsLineUnlessItHasAPlaceOfItsOwn() {
    ScriptText file = new ScriptText("a.sql", "");

    assertThat(file.locate("No table.", 4)).isEqualTo("a.sql, line 4: No table.");
    assertThat(file.locate("Line 6, column 2: x.", 4)).isEqualTo("a.sql, line 6, column 2: x.");
    assertThat(new ScriptText(null, "").locate("No table.", 4)).isEqualTo("Line 4: No table.");
  }
}
