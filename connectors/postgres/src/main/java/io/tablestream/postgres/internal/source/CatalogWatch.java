package io.tablestream.postgres.internal.source;

import static java.util.Objects.requireNonNull;

import io.tablestream.TableName;
import io.tablestream.internal.model.Column;
import io.tablestream.internal.model.Commit;
import io.tablestream.internal.spi.Doubt;
import io.tablestream.internal.support.Retry;
import io.tablestream.postgres.internal.Server;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the tables' shapes up to date, and raises a doubt at a change that the log does not show.
 */
final class CatalogWatch {
  private final Server server;
  private final String slot;
  private final Map<TableName, Shape> shapes = new LinkedHashMap<>();
  private final Map<TableName, String> changed = new LinkedHashMap<>();
  private final Map<Long, SourceTable> byLeaf = new HashMap<>();

  private Map<TableName, SourceTable> current = Map.of();

  CatalogWatch(Server server, String slot, Map<TableName, String> stored) {
    this.server = server;
    this.slot = slot;
    stored.forEach((name, shape) -> shapes.put(name, Shape.parse(shape)));
    verify();
  }

  void verify() {
    Map<TableName, SourceTable> now =
        server.call("read the catalog", sql -> SourceCatalog.read(sql, slot, shapes.keySet()));
    current = now;
    for (Map.Entry<TableName, Shape> known : shapes.entrySet()) {
      SourceTable table = now.get(known.getKey());
      Doubt doubt = known.getValue().doubt(known.getKey(), table);
      if (doubt != null) {
        throw new Doubt.Raised(doubt);
      }
      Shape shape = Shape.of(requireNonNull(table));
      if (!shape.equals(known.setValue(shape))) {
        changed.put(known.getKey(), shape.toString());
      }
      table.leaves().forEach(leaf -> byLeaf.put(leaf.oid(), table));
    }
  }

  /** Returns the table whose rows a relation holds, or null if it is none of ours. */
  @Nullable SourceTable tableOf(long leaf, Commit inLog) {
    if (!byLeaf.containsKey(leaf)) {
      // It may be a partition that this very transaction has made.
      awaitVisible(inLog);
      verify();
    }
    return byLeaf.get(leaf);
  }

  /**
   * Returns the tables of which a relation, which is none of ours now, may have been a partition.
   * The log does not say, so these are all that have its columns and take new partitions in.
   */
  List<TableName> formerParents(long oid, Set<String> columns) {
    List<TableName> alike =
        current.values().stream()
            .filter(table -> table.root().kind().equals("p") && !table.root().published().isEmpty())
            .filter(
                table ->
                    table.table().columns().stream()
                        .filter(Column::logged)
                        .map(Column::name)
                        .collect(Collectors.toSet())
                        .equals(columns))
            .map(SourceTable::name)
            .toList();
    String published =
        """
      SELECT EXISTS (SELECT FROM pg_publication p JOIN pg_publication_rel r ON r.prpubid = p.oid, (SELECT ?::bigint::oid) AS given (oid)
        WHERE p.pubname = ?::name AND (r.prrelid = given.oid OR r.prrelid IN (SELECT pg_partition_ancestors(given.oid))))
      """;
    return alike.isEmpty()
            || server.call(
                "read the catalog",
                sql -> sql.is(published, oid, GivenPublication.nameOr(sql, slot)))
        ? List.of()
        : alike;
  }

  /** A commit is in the log before others see it: for long, if it waits for a standby. */
  private void awaitVisible(Commit commit) {
    String running =
        "SELECT EXISTS (SELECT FROM pg_locks WHERE transactionid = ?::text::xid AND granted)";
    while (server.call("read the catalog", sql -> sql.is(running, String.valueOf(commit.id())))) {
      Retry.pause(Duration.ofMillis(20));
    }
  }

  Map<TableName, String> takeChanged() {
    Map<TableName, String> taken = Map.copyOf(changed);
    changed.clear();
    return taken;
  }
}
