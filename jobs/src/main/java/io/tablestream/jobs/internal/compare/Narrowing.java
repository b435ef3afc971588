package io.tablestream.jobs.internal.compare;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.tablestream.internal.edit.Fit;
import io.tablestream.internal.model.Column;
import io.tablestream.internal.spi.Comparing;
import io.tablestream.internal.spi.Operand;
import io.tablestream.internal.spi.Ranges;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.SecureRandom;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeSet;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the ranges of one table whose rows must be fetched. Both databases sum up each range; those
 * whose sums differ are cut finer, until they hold few rows. Equal sums only ever spare a fetch, so
 * what is reported never rests on a hash.
 */
final class Narrowing {
  private static final int FIRST_CUT = 4096;
  private static final int MOST_RANGES = 1 << 16;

  /** A range of so few rows costs less to fetch than to cut. */
  private static final int FEW_ROWS = 32;

  private static final int ROWS_AIMED_AT = 8;
  private static final long LAST_PLACE = (1L << (Operand.DIGITS * 4)) - 1;

  private final Pairing table;
  private final long salt = new SecureRandom().nextLong() >>> 1;
  private final List<Integer> hashed;
  private final List<Integer> spread;
  private boolean byValue;
  private long equalRows;

  Narrowing(Pairing table) {
    this.table = table;
    this.hashed = Stream.concat(table.key().stream(), table.compared().stream()).toList();
    this.spread = table.key().stream().filter(i -> table.pairs().get(i).spellsAlike()).toList();
  }

  /** Returns how many rows the ranges hold that need no fetch. */
  long equalRows() {
    return equalRows;
  }

  Operand operand(boolean ofSource) {
    return operand(ofSource, table.read(ofSource));
  }

  Operand operand(boolean ofSource, List<Integer> read) {
    // If either side has no key twice, and the sums are equal, then neither has.
    boolean counts =
        ofSource && !table.multiset() && !table.isUnique(true) && !table.isUnique(false);
    return new Operand(
        ofSource ? table.source() : table.target(),
        read,
        ofSource ? Map.of() : table.strategy().currentRows(),
        parts(hashed, ofSource),
        parts(spread, ofSource),
        byValue,
        counts ? parts(spread, true) : List.of(),
        salt);
  }

  private List<Operand.Part> parts(List<Integer> pairs, boolean ofSource) {
    return pairs.stream().map(i -> table.pairs().get(i).part(ofSource)).toList();
  }

  /** Chooses what places rows, and returns the range of all; or null if all must be fetched. */
  @Nullable Ranges start(Sides sides) {
    if (!table.exists()
        || !table.filter().isEmpty()
        || !sides.canHash()
        || spread.isEmpty()
        || !hashed.stream().allMatch(i -> table.pairs().get(i).hashes())) {
      return null;
    }
    Pair first = table.pairs().get(spread.get(0));
    if (!table.multiset()
        && table.key().size() == 1
        && isCounter(first.source())
        && isCounter(first.target())) {
      LongSummaryStatistics bounds =
          sides
              .both(
                  side ->
                      side.comparing()
                          .bounds(
                              operand(side.isSource()).table(),
                              first.part(side.isSource()).column(),
                              side.snapshot()))
              .stream()
              .flatMap(List::stream)
              .mapToLong(Long::longValue)
              .summaryStatistics();
      if (bounds.getCount() == 0) {
        return null;
      }
      byValue = bounds.getMax() / 2 - bounds.getMin() / 2 < LAST_PLACE;
      if (byValue) {
        return Ranges.whole(bounds.getMin(), bounds.getMax());
      }
    }
    return Ranges.whole(0, LAST_PLACE);
  }

  private static boolean isCounter(Column column) {
    return Fit.isWhole(column.kind()) && !column.nullable();
  }

  /** Returns the place that a database gives a row; see {@link Operand#spread}. */
  long place(byte[] row, boolean ofSource) {
    StringJoiner image = new StringJoiner("|");
    for (int pair : spread) {
      String value = table.spelled(row, pair, ofSource);
      if (byValue) {
        return Long.parseLong(requireNonNull(value));
      }
      boolean measured = value != null && table.pairs().get(pair).domain().isText();
      image.add(
          value == null
              ? "N"
              : measured ? value.codePointCount(0, value.length()) + ":" + value : value);
    }
    try {
      byte[] digest = MessageDigest.getInstance("MD5").digest(image.toString().getBytes(UTF_8));
      return ByteBuffer.wrap(digest).getLong() >>> (Long.SIZE - Operand.DIGITS * 4);
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Returns whether a place lies in one of some ranges. */
  static boolean holds(Ranges ranges, long place) {
    return place >= ranges.base()
        && place <= ranges.last()
        && Collections.binarySearch(ranges.indexes(), (place - ranges.base()) / ranges.width())
            >= 0;
  }

  /**
   * Returns the ranges to fetch.
   *
   * @param touched the places of the rows that have changed between the two snapshots. Equal sums
   *     prove nothing of those: the target may have missed the change.
   */
  Ranges narrow(Sides sides, Ranges whole, long[] touched) {
    Ranges suspects = whole;
    long before = Long.MAX_VALUE;
    for (long cut = FIRST_CUT; ; ) {
      Ranges within = suspects;
      long width = Math.max(1, within.width() / cut);
      List<Map<Long, Comparing.Digest>> digests =
          sides.both(
              side ->
                  side.comparing()
                      .digest(operand(side.isSource()), within, width, side.snapshot()));
      Set<Long> differing = new TreeSet<>();
      LongStream.of(touched)
          .filter(place -> holds(whole, place))
          .forEach(place -> differing.add((place - whole.base()) / width));
      long rows = sift(digests.get(0), digests.get(1), differing);
      int count = differing.size();
      suspects =
          new Ranges(
              whole.base(), whole.last(), width, List.copyOf(differing), rows * 10 < equalRows);
      if (width == 1 || rows <= (long) count * FEW_ROWS) {
        return suspects;
      }
      cut = Long.highestOneBit(Math.min(rows / count / ROWS_AIMED_AT, MOST_RANGES / count));
      // Whole numbers may lie in a clump, which takes a few cuts to reach.
      boolean inVain = rows > before / 2 && (!byValue || count > 2 * within.indexes().size());
      if (cut < 2 || inVain) {
        return suspects;
      }
      before = rows;
    }
  }

  /** Adds the ranges whose digests differ to those that must be fetched, and counts their rows. */
  private long sift(
      Map<Long, Comparing.Digest> source, Map<Long, Comparing.Digest> target, Set<Long> differing) {
    Comparing.Digest none = new Comparing.Digest(0, 0, 0);
    Set<Long> all = new HashSet<>(source.keySet());
    all.addAll(target.keySet());
    long rows = 0;
    for (long index : all) {
      Comparing.Digest one = source.getOrDefault(index, none);
      Comparing.Digest other = target.getOrDefault(index, none);
      if (one.rows() == other.rows()
          && one.sum() == other.sum()
          && one.keys() == one.rows()
          && !differing.contains(index)) {
        equalRows += one.rows();
      } else {
        differing.add(index);
        rows += Math.max(one.rows(), other.rows());
      }
    }
    return rows;
  }
}
