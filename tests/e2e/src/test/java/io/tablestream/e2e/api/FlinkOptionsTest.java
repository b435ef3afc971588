package io.tablestream.e2e.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tablestream.e2e.postgres.TwoDatabases;
import io.tablestream.jobs.Replication;
import org.apache.flink.configuration.CheckpointingOptions;
import org.junit.jupiter.api.Test;

/** Options under which Flink's contracts promise less than our guarantees need. */
class FlinkOptionsTest extends TwoDatabases {
  @Test
  void aJobThatWouldEndWithoutItsLastCommitIsRefused() {
    source.execute("CREATE TABLE t (id int PRIMARY KEY)", "INSERT INTO t VALUES (1)");
    String option = CheckpointingOptions.ENABLE_CHECKPOINTS_AFTER_TASKS_FINISH.key();
    Replication once = replication("t").option(option, "false").once().build();

    assertThat(once.check()).singleElement().asString().contains(option);
    assertThatThrownBy(once::run).hasMessageContaining(option);
  }
}
