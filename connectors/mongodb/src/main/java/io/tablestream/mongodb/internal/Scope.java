package io.tablestream.mongodb.internal;

import io.tablestream.TableName;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.bson.BsonBoolean;
import org.bson.BsonDocument;
import org.jspecify.annotations.Nullable;

/**
 * What one change stream watches: a collection, a database or the replica set. The narrower it is,
 * the fewer rights it needs.
 */
record Scope(@Nullable String database, @Nullable String collection) {
  /** Returns the narrowest scope that holds the collections. */
  static Scope of(Collection<TableName> names) {
    if (names.stream().map(TableName::schema).distinct().count() != 1) {
      return new Scope(null, null);
    }
    TableName first = names.iterator().next();
    return new Scope(first.schema(), names.size() == 1 ? first.table() : null);
  }

  /** Returns the database that its commands are sent to. */
  String host() {
    return database == null ? Server.ADMIN : database;
  }

  /** Returns the command that opens a change stream, and asks for so many events at first. */
  BsonDocument watch(BsonDocument options, List<BsonDocument> stages, int events) {
    List<BsonDocument> pipeline = new ArrayList<>(stages);
    pipeline.add(
        0,
        new BsonDocument(
            "$changeStream",
            database == null
                ? options.clone().append("allChangesForCluster", BsonBoolean.TRUE)
                : options));
    return Batches.aggregate(collection, pipeline)
        .append("cursor", Server.command("batchSize", events));
  }
}
