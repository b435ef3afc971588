package io.tablestream.e2e.connector;

import static org.assertj.core.api.Assertions.assertThat;

import io.tablestream.jobs.Replication;
import io.tablestream.jobs.ReplicationJob;
import io.tablestream.testkit.MiniFlink;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.test.junit5.MiniClusterExtension;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class SourcesByTargetsTest extends SourceAndTarget {
  @RegisterExtension static final MiniClusterExtension FLINK = MiniFlink.cluster();

  @ParameterizedTest(name = "{0} to {1}")
  @MethodSource("cells")
  void aReplicationIsCheckedLoadsFollowsAndHasAStatus(String from, String to) {
    open(from, to);
    Replication replication =
        MiniFlink.replication(source.address(), target.address())
            .tables(name())
            .parallelism(1)
            .build();

    assertThat(replication.check()).isEmpty();
    try (ReplicationJob job = replication.start()) {
      awaitLoadAndChanges(job.client());
    }

    assertThat(progress().lastError()).isNull();
    assertThat(progress().tables().get(table).changes()).isGreaterThanOrEqualTo(3);
  }

  @Tag("soak")
  @ParameterizedTest(name = "{0} to {1}")
  @MethodSource("cells")
  void aQueryOfFlinksTableApiReadsTheOneAndWritesTheOther(String from, String to) {
    open(from, to);
    TableEnvironment flink =
        TableEnvironment.create(
            Configuration.fromMap(
                Map.of("parallelism.default", "2", "execution.checkpointing.interval", "100ms")));
    String declaration =
        "CREATE TABLE %s (`%s` %s PRIMARY KEY NOT ENFORCED, `%s` STRING) WITH ('connector' = 'tablestream', 'url' = '%s', 'table' = '%s')";
    String key = source.columns().get(0);
    String type = from.equals("MongoDB") ? "STRING" : "INT";
    String value = source.columns().get(1);
    flink.executeSql(declaration.formatted("a", key, type, value, source.address(), name()));
    flink.executeSql(declaration.formatted("b", key, type, value, target.address(), "result"));

    JobClient job = flink.executeSql("INSERT INTO b SELECT * FROM a").getJobClient().orElseThrow();
    try {
      awaitLoadAndChanges(job);
    } finally {
      MiniFlink.cancel(job);
    }
  }
}
