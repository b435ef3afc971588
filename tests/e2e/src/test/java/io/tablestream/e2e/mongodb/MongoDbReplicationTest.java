package io.tablestream.e2e.mongodb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import com.mongodb.MongoNamespace;
import com.mongodb.client.ClientSession;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.MongoDatabase;
import com.mongodb.client.model.RenameCollectionOptions;
import io.tablestream.internal.model.Selection;
import io.tablestream.internal.model.Table;
import io.tablestream.internal.model.TablePattern;
import io.tablestream.internal.spi.Connector;
import io.tablestream.internal.spi.Findings;
import io.tablestream.internal.spi.Log;
import io.tablestream.internal.spi.Source;
import io.tablestream.internal.spi.Target;
import io.tablestream.internal.support.Address;
import io.tablestream.internal.support.FailurePoint;
import io.tablestream.jobs.Replication;
import io.tablestream.jobs.ReplicationJob;
import io.tablestream.testkit.FailurePoints;
import io.tablestream.testkit.MiniFlink;
import io.tablestream.testkit.MongoDbServer;
import io.tablestream.testkit.MySqlDatabase;
import io.tablestream.testkit.MySqlServer;
import io.tablestream.testkit.SqlDatabase;
import io.tablestream.testkit.pgbench.DuckDbCopy;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.flink.test.junit5.MiniClusterExtension;
import org.bson.BsonDocument;
import org.bson.BsonString;
import org.bson.BsonTimestamp;
import org.bson.Document;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MongoDbReplicationTest extends WithMongoDb {
  @RegisterExtension static final MiniClusterExtension FLINK = MiniFlink.cluster();

  private static final String VALUES =
      """
      {int: 1, long: {$numberLong: "1"}, big: {$numberLong: "9007199254740993"}, double: 1.0,
       huge: 1.7976931348623157E308, nan: {$numberDouble: "NaN"}, decimal: {$numberDecimal: "1.10"},
       text: "a\\u0000 '\\" é 😀", none: null, date: {$date: "2026-01-31T12:00:00.001Z"},
       old: {$date: {$numberLong: "-1"}}, bytes: {$binary: {base64: "AP8=", subType: "00"}},
       nested: {"a.b": [1, "1", {}]}, pattern: {$regularExpression: {pattern: "a", options: "i"}}}
      """;

  @RegisterExtension final FailurePoints points = new FailurePoints();
  private final List<String> notices = new CopyOnWriteArrayList<>();

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{collation: {locale: 'en', strength: 2}}",
        "{clusteredIndex: {key: {_id: 1}, unique: true}}"
      })
  void idsOfMixedTypesAllArriveThroughALoadOfSeveralRanges(String options) {
    MongoCollection<BsonDocument> mixed = MongoDbServer.create(source, "mixed", options);
    List<BsonDocument> documents = new ArrayList<>();
    for (int i = 0; i < 8200; i++) {
      for (String id : List.of("%d", "'%d'", "%d.5", "{k: %d}", i % 2 == 0 ? "'a%d'" : "'B%d'")) {
        documents.add(bson("{_id: " + id.formatted(i) + "}"));
      }
    }
    Stream.of("null", "true", "{$minKey: 1}", "{$maxKey: 1}", "{$date: '2026-01-31T12:00:00Z'}")
        .forEach(id -> documents.add(bson("{_id: " + id + "}")));
    mixed.insertMany(documents);
    AtomicInteger ranges = new AtomicInteger();
    FailurePoint.RANGE_READ.arm(ranges::incrementAndGet);

    catchUp("mixed");

    assertThat(ranges).hasValue(3);
    assertCopied("mixed");
  }

  @Test
  void valuesArriveAlikeThroughLoadAndStreamInEveryTarget(@TempDir Path directory) {
    MongoCollection<BsonDocument> values = create("values.2026");
    MySqlDatabase mysql = MySqlServer.shared().newDatabase();
    List<SqlDatabase> copies =
        List.of(target, new DuckDbCopy(directory.resolve("copy.duckdb")), mysql);
    for (String round : List.of("1", "2")) {
      for (String id :
          List.of("%s", "'%s'", "{$numberLong: '1%s'}", "%s.5", "{$numberDecimal: '2%s.0'}")) {
        values.insertOne(
            bson(VALUES).append("_id", bson("{id: " + id.formatted(round) + "}").get("id")));
      }
      values.updateOne(bson("{_id: '1'}"), bson("{$inc: {int: 1}}"));
      for (SqlDatabase copy : copies) {
        MiniFlink.replication(address, copy.address())
            .tables(named("values.2026"))
            .once()
            .build()
            .run();
        assertCopied("values.2026", copy);
      }
    }
    mysql.close();

    assertThat(
            target.value(
                "SELECT count(DISTINCT replace(doc::text, '\"_id\": ' || _id, '')) FROM \"values.2026\" WHERE _id <> '\"1\"'"))
        .isEqualTo("1");
  }

  @Test
  void whatHappensWhileTheReaderIsStoppedArrivesAsItHappened() {
    MongoCollection<BsonDocument> parcels = create("parcels", "{_id: 1}", "{_id: 2}", "{_id: 3}");
    catchUp("parcels");

    parcels.updateOne(bson("{_id: 1}"), bson("{$set: {kg: 5}}"));
    parcels.deleteOne(bson("{_id: 1}"));
    parcels.replaceOne(bson("{_id: 2}"), bson("{_id: 2.0, kg: 6}"));
    parcels.updateOne(bson("{_id: 3}"), bson("{$set: {kg: 7}}"));
    catchUp("parcels");

    assertThat(target.rows("SELECT _id, doc FROM parcels ORDER BY 1"))
        .containsExactly(
            List.of("2.0", "{\"_id\": 2.0, \"kg\": 6}"), List.of("3", "{\"_id\": 3, \"kg\": 7}"));
    assertThat(notices).noneMatch(notice -> notice.contains("loaded again"));
  }

  @Test
  void aTransactionThatFillsSeveralOfTheServersAnswersComesInOnePoll() {
    MongoCollection<BsonDocument> large = create("large");
    Address from = new Address(address);
    try (Source reader = Connector.of(from).source(from, notices::add);
        ClientSession session = server.client().startSession()) {
      Selection all = new Selection(TablePattern.parse("large"), List.of());
      List<Table> tables = reader.survey(all, "", new Findings());
      Log.Request request =
          new Log.Request("", reader.now(), tables, Map.of(), Map.of(), false, () -> {});
      session.startTransaction();
      for (int i = 0; i < 2; i++) {
        large.insertOne(session, new BsonDocument("v", new BsonString("a".repeat(9_000_000))));
      }
      session.commitTransaction();

      try (Log log = reader.log(request)) {
        AtomicInteger changes = new AtomicInteger();
        await()
            .pollInSameThread()
            .atMost(Duration.ofMinutes(1))
            .until(() -> log.poll(change -> changes.incrementAndGet()) && changes.get() > 0);
        assertThat(changes).hasValue(2);
      }
    }
  }

  @Test
  void aReplicationMayStartAtATime() {
    MongoCollection<BsonDocument> parcels = create("parcels", "{_id: 1}");
    Instant between = Instant.now();
    await()
        .until(
            () -> Instant.now().isAfter(between.plusMillis(1))); // The oplog counts milliseconds.
    parcels.insertOne(bson("{_id: 2}"));

    assertThat(replication("parcels").startAt(between.plusSeconds(3600)).build().check())
        .singleElement()
        .asString()
        .contains("in the future");
    replication("parcels").startAt(between).once().build().run();

    assertThat(target.rows("SELECT _id FROM parcels")).containsExactly(List.of("2"));
  }

  @Test
  void collectionsOfTwoDatabasesMayBeAddedOneAfterTheOther() {
    MongoDatabase other = server.newDatabase();
    MongoCollection<BsonDocument> later = MongoDbServer.create(other, "later", "{}");
    MongoCollection<BsonDocument> first = create("first", "{_id: 1}");
    Supplier<Replication.Builder> asRoot =
        () ->
            MiniFlink.replication(server.address(source), target.address()).tables("first").once();
    asRoot.get().build().run();

    first.insertOne(bson("{_id: 2}"));
    later.insertOne(bson("{_id: 1}"));
    points.onceAt(FailurePoint.SNAPSHOT_TAKEN, () -> later.insertOne(bson("{_id: 2}")));
    asRoot.get().tables(other.getName() + ".*").build().run();
    asRoot.get().tables(other.getName() + ".*").build().run();

    assertCopied("first");
    assertThat(target.value("SELECT string_agg(_id, ',' ORDER BY _id) FROM later"))
        .isEqualTo("1,2");
    other.drop();
  }

  @Test
  void anIdlePositionKeepsMovingAndADropStopsTheJob() {
    MongoCollection<BsonDocument> idle = create("idle", "{_id: 1}");
    try (ReplicationJob job = replication("idle").build().start()) {
      MiniFlink.eventually(job.client(), () -> assertCopied("idle"));

      BsonTimestamp elsewhere;
      try (ClientSession session = server.client().startSession()) {
        server
            .client()
            .getDatabase("filler")
            .getCollection("filler")
            .insertOne(session, new Document());
        elsewhere = session.getOperationTime();
      }
      MiniFlink.eventually(job.client(), () -> assertThat(position()).isGreaterThan(elsewhere));

      assertThatThrownBy(replication("idle").build()::drop).hasMessageContaining("is running");
      idle.drop();
      assertThatThrownBy(job::await)
          .hasMessageContainingAll(named("idle"), "was dropped or renamed", "Remedy");
    }
    replication("idle").build().drop();
    assertThat(target.value("SELECT count(*) FROM idle")).isEqualTo("1");
  }

  @Test
  void aJobOutlivesAnElection() {
    MongoCollection<BsonDocument> parcels = create("parcels", "{_id: 1}");
    try (ReplicationJob job = replication("parcels").build().start()) {
      MiniFlink.eventually(job.client(), () -> assertCopied("parcels"));

      server.admin(
          new Document("replSetStepDown", 1)
              .append("force", true)
              .append("secondaryCatchUpPeriodSecs", 0));
      parcels.insertOne(bson("{_id: 2}"));

      MiniFlink.eventually(job.client(), () -> assertCopied("parcels"));
    }
  }

  @Test
  void aJobOutlivesAnErrorThatTheServerLabelsAsResumable() {
    MongoCollection<BsonDocument> parcels = create("parcels", "{_id: 1}");
    try (ReplicationJob job = replication("parcels").build().start()) {
      MiniFlink.eventually(job.client(), () -> assertCopied("parcels"));

      String failPoint = "failGetMoreAfterCursorCheckout";
      int count =
          server
              .admin(
                  new Document("configureFailPoint", failPoint)
                      .append("mode", new Document("times", 1))
                      .append("data", new Document("errorCode", 150)))
              .get("count", Number.class)
              .intValue();
      server.admin(
          new Document("waitForFailPoint", failPoint)
              .append("timesEntered", count + 1)
              .append("maxTimeMS", 60_000));
      parcels.insertOne(bson("{_id: 2}"));

      MiniFlink.eventually(job.client(), () -> assertCopied("parcels"));
    }
  }

  @Test
  void aRenameStopsTheJobUntilTheCollectionIsReloaded() {
    MongoCollection<BsonDocument> parcels = create("parcels", "{_id: 1}");
    catchUp("parcels");

    parcels.renameCollection(new MongoNamespace(named("away")));
    source.getCollection("away").deleteMany(new Document());
    source.getCollection("away").renameCollection(parcels.getNamespace());
    assertThatThrownBy(() -> catchUp("parcels"))
        .hasMessageContainingAll(named("parcels"), "rename", "--reload");

    create("next", "{_id: 2}")
        .renameCollection(parcels.getNamespace(), new RenameCollectionOptions().dropTarget(true));
    assertThatThrownBy(() -> catchUp("parcels"))
        .hasMessageContainingAll("was replaced by another", "--reload");

    // The change stream then starts at that very rename, which ends its cursor.
    replication("parcels").reload("*.*").once().build().run();
    parcels.insertOne(bson("{_id: 3}"));
    catchUp("parcels");
    assertCopied("parcels");
  }

  @Test
  void anUpdateWithoutItsPostImageLoadsTheCollectionAgainAndSaysSo() {
    MongoCollection<BsonDocument> parcels = create("parcels", "{_id: 1}");
    catchUp("parcels");
    String images = "{collMod: 'parcels', changeStreamPreAndPostImages: {enabled: %s}}";
    source.runCommand(bson(images.formatted(false)));
    parcels.updateOne(bson("{_id: 1}"), bson("{$set: {kg: 5}}"));
    source.runCommand(bson(images.formatted(true)));

    catchUp("parcels");

    assertCopied("parcels");
    assertThat(notices)
        .anyMatch(notice -> notice.matches(".*document 1 .*post-image.*loaded again.*"));
  }

  @Test
  void aRolledOverOplogIsAStopAndAReloadRemovesWhatWasDeletedInTheGap() {
    MongoCollection<BsonDocument> parcels = create("parcels", "{_id: 1}", "{_id: 2}");
    catchUp("parcels");
    parcels.deleteOne(bson("{_id: 1}"));
    server.rollOplogOver();

    assertThatThrownBy(() -> catchUp("parcels"))
        .hasMessageContainingAll("oplog has rolled over", "would miss changes", "--reload '*.*'");
    assertThat(
            replication("parcels")
                .name("late")
                .targetSchema("late")
                .startAt(Instant.EPOCH)
                .build()
                .check())
        .singleElement()
        .asString()
        .contains("no longer reaches back");
    replication("parcels").reload("*.*").once().build().run();
    assertCopied("parcels");
  }

  @Test
  void aLoadThatOutlastsItsSnapshotSaysWhichSettingToRaise() {
    MongoCollection<BsonDocument> slow = create("slow", "{_id: 1}");
    points.onceAt(
        FailurePoint.SNAPSHOT_TAKEN,
        () -> {
          Document read = Document.parse("{find: 'slow', readConcern: {level: 'snapshot'}}");
          slow.insertOne(bson("{_id: 2}"));
          Object time = source.runCommand(read).get("cursor", Document.class).get("atClusterTime");
          read.get("readConcern", Document.class).append("atClusterTime", time);
          keepSnapshots(0);
          await()
              .atMost(Duration.ofMinutes(1))
              .untilAsserted(
                  () -> {
                    slow.insertOne(new BsonDocument());
                    assertThatThrownBy(() -> source.runCommand(read))
                        .hasMessageContaining("SnapshotTooOld");
                  });
        });
    try {
      assertThatThrownBy(() -> catchUp("slow"))
          .hasMessageContainingAll(named("slow"), "outlasted", "minSnapshotHistoryWindowInSeconds");
    } finally {
      keepSnapshots(300);
    }
  }

  @Test
  void checkListsEveryProblemWithACommandThatMendsIt() {
    source.createCollection("plain");
    source.createView("seen", "plain", List.of());

    List<String> problems =
        replication("plain").tables("seen", "absent", "secret.c").build().check();

    assertThat(problems)
        .satisfiesExactlyInAnyOrder(
            each -> assertThat(each).contains(named("plain"), "no post-images"),
            each -> assertThat(each).contains(named("seen"), "is a view"),
            each -> assertThat(each).contains("no collection absent"),
            each ->
                assertThat(each).contains("grantRolesToUser", "{role: \"read\", db: \"secret\"}"));
    String remedy =
        problems.stream().filter(each -> each.contains("collMod")).findAny().orElseThrow();
    source.runCommand(bson(remedy.replaceFirst("(?s).*runCommand\\((.*)\\)", "$1")));
    assertThat(replication("*").build().check()).isEmpty();
    try (MongoDbServer alone = MongoDbServer.standalone()) {
      assertThat(check(alone.direct())).contains("no member of a replica set", "rs.initiate()");
    }
  }

  @Test
  void noErrorShowsAPassword() {
    assertThat(failure(address.replace("s3cr", "s3cr-wrong")))
        .contains("does not accept the user")
        .doesNotContain("s3cr");
    assertThat(failure(address + "&w=1&journal=true&maxPoolSize=many"))
        .contains("maxpoolsize")
        .doesNotContain("s3cr");
    assertThat(failure(address + "&authMechanismProperties=s3cr"))
        .contains("is refused")
        .doesNotContain("s3cr");
  }

  /** Returns the whole stack trace of a failure to connect. */
  private static String failure(String from) {
    Address wrong = new Address(from);
    StringWriter trace = new StringWriter();
    try (Source connection = Connector.of(wrong).source(wrong, notice -> {})) {
      catchThrowable(connection::identity).printStackTrace(new PrintWriter(trace));
    }
    return trace.toString();
  }

  private String check(String from) {
    return String.join(
        "\n", MiniFlink.replication(from, target.address()).tables("c").build().check());
  }

  private void keepSnapshots(int seconds) {
    server.admin(
        new Document("setParameter", 1).append("minSnapshotHistoryWindowInSeconds", seconds));
  }

  private BsonTimestamp position() {
    Address to = new Address(target.address());
    try (Target database = Connector.of(to).target(to, notices::add)) {
      String[] place = database.progress().get(0).position().place().split(":");
      return new BsonTimestamp(Integer.parseInt(place[0]), Integer.parseInt(place[1]));
    }
  }

  private Replication.Builder replication(String collection) {
    return MiniFlink.replication(address, target.address())
        .tables(named(collection))
        .onNotice(notices::add);
  }

  private void catchUp(String collection) {
    replication(collection).once().build().run();
  }
}
