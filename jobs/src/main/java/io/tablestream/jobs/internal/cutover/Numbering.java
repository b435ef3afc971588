package io.tablestream.jobs.internal.cutover;

import static java.util.Objects.requireNonNull;

import io.tablestream.TableName;
import io.tablestream.internal.model.Column;
import io.tablestream.internal.model.Table;
import io.tablestream.internal.spi.Progress;
import io.tablestream.internal.spi.Sequences;
import io.tablestream.internal.spi.Sequences.Numbered;
import io.tablestream.internal.spi.Sequences.Sequence;
import io.tablestream.internal.spi.Store;
import io.tablestream.internal.support.Fatal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Moves a target's sequences past every value that the source has given out and that the copies
 * hold. None ever moves back, so it can run again, also after the target has taken writes.
 */
public final class Numbering {
  /**
   * What was done.
   *
   * @param next for each column or sequence, the value that it gives next
   * @param problems why others could not be set
   */
  public record Result(Map<String, BigInteger> next, List<String> problems) {}

  private final Store store;
  private final Sequences target;
  private final @Nullable Sequences source;
  private final Map<TableName, Progress.OfTable> tables;
  private final Consumer<String> notices;
  private final Result result = new Result(new LinkedHashMap<>(), new ArrayList<>());

  Numbering(
      Store source,
      Store target,
      Map<TableName, Progress.OfTable> tables,
      Consumer<String> notices) {
    this.store = target;
    this.target = requireNonNull(target.sequences());
    this.source = source.sequences();
    this.tables = tables;
    this.notices = notices;
  }

  Result set() {
    List<Numbered> originals = source == null ? List.of() : source.numbered(tables.keySet());
    List<TableName> copies = tables.values().stream().map(Progress.OfTable::target).toList();
    List<Numbered> before = target.numbered(copies);
    for (Numbered original : originals) {
      if (before.stream().noneMatch(copy -> isCopy(copy, original))) {
        attempt(() -> number(original, originals));
      }
    }
    // Several columns may share a sequence.
    Map<Sequence, List<Numbered>> columns = new LinkedHashMap<>();
    for (Numbered copy : target.numbered(copies)) {
      columns.computeIfAbsent(copy.sequence(), any -> new ArrayList<>()).add(copy);
    }
    columns.forEach((sequence, its) -> attempt(() -> setColumns(sequence, its, originals)));
    if (source != null) {
      setUnowned(source.unowned(), originals, columns.keySet());
    }
    return result;
  }

  private boolean isCopy(Numbered copy, Numbered original) {
    return copy.table().equals(copyOf(original.table()))
        && copy.column().equalsIgnoreCase(original.column());
  }

  private TableName copyOf(TableName table) {
    return requireNonNull(tables.get(table)).target();
  }

  /** A table that a replication has created has no sequence, and would refuse the first INSERT. */
  private void number(Numbered original, List<Numbered> originals) {
    TableName copy = copyOf(original.table());
    Table described = store.describe(copy);
    Optional<String> column =
        Stream.ofNullable(described)
            .flatMap(table -> table.columns().stream())
            .map(Column::name)
            .filter(original.column()::equalsIgnoreCase)
            .max(Comparator.comparing(original.column()::equals));
    if (column.isEmpty() || !requireNonNull(tables.get(original.table())).strategy().isEmpty()) {
      return;
    }
    TableName sequence = original.sequence().name();
    String name = copy + "." + column.get();
    if (originals.stream().filter(each -> each.sequence().name().equals(sequence)).count() > 1) {
      notices.accept(
          "%s has no sequence, and gets none, since in the source it shares %s with other columns. Make one their default, and run this again."
              .formatted(name, sequence));
    } else if (target.number(copy, column.get(), original.sequence())) {
      notices.accept(name + " had no sequence, and now numbers its rows as the source does.");
    } else {
      notices.accept(
          "%s has no sequence, and gets none: it has a default, or the target cannot number such a column so."
              .formatted(name));
    }
  }

  private void setColumns(Sequence sequence, List<Numbered> columns, List<Numbered> originals) {
    List<BigInteger> floors = new ArrayList<>();
    for (Numbered column : columns) {
      BigInteger furthest = target.furthest(column);
      if (furthest != null) {
        floors.add(furthest.add(BigInteger.valueOf(Long.signum(sequence.step()))));
      }
      originals.stream()
          .filter(original -> isCopy(column, original))
          .forEach(original -> floors.addAll(floor(original.sequence(), sequence)));
    }
    BigInteger next = advance(sequence, floors);
    columns.forEach(column -> result.next().put(column.table() + "." + column.column(), next));
  }

  /** An application may call such a sequence itself. Its twin has its name, in a copy's schema. */
  private void setUnowned(List<Sequence> unowned, List<Numbered> originals, Set<Sequence> done) {
    Map<String, String> schemas = new LinkedHashMap<>();
    tables.forEach((table, held) -> schemas.putIfAbsent(table.schema(), held.target().schema()));
    Set<TableName> ofColumns = new HashSet<>();
    originals.forEach(original -> ofColumns.add(original.sequence().name()));
    List<Sequence> twins = target.unowned();
    for (Sequence original : unowned) {
      String schema = schemas.get(original.name().schema());
      if (schema == null) {
        continue;
      }
      TableName name = new TableName(schema, original.name().table());
      Sequence twin =
          twins.stream().filter(each -> each.name().equals(name)).findAny().orElse(null);
      boolean ofColumn = ofColumns.contains(original.name());
      if (twin == null && !ofColumn) {
        notices.accept("The source's sequence " + original.name() + " has no twin in the target.");
      } else if (twin != null
          && !(ofColumn && done.stream().anyMatch(each -> each.name().equals(name)))) {
        attempt(() -> result.next().put(name.toString(), advance(twin, floor(original, twin))));
      }
    }
  }

  private List<BigInteger> floor(Sequence original, Sequence copy) {
    BigInteger next = original.next();
    if (next == null) {
      notices.accept(
          "The user may not read the source's sequence %s, so the values that it gave to no present row may be given again. Grant SELECT on it."
              .formatted(original.name()));
    }
    return next == null || (original.step() > 0) != (copy.step() > 0) ? List.of() : List.of(next);
  }

  private BigInteger advance(Sequence sequence, List<BigInteger> floors) {
    BigInteger now = sequence.next();
    if (now == null) {
      throw new Fatal(
          "The user may not read the target's sequence " + sequence.name() + ".",
          "Grant SELECT and UPDATE on it.");
    }
    BigInteger next = next(now, sequence.step(), floors);
    if (!next.equals(now)) {
      target.advance(sequence, next);
    }
    return next;
  }

  /**
   * Returns a sequence's first value from now on that is short of no floor. It keeps to its own
   * values, as one must that gives only the odd ones.
   */
  static BigInteger next(BigInteger now, long step, List<BigInteger> floors) {
    BigInteger sign = BigInteger.valueOf(Long.signum(step));
    BigInteger stride = BigInteger.valueOf(step).abs();
    BigInteger distance =
        floors.stream()
            .map(floor -> floor.subtract(now).multiply(sign))
            .reduce(BigInteger.ZERO, BigInteger::max);
    return now.add(distance.add(distance.negate().mod(stride)).multiply(sign));
  }

  /** One that fails does not keep the others from being set. */
  private void attempt(Runnable work) {
    try {
      work.run();
    } catch (Fatal failure) {
      result.problems().add(Objects.toString(failure.getMessage()));
    }
  }
}
