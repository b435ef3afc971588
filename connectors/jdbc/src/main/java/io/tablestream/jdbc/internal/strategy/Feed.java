package io.tablestream.jdbc.internal.strategy;

import io.tablestream.internal.model.Commit;
import io.tablestream.internal.model.RowChange;
import java.util.Collections;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The changes that one step applies.
 *
 * @param select a query of {@code op}, a code from this class; {@code ver} and {@code micros}, the
 *     commit; {@code seq} and {@code tie}, the order within it; and a value for each {@link
 *     Layout.Slot#staged}
 * @param truncate if not null, a TRUNCATE that comes before all the changes
 * @param micros the time of what has none of its own
 */
public record Feed(String select, Set<Trait> traits, @Nullable Commit truncate, long micros) {
  public static final int INSERT = 1;
  public static final int UPDATE_AFTER = 2;
  public static final int UPDATE_BEFORE = 3;
  public static final int DELETE = 4;
  public static final int TRUNCATE = 7;

  /** The names of the codes, as a stream gives them. */
  public static final SortedMap<String, Integer> TYPES =
      Collections.unmodifiableSortedMap(
          new TreeMap<>(
              Map.of(
                  "INSERT",
                  INSERT,
                  "UPDATE_AFTER",
                  UPDATE_AFTER,
                  "UPDATE_BEFORE",
                  UPDATE_BEFORE,
                  "DELETE",
                  DELETE,
                  "TRUNCATE",
                  TRUNCATE)));

  /** The condition for a change that writes a row. */
  static final String WRITES = "op <= " + UPDATE_AFTER;

  /** The condition for any other. */
  static final String REMOVES = "op > " + UPDATE_AFTER;

  /** What may be true of a feed. */
  public enum Trait {
    /** Its changes have commits. Else each stands for itself. */
    VERSIONED,
    /** They come in the order of {@code tie} alone. */
    IN_ORDER,
    /** Nothing but a strategy's own columns can say which of a key's rows is the later. */
    UNORDERED,
    /** It holds all of the source's rows, so a key that it lacks is deleted. */
    WHOLE,
    /** It is a statement's whole input. Else it is one of a job's many. */
    ONE_INPUT,
    /** It reaches the present, so a key's last change gives its row as the source has it. */
    CURRENT,
    /** A change that is older than a history's last version is a replay. */
    MAY_REPEAT
  }

  boolean is(Trait trait) {
    return traits.contains(trait);
  }

  /** Returns a change's code. */
  public static int code(RowChange.Op op) {
    return switch (op) {
      case INSERT -> INSERT;
      case UPDATE_AFTER -> UPDATE_AFTER;
      case UPDATE_BEFORE -> UPDATE_BEFORE;
      case DELETE, MOVE_OUT -> DELETE;
      case TRUNCATE -> TRUNCATE;
    };
  }
}
