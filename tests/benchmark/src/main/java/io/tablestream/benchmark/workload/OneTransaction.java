package io.tablestream.benchmark.workload;

import io.tablestream.benchmark.rig.Database;
import io.tablestream.benchmark.rig.Orders;
import io.tablestream.benchmark.rig.Probe;

/** One transaction that inserts many rows. */
record OneTransaction(Orders data, long rows) implements Writes {
  @Override
  public void write(Database source) {
    source
        .sql()
        .execute(
            "INSERT INTO orders SELECT * FROM new_orders(%s, %s)"
                .formatted(data.rows() + 1, data.rows() + rows));
  }

  @Override
  public Probe applied() {
    return Probe.hasOrder(data.rows() + rows);
  }
}
