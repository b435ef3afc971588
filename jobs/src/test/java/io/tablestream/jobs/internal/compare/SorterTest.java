package io.tablestream.jobs.internal.compare;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SorterTest {
  @ParameterizedTest
  @ValueSource(longs = {200, 5000, Long.MAX_VALUE})
  void entriesComeByKeyAndTagAndElseAsTheyWereAddedWhateverMemoryThereIs(long budget) {
    Random random = new Random(budget);
    List<Entry> added = new ArrayList<>();
    List<Long> sorted = new ArrayList<>();
    try (Sorter sorter = new Sorter(budget)) {
      for (long number = 0; number < 1000; number++) {
        byte[] key = new byte[random.nextInt(2)];
        random.nextBytes(key);
        added.add(
            new Entry(
                key,
                random.nextBoolean() ? Entry.Tag.LOGGED : Entry.Tag.HELD,
                number,
                new byte[random.nextInt(9)]));
      }
      added.forEach(sorter::add);
      for (byte[] key = sorter.nextKey(); key != null; key = sorter.nextKey()) {
        sorted.add(requireNonNull(sorter.next(key, Entry.Tag.HELD)).number());
      }
    }
    added.sort(Entry.ORDER);
    assertThat(sorted).isEqualTo(added.stream().map(Entry::number).toList());
  }
}
