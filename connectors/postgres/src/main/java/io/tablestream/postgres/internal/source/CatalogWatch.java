package io.tablestream.postgres.internal.source;

import static java.util.Objects.requireNonNull;

import io.tablestream.TableName;
import io.tablestream.internal.model.Column;
import io.tablestream.internal.model.Commit;
import io.tablestream.internal.model.Table;
import io.tablestream.internal.spi.Doubt;
import io.tablestream.internal.spi.Log;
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
  private final Log.Request request;
  private final String slot;
  private final boolean ofStream;
  private final Map<TableName, Lift> lifts = new HashMap<>();
  private final Map<TableName, Shape> shapes = new LinkedHashMap<>();
  private final Map<TableName, String> changed = new LinkedHashMap<>();
  private final Map<Long, SourceTable> byLeaf = new HashMap<>();

  private Map<TableName, SourceTable> current = Map.of();

  /** The last transaction of the log that is known to hide no ALTER from us. */
  private long settled;

  /** The end of the log just before the last look at the catalog. */
  private long verified;

  /** Takes whether the request's shapes are a stream's, which reads on across schema changes. */
  CatalogWatch(Server server, Log.Request request, boolean ofStream) {
    this.server = server;
    this.request = request;
    this.slot = request.slot();
    this.ofStream = ofStream;
    request.shapes().forEach((name, shape) -> shapes.put(name, Shape.parse(name, shape)));
    verify();
    Log.Lifting lifting = request.lifting();
    if (lifting != null) {
      for (Map.Entry<TableName, String> former : lifting.former().entrySet()) {
        SourceTable now = requireNonNull(current.get(former.getKey()));
        lift(Succession.of(former.getValue(), now), Place.parse(lifting.until()).lsn());
      }
    }
  }

  private void lift(Succession succession, long until) {
    TableName name = succession.now().name();
    String reason = succession.unexplained();
    if (reason != null) {
      throw new Doubt.Raised(new Doubt(name, reason, Doubt.About.ROWS));
    }
    Table read =
        request.tables().stream().filter(each -> each.name().equals(name)).findAny().orElseThrow();
    Table now = succession.now().table();
    for (Column column : read.columns()) {
      int index = now.indexOf(column.name());
      if (index < 0 || now.columns().get(index).kind() != column.kind()) {
        throw new Doubt.Raised(
            new Doubt(name, succession.change().summary(), Doubt.About.DEFINITION));
      }
    }
    lifts.put(name, new Lift(server, succession, until, read.binary()));
  }

  /**
   * Returns what gives a commit's rows their table's present columns, or null if they have them.
   */
  @Nullable Lift liftOf(TableName table, Commit commit) {
    Lift lift = lifts.get(table);
    return lift != null && lift.covers(commit) ? lift : null;
  }

  /** Makes sure that a commit's rows reach no target that is not ready for them. */
  void verifyBefore(Commit commit) {
    if (commit.version() >= verified) {
      verify();
    }
  }

  /** Returns a table as the last look at the catalog has found it. */
  SourceTable current(TableName table) {
    return requireNonNull(current.get(table));
  }

  void verify() {
    verified =
        Place.lsn(
            server.call("read the catalog", sql -> sql.text("SELECT pg_current_wal_lsn()::text")));
    Map<TableName, SourceTable> now =
        server.call("read the catalog", sql -> SourceCatalog.read(sql, slot, shapes.keySet()));
    current = now;
    for (Map.Entry<TableName, Shape> known : shapes.entrySet()) {
      SourceTable table = now.get(known.getKey());
      Doubt doubt = known.getValue().doubt(known.getKey(), table);
      boolean lifted = ofStream && doubt != null && doubt.isOfDefinition();
      boolean passed =
          doubt == null || (doubt.about() == Doubt.About.DETAIL && request.lifting() == null);
      if (!lifted && !passed) {
        throw new Doubt.Raised(requireNonNull(doubt));
      }
      Shape shape = Shape.of(requireNonNull(table));
      if (lifted) {
        lift(new Succession(known.getValue(), shape, table), Long.MAX_VALUE);
      } else if (!shape.equals(known.setValue(shape))) {
        changed.put(known.getKey(), shape.toString());
      }
      table.leaves().forEach(leaf -> byLeaf.put(leaf.oid(), table));
    }
  }

  /** Returns the table whose rows a relation holds, or null if it is none of ours. */
  @Nullable SourceTable tableOf(long leaf, Commit inLog) {
    if (!byLeaf.containsKey(leaf)) {
      // It may be a partition that this very transaction has made.
      awaitVisible(inLog, false);
      verify();
    } else if (settled != inLog.version()) {
      // Its rows may follow an ALTER of its own, which the next look at the catalog must see.
      settled = inLog.version();
      if (awaitVisible(inLog, true) || ofStream) {
        verify();
      } else {
        verifyBefore(inLog);
      }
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

  /**
   * A commit is in the log before others see it: for long, if it waits for a standby. Returns
   * whether it had to wait.
   */
  private boolean awaitVisible(Commit commit, boolean onlyIfItAlters) {
    String running =
        """
        WITH held AS (SELECT * FROM pg_locks WHERE granted)
        SELECT EXISTS (SELECT FROM held own JOIN held other USING (virtualtransaction)
          WHERE own.transactionid = ?::text::xid
            AND (NOT ? OR (other.locktype = 'relation' AND other.mode = 'AccessExclusiveLock')))
        """;
    String id = String.valueOf(commit.id());
    boolean waited = false;
    while (server.call("read the catalog", sql -> sql.is(running, id, onlyIfItAlters))) {
      Retry.pause(Duration.ofMillis(20));
      waited = true;
    }
    return waited;
  }

  Map<TableName, String> takeChanged() {
    Map<TableName, String> taken = Map.copyOf(changed);
    changed.clear();
    return taken;
  }
}
