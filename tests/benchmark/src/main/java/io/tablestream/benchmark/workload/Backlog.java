package io.tablestream.benchmark.workload;

import io.tablestream.benchmark.rig.Database;
import io.tablestream.benchmark.rig.MySql;
import io.tablestream.benchmark.rig.Orders;
import io.tablestream.benchmark.rig.Probe;

/**
 * Transactions of 7 updates of random rows, 2 inserts and 1 delete each. Each row whose id is a
 * multiple of the stride is deleted once, in a scattered order, and none of those is updated, so
 * every statement finds its row.
 */
public record Backlog(Orders data, int transactions) implements Writes {
  public static final int CHANGES_IN_A_TRANSACTION = 10;

  private static final String POSTGRES =
      """
      CREATE PROCEDURE write_backlog(row_count bigint, transactions bigint, first_one int, last_one int)
      LANGUAGE plpgsql AS $$
      DECLARE
        stride bigint := row_count / transactions;
        id bigint;
      BEGIN
        FOR t IN first_one..last_one LOOP
          FOR u IN 1..7 LOOP
            id := 1 + floor(random() * row_count);
            UPDATE orders
            SET status = 'shipped', amount = amount + 1, updated_at = updated_at + interval '1 hour'
            WHERE order_id = id - (id % stride = 0)::int;
          END LOOP;
          DELETE FROM orders WHERE order_id = (t * 2147483647::bigint % transactions + 1) * stride;
          INSERT INTO orders SELECT * FROM new_orders(row_count + 2 * t - 1, row_count + 2 * t);
          COMMIT;
        END LOOP;
      END $$
      """;

  private static final String MYSQL =
      """
      CREATE PROCEDURE write_backlog(row_count bigint, transactions bigint)
      BEGIN
        DECLARE stride bigint DEFAULT row_count DIV transactions;
        DECLARE t, u, id bigint DEFAULT 0;
        WHILE t < transactions DO
          SET t = t + 1, u = 0;
          START TRANSACTION;
          WHILE u < 7 DO
            SET u = u + 1, id = 1 + floor(rand() * row_count);
            UPDATE orders
            SET status = 'shipped', amount = amount + 1, updated_at = updated_at + INTERVAL 1 HOUR
            WHERE order_id = id - (id MOD stride = 0);
          END WHILE;
          DELETE FROM orders WHERE order_id = (t * 2147483647 MOD transactions + 1) * stride;
          SET id = row_count + 2 * t - 1;
          INSERT INTO orders VALUES (%1$s);
          SET id = id + 1;
          INSERT INTO orders VALUES (%1$s);
          COMMIT;
        END WHILE;
      END
      """
          .formatted(Orders.MYSQL_ROW);

  public Backlog {
    if (data.rows() < 2L * transactions) {
      throw new IllegalArgumentException(
          "Each of %s transactions deletes a row, so --rows must be at least twice that."
              .formatted(transactions));
    }
  }

  /** The seeds make all backlogs alike. */
  @Override
  public void write(Database source) {
    if (source instanceof MySql) {
      source
          .sql()
          .execute(
              "SET sql_log_bin = 0",
              MYSQL,
              "SET sql_log_bin = 1, rand_seed1 = 123456789, rand_seed2 = 987654321",
              "CALL write_backlog(%s, %s)".formatted(data.rows(), transactions));
    } else {
      install(source);
      source
          .sql()
          .execute("SET synchronous_commit = off", "SELECT setseed(0.5)", call(1, transactions));
    }
  }

  /** Makes a PostgreSQL ready for {@link #call}. */
  void install(Database source) {
    source.sql().execute(POSTGRES);
  }

  /** The statement that writes some of the transactions, which count from 1, in PostgreSQL. */
  String call(int first, int last) {
    return "CALL write_backlog(%s, %s, %s, %s)".formatted(data.rows(), transactions, first, last);
  }

  /** The highest key once a transaction is applied. */
  long highestKey(int transaction) {
    return data.rows() + 2L * transaction;
  }

  @Override
  public Probe applied() {
    return Probe.hasOrder(highestKey(transactions));
  }
}
