package io.tablestream.benchmark.rig;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.tablestream.testkit.SqlDatabase;
import io.tablestream.testkit.TestDatabase;
import java.util.List;
import java.util.Optional;

/** A PostgreSQL database, whose tables stand in {@code public}. */
public record Postgres(TestDatabase database) implements Database {
  @Override
  public SqlDatabase sql() {
    return database;
  }

  @Override
  public Optional<ProcessHandle> server() {
    return ProcessHandle.of(
        number("SELECT split_part(pg_read_file('postmaster.pid'), chr(10), 1)"));
  }

  @Override
  public void tidy() {
    database.execute("VACUUM (FREEZE, ANALYZE) " + String.join(", ", tables()));
  }

  /** Indexes come last, so that they stay if not all fits. */
  @Override
  public void settle() {
    database.execute(
        """
        SELECT pg_prewarm(oid) FROM pg_class
        WHERE relnamespace = 'public'::regnamespace AND relkind IN ('r', 'i')
        ORDER BY relkind DESC
        """,
        "CHECKPOINT");
  }

  @Override
  public List<String> checksumOfOrders() {
    return database.lines(
        """
        SELECT count(*), sum(('x' || left(md5(concat_ws('|',
          order_id, customer_id, status, amount, quantity, paid::int, note, ordered_on,
          (extract(epoch FROM updated_at) * 1000000)::bigint)), 15))::bit(60)::bigint)
        FROM orders
        """);
  }

  /** Each table's number of rows and a checksum of every value, to compare with a PostgreSQL. */
  List<String> checksums() {
    return database.lines(
        tables().stream()
            .map(
                table ->
                    "SELECT '%1$s', count(*), sum(hash_record_extended(t, 0)) FROM %1$s AS t"
                        .formatted(table))
            .collect(joining(" UNION ALL ", "", " ORDER BY 1")));
  }

  /** How many bytes of WAL the whole server has written. */
  public long walBytes() {
    return number("SELECT pg_current_wal_insert_lsn() - '0/0'");
  }

  public long number(String query) {
    return Long.parseLong(requireNonNull(database.value(query)));
  }

  private List<String> tables() {
    return database.lines(
        "SELECT quote_ident(tablename) FROM pg_tables WHERE schemaname = 'public'");
  }

  @Override
  public void close() {
    database.close();
  }
}
