package io.tablestream.testkit.contract;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Objects;
import org.apache.flink.util.IOUtils;
import org.awaitility.Awaitility;
import org.jspecify.annotations.Nullable;

/** A DuckDB file. Sessions in the job's JVM share its instance, and so never wait for its lock. */
public final class DuckDbFixture implements TargetFixture {
  private final Path file;
  private boolean keepsOpen;
  private @Nullable Connection kept;

  /** The file is made at its first use, and goes with its directory. */
  public DuckDbFixture(Path file) {
    this.file = file;
  }

  /**
   * Keeps the instance from the first use until {@link #close}, since opening one costs more than
   * most queries. No other process can have the file meanwhile.
   */
  public DuckDbFixture keptOpen() {
    keepsOpen = true;
    return this;
  }

  @Override
  public String address() {
    return "duckdb:" + file;
  }

  @Override
  public synchronized Connection connect() throws SQLException {
    if (keepsOpen && kept == null) {
      kept = open();
    }
    return open();
  }

  private Connection open() throws SQLException {
    // An instance that the job has just closed holds the file until it has shut down.
    Connection connection =
        Awaitility.await("the file " + file)
            .pollInSameThread()
            .dontCatchUncaughtExceptions()
            .pollDelay(Duration.ZERO)
            .pollInterval(Duration.ofMillis(10))
            .atMost(Duration.ofMinutes(1))
            .ignoreExceptionsMatching(
                e -> String.valueOf(e.getMessage()).contains("file handle conflict"))
            .until(() -> DriverManager.getConnection("jdbc:" + address()), Objects::nonNull);
    try (Statement statement = connection.createStatement()) {
      statement.execute("SET TimeZone = 'UTC'");
    }
    return connection;
  }

  @Override
  public String textThatIgnoresCase() {
    return "VARCHAR COLLATE NOCASE";
  }

  @Override
  public String spell(String column, String sourceType) {
    String text = "CAST(" + column + " AS VARCHAR)";
    if (sourceType.equals("bytea")) {
      return "'\\x' || hex(" + column + ")";
    }
    return sourceType.matches("date|timestamp(tz)?")
        ? "regexp_replace(" + text + ", '(.*) \\(BC\\)(.*)', '\\1\\2 BC')"
        : text;
  }

  @Override
  public synchronized void close() {
    IOUtils.closeQuietly(kept);
  }
}
