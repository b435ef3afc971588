package io.tablestream.mongodb.internal;

import static java.util.Objects.requireNonNull;

import io.tablestream.TableName;
import io.tablestream.internal.model.Commit;
import io.tablestream.internal.model.RowChange;
import io.tablestream.internal.model.Selection;
import io.tablestream.internal.model.Table;
import io.tablestream.internal.model.TablePattern;
import io.tablestream.internal.model.Times;
import io.tablestream.internal.spi.Caller;
import io.tablestream.internal.spi.Cursor;
import io.tablestream.internal.spi.Findings;
import io.tablestream.internal.spi.History;
import io.tablestream.internal.spi.Moment;
import io.tablestream.internal.support.Fatal;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The streams of a replica set. Each read is a change stream of its own. The server keeps nothing
 * for a stream, so there is nothing to narrow, release or drop.
 */
final class MongoDbHistory implements History {
  private final Server server;
  private final MongoDbSource source;

  MongoDbHistory(Server server) {
    this.server = server;
    this.source = new MongoDbSource(server);
  }

  @Override
  public String identity() {
    return source.identity();
  }

  @Override
  public Set<TableName> tracked() {
    return SourceCollection.all(server).stream()
        .filter(SourceCollection::images)
        .map(SourceCollection::name)
        .collect(Collectors.toSet());
  }

  @Override
  public void track(TableName table, boolean on) {
    SourceCollection collection = SourceCollection.find(server, List.of(table)).get(table);
    if (collection == null) {
      throw new Fatal("There is no collection " + table + ".", "See SHOW TABLES.");
    }
    if (!on) {
      throw new Fatal(
          "The change tracking of %s is its pre- and post-images, which every stream and replication of it needs."
              .formatted(table),
          "If none is left, turn changeStreamPreAndPostImages off with collMod.");
    }
    if (!collection.images()) {
      server.call(
          "turn on the images of " + table,
          () -> server.run(table.schema(), collection.imagesOn()));
    }
  }

  @Override
  public Table survey(String slot, TableName table) {
    Findings findings =
        new Findings(new Caller.InSql("start the stream anew", "give it another name"));
    source.survey(new Selection(List.of(TablePattern.exactly(table)), List.of()), slot, findings);
    Fatal.ifAny(findings.problems());
    return Documents.table(table);
  }

  @Override
  public Cursor follow(String slot, Table table, boolean followed) {
    // The shape comes first, so that any later change of the collection raises a doubt.
    String shape = requireNonNull(source.publish(slot, List.of(table)).get(table.name()));
    return new Cursor(now(), shape);
  }

  /** A read finds out if another collection has had the name since. */
  @Override
  public Cursor reachBack(Table table, Instant time) {
    String shape = follow("", table, true).shape();
    Place early = source.justBefore(time, "Name a later time.");
    return new Cursor(new Moment(early.toString(), Times.micros(time)), shape);
  }

  @Override
  public void followOnly(String slot, Set<TableName> tables) {}

  @Override
  public Cursor keepRows(String slot, Table table, String name) {
    throw noInitialRows(table);
  }

  @Override
  public void readRows(Table table, String name, Moment kept, Consumer<RowChange> out) {
    throw noInitialRows(table);
  }

  private static Fatal noInitialRows(Table table) {
    return new Fatal(
        "A stream on %s cannot show initial rows: they would have to be stored in MongoDB, which is only read."
            .formatted(table.name()),
        "Leave out SHOW_INITIAL_ROWS. A CDC table on the stream loads the documents first.");
  }

  @Override
  public void dropRows(String name) {}

  @Override
  public Current describe(String slot, TableName table, String shape) {
    SourceCollection.verify(server, Map.of(table, shape));
    return new Current(Documents.table(table), shape);
  }

  @Override
  public @Nullable String gap(String slot, String place) {
    return source.gap(slot, place);
  }

  @Override
  public Moment now() {
    return server.state().moment();
  }

  @Override
  public long version(String place) {
    return Place.parse(place).version();
  }

  @Override
  public String placeBefore(Commit commit, String other) {
    return new Place(commit.version()).toString();
  }

  /** A stream holds none of the oplog back. */
  @Override
  public long bytesAfter(String place) {
    return 0;
  }

  @Override
  public void read(String slot, Map<Table, Cursor> from, String until, Predicate<RowChange> out) {
    MongoDbLog.read(server, from, until, out);
  }

  /** No slot bounds a read. Whether the oplog does is for {@link #gap} to say. */
  @Override
  public String earliest(String slot) {
    return new Place(0).toString();
  }

  @Override
  public boolean isTaken(String slot) {
    return Slot.isTaken(server, slot);
  }

  @Override
  public void release(String slot, String place) {}

  @Override
  public void drop(String slot) {}

  @Override
  public void close() {
    server.close();
  }
}
