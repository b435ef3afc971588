package io.tablestream.e2e.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import io.tablestream.jobs.Replication;
import io.tablestream.testkit.MiniFlink;
import io.tablestream.testkit.PostgresServer;
import io.tablestream.testkit.TestDatabase;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The oldest and the newest supported server, into each other. The other tests use version 17. */
@Tag("soak")
class VersionsTest extends TwoDatabases {
  @ParameterizedTest
  @CsvSource({"15, 18", "18, 15"})
  void loadsChangesPartitionsAndReloadsWork(int from, int to) {
    try (PostgresServer sourceServer = PostgresServer.start(from, Map.of());
        PostgresServer targetServer = PostgresServer.start(to, Map.of())) {
      TestDatabase a = sourceServer.newDatabase();
      TestDatabase b = targetServer.newDatabase();
      a.execute(
          """
          CREATE TABLE keyed (id int PRIMARY KEY, big text, twice int GENERATED ALWAYS AS (id * 2) STORED)
            PARTITION BY RANGE (id);
          CREATE TABLE first PARTITION OF keyed FOR VALUES FROM (0) TO (10);
          CREATE TABLE bag (n numeric, span interval);
          ALTER TABLE bag REPLICA IDENTITY FULL;
          INSERT INTO keyed SELECT 1, string_agg(md5(n::text), '') FROM generate_series(1, 500) n;
          INSERT INTO bag VALUES (7, '1 day'), (7, '1 day')
          """);
      Replication.Builder once =
          MiniFlink.replication(a.address(), b.address())
              .tables("public.*")
              .onNotice(notices::add)
              .once();
      once.build().run();
      a.execute(
          "CREATE TABLE second PARTITION OF keyed FOR VALUES FROM (10) TO (20)",
          "UPDATE keyed SET id = 2",
          "INSERT INTO keyed VALUES (11, 'new')",
          "DELETE FROM bag WHERE ctid = (SELECT min(ctid) FROM bag)");
      once.build().run();
      assertThat(rows(b, "keyed")).hasSize(2).isEqualTo(rows(a, "keyed"));
      assertThat(rows(b, "bag")).hasSize(1);
      assertThat(notices).isEmpty();

      a.execute(
          "CREATE TABLE third (LIKE keyed INCLUDING ALL); INSERT INTO third VALUES (21, 'unseen');"
              + "ALTER TABLE keyed ATTACH PARTITION third FOR VALUES FROM (20) TO (30)");
      once.build().run();
      assertThat(rows(b, "keyed")).hasSize(3).isEqualTo(rows(a, "keyed"));
    }
  }
}
