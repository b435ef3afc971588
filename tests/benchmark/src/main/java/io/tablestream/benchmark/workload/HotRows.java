package io.tablestream.benchmark.workload;

import io.tablestream.benchmark.rig.Database;
import io.tablestream.benchmark.rig.Orders;
import io.tablestream.benchmark.rig.Probe;
import java.util.List;

/** Transactions of 10 updates each among the first 10,000 rows. The last update is of row 1. */
record HotRows(Orders data, int transactions) implements Writes {
  private static final int HOT = 10_000;

  private static final String WRITER =
      """
      DO $$
      DECLARE
        id bigint;
      BEGIN
        PERFORM setseed(0.5);
        FOR t IN 1..%1$s LOOP
          FOR u IN 1..10 LOOP
            id := CASE WHEN t = %1$s AND u = 10 THEN 1 ELSE 1 + floor(random() * %2$s) END;
            UPDATE orders
            SET quantity = -t, amount = amount + 1, updated_at = updated_at + interval '1 hour'
            WHERE order_id = id;
          END LOOP;
          COMMIT;
        END LOOP;
      END $$
      """;

  @Override
  public void write(Database source) {
    source
        .sql()
        .execute(
            "SET synchronous_commit = off",
            WRITER.formatted(transactions, Math.min(HOT, data.rows())));
  }

  @Override
  public Probe applied() {
    return new Probe("SELECT quantity = ? FROM orders WHERE order_id = 1", List.of(-transactions));
  }
}
