package io.tablestream.benchmark.rig;

import io.tablestream.testkit.MySqlDatabase;
import io.tablestream.testkit.TestDatabase;

/** The table of most workloads. Its rows are the same in PostgreSQL and in MySQL. */
public record Orders(long rows) implements Dataset {
  private static final String TABLE =
      """
      CREATE TABLE orders (
        order_id bigint PRIMARY KEY, customer_id bigint, status text, amount numeric(12,2),
        quantity int, paid bool, note text, ordered_on date, updated_at timestamp(6))
      """;

  private static final String GENERATOR =
      """
      CREATE FUNCTION new_orders(first_id bigint, last_id bigint) RETURNS SETOF orders
      LANGUAGE sql STABLE AS $$
        SELECT id, id * 7919 % 100000, (ARRAY['new', 'paid', 'packed', 'returned'])[id % 4 + 1],
               (id * 31 % 1000000 / 100.0)::numeric(12,2), (id % 20 + 1)::int, id % 3 = 0,
               md5(id::text) || md5((-id)::text), date '2024-01-01' + (id % 730)::int,
               (timestamp '2024-01-01' + id * interval '1.000001 second')::timestamp(6)
        FROM generate_series(first_id, last_id) AS id
      $$
      """;

  private static final String MYSQL_TABLE =
      """
      CREATE TABLE orders (
        order_id bigint PRIMARY KEY, customer_id bigint, status varchar(16), amount decimal(12,2),
        quantity int, paid bit(1), note varchar(64), ordered_on date, updated_at datetime(6))
      """;

  /** The values of the row whose key is {@code id}, in MySQL. */
  public static final String MYSQL_ROW =
      """
      id, id * 7919 % 100000, elt(id % 4 + 1, 'new', 'paid', 'packed', 'returned'),
      id * 31 % 1000000 / 100, id % 20 + 1, id % 3 = 0, concat(md5(id), md5(-id)),
      DATE '2024-01-01' + INTERVAL (id % 730) DAY,
      TIMESTAMP '2024-01-01 00:00:00' + INTERVAL (id * 1000001) MICROSECOND
      """;

  @Override
  public String pattern() {
    return "orders";
  }

  @Override
  public void create(TestDatabase database) {
    database.execute(TABLE);
  }

  @Override
  public void fill(TestDatabase database) {
    database.execute(
        TABLE, GENERATOR, "INSERT INTO orders SELECT * FROM new_orders(1, " + rows + ")");
  }

  @Override
  public void makeSource(TestDatabase database) {
    database.execute("ALTER TABLE orders REPLICA IDENTITY FULL, SET (autovacuum_enabled = false)");
  }

  void fillMySql(MySqlDatabase database) {
    database.execute(
        MYSQL_TABLE,
        "SET sql_log_bin = 0, cte_max_recursion_depth = " + rows,
        """
        INSERT INTO orders
        WITH RECURSIVE ids (id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM ids WHERE id < %s)
        SELECT %s FROM ids
        """
            .formatted(rows, MYSQL_ROW),
        "ANALYZE TABLE orders");
  }
}
