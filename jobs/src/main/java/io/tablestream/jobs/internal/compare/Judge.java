package io.tablestream.jobs.internal.compare;

import io.tablestream.TableName;
import io.tablestream.jobs.Difference;
import io.tablestream.jobs.TableReport;
import java.util.Collections;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Classes each key of one table, and counts. It holds two rows at most, however many a key has. */
final class Judge {
  private record DifferingRow(
      TableName table,
      Type type,
      List<String> key,
      List<String> changed,
      Map<String, @Nullable String> input,
      Map<String, @Nullable String> target)
      implements Difference {}

  private record Counts(
      TableName table,
      long inserts,
      long updates,
      long deletes,
      long duplicates,
      long unchanged,
      long fetched,
      boolean live)
      implements TableReport {}

  private final Pairing table;
  private final Request request;
  private final Consumer<Difference> out;
  private final Consumer<Entry> repairs;
  private final Map<Difference.Type, Long> counts = new EnumMap<>(Difference.Type.class);
  private long unchanged;
  private long told;

  /** Gives {@code repairs} what is wanted and what is held of each key that differs. */
  Judge(Pairing table, Request request, Consumer<Difference> out, Consumer<Entry> repairs) {
    this.table = table;
    this.request = request;
    this.out = out;
    this.repairs = repairs;
  }

  /** Takes all entries of a key. */
  void judge(byte[] key, Sorter entries) {
    Wanted wanted = Wanted.read(table, request, entries, key);
    long before = differences();
    byte[] held =
        table.multiset() || wanted.copies() <= 0
            ? count(key, wanted, entries)
            : match(key, wanted.wholeRow(), entries);
    if (differences() > before) {
      repairs.accept(new Entry(key, Entry.Tag.WANTED, wanted.copies(), wanted.row()));
      if (held != null) {
        repairs.accept(new Entry(key, Entry.Tag.HELD, 0, held));
      }
    }
  }

  /** Judges rows that nothing but their number tells apart, and returns one of the target's. */
  private byte @Nullable [] count(byte[] key, Wanted wanted, Sorter entries) {
    byte[] held = null;
    long left = wanted.copies();
    for (Entry entry = entries.next(key, Entry.Tag.HELD);
        entry != null;
        entry = entries.next(key, Entry.Tag.HELD)) {
      if (left-- > 0) {
        unchanged++;
      } else if (request.deletes()) {
        tell(Difference.Type.DELETE, null, entry.row());
        if (held != null && !table.multiset()) {
          // The log may bring the key back before the repair, which must then leave one row.
          repairs.accept(new Entry(key, Entry.Tag.SURPLUS, 0, held));
        }
      }
      held = entry.row();
    }
    for (; left > 0; left--) {
      tell(Difference.Type.INSERT, wanted.wholeRow(), null);
    }
    return held;
  }

  /** Returns the target's row that stays: one that equals the input's, if any does. */
  private byte @Nullable [] match(byte[] key, byte[] given, Sorter entries) {
    byte[] kept = null;
    boolean equal = false;
    for (Entry entry = entries.next(key, Entry.Tag.HELD);
        entry != null;
        entry = entries.next(key, Entry.Tag.HELD)) {
      byte[] surplus = entry.row();
      boolean better = !equal && table.changed(given, surplus).isEmpty();
      if (kept == null || better) {
        surplus = kept;
        kept = entry.row();
        equal = better;
      }
      if (surplus != null) {
        tell(Difference.Type.DUPLICATE, given, surplus);
        repairs.accept(new Entry(key, Entry.Tag.SURPLUS, 0, surplus));
      }
    }
    if (equal) {
      unchanged++;
    } else {
      tell(kept == null ? Difference.Type.INSERT : Difference.Type.UPDATE, given, kept);
    }
    return kept;
  }

  private void tell(Difference.Type type, byte @Nullable [] given, byte @Nullable [] held) {
    counts.merge(type, 1L, Long::sum);
    if (told++ < request.most()) {
      out.accept(
          new DifferingRow(
              table.target().name(),
              type,
              table.multiset() ? List.of() : table.keyNames(),
              given == null || held == null ? List.of() : table.changed(given, held),
              named(given),
              named(held)));
    }
  }

  private Map<String, @Nullable String> named(byte @Nullable [] row) {
    Map<String, @Nullable String> values = new LinkedHashMap<>();
    if (row != null) {
      for (String value : table.values(row)) {
        values.put(table.pairs().get(values.size()).target().name(), value);
      }
    }
    return Collections.unmodifiableMap(values);
  }

  long differences() {
    return told;
  }

  /** Takes how many rows the databases have found equal, and how many they have sent. */
  TableReport report(long hashed, long fetched) {
    return new Counts(
        table.target().name(),
        counts.getOrDefault(Difference.Type.INSERT, 0L),
        counts.getOrDefault(Difference.Type.UPDATE, 0L),
        counts.getOrDefault(Difference.Type.DELETE, 0L),
        counts.getOrDefault(Difference.Type.DUPLICATE, 0L),
        unchanged + hashed,
        fetched,
        table.isLive());
  }
}
