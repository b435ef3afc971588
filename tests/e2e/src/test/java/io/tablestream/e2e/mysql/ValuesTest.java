package io.tablestream.e2e.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tablestream.internal.model.RowChange;
import io.tablestream.testkit.MySqlDatabase;
import io.tablestream.testkit.MySqlServer;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The load and the log spell each value alike, and as it is. */
class ValuesTest {
  private final MySqlDatabase db = MySqlServer.shared().newDatabase();

  @AfterEach
  void close() {
    db.close();
  }

  @Test
  void everyTypeHasItsTextInTheLoadAndInTheLog() {
    db.execute(Types.create("t", "PRIMARY KEY"));
    String meddling = "?useServerPrepStmts=true&maxRows=1&characterSetResults=ISO-8859-1";
    try (Probe probe = new Probe(db.address() + meddling, "t")) {
      db.execute(Types.insert("t", 0));
      for (List<RowChange> rows : List.of(probe.read(), probe.load())) {
        assertThat(rows).hasSize(Types.ROWS);
        for (int row = 0; row < Types.ROWS; row++) {
          for (int column = 0; column < Types.count(); column++) {
            assertThat(rows.get(row).getText("c" + column))
                .as("%s, loaded: %s", Types.type(column), rows.get(row).isLoad())
                .isEqualTo(Types.text(column, row));
          }
        }
        assertThat(Probe.values(rows.get(0))).endsWith("|-256|3|0");
      }
    }
  }

  @Test
  void whatOnlyMySqlCanHoldKeepsItsDigits() {
    assertThat(both("date", "'2020-00-15'", "'2020-02-30'"))
        .containsExactly("2020-00-15", "2020-02-30");
    assertThat(both("time(1)", "'-838:59:59'", "'-00:00:00.1'", "'100:00:01.5'"))
        .containsExactly("-838:59:59", "-00:00:00.1", "100:00:01.5");
    assertThat(both("time(6)", "'-01:02:03.000004'")).containsExactly("-01:02:03.000004");
    assertThat(both("enum('a')", "'no such label'")).containsExactly("");
  }

  @Test
  void jsonInTheLogIsSpelledAsASelectSpellsIt() {
    List<String> documents =
        new ArrayList<>(
            List.of(
                "json_array(0e0, -0e0, 1e14, 1e15, 1e-15, 1e-16, 2e23, 5e-324, 1234567890123456.7e0)",
                "json_array(-1, 65535, -70000, 4294967295, 18446744073709551615, true, false, null)",
                "json_object('a\"', concat('\\\\/', char(0, 8, 9, 10, 12, 13, 31, 127 USING utf8mb4)))",
                "json_object('big', repeat('é', 70000), 'n', -70000, 'in', json_array(1, 4e9))",
                "json_array(1.50, -0.001, date '2020-01-02', time '-10:00:01.5', now(3))",
                "json_array(x'00ff', CAST(repeat('b', 100) AS BINARY), b'101')",
                "'\"text\"'"));
    Random random = new Random(1);
    for (int i = 0; i < 300; i++) {
      documents.add(
          "'[%s, %s, %s]'"
              .formatted(
                  Double.longBitsToDouble(random.nextLong(Double.doubleToLongBits(1e308))),
                  random.nextGaussian() * Math.pow(10, random.nextInt(-20, 20)),
                  Math.scalb(1.0, random.nextInt(-1074, 1023))));
    }
    assertThat(both("json", documents.toArray(String[]::new))).hasSameSizeAs(documents);
  }

  @Test
  void aCharacterThatUnicodeLacksIsAStopThatNamesItsRow() {
    db.execute("CREATE TABLE t (v varchar(5) CHARACTER SET cp1251, id int PRIMARY KEY)");
    try (Probe probe = new Probe(db.address(), "t")) {
      db.execute("INSERT INTO t VALUES (_cp1251 x'98', 7)");
      assertThat(probe.doubt().reason()).contains("column v", "id = 7");
      assertThatThrownBy(probe::load).hasMessageContainingAll("column v", "id = 7");
    }
  }

  /** Returns the values' texts, which must be the same in the log and in a load. */
  private List<String> both(String type, String... literals) {
    db.execute(
        "DROP TABLE IF EXISTS t",
        "CREATE TABLE t (id int AUTO_INCREMENT PRIMARY KEY, v " + type + ")");
    try (Probe probe = new Probe(db.address(), "t")) {
      db.execute(
          "SET sql_mode = 'ALLOW_INVALID_DATES'",
          "INSERT INTO t (v) VALUES (" + String.join("), (", literals) + ")");
      List<String> logged = probe.read().stream().map(row -> row.getText("v")).toList();
      List<String> loaded = probe.load().stream().map(row -> row.getText("v")).toList();
      assertThat(logged).containsExactlyElementsOf(loaded);
      return logged;
    }
  }
}
