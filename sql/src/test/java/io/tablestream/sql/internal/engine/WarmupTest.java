package io.tablestream.sql.internal.engine;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Collections;
import org.apache.flink.configuration.Configuration;
import org.junit.jupiter.api.Test;

class WarmupTest {
  /** A shell only logs a warm-up's failure, so nothing else would show one. */
  @Test
  void itsQueryRunsWithoutAServer() {
    try (Engine engine = new Engine(new Configuration());
        QueryRows rows = Warmup.plan(engine).run()) {
      assertThat(rows).toIterable().containsExactly(Collections.nCopies(3, null));
    }
  }
}
