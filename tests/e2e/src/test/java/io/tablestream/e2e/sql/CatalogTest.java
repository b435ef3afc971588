package io.tablestream.e2e.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tablestream.TableName;
import io.tablestream.internal.model.Columns;
import io.tablestream.internal.model.Kind;
import io.tablestream.internal.model.Selection;
import io.tablestream.internal.spi.Cursor;
import io.tablestream.internal.spi.Moment;
import io.tablestream.internal.support.Address;
import io.tablestream.sql.internal.catalog.Catalog;
import io.tablestream.sql.internal.catalog.CdcStrategies;
import io.tablestream.sql.internal.catalog.DynamicEntries;
import io.tablestream.sql.internal.catalog.DynamicEntry;
import io.tablestream.sql.internal.catalog.FullName;
import io.tablestream.sql.internal.catalog.Holdings;
import io.tablestream.sql.internal.catalog.Intent;
import io.tablestream.sql.internal.catalog.JobTableEntry;
import io.tablestream.sql.internal.catalog.Location;
import io.tablestream.sql.internal.catalog.Mode;
import io.tablestream.sql.internal.catalog.OnTruncate;
import io.tablestream.sql.internal.catalog.Retentions;
import io.tablestream.sql.internal.catalog.StreamEntry;
import io.tablestream.sql.internal.catalog.TopicTable;
import io.tablestream.sql.internal.location.Connections;
import io.tablestream.sql.internal.stream.Slots;
import io.tablestream.testkit.Checkout;
import io.tablestream.testkit.PostgresServer;
import io.tablestream.testkit.SqlSession;
import io.tablestream.testkit.TestDatabase;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the catalog stores, and who can read it. The sample is never made again. */
class CatalogTest {
  private static final Path SAMPLE =
      Checkout.root().resolve("tests/e2e/src/test/resources/formats/1/catalog.sql");

  @TempDir Path home;

  @Test
  void onlyItsOwnerCanReadTheFileWhichKeepsAReferenceUnresolved() throws IOException {
    Path secret = Files.writeString(home.resolve("secret"), "hunter2-planted");
    try (TestDatabase shop = PostgresServer.source().newDatabase();
        SqlSession sql = new SqlSession(new Catalog.Site(home, null))) {
      shop.execute("CREATE TABLE t (id int PRIMARY KEY); CREATE TABLE copy (id int)");
      String address = shop.address().replace("postgres@", "postgres:${file:" + secret + "}@");
      sql.run(
          """
          CREATE LOCATION shop WITH (SOURCE = POSTGRES, URL = '%s');
          CREATE LOCATION plain WITH (SOURCE = POSTGRES, URL = 'postgresql://u:written-out@127.0.0.1:1/db');
          USE LOCATION shop; CREATE STREAM s TABLE = 't'; INSERT INTO copy SELECT id FROM s
          """
              .formatted(address));

      assertThat(sql.lines("SHOW LOCATIONS").toString())
          .contains("${file:")
          .doesNotContain("hunter2", "written-out");
      assertThat(sql.run("EXPLAIN SELECT * FROM s, t").text()).doesNotContain("hunter2");
    }
    Path file = home.resolve("catalog.db");
    assertThat(Files.readString(file, StandardCharsets.ISO_8859_1))
        .contains("${file:")
        .doesNotContain("hunter2");
    assertThat(Files.getPosixFilePermissions(file))
        .isEqualTo(PosixFilePermissions.fromString("rw-------"));
  }

  @Test
  void theSampleOpensWholeFromAFileAndALaterFormatIsRefused() throws Exception {
    execute(Files.readString(SAMPLE));
    assertWhole(new Catalog.Site(home, null));

    execute("UPDATE catalog_format SET version = 2");
    assertThatThrownBy(() -> assertWhole(new Catalog.Site(home, null)))
        .hasMessageContaining("is in format 2, and this release reads format 1");
  }

  @Test
  void theSampleOpensWholeFromASharedDatabase() throws IOException {
    try (TestDatabase team = PostgresServer.target().newDatabase()) {
      team.execute(
          "CREATE SCHEMA _tablestream; SET search_path = _tablestream", Files.readString(SAMPLE));

      assertWhole(new Catalog.Site(home, new Address(team.address())));
    }
  }

  @Test
  void aCatalogGetsTheTableOfTopicTablesOnDemandAndItsSampleOpensWhole() throws Exception {
    Cursor origin = new Cursor(new Moment("a place", 100), "a shape");
    TopicTable source =
        new TopicTable(
            new FullName("local", new TableName("main", "v")),
            "s3",
            null,
            ZoneId.of("UTC"),
            origin,
            0);
    TopicTable ofQuery =
        new TopicTable(
            new FullName("local", new TableName("main", "w")),
            "s4",
            "SELECT k, LATEST_BY_OFFSET (n) AS `N` FROM s GROUP BY k",
            ZoneId.of("Europe/Oslo"),
            origin,
            2);
    execute(
        Files.readString(SAMPLE)
            + Files.readString(SAMPLE.resolveSibling("catalog-topic-tables.sql")));
    try (Catalog catalog = new Catalog.Site(home, null).open(notice -> {})) {
      assertThat(catalog.topicTables().all()).containsExactly(source, ofQuery);
    }
    try (TestDatabase team = PostgresServer.target().newDatabase()) {
      team.execute(
          "CREATE SCHEMA _tablestream; SET search_path = _tablestream", Files.readString(SAMPLE));
      try (Catalog catalog =
          new Catalog.Site(home, new Address(team.address())).open(notice -> {})) {
        assertThat(catalog.topicTables().all()).isEmpty();
        assertThat(catalog.topicTables().add(source)).isTrue();
        assertThat(catalog.topicTables().add(ofQuery)).isTrue();
        assertThat(catalog.topicTables().add(source)).isFalse();
        catalog.topicTables().countDropped(ofQuery, 2);
        assertThat(catalog.topicTables().all()).containsExactly(source, ofQuery);
      }
    }
  }

  @Test
  void aDynamicTableInFormatOneIsRead() throws IOException, SQLException {
    execute(
        Files.readString(SAMPLE)
            + Files.readString(SAMPLE.resolveSibling("catalog-dynamic-tables.sql")));
    FullName clicks = new FullName("bus", new TableName("", "clicks"));
    try (Catalog catalog = new Catalog.Site(home, null).open(notice -> {})) {
      JobTableEntry table = catalog.dynamicTables().using("bus").get(0);
      assertThat(table.replication()).isEqualTo("sql-dynamic-totals-d1");
      assertThat(catalog.dynamicTables().slots(table))
          .containsExactly(new DynamicEntries.Slot("bus", "a_slot"));
      assertThat(catalog.dynamicTables().checkpoints(table)).isEqualTo("s3://bucket/flink");
      assertThat(catalog.dynamicTables().of(table))
          .isEqualTo(
              new DynamicEntry(
                  "a query",
                  "for Flink",
                  List.of(
                      new DynamicEntry.Input(
                          clicks, clicks, List.of("n"), new Selection.Declared("1", "clicks:0=5"))),
                  List.of(Optional.empty(), Optional.of(new DynamicEntry.Origin(0, "n"))),
                  List.of("n"),
                  Arrays.asList("0", null),
                  Duration.ofMinutes(5),
                  Map.of("table.local-time-zone", "UTC"),
                  List.of("ADD JAR 'f.jar'")));
    }
  }

  @Test
  void aCdcTablesStrategyInTheFirstFormatIsRead() throws IOException, SQLException {
    execute(
        Files.readString(SAMPLE)
            + Files.readString(SAMPLE.resolveSibling("catalog-cdc-strategies.sql")));
    try (Catalog catalog = new Catalog.Site(home, null).open(notice -> {})) {
      assertThat(new CdcStrategies(catalog).of(catalog.jobTables().all().get(0)).describe())
          .isEqualTo("history, check_cols (price, \"Name\")");
    }
  }

  private void execute(String script) throws SQLException {
    try (Connection file =
            DriverManager.getConnection("jdbc:sqlite:" + home.resolve("catalog.db"));
        java.sql.Statement statement = file.createStatement()) {
      statement.executeUpdate(script);
    }
  }

  private static void assertWhole(Catalog.Site site) {
    FullName table = new FullName("shop", new TableName("public", "t"));
    Cursor cursor = new Cursor(new Moment("7:1:0/A0", 100), "a shape");
    try (Catalog catalog = site.open(notice -> {})) {
      assertThat(catalog.locations().get("shop"))
          .isEqualTo(new Location("shop", "postgresql", "${env:SHOP}"));
      assertThat(catalog.streams().all())
          .containsExactly(
              new StreamEntry(
                  "s1",
                  new FullName("shop", new TableName("public", "moves")),
                  new StreamEntry.Definition(
                      table.inLocation(),
                      List.of(),
                      true,
                      Mode.STANDARD,
                      OnTruncate.EMIT,
                      "a comment",
                      50),
                  "shared_slot",
                  cursor,
                  "initial_1",
                  new StreamEntry.Consumed(159, 90),
                  null),
              new StreamEntry(
                  "s2",
                  new FullName("shop", new TableName("public", "own")),
                  new StreamEntry.Definition(
                      table.inLocation(),
                      List.of(Columns.of("price", Kind.DECIMAL, 10, 2)),
                      false,
                      Mode.CHANGELOG,
                      OnTruncate.FAIL,
                      null,
                      60),
                  "own_slot",
                  cursor,
                  null,
                  null,
                  "c1"));
      assertThat(catalog.streams().intents())
          .containsExactly(
              new Intent(
                  "s1",
                  "m1",
                  "duckdb:/data/a.duckdb",
                  "an identity",
                  "a-machine",
                  new Cursor(new Moment("7:1:0/B0", 200), "a shape"),
                  170));
      assertThat(catalog.jobTables().all())
          .containsExactly(
              new JobTableEntry(
                  "c1",
                  new FullName("local", new TableName("main", "mirror")),
                  "s2",
                  true,
                  3,
                  2,
                  "0a1b",
                  "an error"));
      assertThat(catalog.retentions().in("shop"))
          .containsExactly(new Retentions.Retention(table, 7, "shared_slot", cursor));
      assertThat(catalog.retentions().momentBy("shop", 150)).isEqualTo(cursor.moment());
      assertThat(catalog.holdings().in("shop"))
          .containsExactly(
              new Holdings.Holding("shop", "initial_1", Holdings.What.INITIAL_ROWS, "7:5", ""),
              new Holdings.Holding("shop", "shared_slot", Holdings.What.SLOT, "7:5", "7:1:0/A0"));
      // Slots and progress are found again by these names.
      assertThat(catalog.jobTables().all().get(0).replication()).isEqualTo("cdc-mirror-c1");
      assertThat(new Slots(new Connections(catalog)).shared("shop"))
          .isEqualTo("tablestream_streams_shop_9723731197d0a24d");
    }
  }
}
