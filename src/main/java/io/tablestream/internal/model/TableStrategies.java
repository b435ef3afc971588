package io.tablestream.internal.model;

import io.tablestream.TableName;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * The strategy of each table of a replication.
 *
 * @param common that of a table which has none of its own
 * @param own of several that name a table, the last holds, but a name holds over a star
 * @param defaultSchema the source's, once {@link #resolve} has been called
 */
public record TableStrategies(Strategy common, List<Own> own, String defaultSchema)
    implements Serializable {

  /** Every table is a copy. */
  public static final TableStrategies COPIES = all(Strategy.DEFAULT);

  /** The strategy of some tables. */
  public record Own(TablePattern tables, Strategy strategy) implements Serializable {}

  public static TableStrategies all(Strategy strategy) {
    return new TableStrategies(strategy, List.of(), "");
  }

  /** Ties each name to the table that it means among these, and tells of those that mean none. */
  public TableStrategies resolve(
      Collection<TableName> tables, String schema, Consumer<TablePattern> unknown) {
    List<Own> resolved = new ArrayList<>(own.stream().filter(o -> o.tables.isWild()).toList());
    for (Own each : own.stream().filter(o -> !o.tables.isWild()).toList()) {
      List<TableName> found = each.tables.find(tables, schema);
      if (found.isEmpty()) {
        unknown.accept(each.tables);
      }
      found.forEach(name -> resolved.add(new Own(TablePattern.exactly(name), each.strategy)));
    }
    return new TableStrategies(common, List.copyOf(resolved), schema);
  }

  public Strategy of(TableName table) {
    for (int i = own.size() - 1; i >= 0; i--) {
      if (own.get(i).tables.matches(table, defaultSchema)) {
        return own.get(i).strategy;
      }
    }
    return common;
  }

  public Stream<Strategy> stream() {
    return Stream.concat(Stream.of(common), own.stream().map(Own::strategy));
  }
}
