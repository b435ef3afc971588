package io.tablestream.e2e.sql;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tablestream.testkit.Scratch;
import io.tablestream.testkit.SqlSession;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;
import org.apache.flink.util.FileUtils;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The class's session is like a script's: it runs no job between statements. */
class DynamicTableTest extends WithOrders {
  private static final String CREATE =
      "CREATE DYNAMIC TABLE totals REFRESH INTERVAL 5 MINUTE AS " + TOTALS;
  private static final String REFRESH = "ALTER DYNAMIC TABLE totals REFRESH";

  private void assertEqualToTheQuery() {
    assertThat(sorted("SELECT * FROM totals")).isEqualTo(sorted(TOTALS));
  }

  private static List<String> listed(String statement, String... columns) {
    SqlSession.Result result = sql.run(statement);
    return result.rows().stream()
        .map(
            row ->
                Stream.of(columns)
                    .map(name -> String.valueOf(row.get(result.columns().indexOf(name))))
                    .collect(joining("|")))
        .toList();
  }

  @Test
  void aTableThatWouldFollowItsOwnChangesIsRefused() {
    sql.run(
        """
        CREATE LOCATION twin WITH (SOURCE = POSTGRES, URL = '%s');
        CREATE STREAM of_orders TABLE = 'orders'; CREATE CDC TABLE copied FROM STREAM of_orders; %s
        CREATE DYNAMIC TABLE derived AS SELECT * FROM copied; %s
        CREATE TABLE STREAM of_derived ON TABLE derived
        """
            .formatted(shop.address(), track("copied"), track("derived")));
    String reload = " WITH PROPERTIES ('reload' = 'true')";

    refused("CREATE DYNAMIC TABLE orders" + reload + " AS SELECT * FROM derived")
        .hasMessageContaining(
            "%1$s.orders reads %1$s.derived reads %1$s.copied reads %1$s.orders."
                .formatted(shop.name() + ".public"));
    refused("CREATE CDC TABLE twin.public.orders FROM STREAM of_derived" + reload)
        .hasMessageContaining("twin.public.orders would follow its own changes");
    assertThat(listed("SELECT * FROM information_schema.cdc_ingests", "table_name"))
        .containsExactly("copied", "derived");

    sql.run("DROP CDC TABLE copied; DROP TABLE copied");
    assertThat(sql.notices()).anyMatch(notice -> notice.contains("derived stands still now"));
    sql.run("DROP DYNAMIC TABLE derived");
  }

  @Test
  void itReadsATableThatHasAGeneratedColumn() {
    shop.execute("ALTER TABLE orders ADD twice numeric GENERATED ALWAYS AS (price * 2) STORED");
    sql.run(CREATE);
    shop.execute("UPDATE orders SET price = 7 WHERE id = 2");
    sql.run(REFRESH + "; DROP DYNAMIC TABLE totals");

    assertEqualToTheQuery();
  }

  @Test
  void itIsFilledByItsCreationGoesOnFromItsCheckpointAndLeavesOnlyItsRows() {
    assertThat(sql.run(CREATE).text()).contains("--follow");
    assertThat(sorted("SELECT * FROM totals")).containsExactly("Oslo|2|11.50", "Rome|1|20.00");
    String loaded = loadedFence();

    shop.execute(
        "UPDATE customers SET city = 'Lima' WHERE id = 2; DELETE FROM orders WHERE id = 1");
    String changed = shop.value("SELECT pg_current_wal_lsn()");
    sql.run(REFRESH);
    assertThat(sorted("SELECT * FROM totals")).containsExactly("Lima|1|20.00", "Oslo|1|1.50");
    assertThat(loadedFence()).isEqualTo(loaded);
    assertThat(
            inShop(
                "SELECT confirmed_flush_lsn >= '%s' FROM pg_replication_slots WHERE database = current_database()"
                    .formatted(changed)))
        .containsExactly("t");

    assertThat(listed("SHOW DYNAMIC TABLES", "table_name", "state", "refresh_seconds", "freshness"))
        .containsExactly("totals|STOPPED|300.0|null");
    assertThat(sql.lines("SHOW CDC TABLES")).isEmpty();
    assertThat(listed("DESC DYNAMIC TABLE totals", "name", "key"))
        .contains("city|t", "n|f", "query|null", "refresh_interval|null");
    sql.run(
        "ALTER DYNAMIC TABLE totals SET PROPERTIES ('warn_after' = '1ms', 'error_after' = '1 day')");
    assertThat(listed("SHOW MATERIALIZED VIEWS", "freshness")).containsExactly("WARN");
    sql.run("ALTER DYNAMIC TABLE totals SET PROPERTIES ('warn_after' = '')");
    assertThat(listed("SHOW MATERIALIZED VIEWS", "freshness")).containsExactly("OK");

    refused(CREATE).hasMessageContaining("exists already");
    refused("DELETE FROM totals").hasMessageContaining("is a dynamic table");
    refused("DROP CDC TABLE totals").hasMessageContaining("Write DYNAMIC TABLE");
    refused("DROP LOCATION " + shop.name()).hasMessageContaining("dynamic tables");
    refused("ALTER TABLE orders SET PROPERTIES ('change_tracking' = 'false')")
        .hasMessageContaining("totals");

    assertThat(checkpoints()).isNotEmptyDirectory();
    sql.run("DROP DYNAMIC TABLE totals; DROP MATERIALIZED VIEW IF EXISTS totals");
    assertEqualToTheQuery();
    assertThat(slots()).isEmpty();
    assertThat(
            inShop(
                "SELECT pubname FROM pg_publication UNION ALL SELECT replication FROM _tablestream.progress"
                    + " UNION ALL SELECT replication FROM _tablestream.freshness"))
        .isEmpty();
    assertThat(checkpoints()).isEmptyDirectory();
    refused(CREATE).hasMessageContainingAll("already holds rows", "'reload' = 'true'");
  }

  @Test
  void aQueryThatCannotBeKeptUpIsRefused() {
    shop.execute("CREATE TABLE plain (id int PRIMARY KEY)");
    String create = "CREATE DYNAMIC TABLE t ";
    refused(create + "AS SELECT * FROM plain").hasMessageContaining("'change_tracking' = 'true'");
    refused(create + "AS SELECT 1").hasMessageContaining("reads no table");
    refused(create + "AS SELECT id, now() AS seen FROM orders").hasMessageContaining("uses now");
    refused(
            create
                + "AS SELECT /*+ STATE_TTL('orders' = '1s') */ customer, COUNT(*) AS n FROM orders GROUP BY customer")
        .hasMessageContaining("has a STATE_TTL hint");
    refused(create + "AS SELECT * FROM information_schema.streams")
        .hasMessageContaining("cannot follow");
    refused(create + "REFRESH INTERVAL 2 DAY AS SELECT id FROM orders")
        .hasMessageContaining("to 1d");
    refused(create + "WITH PROPERTIES ('warn_after' = '5') AS SELECT id FROM orders")
        .hasMessageContaining("a unit");
    refused(create + "WITH PROPERTIES ('unique_key' = 'x') AS SELECT id FROM orders")
        .hasMessageContaining("some of id");
    refused(create + "AS SELECT ARRAY[id] AS ids FROM orders").hasMessageContaining("JSON_STRING");
    assertThat(sql.lines("SHOW DYNAMIC TABLES")).isEmpty();
  }

  @Test
  void aCheckpointThatIsOlderThanProgressIsNotTrusted() throws IOException {
    sql.run(CREATE);
    Path old = Scratch.create("checkpoints");
    copy(checkpoints(), old.resolve("copy"));
    shop.execute("INSERT INTO orders VALUES (4, 2, 5)");
    sql.run(REFRESH);
    Scratch.delete(checkpoints());
    copy(old.resolve("copy"), checkpoints());
    Scratch.delete(old);

    shop.execute("INSERT INTO orders VALUES (5, 2, 7)");
    sql.run(REFRESH);
    assertEqualToTheQuery();
    assertThat(sql.notices()).anyMatch(notice -> notice.contains("totals is computed anew"));
  }

  @Test
  @Tag("soak")
  void aTotalOverNoRowsIsOneRowAsInSql() {
    String total =
        "SELECT COUNT(*) + 1 AS n, SUM(price) AS total, 'all' AS label FROM orders WHERE price > 100";
    sql.run("CREATE DYNAMIC TABLE total AS " + total);
    assertThat(inShop("TABLE total")).containsExactly("1|null|all");
    for (String change :
        List.of("SELECT 1", "UPDATE orders SET price = 200", "SELECT 1", "DELETE FROM orders")) {
      shop.execute(change);
      sql.run("ALTER DYNAMIC TABLE total REFRESH");
      assertThat(inShop("TABLE total")).isEqualTo(inShop(total));
    }
    assertThat(sql.notices()).isEmpty();
    sql.run("CREATE DYNAMIC TABLE many AS SELECT COUNT(*) AS n FROM orders HAVING COUNT(*) > 5");
    assertThat(inShop("TABLE many")).isEmpty();
    assertThat(sql.notices()).singleElement().asString().contains("not a count of 0");
  }

  @Test
  @Tag("soak")
  void itKeepsAFunctionFromAJar(@TempDir Path directory) throws IOException {
    Path source =
        Files.writeString(
            directory.resolve("Twice.java"),
            "public class Twice extends org.apache.flink.table.functions.ScalarFunction { public Integer eval(Integer n) { return 2 * n; } }");
    String jar = directory.resolve("twice.jar").toString();
    ToolProvider.findFirst("javac")
        .orElseThrow()
        .run(System.out, System.err, "-proc:none", source.toString());
    ToolProvider.findFirst("jar")
        .orElseThrow()
        .run(System.out, System.err, "cf", jar, "-C", directory.toString(), "Twice.class");
    try (SqlSession other = new SqlSession(sql.site())) {
      other.use(shop);
      other.run(
          "CREATE TEMPORARY FUNCTION twice AS 'Twice' USING JAR '%s'; CREATE DYNAMIC TABLE doubled AS SELECT twice(id) AS n FROM orders"
              .formatted(jar));
    }
    shop.execute("DELETE FROM orders WHERE id = 1");
    sql.run("ALTER DYNAMIC TABLE doubled REFRESH");
    assertThat(sorted("TABLE doubled")).containsExactly("4", "6");
    assertThat(sql.notices()).isEmpty();
  }

  private static void copy(Path from, Path to) throws IOException {
    FileUtils.copy(
        new org.apache.flink.core.fs.Path(from.toUri()),
        new org.apache.flink.core.fs.Path(to.toUri()),
        false);
  }

  @Test
  @Tag("soak")
  void itIsComputedAnewAfterATruncateANewColumnOrDamageToItsCheckpoint() throws IOException {
    sql.run(CREATE);
    for (String change :
        List.of(
            "TRUNCATE orders; INSERT INTO orders VALUES (7, 1, 7)",
            "ALTER TABLE orders ADD note text; INSERT INTO orders VALUES (8, 2, 8)",
            "DROP TABLE totals")) {
      shop.execute(change);
      sql.run(REFRESH);
      assertEqualToTheQuery();
    }
    try (Stream<Path> files = Files.walk(checkpoints())) {
      for (Path file : files.filter(each -> each.endsWith("_metadata")).toList()) {
        Files.writeString(file, "damaged");
      }
    }
    shop.execute("UPDATE orders SET price = price + 1");
    sql.notices().clear();
    sql.run(REFRESH);
    assertEqualToTheQuery();
    assertThat(sql.notices()).anyMatch(notice -> notice.contains("totals is computed anew"));
  }

  @Test
  @Tag("soak")
  void aCheckpointThatLacksItsFilesIsNotTriedForEver() throws IOException {
    shop.execute("INSERT INTO orders SELECT n, 1, n FROM generate_series(10, 20000) n");
    sql.run(CREATE);
    try (Stream<Path> files = Files.walk(checkpoints())) {
      List<Path> state = files.filter(each -> each.getParent().endsWith("shared")).toList();
      assertThat(state).isNotEmpty();
      for (Path file : state) {
        Files.delete(file);
      }
    }
    shop.execute("DELETE FROM orders WHERE id < 100");
    sql.run(REFRESH);
    assertEqualToTheQuery();
  }

  @Test
  @Tag("soak")
  void aLostSlotOrAFailingQueryIsReportedAndMendedByAReload() {
    shop.execute("INSERT INTO orders VALUES (0, 1, 1)");
    String create = "CREATE DYNAMIC TABLE shares AS SELECT id, 100 / id AS share FROM orders";
    refused(create).hasMessageContainingAll("by zero", "create the table again");
    assertThat(sql.lines("SHOW DYNAMIC TABLES")).isEmpty();
    assertThat(slots()).isEmpty();
    refused(
            "CREATE DYNAMIC TABLE cities WITH ('unique_key' = 'city') AS SELECT city FROM customers")
        .hasMessageContainingAll("Oslo", "unique_key", "create the table again");

    shop.execute("DELETE FROM orders WHERE id = 0");
    sql.run(create);
    shop.execute(
        "DELETE FROM orders WHERE id = 1",
        "SELECT pg_drop_replication_slot('%s')".formatted(slots().get(0)));
    try (SqlSession shell = shell()) {
      assertThatThrownBy(() -> shell.run("ALTER DYNAMIC TABLE shares REFRESH"))
          .hasMessageContainingAll("is gone from the source", "shares RELOAD");
      assertThat(sql.lines("SELECT state FROM information_schema.dynamic_tables"))
          .containsExactly("FAILED");
      shell.run("ALTER DYNAMIC TABLE shares RELOAD");
      assertThat(sorted("SELECT * FROM shares")).containsExactly("2|50", "3|33");

      shop.execute("INSERT INTO orders VALUES (0, 1, 1)");
      assertThatThrownBy(() -> shell.run("ALTER DYNAMIC TABLE shares REFRESH"))
          .hasMessageContaining("by zero");
      assertThat(
              sql.lines(
                  "SELECT table_name, stream_name, state FROM information_schema.cdc_ingests"))
          .containsExactly("shares|null|FAILED");
      assertThat(shop.value("SELECT last_error FROM _tablestream.progress")).contains("by zero");
      assertThat(sorted("SELECT * FROM shares")).containsExactly("2|50", "3|33");
    }
  }

  @Test
  @Tag("soak")
  void itKeepsItsMeaningInAnotherSessionAndHandsValuesOnExactly() {
    shop.execute(
        "CREATE TABLE odd (id uuid PRIMARY KEY, n numeric, day date, doc jsonb, code char(4), at timestamptz, tags int[])",
        "INSERT INTO odd VALUES (gen_random_uuid(), 1e-30, 'infinity', '{\"a\": 1}', 'ab', '2026-01-01 23:30Z', '{1,2}')");
    try (SqlSession other = new SqlSession(sql.site())) {
      other.use(shop);
      other.run(
          track("odd")
              + """
              SET 'table.local-time-zone' = 'Europe/Oslo';
              CREATE VIEW v AS SELECT * EXCEPT (code, "at"), CAST("at" AS DATE) AS local_day FROM odd WHERE code = 'ab';
              CREATE MATERIALIZED VIEW kept AS SELECT * FROM v
              """);
    }
    shop.execute("UPDATE odd SET n = 'NaN', \"at\" = \"at\" + interval '1 day'");
    sql.run("ALTER MATERIALIZED VIEW kept REFRESH");
    assertThat(inShop("SELECT pg_typeof(id), n, day, doc, tags, local_day FROM kept"))
        .containsExactly("uuid|NaN|infinity|{\"a\": 1}|{1,2}|2026-01-03");
  }

  @Test
  @Tag("soak")
  void aResultThatBrokeItsKeyGoesOnOnceItsSourceIsCorrected() {
    sql.run(
        "CREATE DYNAMIC TABLE bought WITH ('unique_key' = 'customer') AS SELECT customer, price FROM orders");
    shop.execute("INSERT INTO orders VALUES (4, 1, 5)");
    refused("ALTER DYNAMIC TABLE bought REFRESH")
        .hasMessageContainingAll("unique_key", "bought RELOAD");
    assertThat(sorted("TABLE bought")).containsExactly("1|10.00", "2|20.00", "3|1.50");

    shop.execute("DELETE FROM orders WHERE id = 1");
    sql.run("ALTER DYNAMIC TABLE bought RELOAD");

    assertThat(sorted("TABLE bought")).containsExactly("1|5.00", "2|20.00", "3|1.50");
  }

  @Test
  @Tag("soak")
  @Timeout(120)
  void itFeedsAnotherAndIsRefreshedThoughItsProgressIsLostAfterAReload() {
    sql.run(
        CREATE
            + ";"
            + track("totals")
            + "CREATE DYNAMIC TABLE most AS SELECT MAX(total) AS total FROM totals");
    sql.run("ALTER DYNAMIC TABLE totals RELOAD");
    shop.execute(
        "DELETE FROM _tablestream.progress WHERE replication LIKE '%totals%'",
        "DELETE FROM _tablestream.tables WHERE replication LIKE '%totals%'",
        "INSERT INTO orders VALUES (4, 1, 50)");

    sql.run(REFRESH + "; ALTER DYNAMIC TABLE most REFRESH");

    assertEqualToTheQuery();
    assertThat(inShop("TABLE most")).containsExactly("61.50");
  }

  @Test
  @Tag("soak")
  void aQueryThatFlinkWouldNotReadOrCannotSortLeavesNothing() {
    refused("CREATE DYNAMIC TABLE t AS SELECT id FROM orders WHERE 1 = 0")
        .hasMessageContaining("WHERE FALSE");
    refused("CREATE DYNAMIC TABLE t AS SELECT id FROM orders ORDER BY id")
        .hasMessageContaining("Sort");

    assertThat(sql.lines("SHOW DYNAMIC TABLES")).isEmpty();
    assertThat(slots()).isEmpty();
  }
}
