package io.tablestream.e2e.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.tablestream.TableStreamException;
import io.tablestream.internal.edit.Outcome;
import io.tablestream.internal.spi.Cursor;
import io.tablestream.internal.support.Address;
import io.tablestream.internal.support.FailurePoint;
import io.tablestream.sql.internal.catalog.Catalog;
import io.tablestream.sql.internal.catalog.StreamEntry;
import io.tablestream.sql.internal.location.Connections;
import io.tablestream.sql.internal.session.Session;
import io.tablestream.testkit.FailurePoints;
import io.tablestream.testkit.PostgresServer;
import io.tablestream.testkit.SqlSession;
import io.tablestream.testkit.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A stream moves with the rows of the statement that consumes it, and at no other time. */
class ConsumptionTest extends WithSql {
  private static final String APPEND = "INSERT INTO parcels_copy SELECT * FROM moves";
  private static final String COPIED = "SELECT id FROM parcels_copy ORDER BY id";

  @RegisterExtension final FailurePoints points = new FailurePoints();

  @BeforeEach
  void createStream() {
    createParcels();
    createMoves();
    shop.execute("INSERT INTO parcels VALUES (1, 'a', 1), (2, 'b', 2)");
  }

  @Test
  void nothingButACommittedStatementMovesAStream() {
    shop.execute("CREATE TABLE strict (id int CHECK (id < 2))");

    sql.run("SELECT * FROM moves");
    assertThat(sql.run("EXPLAIN " + APPEND).text()).contains("Consumes");
    refused("INSERT INTO strict SELECT id FROM moves").hasMessageContaining("strict_id_check");
    refused("INSERT INTO strict SELECT CAST(state AS INT) FROM moves")
        .hasMessageContaining("Nothing is written or consumed");
    assertThat(
            sql.run(
                    "INSERT INTO parcels_copy SELECT * FROM READ_STREAM(STREAM moves, consume => false)")
                .consumed())
        .isNull();

    assertThat(moves()).containsExactlyInAnyOrder("INSERT|1|a", "INSERT|2|b");
    assertThat(inShop("SELECT * FROM strict")).isEmpty();
    assertThat(inShop(COPIED)).containsExactly("1", "2");
  }

  @ParameterizedTest
  @ValueSource(strings = {"WHERE id = 1", "WHERE FALSE", "LIMIT 1"})
  void aStatementMovesAllOfItsStreamWhateverRowsItDrops(String filter) {
    SqlSession.Result result = sql.run(APPEND + " " + filter);

    assertThat(result.consumed()).isEqualTo(2);
    assertThat(inShop(COPIED)).hasSize(filter.equals("WHERE FALSE") ? 0 : 1);
    assertThat(moves()).isEmpty();
  }

  @Test
  void aChangeAfterTheStatementsStartIsLeftForTheNext() {
    points.onceAt(
        FailurePoint.STREAMS_READ, () -> shop.execute("INSERT INTO parcels VALUES (3, 'c', 3)"));

    sql.run(APPEND);

    assertThat(moves()).containsExactly("INSERT|3|c");
  }

  @Test
  void anUpdateAndADeleteConsumeTheStreamsThatTheyJoin() {
    shop.execute("INSERT INTO parcels_copy VALUES (1, 'old', 0), (9, 'old', 0)");

    SqlSession.Result updated =
        sql.run(
            "UPDATE parcels_copy SET state = moves.state FROM moves WHERE parcels_copy.id = moves.id");
    shop.execute("INSERT INTO parcels VALUES (9, 'z', 1)");
    SqlSession.Result deleted =
        sql.run("DELETE FROM parcels_copy WHERE id IN (SELECT id FROM moves)");

    assertThat(updated.outcomes()).containsExactly(new Outcome(0, 1, 0, 1));
    assertThat(List.of(updated.consumed(), deleted.consumed())).containsExactly(2L, 1L);
    assertThat(inShop("SELECT id, state FROM parcels_copy")).containsExactly("1|a");
  }

  @Test
  void twoSourceRowsForOneTargetRowAreAnErrorThatMovesNothing() {
    shop.execute("INSERT INTO parcels_copy VALUES (1, 'old', 0)");

    refused(
            "MERGE INTO parcels_copy c USING moves m ON c.id <= m.id WHEN MATCHED THEN UPDATE SET c.state = m.state")
        .hasMessageContaining("parcels_copy");

    assertThat(moves()).hasSize(2);
    assertThat(inShop("SELECT state FROM parcels_copy")).containsExactly("old");
  }

  @Test
  void aStatementSetFeedsSeveralTablesFromOneRangeOrNone() {
    shop.execute("CREATE TABLE audit (id int CHECK (id < 2), __change_type text)");
    String set =
        "EXECUTE STATEMENT SET BEGIN "
            + MERGE
            + "; INSERT INTO audit SELECT * EXCEPT (state, kg) FROM moves; END";

    refused(set).hasMessageContaining("audit_id_check");
    assertThat(inShop(COPIED)).isEmpty();
    shop.execute("ALTER TABLE audit DROP CONSTRAINT audit_id_check");

    assertThat(sql.run(set).consumed()).isEqualTo(2);
    assertThat(inShop(COPIED)).containsExactly("1", "2");
    assertThat(inShop("SELECT * FROM audit ORDER BY id")).containsExactly("1|INSERT", "2|INSERT");
  }

  @Test
  void aMergeKeepsACopyInAnotherLocation() {
    String merge = MERGE.replace("parcels_copy", "local.main.merged");
    sql.run(
        "CREATE TABLE local.main.merged (id INT PRIMARY KEY, state STRING, kg DOUBLE);" + merge);
    shop.execute(
        "UPDATE parcels SET id = 3 WHERE id = 1", "UPDATE parcels SET state = NULL WHERE id = 2");

    assertThat(sql.run(merge).outcomes()).containsExactly(new Outcome(1, 1, 1, 0));
    assertThat(sql.lines("SELECT id, state FROM local.main.merged ORDER BY id"))
        .containsExactly("2|null", "3|a");
    refused("EXECUTE STATEMENT SET BEGIN " + merge + ";" + MERGE + "; END")
        .hasMessageContaining("cannot commit together");
  }

  @Test
  void aSinkOfFlinksOwnIsRefusedUnlessTheStreamStays() {
    sql.run("CREATE TEMPORARY TABLE hole (id INT) WITH ('connector' = 'blackhole')");

    refused("INSERT INTO hole SELECT id FROM moves").hasMessageContaining("consume => false");
    sql.run(
        "INSERT INTO hole SELECT id FROM READ_STREAM(STREAM moves, consume => false); DROP TABLE hole");

    assertThat(moves()).hasSize(2);
  }

  @Test
  void aSecondConsumerWaitsAndThenGetsOnlyWhatIsLeft() throws Exception {
    try (SqlSession other = new SqlSession(sql.site())) {
      other.use(shop);
      CompletableFuture<SqlSession.Result> second = new CompletableFuture<>();
      points.onceAt(
          FailurePoint.EDITS_MADE,
          () -> {
            shop.execute("INSERT INTO parcels VALUES (3, 'c', 3)");
            second.completeAsync(() -> other.run(APPEND));
            await()
                .atMost(Duration.ofMinutes(1))
                .until(() -> other.notices().toString().contains("Waiting for another statement"));
          });

      assertThat(sql.run(APPEND).consumed()).isEqualTo(2);
      assertThat(second.get().consumed()).isEqualTo(1);
    }
    assertThat(inShop(COPIED)).containsExactly("1", "2", "3");
  }

  /**
   * A shared catalog's locks go with its connection, so they cannot be what keeps a change from
   * arriving twice.
   */
  @ParameterizedTest
  @EnumSource(names = {"STREAMS_READ", "INTENT_WRITTEN"})
  @Tag("soak")
  void aConsumerThatHasLostItsLockCannotRepeatWhatAnotherHasConsumed(FailurePoint point) {
    try (TestDatabase team = PostgresServer.target().newDatabase();
        SqlSession first =
            new SqlSession(new Catalog.Site(sql.site().home(), new Address(team.address())));
        SqlSession second = new SqlSession(first.site())) {
      first.use(shop);
      second.use(shop);
      first.run("CREATE TABLE STREAM moves ON TABLE parcels");
      shop.execute("INSERT INTO parcels VALUES (3, 'c', 3)");
      points.onceAt(
          point,
          () -> {
            team.rows(
                "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()");
            assertThat(second.run(APPEND).consumed()).isEqualTo(1);
          });

      assertThatThrownBy(() -> first.run(APPEND)).isInstanceOf(TableStreamException.class);

      assertThat(first.run(APPEND).consumed()).isZero();
      assertThat(inShop(COPIED)).containsExactly("3");
    }
  }

  @Test
  void aStatementWritesNothingIfItsStreamHasMovedSinceItWasRead() {
    points.onceAt(
        FailurePoint.STREAMS_READ,
        () -> {
          try (Catalog catalog = sql.site().open(notice -> {});
              Connections connections = new Connections(catalog)) {
            StreamEntry stream = catalog.streams().all().get(0);
            catalog
                .streams()
                .skip(
                    stream,
                    new Cursor(connections.history(shop.name()).now(), stream.cursor().shape()));
          }
        });

    refused(APPEND).hasMessageContaining("Another statement has consumed");

    assertThat(inShop(COPIED)).isEmpty();
  }

  @Test
  void aStatementThatWasCutShortIsDecidedOnlyByTheDatabaseThatItWroteTo(@TempDir Path directory)
      throws IOException {
    try (TestDatabase other = PostgresServer.source().newDatabase()) {
      Path address = Files.writeString(directory.resolve("address"), shop.address());
      sql.run(
          "CREATE LOCATION moving WITH (SOURCE = POSTGRES, URL = '${file:%s}')".formatted(address));
      points.failOnceAt(FailurePoint.EDITS_COMMITTED);
      refused("INSERT INTO moving.public.parcels_copy SELECT * FROM moves");

      Files.writeString(address, other.address());
      refused(APPEND).hasMessageContaining("leads to another database");
      Files.writeString(address, shop.address());

      assertThat(sql.run(APPEND).consumed()).isZero();
      assertThat(inShop(COPIED)).containsExactly("1", "2");
    }
  }

  @Test
  void aCopyOfATableWithNoKeyFollowsAChangeOfAnyColumn() {
    shop.execute(
        "CREATE TABLE loose (id int, state text); ALTER TABLE loose REPLICA IDENTITY FULL; INSERT INTO loose VALUES (1, 'a'), (2, 'b'); INSERT INTO parcels_copy SELECT * FROM loose");
    sql.run("CREATE TABLE STREAM s ON TABLE loose");
    shop.execute(
        "UPDATE loose SET id = 3 WHERE id = 1; DELETE FROM loose WHERE id = 2; INSERT INTO loose VALUES (2, 'z')");

    sql.run(
        """
      EXECUTE STATEMENT SET BEGIN
        DELETE FROM parcels_copy c USING s WHERE c.id = s.id AND s.__change_type IN ('DELETE', 'UPDATE_BEFORE');
        INSERT INTO parcels_copy (id, state) SELECT * FROM s WHERE __change_type IN ('INSERT', 'UPDATE_AFTER');
      END
      """);

    assertThat(inShop("SELECT id, state FROM parcels_copy ORDER BY id"))
        .containsExactly("2|z", "3|a");
  }

  @Test
  void aCancelledStatementWritesNothingAndTheSessionGoesOn() {
    points.onceAt(FailurePoint.STREAMS_READ, () -> sql.session().cancel());

    refused(APPEND).isInstanceOf(Session.Cancelled.class);

    assertThat(inShop(COPIED)).isEmpty();
    assertThat(sql.run(APPEND).consumed()).isEqualTo(2);
  }
}
