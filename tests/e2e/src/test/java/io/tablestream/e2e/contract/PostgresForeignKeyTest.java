package io.tablestream.e2e.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.tablestream.internal.support.FailurePoint;
import io.tablestream.jobs.Replication;
import io.tablestream.testkit.FailurePoints;
import io.tablestream.testkit.MiniFlink;
import io.tablestream.testkit.contract.PostgresTargetFixture;
import io.tablestream.testkit.contract.RandomHistory;
import io.tablestream.testkit.contract.Rig;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.test.junit5.MiniClusterExtension;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A target's foreign keys and triggers, with and without the right to silence them. */
@Timeout(300)
class PostgresForeignKeyTest {
  @RegisterExtension static final MiniClusterExtension FLINK = MiniFlink.cluster();

  @RegisterExtension final FailurePoints failures = new FailurePoints();

  private final PostgresTargetFixture target = new PostgresTargetFixture();
  private final Rig rig = new Rig(target);

  @AfterEach
  void close() {
    rig.close();
  }

  private Replication.Builder replication(boolean maySilence) {
    return maySilence ? rig.replication() : rig.replication().to(target.addressOfPlainUser());
  }

  @ParameterizedTest(name = "with the right to silence them: {0}")
  @ValueSource(booleans = {true, false})
  void foreignKeysAreNeverViolatedAndRemoveNoUnchangedChild(boolean maySilence) {
    // The children's names sort before their parent's.
    rig.onBoth(
        "CREATE TABLE parent (id int PRIMARY KEY, code text UNIQUE, big text)",
        "ALTER TABLE parent ALTER big SET STORAGE EXTERNAL",
        "CREATE TABLE child (id int PRIMARY KEY, parent int REFERENCES parent ON DELETE CASCADE ON UPDATE CASCADE)",
        "CREATE TABLE note (child int REFERENCES child, v text)",
        "ALTER TABLE note REPLICA IDENTITY FULL");
    rig.source()
        .execute(
            "INSERT INTO parent SELECT g, 'c' || g, %s FROM generate_series(1, 4) g"
                .formatted(Rig.LARGE),
            "INSERT INTO child SELECT id * 10, id FROM parent",
            "INSERT INTO note VALUES (10, 'a'), (10, 'a'), (20, 'b')");
    rig.start(replication(maySilence));
    rig.catchUp();
    rig.assertEqual();

    for (String transaction :
        List.of(
            """
            INSERT INTO parent VALUES (5, 'c5'), (6, 'c6'); INSERT INTO child VALUES (50, 5), (60, 6);
            INSERT INTO note VALUES (50, 'c'); DELETE FROM note WHERE child = 50;
            DELETE FROM child WHERE id = 50; DELETE FROM parent WHERE id = 5
            """,
            """
            UPDATE parent SET code = 'x' WHERE id = 1; UPDATE parent SET code = 'c1' WHERE id = 2;
            UPDATE parent SET code = 'c2' WHERE id = 1; UPDATE note SET v = 'd' WHERE child = 10
            """,
            "UPDATE parent SET id = 7 WHERE id = 3; DELETE FROM parent WHERE id = 4",
            "TRUNCATE parent CASCADE; INSERT INTO parent VALUES (1, 'c1'); INSERT INTO child VALUES (10, 1)")) {
      rig.write(transaction);
      rig.assertEqual();
    }

    assertThat(rig.notices())
        .filteredOn(
            notice -> notice.contains("replayed one by one") && notice.contains("GRANT SET"))
        .hasSize(maySilence ? 0 : 3);
  }

  @Test
  void aChildThatIsLoadedLaterWaitsForTheReplayOfItsParents() {
    rig.onBoth(
        "CREATE TABLE parent (id int PRIMARY KEY)",
        "CREATE TABLE child (id int PRIMARY KEY, parent int REFERENCES parent)");
    String address = target.addressOfPlainUser();
    rig.replication().to(address).excludeTables("child").once().build().run();
    rig.source()
        .execute("INSERT INTO parent VALUES (1), (2); INSERT INTO child VALUES (10, 1), (20, 2)");
    CompletableFuture<Void> changed =
        failures.onceAt(
            FailurePoint.SNAPSHOT_TAKEN,
            () ->
                rig.source()
                    .execute("DELETE FROM child WHERE id = 20; DELETE FROM parent WHERE id = 2"));

    rig.start(rig.replication().to(address));
    rig.eventually(() -> assertThat(changed).isDone());
    rig.catchUp();

    rig.assertEqual();
  }

  @Test
  void aForeignKeyThatWouldRewriteRowsWithoutAKeyIsRefusedUnlessItCanBeSilenced() {
    rig.onBoth(
        "CREATE TABLE parent (id int PRIMARY KEY)",
        "CREATE TABLE note (parent int CONSTRAINT follows REFERENCES parent ON UPDATE CASCADE)",
        "ALTER TABLE note REPLICA IDENTITY FULL");

    assertThat(replication(false).build().check())
        .singleElement()
        .asString()
        .contains("public.note", "follows", "GRANT SET");
    assertThat(replication(true).build().check()).isEmpty();
  }

  @Test
  void aParentIsNotReloadedUnderItsChildrenUnlessTheirKeysCanBeSilenced() {
    rig.onBoth("CREATE TABLE parent (id int PRIMARY KEY)", "INSERT INTO parent VALUES (1)");
    target.execute(
        "CREATE TABLE own (parent int REFERENCES parent ON DELETE CASCADE)",
        "INSERT INTO own VALUES (1)");

    assertThat(replication(false).reload("parent").build().check())
        .singleElement()
        .asString()
        .contains("public.parent", "public.own");
    replication(true).reload("parent").once().build().run();

    assertThat(target.lines("TABLE own")).containsExactly("1");
  }

  @ParameterizedTest(name = "with the right to silence them: {0}")
  @ValueSource(booleans = {true, false})
  void triggersAreSilentOrElseAnnounced(boolean maySilence) {
    rig.onBoth("CREATE TABLE t (id int PRIMARY KEY, v text)");
    target.execute(
        "CREATE FUNCTION stamp() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.v = ''fired''; RETURN NEW; END'",
        "CREATE TRIGGER stamp BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION stamp()");
    rig.source().execute("INSERT INTO t VALUES (1, 'kept')");
    rig.start(replication(maySilence));
    rig.catchUp();

    rig.write("INSERT INTO t VALUES (2, 'kept')");

    assertThat(target.lines("SELECT v FROM t"))
        .hasSize(2)
        .containsOnly(maySilence ? "kept" : "fired");
    assertThat(rig.notices())
        .filteredOn(notice -> notice.contains("triggers of public.t will fire"))
        .hasSize(maySilence ? 0 : 1);
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("io.tablestream.testkit.contract.RandomHistory#seeds")
  @Tag("random")
  void replayedRandomTransactionsAndFailuresLeaveTheTargetEqual(long seed) throws SQLException {
    RandomHistory history = new RandomHistory(rig, seed);
    history.createSourceTables();
    target.execute("CREATE TABLE anchor (id int PRIMARY KEY)");
    RandomHistory.TABLES.forEach(
        (table, keys) ->
            target.execute(
                "CREATE TABLE %s (%s, anchor int REFERENCES anchor%s)"
                    .formatted(table, RandomHistory.COLUMNS, keys)));

    history.run(replication(false));

    assertThat(rig.notices())
        .filteredOn(notice -> notice.contains("replayed one by one"))
        .hasSize(RandomHistory.TABLES.size());
  }
}
