package io.tablestream.sql.internal.catalog;

import io.tablestream.TableStreamException;
import io.tablestream.internal.support.Fatal;
import io.tablestream.jdbc.internal.CatalogHost;
import io.tablestream.jdbc.internal.Database;
import io.tablestream.jdbc.internal.Sql;
import java.nio.file.Path;
import java.sql.SQLException;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteConfig;

/** The catalog as a file that only its owner can read. */
final class SqliteHost implements CatalogHost, Database {
  private static final int BUSY_MILLIS = 60_000;

  private final Path file;
  private @Nullable Sql sql;

  SqliteHost(Path file) {
    this.file = file.toAbsolutePath().normalize();
  }

  @Override
  public Database database() {
    return this;
  }

  @Override
  public <T extends @Nullable Object> T use(Sql.Work<T> work) throws SQLException {
    if (sql == null) {
      PrivateFile.ensure(file);
      SQLiteConfig config = new SQLiteConfig();
      config.setBusyTimeout(BUSY_MILLIS);
      config.setTransactionMode(SQLiteConfig.TransactionMode.IMMEDIATE);
      // A stream that forgot its move in a power cut would give its changes twice.
      config.setPragma(SQLiteConfig.Pragma.SYNCHRONOUS, "EXTRA");
      config.setPragma(SQLiteConfig.Pragma.SECURE_DELETE, "true");
      sql = new Sql(config.createConnection("jdbc:sqlite:" + file.toUri()));
    }
    return work.run(sql);
  }

  @Override
  public TableStreamException explain(SQLException error, String doing) {
    return new Fatal(
        "Cannot %s in the stream catalog %s: %s".formatted(doing, file, error.getMessage()),
        "Check that the file is a catalog that you may write to, and that its disk has room.",
        error);
  }

  @Override
  public boolean tryLock(long key, boolean shared) {
    return FileLocks.beside(file).tryLock(key, shared);
  }

  @Override
  public void unlock(long key, boolean shared) {
    FileLocks.beside(file).unlock(key);
  }

  /** Every transaction here holds the file's write lock from its start. */
  @Override
  public void beginCreating(Sql sql) {}

  @Override
  public boolean hasTable(Sql sql, String table) throws SQLException {
    return sql.is("SELECT count(*) > 0 FROM sqlite_schema WHERE name = ?", table);
  }

  @Override
  public void close() {
    if (sql != null) {
      IOUtils.closeQuietly(sql.connection());
    }
  }
}
