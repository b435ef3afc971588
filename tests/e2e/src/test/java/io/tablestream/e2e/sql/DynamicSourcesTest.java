package io.tablestream.e2e.sql;

import static org.assertj.core.api.Assertions.assertThat;

import com.mongodb.client.MongoCollection;
import com.mongodb.client.MongoDatabase;
import io.tablestream.testkit.KafkaServer;
import io.tablestream.testkit.MongoDbServer;
import io.tablestream.testkit.MySqlDatabase;
import io.tablestream.testkit.MySqlServer;
import io.tablestream.testkit.Scratch;
import java.util.List;
import java.util.stream.IntStream;
import org.bson.BsonDocument;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Dynamic tables over each kind of source, and into each kind of target. */
@Tag("soak")
class DynamicSourcesTest extends WithOrders {
  @Test
  void aQueryOverTwoDatabasesIsKeptInMySqlAndInDuckDb() {
    try (MySqlDatabase my = MySqlServer.shared().newDatabase()) {
      my.execute(
          "CREATE TABLE rates (city varchar(20) PRIMARY KEY, rate int NOT NULL)",
          "INSERT INTO rates VALUES ('Oslo', 2), ('Rome', 3)");
      sql.run("CREATE LOCATION my WITH (SOURCE = MYSQL, URL = '%s')".formatted(my.address()));
      String query =
          "SELECT t.city, t.n * r.rate AS due, t.total FROM (%s) t JOIN my.%s.rates r ON r.city = t.city"
              .formatted(TOTALS, my.name());
      List<String> tables = List.of("my." + my.name() + ".dues", "local.main.dues");
      for (String table : tables) {
        sql.run("CREATE DYNAMIC TABLE %s AS %s".formatted(table, query));
        assertThat(sql.lines("SELECT * FROM " + table))
            .containsExactlyInAnyOrder("Oslo|4|11.50", "Rome|3|20.00");
      }
      my.execute(
          "UPDATE rates SET rate = 10 WHERE city = 'Oslo'",
          "DELETE FROM rates WHERE city = 'Rome'");
      shop.execute("INSERT INTO orders VALUES (4, 1, 1)");
      for (String table : tables) {
        assertThat(
                sql.lines("ALTER DYNAMIC TABLE %1$s REFRESH; SELECT * FROM %1$s".formatted(table)))
            .containsExactly("Oslo|30|12.50");
        sql.run("DROP DYNAMIC TABLE " + table);
      }
      assertThat(slots()).isEmpty();
      assertThat(sql.notices()).noneMatch(notice -> notice.contains("anew"));
      refused("CREATE DYNAMIC TABLE t AS SELECT * FROM local.main.dues")
          .hasMessageContaining("no log");
    }
  }

  @Test
  void aMySqlServerIsReadThroughOneLocationAndARefreshTakesBackTheLagWhileItIsIdle() {
    try (MySqlDatabase one = MySqlServer.shared().newDatabase();
        MySqlDatabase two = MySqlServer.shared().newDatabase()) {
      one.execute("CREATE TABLE t (n int PRIMARY KEY)", "INSERT INTO t VALUES (1)");
      two.execute("CREATE TABLE t (n int PRIMARY KEY)", "INSERT INTO t VALUES (2)");
      String location = "CREATE LOCATION %s WITH (SOURCE = MYSQL, URL = '%s');";
      sql.run(location.formatted("my1", one.address()) + location.formatted("my2", two.address()));
      String create =
          "CREATE DYNAMIC TABLE merged WITH ('error_after' = '1h') AS SELECT n FROM my1.%s.t UNION ALL SELECT n FROM %s.%s.t";

      refused(create.formatted(one.name(), "my2", two.name()))
          .hasMessageContaining("through one location");
      sql.run(create.formatted(one.name(), "my1", two.name()));
      assertThat(sorted("TABLE merged")).containsExactly("1", "2");

      String filled = shop.value("SELECT as_of_micros FROM _tablestream.progress");
      sql.run("ALTER DYNAMIC TABLE merged REFRESH");
      assertThat(inShop("SELECT as_of_micros > " + filled + " FROM _tablestream.progress"))
          .containsExactly("t");
      sql.run("DROP DYNAMIC TABLE merged");
    }
  }

  @Test
  void aCollectionIsReadAsItsDocuments() {
    MongoDbServer server = MongoDbServer.shared();
    MongoDatabase database = server.newDatabase();
    MongoCollection<BsonDocument> visits = MongoDbServer.create(database, "visits", "{}");
    visits.insertOne(BsonDocument.parse("{_id: 1, city: 'Oslo'}"));
    visits.insertOne(BsonDocument.parse("{_id: 2, city: 'Oslo'}"));
    sql.run(
        """
        CREATE LOCATION docs WITH (SOURCE = MONGODB, URL = '%s');
        CREATE DYNAMIC TABLE seen AS SELECT JSON_VALUE(doc, '$.city') AS city, COUNT(*) AS n
        FROM docs.%s.visits GROUP BY JSON_VALUE(doc, '$.city')"""
            .formatted(server.newReader(database), database.getName()));
    assertThat(sorted("TABLE seen")).containsExactly("Oslo|2");
    visits.replaceOne(BsonDocument.parse("{_id: 2}"), BsonDocument.parse("{city: 'Rome'}"));
    visits.insertOne(BsonDocument.parse("{_id: 3}"));
    visits.deleteOne(BsonDocument.parse("{_id: 1}"));
    sql.run("ALTER DYNAMIC TABLE seen REFRESH; DROP DYNAMIC TABLE seen");
    assertThat(sorted("TABLE seen")).containsExactly("Rome|1", "null|1");
    assertThat(sql.notices()).noneMatch(notice -> notice.contains("anew"));
    database.drop();
  }

  @Test
  void aStreamOnATopicAndASourceTableAreJoinedToATable() {
    KafkaServer kafka = KafkaServer.shared();
    String clicks = kafka.newTopic(2);
    String weights = kafka.newTopic(1);
    kafka.produce(clicks, 0, null, "3");
    IntStream.of(1, 1, 2).forEach(customer -> kafka.produce(clicks, 0, null, "" + customer));
    kafka.produce(weights, "Oslo", "{\"w\": 10}");
    kafka.produce(weights, "Rome", "{\"w\": 100}");
    sql.run(
        """
        CREATE LOCATION bus WITH (SOURCE = KAFKA, BROKERS = '%s');
        CREATE STREAM clicks (customer INT) TOPIC = '%s' LOCATION = 'bus' TYPE = 'CSV';
        ALTER STREAM clicks SET PARTITION 0 OFFSET 1;
        CREATE SOURCE TABLE local.main.weights (city VARCHAR PRIMARY KEY, w INT) WITH (kafka_topic = '%s', value_format = 'JSON');
        CREATE DYNAMIC TABLE heat AS SELECT c.city, SUM(w.w) AS heat
        FROM clicks k JOIN customers c ON c.id = k.customer JOIN local.main.weights w ON w.city = c.city GROUP BY c.city"""
            .formatted(kafka.brokers(), clicks, weights));
    assertThat(sorted("TABLE heat")).containsExactly("Oslo|20", "Rome|100");
    kafka.produce(clicks, 1, null, "3");
    kafka.produce(weights, "Rome", null);
    sql.run("ALTER DYNAMIC TABLE heat REFRESH");
    assertThat(sorted("TABLE heat")).containsExactly("Oslo|30");
    assertThat(sql.notices()).noneMatch(notice -> notice.contains("anew"));

    Scratch.delete(checkpoints());
    sql.run("ALTER DYNAMIC TABLE heat REFRESH");
    assertThat(sorted("TABLE heat")).containsExactly("Oslo|30");
    sql.run(
        "ALTER DYNAMIC TABLE heat RELOAD; DROP DYNAMIC TABLE heat; DROP TABLE local.main.weights");
    assertThat(sorted("TABLE heat")).containsExactly("Oslo|40");
  }
}
