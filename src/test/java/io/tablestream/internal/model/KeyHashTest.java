package io.tablestream.internal.model;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class KeyHashTest {
  private static final List<Integer> KEY = List.of(1);

  private static byte[] row(String other, long key) {
    RowBuilder row = new RowBuilder(32).begin(2);
    row.add(other);
    row.add(ByteBuffer.allocate(Long.BYTES).putLong(key).array(), 0, Long.BYTES);
    return row.take();
  }

  @Test
  void consecutiveNumbersHardlyEverShareAHash() {
    long distinct =
        LongStream.range(0, 200_000).map(key -> Rows.hash(row("", key), KEY)).distinct().count();

    assertThat(distinct).isGreaterThan(199_000);
  }

  @Test
  void onlyTheKeyCounts() {
    assertThat(Rows.hash(row(null, 7), KEY)).isEqualTo(Rows.hash(row("longer", 7), KEY));
    assertThat(Rows.agree(row(null, 7), row("longer", 7), KEY)).isTrue();
    assertThat(Rows.agree(row("same", 7), row("same", 8), KEY)).isFalse();
  }
}
