package io.tablestream.postgres.internal.source;

import static java.util.Objects.requireNonNull;

import io.tablestream.TableName;
import io.tablestream.internal.model.Commit;
import io.tablestream.internal.model.Redefinition;
import io.tablestream.internal.model.RowChange;
import io.tablestream.internal.model.Rows;
import io.tablestream.internal.model.Table;
import io.tablestream.internal.spi.Arrears;
import io.tablestream.internal.spi.Cursor;
import io.tablestream.internal.spi.Doubt;
import io.tablestream.internal.spi.Findings;
import io.tablestream.internal.spi.History;
import io.tablestream.internal.spi.LogRange;
import io.tablestream.internal.spi.Moment;
import io.tablestream.internal.support.Fatal;
import io.tablestream.internal.support.Names;
import io.tablestream.internal.support.Wait;
import io.tablestream.jdbc.internal.Sql;
import io.tablestream.postgres.internal.Attribute;
import io.tablestream.postgres.internal.Server;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The streams of a PostgreSQL database. Each read decodes a temporary copy of its slot. */
public final class PostgresHistory implements History {
  private final Server server;
  private final Consumer<String> notices;
  private final PostgresSource source;

  /** For a slot that is pinned, the temporary one that is read in its place. */
  private final Map<String, String> pinned = new HashMap<>();

  private final List<Server> holders = new ArrayList<>();

  private boolean lifts;

  public PostgresHistory(Server server, Consumer<String> notices) {
    this.server = server;
    this.notices = notices;
    this.source = new PostgresSource(server, notices);
  }

  @Override
  public String identity() {
    return source.identity();
  }

  @Override
  public Set<TableName> tracked() {
    return server.call("read the catalog", OldRows::tracked);
  }

  @Override
  public void track(TableName table, boolean on) {
    server.run(
        "set the replica identity of " + table,
        sql -> OldRows.set(sql, find(sql, "", table), on, notices));
  }

  private static SourceTable find(Sql sql, String slot, TableName name) throws SQLException {
    SourceTable table = SourceCatalog.read(sql, slot, List.of(name)).get(name);
    if (table == null) {
      throw new Fatal(
          name + " is not a table, so the log does not hold its changes.",
          "Name a table, not a view.");
    }
    return table;
  }

  @Override
  public Table survey(String slot, TableName name) {
    return server.call(
        "check the table " + name,
        sql -> {
          SourceTable table = find(sql, slot, name);
          Findings findings = new Findings();
          new Survey(sql, slot, findings).checkForStream(table);
          Fatal.ifAny(findings.problems());
          return table.table();
        });
  }

  @Override
  public Cursor follow(String slot, Table table, boolean followed) {
    return server.call(
        "follow the table " + table.name(),
        sql -> {
          Publication publication =
              new Publication(sql, slot, List.of(find(sql, slot, table.name())));
          boolean isNew = !publication.exists();
          boolean added = publication.add();
          Slot held = slot(slot);
          if (isNew || held.confirmed(sql) == null) {
            try (Server replication = server.forReplication()) {
              held.make(sql, replication);
            }
          } else if (added || !followed) {
            awaitWriters(sql, find(sql, slot, table.name()));
          }
          // The shape comes first, so that any later change of the table raises a doubt.
          String shape =
              Shape.of(PostgresSource.unchanged(table, find(sql, slot, table.name()))).toString();
          return new Cursor(now(), shape);
        });
  }

  /**
   * The log would show only the later half of a transaction that wrote before the table was
   * published.
   */
  private void awaitWriters(Sql sql, SourceTable table) throws SQLException {
    String writers =
        """
        SELECT DISTINCT virtualtransaction || ' ' || coalesce(pid, 0) FROM pg_locks
        WHERE relation = ANY (?::bigint[]::oid[]) AND granted
          AND mode IN ('RowExclusiveLock', 'AccessExclusiveLock')
          AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
        """;
    Object leaves = Attribute.oids(table.leaves().stream().map(SourceTable.Relation::oid).toList());
    List<String> open = new ArrayList<>(sql.texts(writers, leaves));
    for (Wait wait = new Wait(notices);
        !open.isEmpty();
        open.retainAll(sql.texts(writers, leaves))) {
      wait.pause(
          "Waiting for the open transaction of process %s, which has written to %s, to end."
              .formatted(open.get(0).replaceFirst(".* ", ""), table.name()));
    }
  }

  @Override
  public Pin pin(String slot, List<Table> tables) {
    String own = "tablestream_pin_" + Names.digest(UUID.randomUUID().toString());
    Server holder = server.forReplication();
    holders.add(holder);
    pinned.put(slot, own);
    return server.call(
        "take a snapshot",
        sql -> {
          Findings findings = new Findings();
          new Survey(sql, own, findings)
              .checkSlots(
                  2,
                  "the two replication slots that comparing a running replication needs for its duration");
          Fatal.ifAny(findings.problems());
          Slot.Made made = slot(own).makeFor(sql, holder);
          return new Pin(Place.current(sql).at(made.lsn()).toString(), made.snapshot());
        });
  }

  @Override
  public void followOnly(String slot, Set<TableName> tables) {
    server.run(
        "change the publication " + slot,
        sql ->
            new Publication(sql, slot, SourceCatalog.read(sql, slot, tables).values())
                .dropOthers());
  }

  @Override
  public Cursor keepRows(String slot, Table table, String name) {
    try (Server replication = server.forReplication()) {
      return server.call(
          "store the rows of " + table.name(),
          sql -> {
            KeptRows.prepare(sql);
            Slot.Made made = slot(slot).makeTemporary(sql, replication);
            Moment moment =
                new Moment(Place.current(sql).at(made.lsn()).toString(), PostgresSource.clock(sql));
            return new Cursor(
                moment,
                Shape.of(KeptRows.store(sql, slot, table, made.snapshot(), name)).toString());
          });
    }
  }

  @Override
  public void readRows(Table table, String name, Moment kept, Consumer<RowChange> out) {
    Commit creation = new Commit(version(kept.place()) - 1, kept.micros(), 0, 0);
    server.run(
        "read the initial rows of " + table.name(),
        sql -> KeptRows.read(sql, table, name, creation, out));
  }

  @Override
  public void readRows(
      String slot, Table table, String name, Cursor kept, Consumer<RowChange> out) {
    Redefinition change = explain(slot, table.name(), kept.shape()).change();
    List<Integer> asked =
        table.columns().stream().map(c -> change.after().indexOf(c.name())).toList();
    if (asked.contains(-1)) {
      throw new Doubt.Raised(new Doubt(table.name(), change.summary(), Doubt.About.DEFINITION));
    }
    boolean same = change.keepsColumns() && table.columns().equals(change.after().columns());
    Consumer<RowChange> lifted =
        row -> {
          byte[] values = Rows.select(change.lift(row.row()), asked);
          out.accept(new RowChange(table, row.op(), values, null, row.commit(), row.sequence()));
        };
    readRows(same ? table : change.before(), name, kept.moment(), same ? out : lifted);
  }

  @Override
  public void liftRows() {
    lifts = true;
  }

  @Override
  public void dropRows(String name) {
    server.run("drop the initial rows " + name, sql -> KeptRows.drop(sql, name));
  }

  @Override
  public Current describe(String slot, TableName table, String shape) {
    Succession succession = explain(slot, table, shape);
    Table now = succession.now().table();
    // Rows from before a new key may share it, so they are netted as whole rows.
    boolean keyless =
        succession.mayHaveSharedKey()
            && succession.now().leaves().stream().allMatch(SourceTable.Relation::fullIdentity);
    return new Current(
        keyless
            ? new Table(table, now.columns(), List.of(), false, now.product(), now.version(), false)
            : now,
        succession.later().toString());
  }

  private Succession explain(String slot, TableName table, String shape) {
    SourceTable now =
        server
            .call("read the catalog", sql -> SourceCatalog.read(sql, slot, List.of(table)))
            .get(table);
    Doubt doubt = Shape.parse(table, shape).doubt(table, now);
    if (doubt != null && !(lifts ? doubt.isOfDefinition() : doubt.about() == Doubt.About.DETAIL)) {
      throw new Doubt.Raised(doubt);
    }
    Succession succession = Succession.of(shape, requireNonNull(now));
    String reason = succession.unexplained();
    if (reason != null) {
      throw new Doubt.Raised(new Doubt(table, reason, Doubt.About.ROWS));
    }
    return succession;
  }

  @Override
  public @Nullable String gap(String slot, String place) {
    return source.gap(slot, place);
  }

  @Override
  public Moment now() {
    String place = source.now();
    return new Moment(place, server.call("read the time", PostgresSource::clock));
  }

  @Override
  public long version(String place) {
    return Place.parse(place).lsn();
  }

  @Override
  public String placeBefore(Commit commit, String other) {
    return Place.parse(other).at(commit.version()).toString();
  }

  @Override
  public Arrears arrears(String slot, @Nullable String place) {
    List<Long> held =
        server.call(
            "measure the slot " + slot,
            sql ->
                sql.list(
                    """
      SELECT greatest(pg_current_wal_lsn() - restart_lsn, 0)::bigint
      FROM pg_replication_slots WHERE slot_name = ? AND restart_lsn IS NOT NULL
      """,
                    row -> row.getLong(1),
                    slot));
    return new Arrears(
        held.isEmpty() ? null : held.get(0), place == null ? null : bytesAfter(place), null);
  }

  @Override
  public long bytesAfter(String place) {
    return Math.max(
        0, server.call("read the log's position", Place::current).lsn() - version(place));
  }

  @Override
  public void read(String slot, Map<Table, Cursor> from, String until, Predicate<RowChange> out) {
    LogRange range = new LogRange(slot, from, until, this::version);
    try (Server replication = server.forReplication()) {
      range.read(
          request ->
              new PostgresLog(
                  server,
                  request,
                  replication,
                  slot(pinned.getOrDefault(slot, slot))
                      .copy(replication, Place.parse(request.place())),
                  range.end(),
                  lifts),
          out);
    }
  }

  @Override
  public @Nullable String earliest(String slot) {
    return server
        .call(
            "check the slot " + slot,
            sql -> {
              Place now = Place.current(sql);
              return Optional.ofNullable(slot(slot).confirmed(sql))
                  .map(lsn -> now.at(lsn).toString());
            })
        .orElse(null);
  }

  @Override
  public boolean isTaken(String slot) {
    return server.call("check the slot " + slot, sql -> slot(slot).holder(sql) != 0);
  }

  @Override
  public boolean keepsSlots() {
    return true;
  }

  @Override
  public void release(String slot, String place) {
    source.advance(slot, place);
  }

  @Override
  public void drop(String slot) {
    source.acquire(slot, () -> false);
    source.drop(slot);
  }

  @Override
  public String trackByHand(TableName table) {
    return "ALTER TABLE %s REPLICA IDENTITY FULL;".formatted(table);
  }

  @Override
  public String dropByHand(String slot) {
    return "SELECT pg_drop_replication_slot('%1$s'); DROP PUBLICATION %1$s;".formatted(slot);
  }

  private Slot slot(String name) {
    return new Slot(server, name, notices);
  }

  @Override
  public void close() {
    holders.forEach(Server::close);
    server.close();
  }
}
