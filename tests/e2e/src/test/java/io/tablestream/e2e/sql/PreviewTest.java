package io.tablestream.e2e.sql;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

/** What a query of a stream returns. */
class PreviewTest extends WithSql {
  private static final String LARGE =
      "(SELECT string_agg(md5(n::text), '') FROM generate_series(1, 3000) n)";

  @Test
  void aStarGivesTheMetadataThatTheListDoesNotName() {
    createParcels();
    createMoves();
    shop.execute("INSERT INTO parcels VALUES (1, 'packed', 2.5)");

    assertThat(sql.run("SELECT *, __commit_version FROM moves").columns())
        .containsExactly(
            "id", "state", "kg", "__change_type", "__commit_timestamp", "__commit_version");
    assertThat(
            sql.lines(
                "select * except (KG, __commit_version, __commit_timestamp) from READ_STREAM(STREAM Moves) where ID != 2"))
        .containsExactly("1|packed|INSERT");
  }

  @Test
  void rowsWithNoKeyAreFollowedFromImageToImageAndEqualOnesAreCounted() {
    shop.execute(
        "CREATE TABLE parcels (id int, state text); ALTER TABLE parcels REPLICA IDENTITY FULL",
        "INSERT INTO parcels VALUES (7, 'a'), (7, 'a'), (NULL, NULL), (1, 'x'), (2, 'y'), (3, 'z')");
    createMoves();
    shop.execute(
        "DELETE FROM parcels WHERE ctid = (SELECT min(ctid) FROM parcels WHERE id = 7)",
        "UPDATE parcels SET state = 'b' WHERE id IS NULL; UPDATE parcels SET state = 'c' WHERE id IS NULL",
        "DELETE FROM parcels WHERE id = 1; INSERT INTO parcels VALUES (1, 'x')",
        "UPDATE parcels SET state = 'gone' WHERE id = 2; DELETE FROM parcels WHERE id = 2",
        "INSERT INTO parcels VALUES (8, 'n'), (8, 'n')");

    assertThat(moves())
        .containsExactlyInAnyOrder(
            "DELETE|7|a",
            "UPDATE_BEFORE|null|null",
            "UPDATE_AFTER|null|c",
            "DELETE|2|y",
            "INSERT|8|n",
            "INSERT|8|n");
  }

  @Test
  void aDeferrableKeyThatShiftsIsNettedByState() {
    shop.execute(
        "CREATE TABLE parcels (id int PRIMARY KEY DEFERRABLE, state text); ALTER TABLE parcels REPLICA IDENTITY FULL",
        "INSERT INTO parcels VALUES (1, 'a'), (2, 'b')");
    createMoves();
    shop.execute("UPDATE parcels SET id = id + 1");

    assertThat(moves())
        .containsExactlyInAnyOrder(
            "DELETE|1|a", "UPDATE_BEFORE|2|b", "UPDATE_AFTER|2|a", "INSERT|3|b");
  }

  @Test
  void initialRowsAreThoseOfTheCreationEvenIfTheTableHasChangedSince() {
    createParcels();
    shop.execute("INSERT INTO parcels VALUES (1, 'old', 1), (2, 'old', 1)");
    createMoves("SHOW_INITIAL_ROWS", "TRUE");
    String created = shop.value("SELECT now()");
    shop.execute(
        "UPDATE parcels SET state = 'new' WHERE id = 1",
        "DELETE FROM parcels WHERE id = 2",
        "INSERT INTO parcels VALUES (3, 'new', 1)");

    assertThat(moves()).containsExactlyInAnyOrder("INSERT|1|old", "INSERT|2|old");
    List<String> initial =
        sql.run("SELECT DISTINCT __commit_version, __commit_timestamp FROM moves").rows().get(0);
    assertThat(
            shop.value(
                "SELECT ?::timestamptz BETWEEN ?::timestamptz - interval '1 min' AND ?::timestamptz",
                initial.get(1),
                created,
                created))
        .isEqualTo("t");
    assertThat(sql.run(MERGE).consumed()).isEqualTo(2);

    assertThat(
            sql.lines(
                "SELECT __change_type, id, state FROM moves WHERE __commit_version > "
                    + initial.get(0)))
        .containsExactlyInAnyOrder(
            "UPDATE_BEFORE|1|old", "UPDATE_AFTER|1|new", "DELETE|2|old", "INSERT|3|new");
    assertThat(inShop("SELECT tablename FROM pg_tables WHERE tablename LIKE 'initial%'")).isEmpty();
  }

  @Test
  void aTruncateFailsAQueryUntilTheStreamSaysWhatToDoWithIt() {
    createParcels();
    createMoves();
    sql.run(
        "CREATE TABLE STREAM inserts ON TABLE parcels WITH PROPERTIES ('TABLE_STREAM_MODE' = 'APPEND_ONLY')");
    shop.execute(
        "INSERT INTO parcels VALUES (1, 'a', 1); TRUNCATE parcels; INSERT INTO parcels VALUES (2, 'b', 1)");

    refused("SELECT * FROM moves")
        .hasMessageContainingAll("TRUNCATE of public.parcels", "'EMIT'", "'IGNORE'");
    refused("INSERT INTO parcels_copy SELECT * FROM moves WHERE FALSE")
        .hasMessageContaining("TRUNCATE");
    assertThat(sql.lines("SELECT id FROM inserts")).containsExactly("1", "2");
    sql.run("ALTER STREAM moves SET PROPERTIES ('ON_TRUNCATE' = 'EMIT')");
    assertThat(
            sql.lines(
                "SELECT __change_type, id FROM moves ORDER BY __commit_version, __change_sequence"))
        .containsExactly("TRUNCATE|null", "INSERT|2");
    sql.run("ALTER STREAM moves SET PROPERTIES ('ON_TRUNCATE' = 'IGNORE')");
    assertThat(moves()).containsExactlyInAnyOrder("INSERT|1|a", "INSERT|2|b");
  }

  @Test
  void anUnchangedLargeValueNeedsAFullIdentity() {
    shop.execute(
        "CREATE TABLE docs (id int PRIMARY KEY, n int, body text)",
        "INSERT INTO docs VALUES (1, 0, %s), (2, 0, 'x')".formatted(LARGE));
    refused("CREATE STREAM whole TABLE = 'public.docs' SUPPORT_TOASTED_VALUES = TRUE")
        .hasMessageContainingAll("REPLICA IDENTITY FULL", "'change_tracking' = 'true'");
    sql.run(
        "CREATE STREAM bare (id BIGINT NOT NULL, n TEXT, body TEXT) TABLE = 'public.docs' LOCATION = '%s'"
            .formatted(shop.name()));
    shop.execute("UPDATE docs SET n = 1 WHERE id = 1", "DELETE FROM docs WHERE id = 2");

    assertThat(sql.lines("SELECT __change_type, id, n || '!' FROM bare"))
        .containsExactly("UPDATE_AFTER|1|1!", "DELETE|2|null");
    refused("SELECT body FROM bare")
        .hasMessageContainingAll("column body", "id = 1", "SUPPORT_TOASTED_VALUES");

    sql.run(
        "ALTER TABLE docs SET PROPERTIES ('change_tracking' = 'true'); CREATE STREAM whole TABLE = 'docs' SUPPORT_TOASTED_VALUES = TRUE");
    shop.execute("UPDATE docs SET n = 2");
    assertThat(sql.lines("SELECT __change_type, CHAR_LENGTH(body) FROM whole"))
        .containsExactly("UPDATE_BEFORE|96000", "UPDATE_AFTER|96000");
  }

  @Test
  void aPartitionedTableIsReadUnderItsParentsName() {
    shop.execute(
        "CREATE TABLE parcels (id int PRIMARY KEY, state text) PARTITION BY RANGE (id)",
        "CREATE TABLE low PARTITION OF parcels FOR VALUES FROM (0) TO (10)",
        "CREATE TABLE high PARTITION OF parcels FOR VALUES FROM (10) TO (20)",
        "INSERT INTO parcels VALUES (1, 'a'), (2, 'a')");
    sql.run("ALTER TABLE parcels SET PROPERTIES ('change_tracking' = 'true')");
    createMoves();
    shop.execute("UPDATE parcels SET id = 11 WHERE id = 1", "UPDATE low SET state = 'b'");

    assertThat(moves())
        .containsExactlyInAnyOrder(
            "DELETE|1|a", "INSERT|11|a", "UPDATE_BEFORE|2|a", "UPDATE_AFTER|2|b");
    shop.execute("ALTER TABLE parcels DETACH PARTITION high");
    refused("SELECT * FROM moves").hasMessageContainingAll("is stale", "partition");
  }

  @Test
  void aPartitionThatCameAndWentMakesTheStreamStaleButAnotherTablesDoesNot() {
    for (String table : List.of("parcels", "twin")) {
      shop.execute(
          "CREATE TABLE %s (id int PRIMARY KEY, state text) PARTITION BY RANGE (id)"
              .formatted(table),
          "CREATE TABLE %1$s_low PARTITION OF %1$s FOR VALUES FROM (0) TO (10)".formatted(table));
      sql.run("ALTER TABLE %s SET PROPERTIES ('change_tracking' = 'true')".formatted(table));
    }
    createMoves("TABLE_STREAM_MODE", "APPEND_ONLY");
    sql.run("CREATE TABLE STREAM other ON TABLE twin");
    shop.execute("INSERT INTO twin VALUES (1, 't'); INSERT INTO parcels VALUES (1, 'a')");
    assertThat(moves()).containsExactly("INSERT|1|a");

    shop.execute(
        "CREATE TABLE brief PARTITION OF parcels FOR VALUES FROM (10) TO (20)",
        "INSERT INTO parcels VALUES (11, 'b')",
        "DROP TABLE brief");

    refused("SELECT * FROM moves").hasMessageContainingAll("is stale", "detached or dropped");
  }

  @Test
  void initialRowsReachNoPublicationOfAllTablesAndAreNeverLostInSilence() {
    createParcels();
    shop.execute(
        "CREATE PUBLICATION app FOR ALL TABLES", "INSERT INTO parcels VALUES (1, 'old', 1)");
    createMoves("SHOW_INITIAL_ROWS", "TRUE");

    assertThat(
            inShop("SELECT tablename FROM pg_publication_tables WHERE schemaname = '_tablestream'"))
        .isEmpty();
    assertThat(moves()).containsExactly("INSERT|1|old");
    shop.execute(
        "TRUNCATE _tablestream."
            + shop.value("SELECT tablename FROM pg_tables WHERE tablename LIKE 'initial%'"));
    refused("SELECT * FROM moves").hasMessageContaining("has lost the copy of its initial rows");
  }

  @Test
  void qualifyKeepsEachKeysLastChange() {
    createParcels();
    createMoves("TABLE_STREAM_MODE", "CHANGELOG");
    shop.execute(
        "INSERT INTO parcels VALUES (1, 'a', 1), (2, 'a', 1); UPDATE parcels SET state = 'b' WHERE id = 1");
    String place =
        "ROW_NUMBER() OVER (PARTITION BY id ORDER BY __commit_version DESC, __change_sequence DESC)";

    for (String query :
        List.of(
            "SELECT * FROM moves QUALIFY " + place + " = 1 ORDER BY id",
            "SELECT m.*, " + place + " AS n FROM moves m WHERE kg > 0 QUALIFY n = 1 ORDER BY 1")) {
      assertThat(sql.run(query).rows())
          .extracting(row -> row.get(0) + row.get(1))
          .containsExactly("1b", "2a");
    }
  }

  @Test
  void theLastCommitIsSeenWithoutSynchronousCommit() {
    createParcels();
    createMoves();
    shop.execute("SET synchronous_commit = off", "INSERT INTO parcels VALUES (1, 'a', 1)");

    assertThat(moves()).containsExactly("INSERT|1|a");
  }

  @Test
  void theStreamsOfOneStatementEndAtOneCommit() throws Exception {
    shop.execute(
        "CREATE TABLE debits (n int PRIMARY KEY); CREATE TABLE credits (n int PRIMARY KEY); CREATE SEQUENCE s",
        "ALTER TABLE debits REPLICA IDENTITY FULL");
    sql.run("CREATE TABLE STREAM d ON TABLE debits; CREATE STREAM c TABLE = 'credits'");
    AtomicBoolean writing = new AtomicBoolean(true);
    CompletableFuture<Void> writer =
        CompletableFuture.runAsync(
            () -> {
              while (writing.get()) {
                shop.execute(
                    "BEGIN; INSERT INTO debits VALUES (nextval('s')); INSERT INTO credits VALUES (currval('s')); COMMIT");
              }
            });
    Set<String> totals = new HashSet<>();
    try {
      while (totals.size() < 3 && !writer.isDone()) {
        List<String> counts =
            sql.run("SELECT (SELECT COUNT(*) FROM d) AS a, (SELECT COUNT(*) FROM c) AS b")
                .rows()
                .get(0);
        assertThat(counts.get(0)).isEqualTo(counts.get(1));
        totals.add(counts.get(0));
      }
    } finally {
      writing.set(false);
      writer.get();
    }
  }

  @Test
  void aValueThatFlinkCannotHoldIsPassedOnExactlyAndNamedWhereItIsComputedWith() {
    shop.execute(
        "CREATE TABLE \"Odd T\" (id int PRIMARY KEY, \"select\" numeric, at timestamptz, doc jsonb, tags text[], u uuid, b bytea, f float8)",
        "CREATE TABLE copy (LIKE \"Odd T\")");
    sql.run("CREATE STREAM odd TABLE = 'public.\"Odd T\"'");
    shop.execute(
        """
        INSERT INTO "Odd T" VALUES
          (1, 123456789012345678901234567890123456789.012345, 'infinity', '{"k":9007199254740993}', ARRAY['x,y', NULL, ''], gen_random_uuid(), '\\x00ff', 'NaN'),
          (2, 'NaN', '0044-03-15 12:00:00.000001+00 BC', 'null', '{}', NULL, '', 1e-320)
        """);

    refused("SELECT \"select\" + 1 FROM odd")
        .hasMessageContainingAll("cannot hold", "column select", "id = 1");
    sql.run("INSERT INTO copy SELECT * FROM odd");
    assertThat(inShop("SELECT * FROM copy ORDER BY id"))
        .hasSize(2)
        .isEqualTo(inShop("SELECT * FROM \"Odd T\" ORDER BY id"));
  }
}
