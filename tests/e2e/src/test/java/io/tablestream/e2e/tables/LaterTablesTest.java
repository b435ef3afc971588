package io.tablestream.e2e.tables;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.mongodb.client.MongoDatabase;
import io.tablestream.deploy.internal.cli.TableStreamCommand;
import io.tablestream.e2e.postgres.TwoDatabases;
import io.tablestream.jobs.Comparison;
import io.tablestream.jobs.Replication;
import io.tablestream.jobs.ReplicationJob;
import io.tablestream.testkit.KafkaServer;
import io.tablestream.testkit.MiniFlink;
import io.tablestream.testkit.MongoDbServer;
import io.tablestream.testkit.MySqlDatabase;
import io.tablestream.testkit.MySqlServer;
import io.tablestream.testkit.TopicTable;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import java.util.Map;
import org.bson.BsonDocument;
import org.bson.Document;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A star follows the tables that come and go, and no table that is unfit stops it. */
class LaterTablesTest extends TwoDatabases {

  /** Returns the exit code of {@code status}, and what it prints. */
  private static String status(String address) {
    StringWriter out = new StringWriter();
    int code =
        TableStreamCommand.execute(
            new String[] {"status", "--to", address}, out, new PrintWriter(out));
    return "exit " + code + "\n" + out;
  }

  private void awaitStatus(ReplicationJob job, String... parts) {
    MiniFlink.eventually(job.client(), () -> assertThat(status(target.address())).contains(parts));
  }

  private void awaitRows(ReplicationJob job, String table, String... expected) {
    MiniFlink.eventually(
        job.client(), () -> assertThat(rows(target, table)).containsExactly(expected));
  }

  private List<String> published() {
    return source.lines("SELECT tablename FROM pg_publication_tables ORDER BY 1");
  }

  @Test
  void aNewTableJoinsAnUnfitOneWaitsAndADroppedOneLeaves() {
    source.execute(
        "CREATE TABLE kept (id int PRIMARY KEY); INSERT INTO kept VALUES (1)",
        "CREATE TABLE gone (id int PRIMARY KEY, ssn text); INSERT INTO gone VALUES (1)");
    try (ReplicationJob job = replication("public.*").excludeColumns("ssn").build().start()) {
      awaitRows(job, "gone", "(1)");
      List<List<String>> loadedBy = writers("kept");
      source.execute(
          """
          CREATE TABLE later (id int PRIMARY KEY, ssn text); INSERT INTO later VALUES (1, 'x');
          CREATE TABLE keyless (n int); INSERT INTO keyless VALUES (7);
          DROP TABLE gone
          """);
      awaitRows(job, "later", "(1)");
      awaitStatus(
          job,
          "exit 1",
          "public.keyless",
          "skipped",
          "\"public\".\"keyless\" REPLICA IDENTITY FULL;");
      assertThat(published()).containsExactly("kept", "later");
      source.execute("UPDATE keyless SET n = 8", "INSERT INTO later VALUES (2)");
      awaitRows(job, "later", "(1)", "(2)");

      source.execute("ALTER TABLE keyless REPLICA IDENTITY FULL");
      awaitRows(job, "keyless", "(8)");
      awaitStatus(job, "exit 0");
      assertThat(rows(target, "gone")).containsExactly("(1)");
      assertThat(writers("kept")).isEqualTo(loadedBy);
    }
  }

  @Test
  @Tag("soak")
  void aLaterRunSkipsWhatTheFirstRefusesAndLoadsWhatItWouldHaveMissed() {
    source.execute("CREATE TABLE old (id int PRIMARY KEY); INSERT INTO old VALUES (1)");
    Replication latest = replication("public.*").startLatest().once().build();
    latest.run();
    target.execute("CREATE TABLE taken (id int PRIMARY KEY); INSERT INTO taken VALUES (9)");
    source.execute(
        "CREATE TABLE later (id int PRIMARY KEY); INSERT INTO later VALUES (1)",
        "CREATE TABLE taken (id int PRIMARY KEY); CREATE UNLOGGED TABLE scratch (id int PRIMARY KEY)");
    assertThatThrownBy(latest::run)
        .hasMessageContainingAll("without public.taken", "without public.scratch");

    assertThat(rows(target, "old")).isEmpty();
    assertCopied("later");
    assertThat(status(target.address())).contains("SET LOGGED", "--reload 'public.taken'");
    replication("public.*").reload("taken").excludeTables("scratch").once().build().run();
    assertCopied("taken");
    assertThat(status(target.address())).startsWith("exit 0");
    assertThat(replication("pubic.*").build().check())
        .anyMatch(each -> each.contains("no table pubic.*"));
  }

  @Test
  @Tag("soak")
  void aTableThatLosesItsKeyLeavesThePublicationAndTheLastMayGo() {
    source.execute("CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (1)");
    try (ReplicationJob job = replication("public.*").build().start()) {
      awaitCopied(job, "t");
      source.execute("ALTER TABLE t DROP CONSTRAINT t_pkey");
      MiniFlink.eventually(job.client(), () -> assertThat(published()).isEmpty());
      source.execute("UPDATE t SET id = 2", "ALTER TABLE t ADD PRIMARY KEY (id)");
      awaitCopied(job, "t");

      source.execute("DROP TABLE t");
      MiniFlink.eventually(
          job.client(), () -> assertThat(status(target.address())).doesNotContain("public.t"));
      source.execute("CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (3)");
      awaitCopied(job, "t");
    }
  }

  @Test
  @Tag("soak")
  void aRenamedTableDoesNotEscapeItsExcludedColumn() {
    source.execute("CREATE TABLE t (id int PRIMARY KEY, ssn text); INSERT INTO t VALUES (1, 'x')");
    try (ReplicationJob job = replication("public.*").excludeColumns("t.ssn").build().start()) {
      awaitRows(job, "t", "(1)");
      source.execute(
          "ALTER TABLE t RENAME TO u; CREATE TABLE v (id int PRIMARY KEY); INSERT INTO v VALUES (1)");
      awaitCopied(job, "v");
      awaitStatus(job, "public.u may be t under a new name");
      assertThat(rows(target, "u")).isEmpty();
    }
  }

  @Test
  @Tag("soak")
  void norDoesOneWhoseNameAnotherHasTaken() {
    String create =
        "CREATE TABLE %1$s (id int PRIMARY KEY, ssn text); INSERT INTO %1$s VALUES (%2$d, 'x')";
    source.execute(create.formatted("people", 1), create.formatted("people_first", 2));
    Replication.Builder builder = replication("public.*").excludeColumns("people.ssn").once();
    builder.build().run();
    assertCopied("people_first");

    source.execute(
        "ALTER TABLE people RENAME TO people_old",
        create.formatted("people", 3),
        create.formatted("_people_new", 4),
        create.formatted("salespeople", 5),
        "CREATE TABLE people_tags (id int PRIMARY KEY)");
    assertThatThrownBy(builder.build()::run).hasMessageContaining("without public.people_old");

    assertThat(rows(target, "people")).containsExactly("(3)");
    assertThat(rows(target, "people_old")).isEmpty();
    assertThat(rows(target, "_people_new")).isEmpty();
    assertCopied("salespeople", "people_tags");
    assertThat(status(target.address())).contains("public.people_old may be people under a new");

    builder.excludeColumns("people_old.ssn").tables("_people_new").build().run();
    assertThat(rows(target, "people_old")).containsExactly("(1)");
    assertCopied("_people_new");
  }

  @Test
  @Tag("soak")
  void aMySqlDatabaseIsFollowedWithItsFiltersAndExcludedColumns() {
    try (MySqlDatabase mysql = MySqlServer.shared().newDatabase()) {
      String columns = " (id int PRIMARY KEY, ssn text, region enum('eu', 'us'))";
      String rows = " VALUES (1, 'x', 'eu'), (2, 'x', 'us')";
      mysql.execute("CREATE TABLE a" + columns, "INSERT INTO a" + rows);
      try (ReplicationJob job =
          MiniFlink.replication(mysql.address(), target.address())
              .tables(mysql.name() + ".*")
              .excludeColumns("ssn")
              .filter("*", "region = 'eu'")
              .build()
              .start()) {
        awaitRows(job, "a", "(1,eu)");
        mysql.execute(
            "CREATE TABLE b" + columns,
            "INSERT INTO b" + rows,
            "CREATE TABLE c" + columns + " ENGINE = MyISAM",
            "DROP TABLE a");
        awaitRows(job, "b", "(1,eu)");
        awaitStatus(job, "ENGINE = InnoDB");
        mysql.execute(
            "ALTER TABLE b RENAME COLUMN ssn TO tax",
            "UPDATE b SET region = IF(id = 1, 'us', 'eu')");
        awaitRows(job, "b", "(2,eu)");
        assertThat(
                Comparison.builder()
                    .from(mysql.address())
                    .to(target.address())
                    .tables("b")
                    .build()
                    .run())
            .singleElement()
            .matches(report -> report.differences() == 0);
      }
    }
  }

  @Test
  @Tag("soak")
  void aMongoDbDatabaseIsFollowed() {
    MongoDbServer server = MongoDbServer.shared();
    MongoDatabase mongo = server.newDatabase();
    MongoDbServer.create(mongo, "a", "{}").insertOne(BsonDocument.parse("{_id: 1}"));
    try (ReplicationJob job =
        MiniFlink.replication(server.newReader(mongo), target.address())
            .tables(mongo.getName() + ".*")
            .build()
            .start()) {
      MiniFlink.eventually(job.client(), () -> assertThat(rows(target, "a")).hasSize(1));
      mongo.getCollection("b").insertOne(new Document("_id", 1));
      mongo.getCollection("a").drop();
      awaitStatus(job, "keeps no post-images", "collMod");
      mongo.runCommand(
          Document.parse("{collMod: 'b', changeStreamPreAndPostImages: {enabled: true}}"));
      MiniFlink.eventually(job.client(), () -> assertThat(rows(target, "b")).hasSize(1));
      mongo.getCollection("b").insertOne(new Document("_id", 2));
      MiniFlink.eventually(job.client(), () -> assertThat(rows(target, "b")).hasSize(2));
    } finally {
      mongo.drop();
    }
  }

  @Test
  @Tag("soak")
  void aKafkaTargetTakesNewTablesAndShowsSkippedOnes() {
    KafkaServer kafka = KafkaServer.shared();
    String prefix = kafka.newName() + ".";
    String address = kafka.url() + "?prefix=" + prefix;
    source.execute("CREATE TABLE a (id int PRIMARY KEY)");
    Replication once =
        MiniFlink.replication(source.address(), address)
            .tables("public.*")
            .filter("*", "id > 1")
            .once()
            .build();
    once.run();
    source.execute(
        "CREATE TABLE b (id int PRIMARY KEY); INSERT INTO b VALUES (1), (2); CREATE TABLE c (id int)");
    assertThatThrownBy(once::run).hasMessageContaining("without public.c");
    assertThat(TopicTable.rows(kafka, prefix + "b")).containsExactly(Map.of("id", "2"));
    assertThat(status(address)).contains("public.c", "REPLICA IDENTITY FULL");
  }
}
