package io.tablestream.e2e.mongodb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.mongodb.client.MongoCollection;
import com.mongodb.client.model.Filters;
import com.mongodb.client.model.Updates;
import io.tablestream.TableStreamException;
import io.tablestream.testkit.SqlSession;
import java.time.Instant;
import java.util.List;
import org.bson.BsonDocument;
import org.bson.BsonString;
import org.bson.Document;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class MongoDbSqlTest extends WithMongoDb {
  @AutoClose private static final SqlSession SQL = new SqlSession();

  private final String docs = "docs_" + source.getName();
  private final String stream = "moves_" + source.getName();

  @BeforeEach
  void createLocations() {
    SQL.run("CREATE LOCATION %s WITH (SOURCE = MONGODB, URL = '%s')".formatted(docs, address));
    SQL.use(target);
  }

  @Test
  void aStreamGivesEachDocumentAsItsChangeLeftItUntilItIsConsumed() {
    MongoCollection<BsonDocument> parcels = create("Parcels.2026", "{_id: 0}");
    createStream("Parcels.2026");
    parcels.insertMany(List.of(bson("{_id: 1, kg: 1}"), bson("{_id: '1'}")));
    parcels.updateOne(bson("{_id: 1}"), bson("{$set: {kg: 2}}"));
    parcels.deleteOne(bson("{_id: 1}"));
    target.execute(
        "CREATE TABLE log (_id text, doc json, __change_type text)",
        "CREATE TABLE latest (id text, kg int)");

    String changes = "SELECT __change_type, _id, doc FROM " + stream;
    assertThat(SQL.lines(changes))
        .containsExactly(
            "INSERT|1|{\"_id\": 1, \"kg\": 1}",
            "INSERT|\"1\"|{\"_id\": \"1\"}",
            "UPDATE_AFTER|1|{\"_id\": 1, \"kg\": 2}",
            "DELETE|1|null");
    assertThat(SQL.run("INSERT INTO log SELECT * FROM " + stream).consumed()).isEqualTo(4);
    assertThat(target.rows("SELECT __change_type FROM log WHERE doc IS NULL"))
        .containsExactly(List.of("DELETE"));

    target.execute("INSERT INTO latest VALUES ('0', 0), ('\"1\"', 0)");
    parcels.deleteOne(bson("{_id: 0}"));
    parcels.updateOne(bson("{_id: '1'}"), bson("{$set: {kg: 3}}"));
    parcels.insertOne(bson("{_id: 2, kg: 4}"));
    SQL.run(
        """
        MERGE INTO latest l
        USING (SELECT _id, doc, CAST(JSON_VALUE(doc, '$.kg') AS INT) AS kg FROM %s) m ON l.id = m._id
        WHEN MATCHED AND m.doc IS NULL THEN DELETE
        WHEN MATCHED THEN UPDATE SET l.kg = m.kg
        WHEN NOT MATCHED THEN INSERT (id, kg) VALUES (m._id, m.kg)
        """
            .formatted(stream));
    assertThat(target.rows("TABLE latest"))
        .containsExactlyInAnyOrder(List.of("\"1\"", "3"), List.of("2", "4"));
    assertThat(SQL.lines(changes)).isEmpty();
    assertThat(
            SQL.lines(
                "SELECT has_data, stale FROM information_schema.streams WHERE name = '"
                    + stream
                    + "'"))
        .containsExactly("f|f");

    parcels.drop();
    assertRefused(changes, "is stale", "was dropped or renamed");
    SQL.run("DROP STREAM %s; DROP LOCATION %s".formatted(stream, docs));
  }

  @Test
  void aTableStreamNetsAnEventOfMoreThan16Megabytes() {
    MongoCollection<BsonDocument> large = create("large");
    large.insertOne(bson("{_id: 1}").append("v", new BsonString("a".repeat(9_000_000))));
    SQL.run("CREATE TABLE STREAM %s ON TABLE %s.%s".formatted(stream, docs, named("large")));
    large.updateOne(Filters.eq(1), Updates.set("v", "b".repeat(9_000_001)));

    assertThat(
            SQL.lines(
                "SELECT __change_type, CHAR_LENGTH(doc), SUBSTRING(doc, 1, 18) FROM " + stream))
        .containsExactly(
            "UPDATE_BEFORE|9000019|{\"_id\": 1, \"v\": \"a",
            "UPDATE_AFTER|9000020|{\"_id\": 1, \"v\": \"b");
  }

  @Test
  @Tag("soak")
  void aTableStreamMayStartAtATimeThatTheOplogCovers() {
    MongoCollection<BsonDocument> parcels = create("parcels");
    String on = " ON TABLE " + docs + "." + named("parcels");

    parcels.insertOne(bson("{_id: 1}"));
    Instant between = Instant.now();
    await()
        .until(
            () -> Instant.now().isAfter(between.plusMillis(1))); // The oplog counts milliseconds.
    parcels.insertOne(bson("{_id: 2}"));

    SQL.run("CREATE TABLE STREAM %s %s TIMESTAMP AS OF '%s'".formatted(stream, on, between));

    assertThat(SQL.lines("SELECT _id FROM " + stream)).containsExactly("2");

    parcels.drop();
    create("parcels");
    SQL.run("CREATE TABLE STREAM across %s TIMESTAMP AS OF '%s'".formatted(on, between));
    assertRefused("SELECT _id FROM across", "is stale", "drop");
  }

  @Test
  void aCdcTableLoadsTheCollectionAndFollowsIt() {
    MongoCollection<BsonDocument> parcels = create("parcels", "{_id: 1}", "{_id: 2}");
    createStream("parcels");
    SQL.run("CREATE CDC TABLE parcels FROM STREAM " + stream);
    assertCopied("parcels");

    parcels.deleteOne(bson("{_id: 1}"));
    parcels.updateOne(bson("{_id: 2}"), bson("{$set: {kg: 2}}"));
    SQL.run("ALTER CDC TABLE parcels REFRESH");
    assertCopied("parcels");

    SQL.run("DROP CDC TABLE parcels");
    parcels.insertOne(bson("{_id: 3}"));
    assertThat(SQL.lines("SELECT _id FROM " + stream)).containsExactly("3");
  }

  @Test
  void aCollectionIsReadAsATableAndNeverWritten() {
    source.getCollection("plain").insertOne(Document.parse("{_id: 1, kg: 2.5}"));
    String table = docs + "." + named("plain");

    assertThat(SQL.lines("SELECT * FROM " + table)).containsExactly("1|{\"_id\": 1, \"kg\": 2.5}");
    assertRefused("DELETE FROM " + table, "does not write");
    assertRefused("INSERT INTO " + table + " VALUES ('2', '{}')", "does not write");
  }

  @Test
  void aStreamThatCannotBeReadIsRefusedAtItsCreation() {
    source.createCollection("plain");
    create("parcels");
    String create = "CREATE STREAM s LOCATION = '" + docs + "' ";

    assertRefused(create + "COLLECTION = '" + named("plain") + "'", "no post-images", "collMod");
    assertRefused(create + "COLLECTION = '" + named("absent") + "'", "no collection");
    assertRefused(create + "COLLECTION = 'secret.parcels'", "grantRolesToUser");
    assertRefused(create + "COLLECTION = 'parcels'", "'database.collection'");
    assertRefused(create + "TABLE = 'parcels'", "has collections");
    assertRefused("CREATE STREAM s COLLECTION = 'a.b'", "has no collections");
    assertRefused(
        "CREATE STREAM s (_id TEXT) LOCATION = '" + docs + "' COLLECTION = 'a.b'", "column list");
    assertRefused(
        "CREATE TABLE STREAM s ON TABLE %s.%s WITH PROPERTIES ('SHOW_INITIAL_ROWS' = 'TRUE')"
            .formatted(docs, named("parcels")),
        "cannot show initial rows");
  }

  private void createStream(String collection) {
    SQL.run(
        "CREATE STREAM %s LOCATION = '%s' COLLECTION = '%s'"
            .formatted(stream, docs, named(collection)));
  }

  private static void assertRefused(String script, String... words) {
    assertThatThrownBy(() -> SQL.run(script))
        .isInstanceOf(TableStreamException.class)
        .hasMessageContainingAll(words);
  }
}
