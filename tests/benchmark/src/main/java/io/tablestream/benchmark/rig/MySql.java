package io.tablestream.benchmark.rig;

import static java.util.Objects.requireNonNull;

import io.tablestream.testkit.MySqlDatabase;
import io.tablestream.testkit.SqlDatabase;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** A MySQL database, as a source. */
public record MySql(MySqlDatabase database) implements Database {
  @Override
  public SqlDatabase sql() {
    return database;
  }

  @Override
  public Optional<ProcessHandle> server() {
    try {
      Path file = Path.of(requireNonNull(database.value("SELECT @@pid_file")));
      return ProcessHandle.of(Long.parseLong(Files.readString(file).strip()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Exporting writes the table's dirty pages. Its lock ends with the session. */
  @Override
  public void settle() {
    database.execute("FLUSH TABLES orders FOR EXPORT");
  }

  @Override
  public List<String> checksumOfOrders() {
    return database.lines(
        """
        SELECT count(*), sum(CAST(conv(left(md5(concat_ws('|',
          order_id, customer_id, status, amount, quantity, paid + 0, note, ordered_on,
          timestampdiff(MICROSECOND, '1970-01-01', updated_at))), 15), 16, 10) AS UNSIGNED))
        FROM orders
        """);
  }

  @Override
  public void close() {
    database.close();
  }
}
