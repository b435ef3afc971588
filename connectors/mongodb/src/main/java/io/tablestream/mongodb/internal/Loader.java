package io.tablestream.mongodb.internal;

import com.mongodb.MongoException;
import io.tablestream.TableName;
import io.tablestream.internal.model.Commit;
import io.tablestream.internal.model.LoadRows;
import io.tablestream.internal.model.RowBuilder;
import io.tablestream.internal.model.Table;
import io.tablestream.internal.spi.Range;
import io.tablestream.internal.support.Fatal;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.bson.BsonDocument;
import org.bson.RawBsonDocument;

/**
 * Reads collections as they were at one cluster time. A range is a stretch of the index on {@code
 * _id}: a comparison in a query would match only ids of its own type.
 */
final class Loader {
  private static final int RANGE_DOCUMENTS = 20_000;
  private static final int MOST_RANGES = 256;
  private static final int SAMPLES_PER_RANGE = 16;
  private static final String OPEN = "";
  private static final BsonDocument HIGHEST = BsonDocument.parse("{_id: {$maxKey: 1}}");

  private Loader() {}

  /**
   * Cuts a collection at sampled ids, which the server sorts. Any cuts give every document once.
   */
  static List<Range> ranges(Server server, TableName name, Place snapshot) {
    long count =
        server.run(name.schema(), Server.command("count", name.table())).getNumber("n").longValue();
    int wanted = (int) Math.min(MOST_RANGES, count / RANGE_DOCUMENTS + 1);
    List<String> cuts = new ArrayList<>(List.of(OPEN));
    if (wanted > 1) {
      List<BsonDocument> pipeline =
          List.of(
              new BsonDocument("$sample", Server.command("size", wanted * SAMPLES_PER_RANGE)),
              new BsonDocument("$group", Server.command(Documents.ID, "$" + Documents.ID)),
              new BsonDocument("$sort", Server.command(Documents.ID, 1)));
      List<RawBsonDocument> ids =
          Batches.all(server, name.schema(), Batches.aggregate(name.table(), pipeline));
      for (int i = SAMPLES_PER_RANGE; i < ids.size() - 1; i += SAMPLES_PER_RANGE) {
        cuts.add(encode(ids.get(i)));
      }
    }
    cuts.add(OPEN);
    int ranges = cuts.size() - 1;
    return IntStream.range(0, ranges)
        .mapToObj(
            i ->
                new Range(
                    name,
                    List.of(snapshot.toString(), cuts.get(i), cuts.get(i + 1)),
                    count / ranges + 1))
        .toList();
  }

  private static String encode(RawBsonDocument id) {
    byte[] bytes = new byte[id.getByteBuffer().remaining()];
    id.getByteBuffer().get(bytes);
    return Base64.getEncoder().encodeToString(bytes);
  }

  static void read(
      Server server, Table table, Range range, Commit snapshot, Consumer<LoadRows> out) {
    RowBuilder block = new RowBuilder(LoadRows.BYTES);
    AtomicInteger count = new AtomicInteger();
    Consumer<RawBsonDocument> add =
        document -> {
          Documents.add(table.name(), document, block);
          count.incrementAndGet();
          if (block.size() >= LoadRows.BYTES) {
            out.accept(new LoadRows(table, snapshot, block.take(), count.getAndSet(0)));
          }
        };
    finds(range).forEach(find -> read(server, table.name(), find, add));
    if (count.get() > 0) {
      out.accept(new LoadRows(table, snapshot, block.take(), count.get()));
    }
  }

  /**
   * An upper bound leaves its own id out, so the highest id there can be is asked for by itself.
   */
  private static List<BsonDocument> finds(Range range) {
    Place snapshot = Place.parse(range.where().get(0));
    String from = range.where().get(1);
    String to = range.where().get(2);
    BsonDocument find = find(range.table(), snapshot);
    if (from.equals(OPEN) && to.equals(OPEN)) {
      return List.of(find);
    }
    find.append("hint", Server.command(Documents.ID, 1));
    if (!from.equals(OPEN)) {
      find.append("min", decode(from));
    }
    return to.equals(OPEN)
        ? List.of(
            find.append("max", HIGHEST), find(range.table(), snapshot).append("filter", HIGHEST))
        : List.of(find.append("max", decode(to)));
  }

  private static RawBsonDocument decode(String cut) {
    return new RawBsonDocument(Base64.getDecoder().decode(cut));
  }

  /** Gives every document that a collection held at a place. */
  static void scan(Server server, TableName name, Place snapshot, Consumer<RawBsonDocument> out) {
    read(server, name, find(name, snapshot), out);
  }

  private static BsonDocument find(TableName name, Place snapshot) {
    return Server.command("find", name.table())
        .append(
            "readConcern",
            Server.command("level", "snapshot").append("atClusterTime", snapshot.last()));
  }

  private static void read(
      Server server, TableName name, BsonDocument find, Consumer<RawBsonDocument> out) {
    try {
      Batches.forEach(server, name.schema(), find, out);
    } catch (MongoException e) {
      if (e.getCode() == Errors.SNAPSHOT_TOO_OLD) {
        throw new Fatal(
            "Reading %s has outlasted the time for which the %s keeps a snapshot, 5 minutes by default."
                .formatted(name, server),
            "Give it more seconds than all the reading takes, and run again: db.adminCommand({setParameter: 1, minSnapshotHistoryWindowInSeconds: 3600})",
            e);
      }
      throw server.explain(e, "read the collection " + name);
    }
  }
}
