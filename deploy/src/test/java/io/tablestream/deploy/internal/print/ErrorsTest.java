package io.tablestream.deploy.internal.print;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.junit.jupiter.api.Test;

class ErrorsTest {
  @Test
  void aWrongValueOfAFlinkOptionIsNoBugOfOurs() {
    Configuration options = Configuration.fromMap(Map.of("parallelism.default", "many"));

    assertThat(Errors.explain(catchThrowable(() -> options.get(CoreOptions.DEFAULT_PARALLELISM))))
        .contains("'many'", "'parallelism.default'", "Remedy: Correct that option");
  }
}
