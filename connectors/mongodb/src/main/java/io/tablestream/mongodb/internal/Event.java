package io.tablestream.mongodb.internal;

import static java.util.Objects.requireNonNull;

import io.tablestream.TableName;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.bson.BsonDocument;
import org.bson.BsonTimestamp;
import org.bson.BsonValue;
import org.bson.RawBsonDocument;
import org.jspecify.annotations.Nullable;

/**
 * One event of a change stream.
 *
 * @param fragments several if it is larger than 16 MB. Each holds some of its fields.
 */
record Event(List<RawBsonDocument> fragments) {
  static boolean isLast(RawBsonDocument fragment) {
    BsonValue split = fragment.get("splitEvent");
    return split == null
        || split.asDocument().getNumber("fragment").equals(split.asDocument().getNumber("of"));
  }

  String operation() {
    return required("operationType").asString().getValue();
  }

  /** Returns the cluster time of its commit, which all events of a transaction share. */
  BsonTimestamp time() {
    return required("clusterTime").asTimestamp();
  }

  long micros() {
    return TimeUnit.MILLISECONDS.toMicros(required("wallTime").asDateTime().getValue());
  }

  /** Returns the collection that a field names. */
  TableName collection(String field) {
    BsonDocument name = required(field).asDocument();
    return new TableName(name.getString("db").getValue(), name.getString("coll").getValue());
  }

  RawBsonDocument key() {
    return (RawBsonDocument) required("documentKey");
  }

  /** Returns the document before the change, if it was asked for and the server still has it. */
  @Nullable RawBsonDocument before() {
    return find("fullDocumentBeforeChange") instanceof RawBsonDocument image ? image : null;
  }

  /** Returns the document after the change, if the server still has it. */
  @Nullable RawBsonDocument after() {
    return find("fullDocument") instanceof RawBsonDocument image ? image : null;
  }

  private BsonValue required(String field) {
    return requireNonNull(find(field), field);
  }

  private @Nullable BsonValue find(String field) {
    for (RawBsonDocument fragment : fragments) {
      BsonValue value = fragment.get(field);
      if (value != null) {
        return value;
      }
    }
    return null;
  }
}
