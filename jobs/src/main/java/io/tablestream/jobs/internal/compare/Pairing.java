package io.tablestream.jobs.internal.compare;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.tablestream.internal.cut.RowFilter;
import io.tablestream.internal.edit.Fit;
import io.tablestream.internal.model.Column;
import io.tablestream.internal.model.RowBuilder;
import io.tablestream.internal.model.Rows;
import io.tablestream.internal.model.Strategy;
import io.tablestream.internal.model.Table;
import io.tablestream.internal.spi.Operand;
import io.tablestream.internal.support.Fatal;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * An input and its target table. An input row has the values of the pairs, and then that of {@code
 * orderBy}; a target row has them too, and then those of {@link #ownKey}.
 *
 * @param input how messages name the input
 * @param exists false for a history that its first repair creates
 * @param key indexes of pairs. For a multiset, all of them.
 * @param compared the indexes of the other pairs that are compared
 * @param feed the replication that copies the one to the other, if any does
 * @param filter which of the input's rows count; empty for all
 */
public record Pairing(
    int number,
    String input,
    Table source,
    Table target,
    boolean exists,
    List<Pair> pairs,
    List<Integer> key,
    boolean multiset,
    List<Integer> compared,
    @Nullable Column orderBy,
    Strategy strategy,
    @Nullable Feed feed,
    String filter)
    implements Serializable {

  /**
   * A replication, as it stood when the comparison was planned.
   *
   * @param strategy empty if it makes nothing but a copy
   * @param logged the table as its log has it, or null if the replication is not running
   */
  record Feed(
      String name,
      String slot,
      long step,
      String place,
      String shape,
      String strategy,
      @Nullable Table logged)
      implements Serializable {}

  boolean isLive() {
    return feed != null && feed.logged() != null;
  }

  /** Returns whether it is written in place, rather than by a strategy that keeps what was. */
  boolean isPlain() {
    return strategy.ownColumns().isEmpty();
  }

  List<String> keyNames() {
    return key.stream().map(i -> pairs.get(i).target().name()).toList();
  }

  /** Returns whether a side's own primary key keeps its rows from sharing a key. */
  boolean isUnique(boolean inSource) {
    Table table = inSource ? source : target;
    return !table.key().isEmpty()
        && key.stream()
            .map(i -> pairs.get(i).part(inSource).column().name())
            .toList()
            .containsAll(table.keyNames());
  }

  /** Returns the target's primary key, if that is what tells rows of one key apart. */
  List<Integer> ownKey() {
    return multiset || isUnique(false) || !isPlain() ? List.of() : target.key();
  }

  /** Returns the indexes of the columns to read of one side. */
  List<Integer> read(boolean ofSource) {
    Table table = ofSource ? source : target;
    List<Integer> read = new ArrayList<>();
    pairs.forEach(pair -> read.add(table.indexOf(pair.part(ofSource).column().name())));
    if (!ofSource) {
      read.addAll(ownKey());
    } else if (orderBy != null) {
      read.add(table.indexOf(orderBy.name()));
    }
    return read;
  }

  /** Gives the input's rows that the filter passes. It is judged here, as a replication does. */
  void fetchFiltered(BiConsumer<List<Integer>, Consumer<byte[]>> fetch, Consumer<byte[]> out) {
    List<Integer> wanted = read(true);
    Set<Integer> needed = new TreeSet<>(wanted);
    needed.addAll(new RowFilter(filter, source).columns());
    List<Integer> all = List.copyOf(needed);
    List<Column> columns = all.stream().map(source.columns()::get).toList();
    RowFilter bound =
        new RowFilter(
            filter,
            new Table(
                source.name(),
                columns,
                List.of(),
                false,
                source.product(),
                source.version(),
                false));
    List<Integer> places = wanted.stream().map(all::indexOf).toList();
    fetch.accept(
        all,
        row -> {
          if (bound.judge(row) == RowFilter.Verdict.IN) {
            out.accept(Rows.select(row, places));
          }
        });
  }

  /** Returns the pairs' values of a row. */
  List<@Nullable String> values(byte[] row) {
    List<@Nullable String> values = new ArrayList<>(pairs.size());
    for (int field = Rows.FIRST; values.size() < pairs.size(); field = Rows.next(row, field)) {
      values.add(Rows.text(row, field));
    }
    return values;
  }

  /** Returns the one spelling of a row's value. */
  @Nullable String spelled(byte[] row, int pair, boolean ofSource) {
    String text = Rows.text(row, Rows.field(row, 0, pair));
    return text == null
        ? null
        : ofSource ? pairs.get(pair).ofSource(text) : pairs.get(pair).ofTarget(text);
  }

  /**
   * Returns bytes that are equal for two rows just if their keys are, and that start with the
   * table's number. They order whole numbers by value, and all else by its spelling.
   */
  byte[] sortKey(byte[] row, boolean ofSource) {
    RowBuilder out = new RowBuilder(32);
    out.length(number);
    for (int pair : key) {
      String value = spelled(row, pair, ofSource);
      if (value == null) {
        out.raw(0);
      } else if (pairs.get(pair).domain() == Operand.Domain.NUMBER && isSmallWhole(value)) {
        long unsigned = Long.parseLong(value) ^ Long.MIN_VALUE;
        out.raw(1);
        out.length((int) (unsigned >> Integer.SIZE));
        out.length((int) unsigned);
      } else {
        out.raw(2);
        for (byte each : value.getBytes(UTF_8)) {
          out.raw(each + 1); // UTF-8 has no byte 0xFF, so this leaves 0 to end a value.
        }
        out.raw(0);
      }
    }
    return out.take();
  }

  static int numberOf(byte[] sortKey) {
    return Rows.length(sortKey, 0);
  }

  private static boolean isSmallWhole(String number) {
    int mostDigits = 18;
    return number.length() <= mostDigits
        && number.chars().allMatch(c -> c == '-' || (c >= '0' && c <= '9'));
  }

  /** Returns the compared columns in which an input row and a target row differ. */
  List<String> changed(byte[] given, byte[] held) {
    List<@Nullable String> one = values(given);
    List<@Nullable String> other = values(held);
    return compared.stream()
        .filter(i -> !pairs.get(i).same(one.get(i), other.get(i)))
        .map(i -> pairs.get(i).target().name())
        .toList();
  }

  /** Returns a row's key as a message shows it. */
  String showKey(byte[] row) {
    return showKey(values(row));
  }

  private String showKey(List<@Nullable String> values) {
    return key.stream()
        .map(i -> pairs.get(i).target().name() + " = " + Fit.show(values.get(i)))
        .collect(joining(", "));
  }

  /** Returns the values of an input row as the target holds them, or fails. */
  public List<@Nullable String> toTarget(List<@Nullable String> values) {
    List<@Nullable String> held = new ArrayList<>();
    while (held.size() < pairs.size()) {
      held.add(toTarget(values, held.size()));
    }
    return held;
  }

  /** Returns one value of an input row as the target holds it, or fails. */
  @Nullable String toTarget(List<@Nullable String> values, int index) {
    Pair pair = pairs.get(index);
    try {
      return pair.toTarget(values.get(index));
    } catch (IllegalArgumentException e) {
      throw new Fatal(
          "The column %s of %s is of type %s, and cannot hold exactly the value %s of the row with %s."
              .formatted(
                  pair.target().name(),
                  target.name(),
                  pair.target().type(),
                  Fit.show(values.get(index)),
                  showKey(values)),
          "Give the column a wider type, or mend the input. Nothing was changed.",
          e);
    }
  }
}
