package io.tablestream.mysql.internal.dialect;

import static java.util.stream.Collectors.joining;

import io.tablestream.jdbc.internal.Layout;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Fits a key into the bytes that an index has. */
public final class KeyParts {
  private static final int MOST_BYTES = 3072;

  private KeyParts() {}

  /** Returns for each column how many of its characters the index holds, or 0 for all. */
  public static List<Integer> prefixes(List<SqlType> key) {
    if (key.stream().mapToLong(KeyParts::bytes).sum() <= MOST_BYTES) {
      return Collections.nCopies(key.size(), 0);
    }
    Predicate<SqlType> tooLong = type -> bytes(type) > MOST_BYTES / key.size();
    long left = MOST_BYTES - key.stream().filter(tooLong.negate()).mapToLong(KeyParts::bytes).sum();
    long share = left / key.stream().filter(tooLong).count();
    return key.stream()
        .map(
            type ->
                tooLong.test(type) && bytes(type) > share
                    ? (int)
                        (Math.min(share, type.isLarge() ? type.largest() : share) / type.width())
                    : 0)
        .toList();
  }

  static List<Integer> prefixes(Layout layout) {
    return prefixes(layout.key().stream().map(slot -> SqlType.of(slot.column().type())).toList());
  }

  /** Returns the columns of an index on a table's key, in the order of the source's. */
  static String spell(Layout layout, Function<Layout.Slot, String> name) {
    List<Layout.Slot> key = layout.key();
    List<Integer> prefixes = prefixes(layout);
    return IntStream.range(0, key.size())
        .boxed()
        .sorted(Comparator.comparing(i -> layout.table().key().indexOf(key.get(i).index())))
        .map(
            i -> name.apply(key.get(i)) + (prefixes.get(i) == 0 ? "" : "(" + prefixes.get(i) + ")"))
        .collect(joining(", "));
  }

  private static long bytes(SqlType type) {
    if (type.isLarge()) {
      return Integer.MAX_VALUE;
    }
    return switch (type.base()) {
      case "char", "varchar", "binary", "varbinary" -> (long) type.size() * type.width();
      case "decimal" -> type.size() / 2 + 2;
      default -> type.integerBits() > 0 ? type.integerBits() / Byte.SIZE : Long.BYTES;
    };
  }
}
