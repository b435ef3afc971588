package io.tablestream.internal.spi;

import static org.assertj.core.api.Assertions.assertThat;

import io.tablestream.internal.model.Position;
import java.io.IOException;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

class LivenessTest {
  private static final long SECOND = 1_000_000;

  /** Judges, at some second, a run that last committed at second 100. */
  private static Liveness at(long now, @Nullable String error, Pulse... pulses) {
    Progress progress =
        new Progress("n", "s", "db", 2, "now", 1, Position.NONE, 0, 100 * SECOND, error, Map.of());
    return Liveness.of(progress, List.of(pulses), Instant.ofEpochSecond(now));
  }

  private static Pulse pulse(Pulse.Kind kind, String run, long second) {
    return new Pulse(kind, run, second * SECOND, 7);
  }

  @Test
  void aJobIsStoppedOnceNeitherACommitNorAPulseIsRecent() {
    Pulse alive = pulse(Pulse.Kind.ALIVE, "now", 500);
    assertThat(at(120, null).isRunning()).isTrue();
    assertThat(at(121, null).stopped()).isEqualTo(Liveness.Stop.SILENT);
    assertThat(at(520, null, alive).isRunning()).isTrue();
    assertThat(at(521, null, alive).stopped()).isEqualTo(Liveness.Stop.SILENT);
  }

  @Test
  void aJobThatRetriesMayBeQuietThroughItsLongestBackOff() {
    assertThat(at(160, "No answer.").isRunning()).isTrue();
    assertThat(at(161, "No answer.").isRunning()).isFalse();
  }

  @Test
  void anEndCountsAtOnceUnlessTheJobHasGoneOnAfterIt() {
    Pulse failed = pulse(Pulse.Kind.FAILED, "now", 101);
    assertThat(at(101, null, failed).stopped()).isEqualTo(Liveness.Stop.FAILED);
    assertThat(at(900, null, failed, pulse(Pulse.Kind.ALIVE, "now", 102)).stopped())
        .isEqualTo(Liveness.Stop.FAILED);
    assertThat(at(131, null, failed, pulse(Pulse.Kind.ALIVE, "now", 130)).isRunning()).isTrue();
  }

  @Test
  void whatAnotherRunHasSaidCountsForNothing() {
    assertThat(at(101, null, pulse(Pulse.Kind.CANCELLED, "old", 101)).isRunning()).isTrue();
    assertThat(at(501, null, pulse(Pulse.Kind.ALIVE, "old", 500)).isRunning()).isFalse();
    assertThat(at(101, null, pulse(Pulse.Kind.HOLDING, "old", 100)).heldBytes()).isNull();
    assertThat(at(101, null, pulse(Pulse.Kind.HOLDING, "now", 100)).heldBytes()).isEqualTo(7);
  }

  @Test
  void aPulseInFormatOneIsRead() throws IOException {
    byte[] sample =
        HexFormat.of()
            .parseHex(
                "00000007484f4c44494e47" + "0000000172" + "00000000000f4240" + "0000000000000007");
    assertThat(Pulse.FORMAT.deserialize(1, sample)).isEqualTo(pulse(Pulse.Kind.HOLDING, "r", 1));
  }
}
