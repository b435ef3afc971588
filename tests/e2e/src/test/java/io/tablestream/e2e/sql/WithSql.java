package io.tablestream.e2e.sql;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tablestream.TableStreamException;
import io.tablestream.sql.internal.catalog.Catalog;
import io.tablestream.testkit.PostgresServer;
import io.tablestream.testkit.SqlSession;
import io.tablestream.testkit.TestDatabase;
import java.util.List;
import java.util.StringJoiner;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;

/**
 * A session for a class of tests, whose Flink they share, and a database for each as its location.
 */
abstract class WithSql {
  static final String MERGE =
      """
      MERGE INTO parcels_copy c
      USING (SELECT * FROM moves WHERE __change_type != 'UPDATE_BEFORE') m ON c.id = m.id
      WHEN MATCHED AND m.__change_type = 'DELETE' THEN DELETE
      WHEN MATCHED THEN UPDATE SET c.state = m.state, c.kg = m.kg
      WHEN NOT MATCHED AND m.__change_type = 'INSERT' THEN INSERT (id, state, kg) VALUES (m.id, m.state, m.kg)
      """;

  static SqlSession sql;
  TestDatabase shop;

  @BeforeAll
  static void openSession() {
    sql = new SqlSession();
  }

  @AfterAll
  static void closeSession() {
    sql.close();
  }

  @BeforeEach
  void useDatabase() {
    shop = PostgresServer.source().newDatabase();
    sql.use(shop);
    sql.notices().clear();
  }

  /** The next test's bare names must not find this one's streams. */
  @AfterEach
  void dropDatabase() {
    try (Catalog catalog = sql.site().open(notice -> {})) {
      catalog.jobTables().all().forEach(catalog.jobTables()::remove);
      catalog.streams().all().forEach(catalog.streams()::remove);
      catalog.locations().all().forEach(location -> catalog.locations().remove(location.name()));
    }
    shop.close();
  }

  /** Makes the tracked table {@code parcels}, and {@code parcels_copy}. */
  void createParcels() {
    shop.execute(
        "CREATE TABLE parcels (id int PRIMARY KEY, state text, kg float8)",
        "CREATE TABLE parcels_copy (id int, state text, kg float8)");
    sql.run("ALTER TABLE parcels SET PROPERTIES ('change_tracking' = 'true')");
  }

  /** Makes the stream {@code moves} on {@code parcels}, with properties as key, value, ... */
  void createMoves(String... properties) {
    StringJoiner list = new StringJoiner(", ", " WITH PROPERTIES (", ")").setEmptyValue("");
    for (int i = 0; i < properties.length; i += 2) {
      list.add("'%s' = '%s'".formatted(properties[i], properties[i + 1]));
    }
    sql.run("CREATE OR REPLACE TABLE STREAM moves ON TABLE parcels" + list);
  }

  List<String> moves() {
    return sql.lines("SELECT __change_type, id, state FROM moves");
  }

  List<String> inShop(String query) {
    return shop.rows(query).stream()
        .map(row -> row.stream().map(String::valueOf).collect(joining("|")))
        .toList();
  }

  List<String> slots() {
    return inShop(
        "SELECT slot_name FROM pg_replication_slots WHERE database = current_database() AND NOT temporary");
  }

  static org.assertj.core.api.AbstractThrowableAssert<?, ?> refused(String script) {
    return assertThatThrownBy(() -> sql.run(script)).isInstanceOf(TableStreamException.class);
  }
}
