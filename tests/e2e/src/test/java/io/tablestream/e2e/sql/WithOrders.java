package io.tablestream.e2e.sql;

import io.tablestream.testkit.Scratch;
import io.tablestream.testkit.SqlSession;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** Two tracked tables for dynamic tables to read. */
abstract class WithOrders extends WithSql {
  static final String TOTALS =
      "SELECT c.city, COUNT(*) AS n, SUM(o.price) AS total FROM orders o JOIN customers c ON c.id = o.customer GROUP BY c.city";
  static final Duration PATIENCE = Duration.ofMinutes(2);

  @BeforeEach
  void createOrders() {
    shop.execute(
        "CREATE TABLE customers (id int PRIMARY KEY, city text NOT NULL)",
        "CREATE TABLE orders (id int PRIMARY KEY, customer int, price numeric(10, 2))",
        "INSERT INTO customers VALUES (1, 'Oslo'), (2, 'Rome'), (3, 'Oslo')",
        "INSERT INTO orders VALUES (1, 1, 10), (2, 2, 20), (3, 3, 1.5)");
    sql.run(track("customers") + track("orders"));
  }

  static String track(String table) {
    return "ALTER TABLE %s SET PROPERTIES ('change_tracking' = 'true');".formatted(table);
  }

  SqlSession shell() {
    SqlSession shell = new SqlSession(sql.site());
    shell.session().runJobTables();
    shell.use(shop);
    return shell;
  }

  List<String> sorted(String query) {
    return inShop(query).stream().sorted().toList();
  }

  /** Changes when a load replaces the rows. */
  String loadedFence() {
    return shop.value("SELECT loaded_fence FROM _tablestream.tables");
  }

  static Path checkpoints() {
    return sql.site().home().resolve("checkpoints");
  }

  @AfterEach
  void deleteCheckpoints() {
    Scratch.delete(checkpoints());
  }
}
