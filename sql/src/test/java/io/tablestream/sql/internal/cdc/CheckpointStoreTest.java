package io.tablestream.sql.internal.cdc;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.flink.core.fs.Path;
import org.junit.jupiter.api.Test;

class CheckpointStoreTest {
  @Test
  void inFormatOneTheLastCheckpointOfTheLastRunThatHasOneIsFoundWithItsPlan() {
    CheckpointStore sample =
        new CheckpointStore(
            new Path(
                System.getProperty("tablestream.root"),
                "tests/e2e/src/test/resources/formats/1/dynamic-7"));

    CheckpointStore.Found found = sample.latest().orElseThrow();

    assertThat(found.run().getName()).isEqualTo("2");
    assertThat(found.checkpoint().getName()).isEqualTo("chk-10");
    assertThat(sample.isOfPlan(found, "0123456789abcdef")).isTrue();
    assertThat(sample.isOfPlan(found, "fedcba9876543210")).isFalse();
  }
}
