package io.tablestream.e2e.connector;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.tablestream.e2e.postgres.TwoDatabases;
import io.tablestream.internal.support.Failures;
import io.tablestream.testkit.MiniFlink;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;
import org.junit.jupiter.api.AfterEach;

/** Flink's Table API on the test's cluster, with the connector's tables. */
abstract class TableApi extends TwoDatabases {
  private final List<JobClient> jobs = new ArrayList<>();
  TableEnvironment flink;

  @AfterEach
  void cancelJobs() {
    jobs.forEach(MiniFlink::cancel);
  }

  /** Starts a session that commits often and restarts at once. Options come as key, value. */
  void open(String... options) {
    Configuration all = new Configuration();
    all.setString("parallelism.default", "2");
    all.setString("execution.checkpointing.interval", "100ms");
    all.setString("restart-strategy.type", "fixed-delay");
    all.setString("restart-strategy.fixed-delay.attempts", "50");
    all.setString("restart-strategy.fixed-delay.delay", "20ms");
    for (int i = 0; i < options.length; i += 2) {
      if (options[i + 1].isEmpty()) {
        all.removeKey(options[i]);
      } else {
        all.setString(options[i], options[i + 1]);
      }
    }
    flink = TableEnvironment.create(all);
  }

  void tracked(String table, String columns, String values) {
    source.execute(
        "CREATE TABLE %1$s (%2$s); ALTER TABLE %1$s REPLICA IDENTITY FULL"
            .formatted(table, columns),
        "INSERT INTO %s %s".formatted(table, values));
  }

  void from(String table, String columns, String... options) {
    declare(table, columns, source.address(), table, options);
  }

  void into(String table, String columns, String... options) {
    declare(table, columns, target.address(), table, options);
  }

  /** Declares a table, in place of any of that name. Options come as key=value. */
  void declare(String name, String columns, String url, String table, String... options) {
    flink.executeSql("DROP TABLE IF EXISTS " + name);
    flink.executeSql(
        "CREATE TABLE %s (%s) WITH ('connector' = 'tablestream', 'url' = '%s', 'table' = '%s'%s)"
            .formatted(
                name,
                columns,
                url,
                table,
                Stream.of(options)
                    .map(option -> ", '" + option.replace("=", "' = '") + "'")
                    .collect(joining())));
  }

  TableResult submit(String statement) {
    TableResult result = flink.executeSql(statement);
    jobs.add(result.getJobClient().orElseThrow());
    return result;
  }

  JobClient start(String statement) {
    return submit(statement).getJobClient().orElseThrow();
  }

  /** Runs a statement to its end, and throws our failure if it has one. */
  void run(String statement) {
    try {
      MiniFlink.end(start(statement));
    } catch (RuntimeException e) {
      throw Failures.find(e);
    }
  }

  void awaitRows(JobClient job, String table, String... expected) {
    MiniFlink.eventually(job, () -> assertThat(rows(target, table)).containsExactly(expected));
  }

  /** Waits until a target table holds what a query gives in the source. */
  void awaitResult(JobClient job, String table, String query) {
    awaitRows(
        job,
        table,
        source.rows("SELECT r::text FROM (" + query + ") r ORDER BY 1").stream()
            .map(row -> row.get(0))
            .toArray(String[]::new));
  }

  /** The source's slots, each with whether it is temporary, and its publications. */
  List<String> heldInSource() {
    return source
        .rows(
            """
            SELECT CASE WHEN temporary THEN 'temporary slot' ELSE 'slot' END
            FROM pg_replication_slots WHERE database = current_database()
            UNION ALL SELECT 'publication' FROM pg_publication
            """)
        .stream()
        .map(row -> row.get(0))
        .toList();
  }
}
