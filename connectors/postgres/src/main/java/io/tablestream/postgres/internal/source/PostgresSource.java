package io.tablestream.postgres.internal.source;

import static java.util.Objects.requireNonNull;

import io.tablestream.TableName;
import io.tablestream.internal.model.Commit;
import io.tablestream.internal.model.LoadRows;
import io.tablestream.internal.model.Selection;
import io.tablestream.internal.model.Table;
import io.tablestream.internal.spi.Altered;
import io.tablestream.internal.spi.Doubt;
import io.tablestream.internal.spi.Findings;
import io.tablestream.internal.spi.Log;
import io.tablestream.internal.spi.Range;
import io.tablestream.internal.spi.Snapshot;
import io.tablestream.internal.spi.Source;
import io.tablestream.internal.support.Retry;
import io.tablestream.jdbc.internal.Sql;
import io.tablestream.postgres.internal.Server;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A PostgreSQL database as a source. The slot and the publication have the same name. */
public final class PostgresSource implements Source {
  static final String DEFAULT_SCHEMA = "public";

  /** A missing table, column or schema. */
  private static final Set<String> OVERTAKEN_SNAPSHOT = Set.of("42P01", "42703", "3F000");

  /** How the versions say that the connection which held the snapshot is gone. */
  private static final Set<String> LOST_SNAPSHOT = Set.of("22023", "42704", "55000");

  private final Server server;
  private final Consumer<String> notices;
  private boolean republished;
  private boolean temporary;

  /** The connection that has made a temporary slot, which no other may read. */
  private @Nullable Server holder;

  public PostgresSource(Server server, Consumer<String> notices) {
    this.server = server;
    this.notices = notices;
  }

  @Override
  public String identity() {
    return server.call("read the catalog", Server::identity);
  }

  @Override
  public String instance() {
    return server.call("read the catalog", Server::instance);
  }

  @Override
  public String defaultSchema() {
    return DEFAULT_SCHEMA;
  }

  @Override
  public List<Table> survey(Selection selection, String slot, Findings findings) {
    return server.call("check the tables", sql -> new Survey(sql, slot, findings).make(selection));
  }

  @Override
  public List<TableName> names(Selection selection) {
    return server.call(
        "list the tables", sql -> new Survey(sql, "", new Findings()).select(selection));
  }

  @Override
  public List<Table> surveyAdded(List<TableName> tables, String slot, Findings findings) {
    return server.call(
        "check the tables", sql -> new Survey(sql, slot, findings).makeAdded(tables));
  }

  @Override
  public @Nullable String toLogOldRows(TableName table) {
    String statements =
        server
            .call("read the catalog", sql -> SourceCatalog.read(sql, "", List.of(table)))
            .values()
            .stream()
            .flatMap(found -> found.leaves().stream())
            .filter(leaf -> !leaf.fullIdentity())
            .map(leaf -> "ALTER TABLE %s REPLICA IDENTITY FULL;".formatted(Sql.quote(leaf.name())))
            .collect(Collectors.joining("\n"));
    return statements.isEmpty() ? null : statements;
  }

  @Override
  public void surveySnapshot(String slot, Findings findings) {
    server.run(
        "check the slots",
        sql ->
            new Survey(sql, slot, findings)
                .checkSlots(
                    2,
                    "a second replication slot, which a load beside other tables needs for its duration"));
  }

  @Override
  public @Nullable String gap(String slot, String place) {
    return server
        .call(
            "check the slot " + slot,
            sql -> Optional.ofNullable(slot(slot).gap(sql, Place.parse(place))))
        .orElse(null);
  }

  @Override
  public List<Doubt> doubts(String slot, Map<TableName, String> shapes) {
    Map<TableName, SourceTable> now =
        server.call("read the catalog", sql -> SourceCatalog.read(sql, slot, shapes.keySet()));
    List<Doubt> doubts = new ArrayList<>();
    shapes.forEach(
        (name, shape) ->
            Optional.ofNullable(Shape.parse(name, shape).doubt(name, now.get(name)))
                .ifPresent(doubts::add));
    return doubts;
  }

  @Override
  public Map<TableName, Altered> altered(String slot, String place, Map<TableName, String> shapes) {
    Map<TableName, Altered> altered = new LinkedHashMap<>();
    if (!shapes.isEmpty()) {
      server
          .call("read the catalog", sql -> SourceCatalog.read(sql, slot, shapes.keySet()))
          .forEach(
              (name, now) ->
                  altered.put(
                      name, Succession.of(requireNonNull(shapes.get(name)), now).altered()));
    }
    return altered;
  }

  @Override
  public void acquire(String slot, BooleanSupplier mayTakeOver) {
    server.run("take the slot " + slot, sql -> slot(slot).acquire(sql, mayTakeOver));
  }

  @Override
  public void holdTemporarily() {
    temporary = true;
  }

  private Slot.Made hold(Sql sql, String slot) throws SQLException {
    holder = server.forReplication();
    return slot(slot).makeFor(sql, holder);
  }

  @Override
  public Map<TableName, String> publish(String slot, List<Table> tables) {
    return server.call(
        "make the publication " + slot,
        sql -> {
          Collection<SourceTable> found =
              unchanged(tables, SourceCatalog.read(sql, slot, names(tables)));
          Publication publication = new Publication(sql, slot, found);
          republished = publication.make();
          if (found.isEmpty()) {
            publication.dropOthers();
          }
          return shapes(
              republished
                  ? unchanged(tables, SourceCatalog.read(sql, slot, names(tables)))
                  : found);
        });
  }

  /**
   * A slot from before the publication cannot be read: the log is decoded with that time's catalog.
   */
  @Override
  public String attach(String slot) {
    return server.call(
        "make the slot " + slot,
        sql -> {
          if (temporary) {
            long held = hold(sql, slot).lsn();
            return Place.current(sql).at(held).toString();
          }
          Long lsn = republished ? null : slot(slot).confirmed(sql);
          if (lsn == null) {
            try (Server replication = server.forReplication()) {
              lsn = slot(slot).make(sql, replication).lsn();
            }
          }
          return Place.current(sql).at(lsn).toString();
        });
  }

  @Override
  public Snapshot snapshot(String slot, List<Table> tables, boolean anew) {
    Server replication = server.forReplication();
    try {
      return server.call(
          "take a snapshot",
          outer -> {
            Slot.Made made;
            if (!anew) {
              made = slot(slot).makeTemporary(outer, replication);
            } else {
              made = temporary ? hold(outer, slot) : slot(slot).make(outer, replication);
            }
            return outer.transaction(sql -> plan(sql, slot, tables, made, replication));
          });
    } catch (RuntimeException e) {
      replication.close();
      throw e;
    }
  }

  private static Snapshot plan(
      Sql sql, String slot, List<Table> tables, Slot.Made made, Server replication)
      throws SQLException {
    Loader.useSnapshot(sql, made.snapshot(), "READ ONLY");
    Collection<SourceTable> found =
        unchanged(tables, SourceCatalog.readInTransaction(sql, slot, names(tables)));
    List<List<Range>> byTable = new ArrayList<>();
    for (SourceTable table : found) {
      byTable.add(Loader.ranges(sql, made.snapshot(), table));
    }
    // A TRUNCATE before a table is read restarts the load, and small tables get most of those.
    byTable.sort(Comparator.comparingInt(List::size));
    List<Range> ranges = byTable.stream().flatMap(List::stream).toList();
    // The log goes on with the first commit whose record starts at or after the slot's LSN.
    return new Snapshot(
        Place.current(sql).at(made.lsn()).toString(),
        made.lsn() - 1,
        clock(sql),
        ranges,
        shapes(found),
        replication::close);
  }

  /** Returns the server's time in microseconds. */
  static long clock(Sql sql) throws SQLException {
    return sql.one("SELECT (extract(epoch FROM now()) * 1000000)::bigint", row -> row.getLong(1));
  }

  private static List<TableName> names(List<Table> tables) {
    return tables.stream().map(Table::name).toList();
  }

  private static Map<TableName, String> shapes(Collection<SourceTable> tables) {
    return tables.stream()
        .collect(Collectors.toMap(SourceTable::name, table -> Shape.of(table).toString()));
  }

  /** Returns the catalog's tables if they still are what the attempt was planned for. */
  private static Collection<SourceTable> unchanged(
      List<Table> planned, Map<TableName, SourceTable> now) {
    planned.forEach(table -> unchanged(table, now.get(table.name())));
    return now.values();
  }

  static SourceTable unchanged(Table planned, @Nullable SourceTable found) {
    if (found == null
        || !found.table().inBinary().equals(planned.inBinary())
        || !found.leaves().stream().allMatch(found::isIdentified)) {
      throw Retry.planned(
          "The source table " + planned.name() + " was altered just as the job started.");
    }
    return found;
  }

  @Override
  public void read(Table table, Range range, Commit snapshot, Consumer<LoadRows> out) {
    Sql.Step read = sql -> Loader.read(sql, table, range, snapshot, out);
    try {
      server.use(sql -> sql.transaction(read.asWork()));
    } catch (SQLException e) {
      String state = String.valueOf(e.getSQLState());
      if (OVERTAKEN_SNAPSHOT.contains(state)) {
        throw Loader.changed(table, e);
      }
      if (LOST_SNAPSHOT.contains(state)) {
        throw new Retry(
            "The snapshot of the " + server + " was lost, so the load starts again.", e);
      }
      throw server.explain(e, "read the table " + table.name());
    }
  }

  /** The end of the written log may lack a commit under {@code synchronous_commit = off}. */
  @Override
  public String now() {
    return server.call(
        "write a message into the log",
        outer ->
            outer.transaction(
                sql -> {
                  sql.execute("SET LOCAL synchronous_commit = local; SET TRANSACTION READ WRITE");
                  String lsn =
                      sql.text("SELECT pg_logical_emit_message(true, 'tablestream', 'now')::text");
                  return Place.current(sql).at(Place.lsn(lsn)).toString();
                }));
  }

  @Override
  public Log log(Log.Request request) {
    Server replication = holder == null ? server.forReplication() : holder;
    return new PostgresLog(server, request, replication, request.slot(), Long.MAX_VALUE, false);
  }

  @Override
  public void release(String slot, String place) {
    server.run("release the log", sql -> slot(slot).confirm(sql, Place.parse(place)));
  }

  /** Releases the log of a slot that no job may ever read. */
  void advance(String slot, String place) {
    server.run("release the log", sql -> slot(slot).advance(sql, Place.parse(place)));
  }

  @Override
  public boolean drop(String slot) {
    return server.call(
        "drop the slot and publication " + slot,
        sql -> {
          boolean hadSlot = slot(slot).drop(sql);
          return Publication.drop(sql, slot, notices) || hadSlot;
        });
  }

  private Slot slot(String name) {
    return new Slot(server, name, notices);
  }

  @Override
  public void close() {
    if (holder != null) {
      holder.close();
    }
    server.close();
  }
}
