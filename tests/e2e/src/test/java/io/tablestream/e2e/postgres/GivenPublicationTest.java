package io.tablestream.e2e.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tablestream.jobs.Replication;
import io.tablestream.jobs.ReplicationJob;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A publication that someone else has made is checked, read, and left as it is. */
class GivenPublicationTest extends TwoDatabases {
  private static final String NAME = "Their's, \"too\"";
  private static final String QUOTED = '"' + NAME.replace("\"", "\"\"") + '"';

  @BeforeEach
  void createTables() {
    source.execute(
        """
        CREATE SCHEMA elsewhere;
        CREATE TABLE t (id int PRIMARY KEY, note text);
        CREATE TABLE other (id int PRIMARY KEY);
        CREATE TABLE parts (id int PRIMARY KEY, n int) PARTITION BY RANGE (id);
        CREATE TABLE part PARTITION OF parts FOR VALUES FROM (0) TO (10);
        INSERT INTO t VALUES (1, 'a'); INSERT INTO parts VALUES (1)
        """);
  }

  private Replication.Builder given() {
    return replication("t,parts").publication(NAME);
  }

  private void publish(String what) {
    source.execute(
        "DROP PUBLICATION IF EXISTS " + QUOTED, "CREATE PUBLICATION " + QUOTED + " " + what);
  }

  private void assertMendedByItsRemedy(String fault) {
    List<String> problems = given().build().check();
    assertThat(problems).singleElement().asString().contains(fault);
    source.execute(problems.get(0).substring(problems.get(0).indexOf(":\n") + 1));
    assertThat(given().build().check()).isEmpty();
  }

  @Test
  void oneThatWouldHideAChangeIsRefusedWithTheStatementThatMendsIt() {
    assertMendedByItsRemedy("has no publication");
    Map.of(
            "FOR TABLE t", "lacks public.parts",
            "FOR TABLE t, parts WITH (publish = 'insert, update, delete')", "omits inserts",
            "FOR TABLE t WHERE (id > 1), parts", "filters the rows or the columns of public.t",
            "FOR TABLE t (id), parts", "filters the rows or the columns of public.t",
            "FOR TABLE t, parts, part WHERE (id > 1)", "columns of public.part.",
            "FOR ALL TABLES WITH (publish_via_partition_root)", "hides partitions")
        .forEach(
            (what, fault) -> {
              publish(what);
              assertMendedByItsRemedy(fault);
            });
    assertThatThrownBy(() -> given().from("mysql://127.0.0.1/shop").build())
        .hasMessageContaining("A mysql source has no publications");
  }

  @Test
  void itsOtherTablesArePassedOverAndATableThatLeavesItForATimeIsLoadedAgain() {
    publish("FOR TABLE t, parts, other");
    try (ReplicationJob job = given().build().start()) {
      awaitCopied(job, "t", "parts");
      source.execute(
          "INSERT INTO other VALUES (1); TRUNCATE other, t; INSERT INTO t VALUES (2, 'b')",
          "UPDATE parts SET n = 2");
      awaitCopied(job, "t", "parts");
      assertThat(notices).isEmpty();

      source.execute(
          "ALTER PUBLICATION %1$s DROP TABLE t; DELETE FROM t; ALTER PUBLICATION %1$s ADD TABLE t"
              .formatted(QUOTED));
      awaitCopied(job, "t");
    }
    given().build().drop();

    assertThat(source.lines("SELECT pubname, tablename FROM pg_publication_tables"))
        .containsExactlyInAnyOrder(NAME + "|t", NAME + "|part", NAME + "|other");
  }

  @Test
  @Tag("soak")
  void noWriteIsMissedThatAPublicationOfAWholeSchemaOrDatabaseHides() {
    for (String what : List.of("FOR ALL TABLES", "FOR TABLES IN SCHEMA public")) {
      publish(what);
      given().once().build().run();
      notices.clear();
      source.execute("TRUNCATE t", "INSERT INTO t VALUES (2, 'b')", "UPDATE parts SET n = 2");
      given().once().build().run();
      assertCopied("t", "parts");
      assertThat(notices).isEmpty();

      for (String hidden :
          List.of(
              "ALTER TABLE t SET UNLOGGED; UPDATE t SET id = id + 1; ALTER TABLE t SET LOGGED",
              "ALTER TABLE part SET UNLOGGED; UPDATE part SET n = 3; ALTER TABLE part SET LOGGED",
              "ALTER TABLE t SET SCHEMA elsewhere; UPDATE elsewhere.t SET id = id + 1; ALTER TABLE elsewhere.t SET SCHEMA public")) {
        source.execute(hidden);
        given().once().build().run();
        assertCopied("t", "parts");
      }
    }
  }

  @Test
  void aRunThatEndsReleasesItsLogThoughLaterChangesFollow() {
    publish("FOR TABLE t, parts");
    given().once().build().run();
    source.execute("INSERT INTO t VALUES (2)");
    String written = source.value("SELECT pg_current_wal_lsn()::text");
    writeAfterLastRead("INSERT INTO t VALUES (3)");
    given().once().build().run();

    assertThat(target.value("SELECT max(id) FROM t")).isEqualTo("2");
    assertThat(
            source.value(
                "SELECT (confirmed_flush_lsn >= ?::pg_lsn)::text FROM pg_replication_slots WHERE database = current_database()",
                written))
        .isEqualTo("true");
    assertThat(notices).isEmpty();
  }
}
