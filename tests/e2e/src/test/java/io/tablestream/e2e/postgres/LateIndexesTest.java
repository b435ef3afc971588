package io.tablestream.e2e.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A large load into an empty table builds its plain indexes last, and leaves each as it was. */
class LateIndexesTest extends TwoDatabases {
  private static final String TABLE =
      "CREATE TABLE \"T t\" (id int CONSTRAINT \"the Key\" PRIMARY KEY WITH (fillfactor = 70), a int, b text)";
  private static final String OF_TABLE = "= '\"T t\"'::regclass";
  private static final String SUM = "SELECT count(*), sum(id), sum(a), max(b) FROM \"T t\"";

  @BeforeEach
  void createTables() {
    source.execute(
        TABLE, "INSERT INTO \"T t\" SELECT n, -n, n % 7 FROM generate_series(1, 100000) n");
    target.execute(TABLE);
  }

  private List<String> definitions() {
    return target.lines(
        """
        SELECT pg_get_indexdef(indexrelid), indisclustered, indisreplident,
          obj_description(indexrelid, 'pg_class'), conname, pg_get_constraintdef(k.oid)
        FROM pg_index LEFT JOIN pg_constraint k ON conindid = indexrelid
        WHERE indrelid %s ORDER BY 1
        """
            .formatted(OF_TABLE));
  }

  /** Loads the table, and returns the names of the indexes that were built anew. */
  private List<String> load() {
    List<String> before = definitions();
    String newest = target.value("SELECT max(indexrelid)::text FROM pg_index");

    catchUp("\"T t\"");

    assertThat(target.lines(SUM)).isEqualTo(source.lines(SUM));
    assertThat(definitions()).isEqualTo(before);
    return target.lines(
        "SELECT indexrelid::regclass::text FROM pg_index WHERE indrelid %s AND indexrelid > %s"
            .formatted(OF_TABLE, newest));
  }

  @Test
  void onlyThoseThatTheirDefinitionsBringBackAreRebuilt() {
    target.execute(
        """
        ALTER TABLE "T t" ADD CONSTRAINT one UNIQUE NULLS NOT DISTINCT (a) INCLUDE (b);
        CREATE INDEX ordered ON "T t" (b COLLATE "C" DESC);
        CREATE INDEX partial ON "T t" (b) WHERE a < -5;
        CREATE INDEX ranged ON "T t" USING brin (a);
        CREATE INDEX described ON "T t" (b); COMMENT ON INDEX described IS 'mine';
        CREATE INDEX clustered ON "T t" (a); ALTER TABLE "T t" CLUSTER ON clustered
        """);

    assertThat(load()).containsExactlyInAnyOrder("\"the Key\"", "one", "ordered");
  }

  @Test
  @Tag("soak")
  void aKeyThatAViewRestsOnStays() {
    target.execute("CREATE VIEW v AS SELECT id, b FROM \"T t\" GROUP BY id");

    assertThat(load()).isEmpty();
  }

  @Test
  @Tag("soak")
  void soDoesThatOfAPublishedTable() {
    target.execute("CREATE PUBLICATION onward FOR ALL TABLES");

    assertThat(load()).isEmpty();
  }

  @Test
  @Tag("soak")
  void aReaderIsNotWaitedFor() throws SQLException {
    try (Connection reader = target.connect();
        Statement statement = reader.createStatement()) {
      statement.execute("BEGIN; TABLE \"T t\"");

      assertThat(load()).isEmpty();
    }
  }

  @Test
  @Tag("soak")
  void rowsThatBreakAnIndexLeaveTheTableAsItWas() {
    target.execute("CREATE UNIQUE INDEX broken ON \"T t\" (b)");
    List<String> before = definitions();

    assertThatThrownBy(() -> catchUp("\"T t\"")).hasMessageContainingAll("T t", "broken");

    assertThat(definitions()).isEqualTo(before);
    assertThat(rows(target, "\"T t\"")).isEmpty();
  }
}
