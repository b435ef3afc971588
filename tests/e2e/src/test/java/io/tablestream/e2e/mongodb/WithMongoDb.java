package io.tablestream.e2e.mongodb;

import static org.assertj.core.api.Assertions.assertThat;

import com.mongodb.client.MongoCollection;
import com.mongodb.client.MongoDatabase;
import io.tablestream.testkit.MongoDbServer;
import io.tablestream.testkit.PostgresServer;
import io.tablestream.testkit.SqlDatabase;
import io.tablestream.testkit.TestDatabase;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.bson.BsonDocument;
import org.bson.BsonValue;
import org.junit.jupiter.api.AfterEach;

/** A MongoDB database, read by a user with no other right, and a PostgreSQL to copy it into. */
abstract class WithMongoDb {
  final MongoDbServer server = MongoDbServer.shared();
  final MongoDatabase source = server.newDatabase();
  final String address = server.newReader(source);
  final TestDatabase target = PostgresServer.target().newDatabase();

  @AfterEach
  void dropDatabases() {
    source.drop();
    target.close();
  }

  /** Creates a collection that can be read, with documents in Extended JSON. */
  MongoCollection<BsonDocument> create(String name, String... documents) {
    MongoCollection<BsonDocument> collection = MongoDbServer.create(source, name, "{}");
    Stream.of(documents).map(BsonDocument::parse).forEach(collection::insertOne);
    return collection;
  }

  String named(String collection) {
    return source.getName() + "." + collection;
  }

  static BsonDocument bson(String json) {
    return BsonDocument.parse(json);
  }

  void assertCopied(String collection) {
    assertCopied(collection, target);
  }

  /** Checks that a table in the default schema holds each document once, under its own id. */
  void assertCopied(String collection, SqlDatabase copy) {
    Map<BsonValue, BsonDocument> lacking = new HashMap<>();
    source
        .getCollection(collection, BsonDocument.class)
        .find()
        .forEach(each -> lacking.put(each.get("_id"), each));
    List<String> wrong = new ArrayList<>();
    try (Connection connection = copy.connect();
        Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery("SELECT _id, doc FROM \"" + collection + "\"")) {
      while (rows.next()) {
        BsonValue id = bson("{id: " + rows.getString(1) + "}").get("id");
        if (!bson(rows.getString(2)).equals(lacking.remove(id))) {
          wrong.add(rows.getString(1));
        }
      }
    } catch (SQLException e) {
      throw new AssertionError(e);
    }
    assertThat(wrong).as("ids of wrong rows").isEmpty();
    assertThat(lacking.keySet()).as("ids of missing rows").isEmpty();
  }
}
