package io.tablestream.e2e.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tablestream.servers.internal.Ports;
import io.tablestream.sql.internal.catalog.Catalog;
import io.tablestream.testkit.MySqlDatabase;
import io.tablestream.testkit.MySqlServer;
import io.tablestream.testkit.PostgresServer;
import io.tablestream.testkit.SqlSession;
import io.tablestream.testkit.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Streams and a CDC table on a MySQL location. */
class StreamsTest {
  private static SqlSession sql;
  private static MySqlDatabase shop;

  @BeforeAll
  static void open() {
    sql = new SqlSession();
    shop = MySqlServer.shared().newDatabase();
    sql.run(
        "CREATE LOCATION shop WITH (SOURCE = MYSQL, URL = '%s'); USE LOCATION shop"
            .formatted(shop.address()));
  }

  @AfterAll
  static void close() {
    sql.close();
    shop.close();
  }

  private static List<String> read(String stream) {
    return sql.lines("SELECT __change_type, id, v FROM " + stream);
  }

  @Test
  void aStreamThatIsFarBehindIsWarnedOfThePurgeAndNotOfTheDisk() {
    sql.run(
        """
        CREATE TABLE blobs (id INT PRIMARY KEY, b BYTEA); CREATE STREAM behind TABLE = 'blobs';
        INSERT INTO blobs VALUES (1, x'00ff'); UPDATE blobs SET b = x'5c27' WHERE b = x'00ff';
        SET 'tablestream.wal-warning' = '1b'; DESC STREAM behind; RESET; DROP STREAM behind
        """);

    assertThat(sql.notices())
        .anyMatch(notice -> notice.matches(".*behind is .* a log that its source purges.*"));
    assertThat(shop.value("SELECT hex(b) FROM blobs")).isEqualTo("5C27");
  }

  @Test
  void eachModeGivesItsRowsAndAConsumedStreamMovesOn() {
    shop.execute("CREATE TABLE t (id int PRIMARY KEY, v text)", "INSERT INTO t VALUES (1, 'a')");
    sql.run(
        """
        ALTER TABLE t SET PROPERTIES ('change_tracking' = 'true');
        CREATE TABLE STREAM net ON TABLE t;
        CREATE TABLE STREAM added ON TABLE t WITH PROPERTIES ('TABLE_STREAM_MODE' = 'APPEND_ONLY');
        CREATE STREAM each_one TABLE = 't';
        CREATE TABLE STREAM filled ON TABLE t WITH PROPERTIES ('SHOW_INITIAL_ROWS' = 'TRUE');
        CREATE TABLE local.main.seen (id int, v text)
        """);
    shop.execute(
        "INSERT INTO t VALUES (2, 'b')", "UPDATE t SET v = 'c'", "DELETE FROM t WHERE id = 2");

    assertThat(read("net")).containsExactly("UPDATE_BEFORE|1|a", "UPDATE_AFTER|1|c");
    assertThat(read("added")).containsExactly("INSERT|2|b");
    assertThat(read("each_one")).hasSize(6).endsWith("UPDATE_AFTER|2|c", "DELETE|2|c");
    assertThat(sql.run("INSERT INTO local.main.seen SELECT id, v FROM filled").consumed())
        .isEqualTo(1);
    assertThat(read("filled")).containsExactly("UPDATE_BEFORE|1|a", "UPDATE_AFTER|1|c");
    assertThat(shop.rows("SHOW TABLES LIKE '%initial%'")).isEmpty();

    sql.run("INSERT INTO local.main.seen SELECT id, v FROM added");
    shop.execute("INSERT INTO t VALUES (3, 'd')");
    assertThat(read("added")).containsExactly("INSERT|3|d");

    // An idle stream keeps the listing's read going after the others have shown a change.
    shop.execute("CREATE TABLE quiet (id int)");
    sql.run("CREATE TABLE STREAM idle ON TABLE quiet");
    shop.execute("ALTER TABLE t DROP COLUMN v", "ALTER TABLE t ADD COLUMN v text");
    assertThatThrownBy(() -> read("net")).hasMessageContaining("is stale");
    assertThat(sql.lines("SELECT stale FROM information_schema.streams WHERE name = 'net'"))
        .containsExactly("t");
  }

  @Test
  void aStreamGivesOlderRowsWithThePresentColumnsOrSaysHowToGoOn() {
    shop.execute(
        "CREATE TABLE w (id int PRIMARY KEY, a text, b int); INSERT INTO w VALUES (1, 'a', 1)");
    sql.run(
        """
        CREATE STREAM of_w TABLE = 'w';
        CREATE TABLE STREAM all_w ON TABLE w WITH PROPERTIES ('SHOW_INITIAL_ROWS' = 'TRUE');
        CREATE TABLE local.main.got (id int, n int)
        """);
    shop.execute(
        "INSERT INTO w VALUES (2, NULL, 2); UPDATE w SET a = 'b' WHERE id = 2",
        "ALTER TABLE w CHANGE a v text NOT NULL, DROP b, ADD n int DEFAULT 7 FIRST",
        "INSERT INTO w VALUES (8, 3, 'c')");

    assertThat(sql.lines("SELECT n, id, v FROM all_w")).containsExactly("7|1|a");
    assertThat(sql.lines("SELECT n, id, v FROM of_w"))
        .containsExactly("7|2|null", "7|2|null", "7|2|b", "8|3|c");
    sql.run("INSERT INTO local.main.got SELECT id, n FROM of_w");
    shop.execute("INSERT INTO w VALUES (9, 4, 'd'); ALTER TABLE w RENAME COLUMN n TO m");
    assertThat(sql.lines("SELECT m, id FROM of_w")).containsExactly("9|4");

    shop.execute("ALTER TABLE w ADD seen datetime DEFAULT now()");
    assertThatThrownBy(() -> read("of_w"))
        .hasMessageContainingAll("is stale", "new column `seen`", "CREATE OR REPLACE");
  }

  @Test
  void everyTypeOfAStreamMakesAColumnInPostgresThatHoldsItsValues() {
    shop.execute(Types.create("typed", "PRIMARY KEY"));
    try (TestDatabase pg = PostgresServer.target().newDatabase()) {
      sql.run(
          "CREATE LOCATION pg WITH (SOURCE = POSTGRES, URL = '%s'); CREATE TABLE STREAM all_types ON TABLE typed"
              .formatted(pg.address()));
      shop.execute(Types.insert("typed", 0));

      sql.run("CREATE TABLE pg.public.typed AS SELECT * FROM all_types");

      Types.assertHeld(pg.address(), "typed", 1);
    }
  }

  @Test
  @Tag("soak")
  void aStreamStartsInThePast() {
    // A new server's log counts only from the next whole second.
    shop.execute("CREATE TABLE kept (id int PRIMARY KEY, v text)", "DO SLEEP(1)");

    shop.execute("INSERT INTO kept VALUES (1, 'a')");
    Instant between = Instant.now();
    shop.execute("UPDATE kept SET v = 'b'");

    sql.run("CREATE TABLE STREAM past ON TABLE kept TIMESTAMP AS OF '" + between + "'");

    assertThat(read("past")).containsExactly("UPDATE_BEFORE|1|a", "UPDATE_AFTER|1|b");
    assertThat(
            sql.lines("SELECT has_data, stale FROM information_schema.streams WHERE name = 'past'"))
        .containsExactly("t|f");

    String create = "CREATE TABLE STREAM refused ON TABLE kept TIMESTAMP AS OF '%s'";
    assertThatThrownBy(() -> sql.run(create.formatted("2001-01-01")))
        .hasMessageContaining("The earliest time is")
        .hasMessageNotContaining("--start");
    Instant beforeChange = Instant.now();
    shop.execute("ALTER TABLE kept ADD COLUMN w int");
    assertThatThrownBy(() -> sql.run(create.formatted(beforeChange)))
        .hasMessageContainingAll("kept was altered", "Name a time after that");
  }

  @Test
  void aStreamIsDroppedThoughItsServerIsAwayAndOnlyInitialRowsWaitForIt(@TempDir Path directory)
      throws IOException {
    shop.execute("CREATE TABLE far (id int PRIMARY KEY)");
    Path address = Files.writeString(directory.resolve("address"), shop.address());
    Catalog.Site catalog = new Catalog.Site(directory, null);
    try (SqlSession before = new SqlSession(catalog)) {
      before.run(
          """
          CREATE LOCATION far WITH (SOURCE = MYSQL, URL = '${file:%s}'); USE LOCATION far;
          CREATE STREAM plain TABLE = 'far';
          CREATE TABLE STREAM filled ON TABLE far WITH PROPERTIES ('SHOW_INITIAL_ROWS' = 'TRUE')
          """
              .formatted(address));
    }

    Files.writeString(address, "mysql://root@127.0.0.1:" + Ports.free() + "/" + shop.name());
    try (SqlSession away = new SqlSession(catalog)) {
      away.run("DROP STREAM far.%s.plain".formatted(shop.name()));
      assertThatThrownBy(() -> away.run("DROP STREAM far.%s.filled".formatted(shop.name())))
          .hasMessageContainingAll("is dropped, but initial rows are left", "maintain")
          .hasMessageNotContaining("slot");
    }

    Files.writeString(address, shop.address());
    try (SqlSession back = new SqlSession(catalog)) {
      back.run("DROP LOCATION far");
    }
    assertThat(shop.rows("SHOW TABLES LIKE '%initial%'")).isEmpty();
  }

  @Test
  void aCdcTableFollowsItsStream() {
    shop.execute("CREATE TABLE u (id int PRIMARY KEY, v text)", "INSERT INTO u VALUES (1, 'a')");
    sql.run(
        "CREATE TABLE STREAM of_u ON TABLE u; CREATE CDC TABLE local.main.mirror FROM STREAM of_u");
    shop.execute("INSERT INTO u VALUES (2, 'b')", "UPDATE u SET v = 'c' WHERE id = 1");

    assertThat(
            sql.lines("ALTER CDC TABLE local.main.mirror REFRESH; SELECT * FROM local.main.mirror"))
        .containsExactlyInAnyOrder("1|c", "2|b");
    shop.execute("ALTER TABLE u ADD n int DEFAULT 7; INSERT INTO u VALUES (3, 'd', 8)");
    assertThat(
            sql.lines("ALTER CDC TABLE local.main.mirror REFRESH; SELECT * FROM local.main.mirror"))
        .containsExactlyInAnyOrder("1|c|7", "2|b|7", "3|d|8");
    shop.execute("DELETE FROM u WHERE id = 2");
    sql.run("DROP CDC TABLE local.main.mirror");
    assertThat(read("of_u")).containsExactly("DELETE|2|b");
  }
}
