package io.tablestream.e2e.compare;

import static org.assertj.core.api.Assertions.assertThat;

import io.tablestream.internal.model.TablePattern;
import io.tablestream.internal.support.Address;
import io.tablestream.jobs.Difference;
import io.tablestream.jobs.TableReport;
import io.tablestream.jobs.internal.compare.Planning;
import io.tablestream.jobs.internal.compare.Prover;
import io.tablestream.jobs.internal.compare.Request;
import io.tablestream.testkit.MySqlServer;
import io.tablestream.testkit.PostgresServer;
import io.tablestream.testkit.SqlDatabase;
import java.nio.file.Path;
import java.sql.Connection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Properties;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.apache.flink.util.IOUtils;
import org.awaitility.Awaitility;
import org.duckdb.DuckDBDriver;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;

/** Databases of each kind, and comparisons between them. */
abstract class Databases {
  /** A kind of database that hashes its own rows. */
  enum Product {
    POSTGRES,
    MYSQL,
    DUCKDB
  }

  /** What a comparison of one table has found. */
  record Found(TableReport report, List<Difference> differences) {
    /** Each difference as its type, the input's values and the target's. */
    List<String> lines() {
      return differences.stream()
          .map(each -> each.type() + " " + each.input().values() + " " + each.target().values())
          .toList();
    }
  }

  /** A DuckDB file, opened as TableStream opens it, so that both can have it in one process. */
  private record DuckDb(Path file) implements SqlDatabase {
    @Override
    public String address() {
      return "duckdb:" + file;
    }

    @Override
    public Connection connect() {
      return Awaitility.await()
          .pollInSameThread()
          .pollDelay(Duration.ZERO)
          .pollInterval(Duration.ofMillis(10))
          .ignoreExceptionsMatching(
              e -> String.valueOf(e.getMessage()).contains("file handle conflict"))
          .until(
              () -> new DuckDBDriver().connect("jdbc:duckdb:" + file, new Properties()),
              Objects::nonNull);
    }
  }

  @TempDir Path directory;
  final List<String> notices = new CopyOnWriteArrayList<>();
  private final List<AutoCloseable> opened = new ArrayList<>();

  @AfterEach
  void dropDatabases() throws Exception {
    IOUtils.closeAll(opened);
  }

  SqlDatabase source(Product product) {
    return product == Product.POSTGRES
        ? keep(PostgresServer.source().newDatabase())
        : target(product);
  }

  SqlDatabase target(Product product) {
    return switch (product) {
      case POSTGRES -> keep(PostgresServer.target().newDatabase());
      case MYSQL -> keep(MySqlServer.shared().newDatabase());
      case DUCKDB -> new DuckDb(directory.resolve(UUID.randomUUID() + ".duckdb"));
    };
  }

  <T extends AutoCloseable> T keep(T database) {
    opened.add(0, database);
    return database;
  }

  /**
   * Runs all of a comparison but its Flink job, which would cost more than the rest. Options come
   * as name=value.
   */
  List<Found> compareAll(String from, SqlDatabase to, String tables, String... options) {
    Request.Builder request =
        new Request.Builder()
            .from(from)
            .to(new Address(to.address()))
            .tables(TablePattern.parse(tables))
            .most(Long.MAX_VALUE);
    for (String option : options) {
      String[] parts = option.split("=", 2);
      if (parts[0].equals("target_table")) {
        request.targetTable(parts[1]);
      } else {
        request.set(parts[0], parts.length > 1 ? parts[1] : "true");
      }
    }
    List<Difference> differences = new ArrayList<>();
    return Prover.run(Planning.plan(request.build(), notices::add), notices::add, differences::add)
        .stream()
        .map(
            report ->
                new Found(
                    report,
                    differences.stream()
                        .filter(each -> each.table().equals(report.table()))
                        .toList()))
        .toList();
  }

  Found compare(String from, SqlDatabase to, String table, String... options) {
    List<Found> all = compareAll(from, to, table, options);
    assertThat(all).hasSize(1);
    return all.get(0);
  }

  Found compare(SqlDatabase from, SqlDatabase to, String table, String... options) {
    return compare(from.address(), to, table, options);
  }

  /** Repairs, checks that a second run finds nothing, and returns what the first found. */
  Found repair(String from, SqlDatabase to, String table, String... options) {
    Found found =
        compare(
            from,
            to,
            table,
            Stream.concat(Stream.of(options), Stream.of("repair")).toArray(String[]::new));
    assertThat(compare(from, to, table, options).lines()).as("after the repair").isEmpty();
    return found;
  }

  Found repair(SqlDatabase from, SqlDatabase to, String table, String... options) {
    return repair(from.address(), to, table, options);
  }
}
