package io.tablestream.testkit.pgbench;

import static org.awaitility.Awaitility.await;

import io.tablestream.testkit.SqlDatabase;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import java.util.Properties;
import org.duckdb.DuckDBDriver;

/** A DuckDB file that another process writes. Like any reader of it, this waits for its turn. */
public record DuckDbCopy(Path file) implements SqlDatabase {
  @Override
  public String address() {
    return "duckdb:" + file;
  }

  @Override
  public Connection connect() {
    return await("a turn at " + file)
        .pollInSameThread()
        .dontCatchUncaughtExceptions()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(20))
        .atMost(Duration.ofMinutes(2))
        .until(this::tryToConnect, Optional::isPresent)
        .orElseThrow();
  }

  private Optional<Connection> tryToConnect() {
    Properties readOnly = new Properties();
    readOnly.setProperty(DuckDBDriver.DUCKDB_READONLY_PROPERTY, "true");
    try {
      return Optional.of(new DuckDBDriver().connect("jdbc:duckdb:" + file, readOnly));
    } catch (SQLException e) {
      if (String.valueOf(e.getMessage()).contains("Could not set lock")) {
        return Optional.empty();
      }
      throw new IllegalStateException(e);
    }
  }
}
