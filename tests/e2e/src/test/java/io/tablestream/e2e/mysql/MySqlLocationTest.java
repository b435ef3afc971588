package io.tablestream.e2e.mysql;

import static io.tablestream.e2e.mysql.IntoMySqlTest.lines;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.tablestream.internal.edit.Outcome;
import io.tablestream.internal.support.FailurePoint;
import io.tablestream.testkit.FailurePoints;
import io.tablestream.testkit.MySqlDatabase;
import io.tablestream.testkit.MySqlServer;
import io.tablestream.testkit.PostgresServer;
import io.tablestream.testkit.SqlSession;
import io.tablestream.testkit.TestDatabase;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Streams of another location, consumed into MySQL in SQL. */
@Timeout(180)
class MySqlLocationTest {
  @RegisterExtension final FailurePoints points = new FailurePoints();

  private final MySqlDatabase target = MySqlServer.shared().newDatabase();

  @AfterEach
  void dropDatabase() {
    target.close();
  }

  @Test
  void aStreamIsConsumedOnceWhereverItsStatementFailsAndACdcTableFollowsIt() {
    try (TestDatabase shop = PostgresServer.source().newDatabase();
        SqlSession sql = new SqlSession()) {
      shop.execute(
          "CREATE TABLE parcels (id int PRIMARY KEY, state text); ALTER TABLE parcels REPLICA IDENTITY FULL");
      sql.use(shop);
      sql.run("CREATE TABLE STREAM moves ON TABLE parcels");
      sql.run(
          "CREATE LOCATION my WITH (SOURCE = MYSQL, URL = '%s'); USE LOCATION my"
              .formatted(target.address()));
      shop.execute("INSERT INTO parcels VALUES (0, 'a')");
      String create = "CREATE TABLE log AS SELECT id, state FROM moves";
      points.failOnceAt(FailurePoint.EDITS_MADE);
      assertThatThrownBy(() -> sql.run(create)).hasMessageContaining("A test has failed");
      assertThat(sql.run(create).consumed()).isEqualTo(1);

      List<FailurePoint> steps = List.of(FailurePoint.EDITS_MADE, FailurePoint.EDITS_COMMITTED);
      for (FailurePoint step : steps) {
        shop.execute("INSERT INTO parcels SELECT count(*), 'b' FROM parcels");
        CompletableFuture<Void> failed = points.failOnceAt(step);
        catchThrowable(() -> sql.run("INSERT INTO log SELECT id, state FROM moves"));
        assertThat(failed).isDone();
      }
      shop.execute(
          "UPDATE parcels SET state = 'c' WHERE id = 0; DELETE FROM parcels WHERE id = 1; INSERT INTO parcels VALUES (3, 'd')");
      SqlSession.Result merged =
          sql.run(
              """
          MERGE INTO log USING moves m ON log.id = m.id
          WHEN MATCHED AND __change_type = 'DELETE' THEN DELETE
          WHEN MATCHED AND __change_type = 'UPDATE_AFTER' THEN UPDATE SET state = m.state
          WHEN NOT MATCHED THEN INSERT (id, state) VALUES (m.id, m.state)""");
      assertThat(merged.outcomes()).containsExactly(new Outcome(1, 1, 1, 1));
      assertThat(lines(target, "SELECT * FROM log")).containsExactly("0|c", "2|b", "3|d");

      sql.run("CREATE CDC TABLE mirror FROM STREAM moves");
      shop.execute("UPDATE parcels SET id = 4 WHERE id = 3");
      sql.run("ALTER CDC TABLE mirror REFRESH");
      assertThat(
              sql.lines(
                  "SELECT m.id, l.id FROM mirror m JOIN log l ON m.state = l.state ORDER BY 1"))
          .containsExactly("0|0", "2|2", "4|3");
      sql.run("DROP CDC TABLE mirror; DROP TABLE mirror; DROP STREAM moves");
      assertThat(lines(target, "SHOW TABLES"))
          .filteredOn(table -> !table.matches("_tablestream_[^r].*"))
          .containsExactly("log");
    }
  }
}
