package io.tablestream.e2e.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.tablestream.testkit.PostgresServer;
import io.tablestream.testkit.TestDatabase;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Making, listing and dropping streams, and the log that they hold. */
class StreamsTest extends WithSql {
  private static final String CONFIRMED =
      "SELECT confirmed_flush_lsn - '0/0' FROM pg_replication_slots WHERE database = current_database() AND NOT temporary";

  @Test
  @Tag("soak")
  void fiftyTableStreamsShareOneOfTheTenSlotsOfAServer() {
    try (PostgresServer server =
            PostgresServer.start(Map.of("max_replication_slots", "10", "max_wal_senders", "10"));
        TestDatabase small = server.newDatabase()) {
      sql.use(small);
      small.execute("CREATE TABLE counts (stream int, n bigint)");
      StringJoiner all = new StringJoiner(" UNION ALL ");
      for (int i = 0; i < 50; i++) {
        small.execute(
            "CREATE TABLE IF NOT EXISTS t%1$d (id int PRIMARY KEY); ALTER TABLE t%1$d REPLICA IDENTITY FULL"
                .formatted(i % 10));
        sql.run("CREATE TABLE STREAM s%d ON TABLE t%d".formatted(i, i % 10));
        small.execute("INSERT INTO t%d VALUES (%d)".formatted(i % 10, i));
        all.add("SELECT %1$d, COUNT(*) FROM s%1$d".formatted(i));
      }
      assertThat(small.value("SELECT count(*) FROM pg_replication_slots")).isEqualTo("1");

      assertThat(sql.run("INSERT INTO counts " + all).consumed()).isEqualTo(150);

      assertThat(small.value("SELECT count(*) FROM counts WHERE n = 5 - stream / 10"))
          .isEqualTo("50");
      assertThat(
              sql.lines(
                  "SELECT has_data, COUNT(*) FROM information_schema.streams GROUP BY has_data"))
          .containsExactly("f|50");
    }
  }

  @Test
  @Tag("soak")
  void aReadIsRefusedIfOthersKeepEveryWalSender() throws SQLException {
    try (PostgresServer server = PostgresServer.start(Map.of("max_wal_senders", "1"));
        TestDatabase small = server.newDatabase()) {
      sql.use(small);
      small.execute("CREATE TABLE t (id int PRIMARY KEY); ALTER TABLE t REPLICA IDENTITY FULL");
      sql.run("CREATE TABLE STREAM s ON TABLE t");
      small.execute("INSERT INTO t VALUES (1)");

      String standby =
          "jdbc:"
              + small.address().replace("postgres@", "")
              + "?user=postgres&replication=database&assumeMinServerVersion=15&preferQueryMode=simple";
      try (Connection unused = DriverManager.getConnection(standby)) {
        assertThatThrownBy(() -> sql.lines("SELECT id FROM s"))
            .hasMessageContainingAll("has no free WAL sender", "Raise max_wal_senders");
      }

      assertThat(sql.lines("SELECT id FROM s")).containsExactly("1");
    }
  }

  @Test
  void theSlotIsReleasedUpToItsOldestStreamAndGoesWithItsLast() {
    createParcels();
    createMoves();
    sql.run("CREATE TABLE STREAM slow ON TABLE parcels");
    shop.execute("INSERT INTO parcels VALUES (1, 'a', 1)");
    long written = Long.parseLong(shop.value("SELECT pg_current_wal_lsn() - '0/0'"));

    sql.run(MERGE);
    assertThat(Long.parseLong(shop.value(CONFIRMED))).isLessThan(written);
    assertThat(sql.lines("SELECT id FROM slow")).containsExactly("1");
    sql.run("DROP TABLE STREAM slow");
    assertThat(Long.parseLong(shop.value(CONFIRMED))).isGreaterThanOrEqualTo(written);

    sql.run("CREATE STREAM own TABLE = 'parcels'");
    assertThat(slots()).hasSize(2);
    sql.run("DROP STREAM moves; DROP STREAM own; DROP STREAM IF EXISTS own");
    assertThat(slots()).isEmpty();
    assertThat(inShop("SELECT pubname FROM pg_publication")).isEmpty();
  }

  @Test
  void aStreamThatHoldsMuchLogIsFlaggedWhereverItIsListedUntilMaintainMovesIt() {
    createParcels();
    createMoves();
    sql.run("SET 'tablestream.wal-warning' = '2mb'");
    shop.execute("CREATE TABLE busy AS SELECT generate_series(1, 60000)");
    long written = Long.parseLong(shop.value("SELECT pg_current_wal_lsn() - '0/0'"));

    for (String listing :
        List.of("SHOW STREAMS", "DESC STREAM moves", "SELECT * FROM information_schema.streams")) {
      assertThat(sql.lines(listing))
          .anyMatch(line -> line.contains("MiB of WAL") && line.contains("maintain"));
    }
    sql.session().maintain(sentence -> {});

    assertThat(Long.parseLong(shop.value(CONFIRMED))).isGreaterThanOrEqualTo(written);
    assertThat(sql.lines("SELECT warning, stale FROM information_schema.streams; "))
        .containsExactly("null|f");
    shop.execute("INSERT INTO parcels VALUES (1, 'a', 1)");
    sql.session().maintain(sentence -> {});
    assertThat(moves()).containsExactly("INSERT|1|a");
    sql.run("RESET 'tablestream.wal-warning'");
  }

  @Test
  void aStreamStartsInThePastAsFarAsARetentionReaches() {
    createParcels();
    String tooEarly = shop.value("SELECT now()");
    String create = "CREATE OR REPLACE TABLE STREAM moves ON TABLE parcels TIMESTAMP AS OF '%s'";
    refused(create.formatted(tooEarly))
        .hasMessageContainingAll("The earliest time is", "data_retention_days");
    sql.run(
        "ALTER TABLE parcels SET PROPERTIES ('change_tracking' = 'true', 'data_retention_days' = '1')");
    shop.execute("INSERT INTO parcels VALUES (1, 'a', 1)");
    String between = shop.value("SELECT now()");
    shop.execute("UPDATE parcels SET state = 'b'");
    sql.session().maintain(sentence -> {});

    sql.run(create.formatted(between));

    assertThat(moves()).containsExactly("UPDATE_BEFORE|1|a", "UPDATE_AFTER|1|b");
    refused(create.formatted(tooEarly)).hasMessageContaining("The earliest time is");
    refused(create.formatted("2999-01-01")).hasMessageContaining("in the future");
    assertThat(
            sql.lines(
                "SELECT properties FROM information_schema.tables WHERE table_name = 'parcels'"))
        .containsExactly("change_tracking=true, data_retention_days=1");
    assertThat(sql.lines("DESC EXTENDED parcels"))
        .anyMatch(line -> line.startsWith("change_tracking|true"));
    sql.run("DROP STREAM moves; ALTER TABLE parcels SET PROPERTIES ('data_retention_days' = '0')");
    assertThat(slots()).isEmpty();
  }

  @Test
  void aRetentionLetsGoOfWhatIsOlderThanItsDays() throws SQLException {
    createParcels();
    sql.run("ALTER TABLE parcels SET PROPERTIES ('data_retention_days' = '1')");
    shop.execute("INSERT INTO parcels VALUES (1, 'a', 1)");
    long written = Long.parseLong(shop.value("SELECT pg_current_wal_lsn() - '0/0'"));
    sql.session().maintain(sentence -> {});
    assertThat(Long.parseLong(shop.value(CONFIRMED))).isLessThan(written);

    try (Connection catalog =
            DriverManager.getConnection("jdbc:sqlite:" + sql.site().home().resolve("catalog.db"));
        java.sql.Statement age = catalog.createStatement()) {
      for (String table : List.of("catalog_moments", "catalog_retentions")) {
        age.execute("UPDATE %s SET micros = micros - 25 * 3600 * 1000000".formatted(table));
      }
    }
    sql.session().maintain(sentence -> {});

    assertThat(Long.parseLong(shop.value(CONFIRMED))).isGreaterThanOrEqualTo(written);
  }

  @Test
  void anOlderStreamOfTheTableKeepsHistoryToo() {
    createParcels();
    createMoves();
    String start = shop.value("SELECT now()");
    shop.execute("INSERT INTO parcels VALUES (1, 'a', 1)");

    assertThat(
            sql.lines(
                "CREATE TABLE STREAM later ON TABLE parcels TIMESTAMP AS OF '"
                    + start
                    + "'; SELECT id FROM later"))
        .containsExactly("1");
  }

  @Test
  void aLostSlotMakesItsStreamsStaleEvenOnceANewStreamHasMadeItAnew() {
    createParcels();
    createMoves();
    shop.execute(
        "INSERT INTO parcels VALUES (1, 'a', 1)",
        "SELECT pg_drop_replication_slot('%s')".formatted(slots().get(0)));

    refused(MERGE).hasMessageContainingAll("is stale", "is gone from the source");
    sql.run("CREATE TABLE STREAM fresh ON TABLE parcels");
    refused("SELECT * FROM moves").hasMessageContaining("is stale");
    assertThat(sql.lines("SELECT name, stale FROM information_schema.streams ORDER BY name"))
        .containsExactly("fresh|f", "moves|t");
  }

  @Test
  void aTransactionThatWroteBeforeTheStreamWasMadeIsNeverShownInHalf() throws Exception {
    createParcels();
    shop.execute(
        "CREATE TABLE other (id int PRIMARY KEY); ALTER TABLE other REPLICA IDENTITY FULL");
    sql.run("CREATE TABLE STREAM first ON TABLE other");
    try (Connection open = shop.connect();
        java.sql.Statement writer = open.createStatement()) {
      writer.execute("BEGIN; INSERT INTO parcels VALUES (1, 'a', 1)");
      CompletableFuture<Void> created = CompletableFuture.runAsync(this::createMoves);
      await()
          .atMost(Duration.ofMinutes(1))
          .until(() -> created.isDone() || sql.notices().toString().contains("open transaction"));
      writer.execute("INSERT INTO parcels VALUES (2, 'b', 1); COMMIT");
      created.get();
    }

    assertThat(moves()).isEmpty();
  }

  @Test
  void aStreamThatCannotBeRightIsRefusedWithWhatToDo() {
    createParcels();
    shop.execute(
        "CREATE TABLE loose (n int); CREATE TABLE parent (id int PRIMARY KEY); CREATE TABLE child () INHERITS (parent)");

    refused("CREATE TABLE STREAM s ON TABLE loose")
        .hasMessageContaining("loose SET PROPERTIES ('change_tracking' = 'true')");
    refused("CREATE STREAM s TABLE = 'loose'").hasMessageContaining("REPLICA IDENTITY");
    refused("CREATE STREAM s TABLE = 'parent'").hasMessageContaining("inherit");
    refused("CREATE STREAM s (id SMALLINT, nope INT) TABLE = 'parcels'")
        .hasMessageContainingAll("does not hold all such values", "no column nope");
    refused("CREATE TABLE STREAM s ON TABLE parcels WITH PROPERTIES ('TABLE_STREAM_MODE' = 'NET')")
        .hasMessageContaining("APPEND_ONLY");
    refused("CREATE TABLE local.main.duck (id INT); CREATE TABLE STREAM s ON TABLE local.main.duck")
        .hasMessageContainingAll("DuckDB", "log");
    assertThat(slots()).isEmpty();
    shop.execute("INSERT INTO loose VALUES (1); UPDATE loose SET n = 2");

    createMoves();
    refused("CREATE TABLE STREAM moves ON TABLE parcels").hasMessageContaining("exists already");
    refused("ALTER TABLE parcels SET PROPERTIES ('change_tracking' = 'false')")
        .hasMessageContaining("moves");
    refused("ALTER STREAM moves SET PARTITION 0 OFFSET 42").hasMessageContaining("Kafka");
    refused("DROP LOCATION " + shop.name()).hasMessageContaining("has streams");
    shop.execute("ALTER PUBLICATION %s SET (publish = 'insert')".formatted(slots().get(0)));
    refused("CREATE TABLE STREAM s ON TABLE parcels").hasMessageContaining("publication");
    refused("SELECT * FROM moves").hasMessageContaining("is stale");
  }

  @Test
  void aStreamWhoseSourceCannotBeReachedIsDroppedAndItsSlotNamedAndRemovedLater() {
    createParcels();
    createMoves();
    String slot = slots().get(0);
    try (TestDatabase other = PostgresServer.source().newDatabase()) {
      other.execute("ALTER DATABASE %s ALLOW_CONNECTIONS false".formatted(shop.name()));
      assertThat(sql.lines("SHOW STREAMS"))
          .singleElement()
          .asString()
          .contains("cannot be checked");
      refused("DROP STREAM moves").hasMessageContainingAll("is dropped", slot);
      other.execute("ALTER DATABASE %s ALLOW_CONNECTIONS true".formatted(shop.name()));
    }

    sql.session().maintain(sentence -> {});

    assertThat(sql.lines("SHOW STREAMS")).isEmpty();
    assertThat(slots()).isEmpty();
  }
}
