package io.tablestream.mongodb.internal;

import io.tablestream.TableName;
import io.tablestream.internal.model.Column;
import io.tablestream.internal.model.Columns;
import io.tablestream.internal.model.Kind;
import io.tablestream.internal.model.RowBuilder;
import io.tablestream.internal.model.Rows;
import io.tablestream.internal.model.Table;
import io.tablestream.internal.support.Fatal;
import java.util.List;
import org.bson.BsonDocument;
import org.bson.RawBsonDocument;

/** A collection as a table, and a document as its row. */
final class Documents {
  static final String ID = "_id";

  /** The document is NULL only in a stream's DELETE. */
  private static final List<Column> COLUMNS =
      List.of(Columns.like(Columns.of(ID, Kind.TEXT), ID, false), Columns.of("doc", Kind.JSON));

  private Documents() {}

  static Table table(TableName collection) {
    return new Table(collection, COLUMNS, List.of(0), false, "mongodb", 0, false);
  }

  /** Adds a document's row. */
  static void add(TableName collection, RawBsonDocument document, RowBuilder row) {
    row.begin(COLUMNS.size()).add(id(collection, document));
    try {
      row.add(ExtendedJson.of(document));
    } catch (ExtendedJson.NotUnicode e) {
      throw notUnicode(collection, document);
    }
  }

  static byte[] row(TableName collection, RawBsonDocument document) {
    RowBuilder row = new RowBuilder(document.getByteBuffer().remaining());
    add(collection, document, row);
    return row.take();
  }

  /** Returns the row of a document of which the log holds only the key. */
  static byte[] keyOnly(TableName collection, RawBsonDocument key) {
    RowBuilder row = new RowBuilder(64).begin(COLUMNS.size());
    row.add(id(collection, key));
    row.length(Rows.UNKNOWN);
    return row.take();
  }

  static String id(TableName collection, RawBsonDocument document) {
    try {
      return ExtendedJson.idOf(document);
    } catch (ExtendedJson.NotUnicode e) {
      throw notUnicode(collection, document);
    }
  }

  private static Fatal notUnicode(TableName collection, RawBsonDocument document) {
    return new Fatal(
        "The document %s of %s holds a string or a name that is not UTF-8, such as a lone surrogate, so its column doc cannot hold it."
            .formatted(new BsonDocument(ID, document.get(ID)).toJson(), collection),
        "Mend the document. Then load the collection again, or start its stream anew.");
  }
}
