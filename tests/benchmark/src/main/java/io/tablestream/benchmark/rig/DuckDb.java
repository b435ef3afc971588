package io.tablestream.benchmark.rig;

import io.tablestream.testkit.Scratch;
import io.tablestream.testkit.SqlDatabase;
import io.tablestream.testkit.pgbench.DuckDbCopy;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** A DuckDB file, as a target. Its work is done in the contender's JVM. */
final class DuckDb implements Database {
  private final Path directory = Scratch.create("duckdb");

  @Override
  public SqlDatabase sql() {
    return new DuckDbCopy(directory.resolve("copy.duckdb"));
  }

  @Override
  public Optional<ProcessHandle> server() {
    return Optional.empty();
  }

  @Override
  public List<String> checksumOfOrders() {
    return sql()
        .lines(
            """
            SELECT count(*), sum(('0x' || left(md5(concat_ws('|',
              order_id, customer_id, status, amount, quantity, paid::int, note, ordered_on,
              epoch_us(updated_at))), 15))::bigint)
            FROM public.orders
            """);
  }

  @Override
  public void close() {
    Scratch.delete(directory);
  }
}
