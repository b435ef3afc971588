package io.tablestream.e2e.connector;

import com.mongodb.client.MongoCollection;
import com.mongodb.client.MongoDatabase;
import com.mongodb.client.model.Filters;
import com.mongodb.client.model.Updates;
import io.tablestream.testkit.MongoDbServer;
import org.apache.flink.core.execution.JobClient;
import org.bson.BsonDocument;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("soak")
class MongoDbConnectorTest extends TableApi {
  @Test
  void aQueryOverACollectionIsKeptUpToDateInItsSink() {
    MongoDbServer server = MongoDbServer.shared();
    MongoDatabase docs = server.newDatabase();
    MongoCollection<BsonDocument> parcels = MongoDbServer.create(docs, "parcels", "{}");
    parcels.insertOne(BsonDocument.parse("{_id: 1, city: 'Oslo'}"));
    parcels.insertOne(BsonDocument.parse("{_id: 2, city: 'Oslo'}"));
    open();
    declare(
        "parcels", "_id STRING, doc STRING", server.newReader(docs), docs.getName() + ".parcels");
    into("cities", "city STRING PRIMARY KEY NOT ENFORCED, n BIGINT");

    JobClient job =
        start(
            """
            INSERT INTO cities SELECT city, COUNT(*)
            FROM (SELECT COALESCE(JSON_VALUE(doc, '$.city'), '') AS city FROM parcels) GROUP BY city
            """);
    awaitRows(job, "cities", "(Oslo,2)");
    parcels.updateOne(Filters.eq(1), Updates.set("city", "Lima"));
    parcels.deleteOne(Filters.eq(2));

    awaitRows(job, "cities", "(Lima,1)");
  }
}
