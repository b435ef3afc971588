package io.tablestream.internal.spi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tablestream.internal.support.Durations;
import java.io.IOException;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class FreshnessTest {
  @Test
  void aLagIsJudgedByTheLimitsThatItIsPast() {
    Freshness both = Freshness.ofMillis(10_000, 60_000);
    assertThat(
            Stream.of(0.0, 10.0, 10.001, 60.0, 60.001, null).map(both::level).map(String::valueOf))
        .containsExactly("OK", "OK", "WARN", "WARN", "ERROR", "ERROR");
    assertThat(Freshness.ofMillis(10_000, 0).level(null)).isEqualTo(Freshness.Level.WARN);
    assertThat(Freshness.ofMillis(0, 10_000).level(9.0)).isEqualTo(Freshness.Level.OK);
    assertThat(Freshness.NONE.level(1e9)).isNull();
  }

  @Test
  void limitsThatMeanNothingAreRefused() {
    assertThatThrownBy(() -> Freshness.ofMillis(2000, 1000)).hasMessageContaining("is longer");
    assertThatThrownBy(() -> new Freshness(Duration.ZERO, null)).hasMessageContaining("range");
    for (String text : List.of("5", "soon", "-1s", "", "99999999999999999999 d")) {
      assertThatThrownBy(() -> Durations.parse("warn_after", text))
          .hasMessageContaining("warn_after cannot be");
    }
  }

  @Test
  void limitsInFormatOneAreRead() throws IOException {
    byte[] sample = HexFormat.of().parseHex("00000000000003e8" + "0000000000000000");
    assertThat(Freshness.FORMAT.deserialize(1, sample))
        .isEqualTo(new Freshness(Duration.ofSeconds(1), null));
  }
}
