package io.tablestream.benchmark.contender;

import io.tablestream.benchmark.rig.MySql;
import io.tablestream.benchmark.rig.Trial;
import io.tablestream.testkit.SqlDatabase;
import io.tablestream.testkit.TestDatabase;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The options of {@code postgres-cdc} or {@code mysql-cdc}, and what the source needs for them. */
final class FlinkCdcSource {
  private FlinkCdcSource() {}

  /** Returns the options of a job that loads. */
  static String fromTheStart(Trial trial) {
    return connect(trial) + "'scan.startup.mode' = 'initial'";
  }

  /** Returns the options of a job that will read the log from now on. */
  static String fromNow(Trial trial) {
    String options = connect(trial);
    SqlDatabase source = trial.source().sql();
    if (trial.source() instanceof MySql) {
      List<@Nullable String> status = source.rows("SHOW BINARY LOG STATUS").get(0);
      return options
          + """
          'scan.startup.mode' = 'specific-offset', 'scan.startup.specific-offset.file' = '%s',
          'scan.startup.specific-offset.pos' = '%s', 'scan.startup.specific-offset.gtid-set' = '%s'
          """
              .formatted(status.get(0), status.get(1), status.get(4));
    }
    source.rows("SELECT pg_create_logical_replication_slot(?, 'pgoutput')", trial.name());
    return options + "'scan.startup.mode' = 'committed-offset'";
  }

  private static String connect(Trial trial) {
    if (trial.source() instanceof MySql mySql) {
      return """
          'connector' = 'mysql-cdc', 'port' = '%s', 'database-name' = '%s',
          'username' = 'root', 'password' = '', 'server-time-zone' = 'UTC',
          """
          .formatted(mySql.database().server().port(), mySql.database().name());
    }
    TestDatabase source = trial.postgresSource().database();
    source.execute("CREATE PUBLICATION " + trial.name() + " FOR TABLE orders");
    return """
        'connector' = 'postgres-cdc', 'port' = '%1$s', 'database-name' = '%2$s',
        'username' = 'postgres', 'password' = 'unused', 'schema-name' = 'public',
        'decoding.plugin.name' = 'pgoutput', 'slot.name' = '%3$s', 'debezium.publication.name' = '%3$s',
        """
        .formatted(source.server().port(), source.name(), trial.name());
  }
}
