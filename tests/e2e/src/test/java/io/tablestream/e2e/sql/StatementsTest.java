package io.tablestream.e2e.sql;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** Statements on ordinary tables, and what is left to Flink. */
class StatementsTest extends WithSql {
  @Test
  void namesIgnoreCaseUnlessQuotedAndMayHoldAnything() {
    shop.execute(
        "CREATE SCHEMA \"My-Schema\"; CREATE TABLE \"My-Schema\".\"Order\" (\"Id\" int PRIMARY KEY, \"a\"\"b\" text, \"select\" int)");
    sql.run(
        """
        alter table "My-Schema".`Order` set properties ('change_tracking' = 'true');
        CREATE TABLE STREAM "It's; a `stream`" ON TABLE "My-Schema"."Order";
        INSERT INTO "My-Schema"."Order" VALUES (1, 'x''); DROP TABLE t; --', 2);
        CREATE TABLE Copy (ID INT, "a""b" TEXT, "select" INT);
        INSERT INTO COPY SELECT * FROM "It's; a `stream`" WHERE iD = 1 AND "select" = 2
        """);

    assertThat(inShop("SELECT id, \"a\"\"b\" FROM copy"))
        .containsExactly("1|x'); DROP TABLE t; --");
    refused("SELECT * FROM \"COPY\"").hasMessageContaining("There is no table or stream \"COPY\"");
  }

  @Test
  void aQueryJoinsLocationsViewsAndFlinksOwnTables() {
    shop.execute(
        "CREATE TABLE a (id int, at timestamptz); INSERT INTO a VALUES (1, '2026-01-01 00:30+00'), (2, NULL)");
    sql.run(
        """
        CREATE TABLE local.main.b AS SELECT id, 'n' || CAST(id AS TEXT) AS name FROM a;
        CREATE TEMPORARY TABLE gen (n INT) WITH ('connector' = 'datagen', 'number-of-rows' = '1', 'fields.n.kind' = 'sequence', 'fields.n.start' = '1', 'fields.n.end' = '1');
        CREATE VIEW days AS SELECT id, DATE_FORMAT(at, 'yyyy-MM-dd') AS day_name FROM a;
        SET 'table.local-time-zone' = 'America/Lima'
        """);

    assertThat(
            sql.lines(
                "SELECT name, day_name FROM days JOIN local.main.b b USING (id) JOIN gen ON n = b.id"))
        .containsExactly("n1|2025-12-31");
    sql.run("RESET 'table.local-time-zone'; DROP TABLE gen; DROP TABLE local.main.b");
    assertThat(sql.lines("SELECT day_name FROM days WHERE id = 1; ")).containsExactly("2026-01-01");
    sql.run("DROP VIEW days");
    refused("SELECT * FROM days").hasMessageContaining("There is no table or stream days");
  }

  @Test
  void anErrorSaysWhereAndWhat() {
    shop.execute("CREATE TABLE a (id int)");

    refused("SELECT id,\n  nope FROM a")
        .hasMessageContainingAll("Line 2, column 3", "'nope' not found");
    refused("SELECT * FROM " + shop.name() + ".a")
        .hasMessageContaining("Write " + shop.name() + ".public.a");
    refused("ALTER TABLE a ADD COLUMN n INT").hasMessageContaining("the database's own client");
    refused("SET 'parallelism.default' = 'many'")
        .hasMessageContaining("'parallelism.default' cannot be 'many'");
    refused("USE LOCATION nowhere").hasMessageContaining("CREATE LOCATION");
    refused("CREATE LOCATION l WITH (SOURCE = POSTGRES, URL = 'duckdb:x')")
        .hasMessageContaining("Correct the URL");
    refused(
            "CREATE LOCATION l WITH (SOURCE = POSTGRES, URL = '${env:NOT_SET_ANYWHERE}'); SELECT * FROM l.public.a")
        .hasMessageContaining("NOT_SET_ANYWHERE");
    assertThat(sql.lines("DROP LOCATION l; SELECT COUNT(*) FROM a")).containsExactly("0");
  }
}
