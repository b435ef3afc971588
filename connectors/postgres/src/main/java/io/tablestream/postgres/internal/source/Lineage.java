package io.tablestream.postgres.internal.source;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Says which column each value in the log is of, for a row from any moment between two shapes.
 *
 * <p>The log gives names and types in the order of the columns' numbers, and not those numbers. A
 * name proves little, since a rename looks like a drop and an add. So this tries every way in which
 * the table could have had those columns, and answers only if all agree.
 */
final class Lineage {
  /** The place of a column that the log's rows do not have. */
  static final int ABSENT = -1;

  private static final int OPEN = -2;
  private static final long TEXT = 25;
  private static final long VARCHAR = 1043;

  /** Types from here on are not PostgreSQL's own, and a user may have made any cast for them. */
  private static final long FIRST_OTHER_TYPE = 10_000;

  /** The built-in types that one ALTER can turn into each other without a rewrite. */
  private static final List<Set<Long>> FAMILIES =
      List.of(
          Set.of(TEXT, VARCHAR, 1042L, 142L), // With char and xml.
          Set.of(1114L, 1184L), // The timestamps.
          Set.of(650L, 869L), // cidr and inet.
          Set.of(1560L, 1562L), // The strings of bits.
          // integer, oid and its aliases.
          Set.of(
              23L, 26L, 24L, 2202L, 2203L, 2204L, 2205L, 2206L, 3734L, 3769L, 4089L, 4096L, 4191L));

  /** A column in a Relation message. */
  record Logged(String name, long type) {}

  /**
   * A column that the table may have had.
   *
   * @param index its place in the later shape, or {@link #ABSENT} if it has been dropped
   * @param type one that it had, or 0 if it came and went unseen
   * @param name the one that it had throughout, or null if it may have had others
   */
  private record Candidate(int index, boolean added, long type, @Nullable String name) {
    boolean mayBe(Logged logged) {
      return (name == null || name.equals(logged.name))
          && (type == 0 || mayBecome(type, logged.type));
    }
  }

  private final Shape later;
  private final List<Candidate> candidates = new ArrayList<>();

  Lineage(Shape was, Shape later) {
    this.later = later;
    for (int number = 1; number <= later.numbers(); number++) {
      int index = later.indexOf(number);
      int origin = was.indexOf(number);
      boolean added = number > was.numbers();
      if (index < 0) {
        if (added || origin >= 0) {
          long type = added ? 0 : was.fields().get(origin).type();
          candidates.add(new Candidate(ABSENT, added, type, null));
        }
      } else if (later.table().columns().get(index).logged()) {
        Shape.Field field = later.fields().get(index);
        boolean untouched = origin >= 0 && was.fields().get(origin).stamp().equals(field.stamp());
        String name = untouched ? later.table().columns().get(index).name() : null;
        candidates.add(new Candidate(index, added, field.type(), name));
      }
    }
  }

  /** Returns whether a stored value of one type is the same value, in text too, as the other. */
  static boolean readsAlike(long one, long other) {
    return one == other || Set.of(one, other).equals(Set.of(TEXT, VARCHAR));
  }

  private static boolean mayBecome(long one, long other) {
    return one == other
        || Math.max(one, other) >= FIRST_OTHER_TYPE
        || FAMILIES.stream().anyMatch(family -> family.contains(one) && family.contains(other));
  }

  /**
   * Returns, for each column of the later shape, its place among the logged ones or {@link
   * #ABSENT}; or null if that cannot be told.
   */
  int @Nullable [] match(List<Logged> logged) {
    int count = logged.size();
    // Bit j of the entry i: whether the candidates from i on can be the logged columns from j on.
    BitSet[] ends = new BitSet[candidates.size() + 1];
    ends[candidates.size()] = new BitSet();
    ends[candidates.size()].set(count);
    for (int i = candidates.size() - 1; i >= 0; i--) {
      Candidate candidate = candidates.get(i);
      ends[i] = new BitSet();
      for (int j = ends[i + 1].nextSetBit(0); j >= 0; j = ends[i + 1].nextSetBit(j + 1)) {
        if (mayLack(candidate, j, count)) {
          ends[i].set(j);
        }
        if (j > 0 && candidate.mayBe(logged.get(j - 1))) {
          ends[i].set(j - 1);
        }
      }
    }
    return ends[0].get(0) ? agreed(logged, ends) : null;
  }

  /** Columns are added in the order of their numbers, so none follows one that is yet to come. */
  private static boolean mayLack(Candidate candidate, int place, int count) {
    return candidate.index == ABSENT || (candidate.added && place == count);
  }

  private int @Nullable [] agreed(List<Logged> logged, BitSet[] ends) {
    int[] places = new int[later.fields().size()];
    Arrays.fill(places, ABSENT);
    BitSet reached = new BitSet();
    reached.set(0);
    for (int i = 0; i < candidates.size(); i++) {
      Candidate candidate = candidates.get(i);
      BitSet next = new BitSet();
      Set<Integer> ways = new HashSet<>();
      for (int j = reached.nextSetBit(0); j >= 0; j = reached.nextSetBit(j + 1)) {
        if (mayLack(candidate, j, logged.size()) && ends[i + 1].get(j)) {
          next.set(j);
          ways.add(ABSENT);
        }
        if (j < logged.size() && candidate.mayBe(logged.get(j)) && ends[i + 1].get(j + 1)) {
          next.set(j + 1);
          ways.add(j);
        }
      }
      if (candidate.index != ABSENT) {
        int place = ways.size() == 1 ? ways.iterator().next() : OPEN;
        if (place == OPEN || (place >= 0 && !readsAlike(logged.get(place).type, candidate.type))) {
          return null;
        }
        places[candidate.index] = place;
      }
      reached = next;
    }
    return places;
  }
}
