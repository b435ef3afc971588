package io.tablestream.benchmark.measure;

import static org.assertj.core.api.Assertions.assertThat;

import io.tablestream.testkit.ChildProcess;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class GaugeTest {
  /** Once the file is there, has a child use one second of CPU and end. */
  private static final String SERVER =
      """
      until [ -e "$0" ]; do sleep 0.05; done
      sh -c 'ulimit -t 1; while :; do :; done'
      echo done
      exec sleep 60
      """;

  @Test
  void countsTheEndedChildrenOfAServerAsItsOwn(@TempDir Path directory) {
    Path signal = directory.resolve("go");
    try (ChildProcess server =
        ChildProcess.start(new ProcessBuilder("sh", "-c", SERVER, signal.toString()))) {
      Gauge gauge = new Gauge(ProcessHandle.of(server.pid()), Optional.empty());

      Measurement.Cpu cpu =
          gauge
              .measure(
                  () -> {
                    assertThat(signal.toFile().mkdir()).isTrue();
                    server.awaitStdout("done");
                  })
              .cpu();

      boolean hasCounters = Files.exists(Path.of("/proc/self/stat"));
      assertThat(cpu.source()).isBetween(hasCounters ? 0.8 : 0, 1.3);
      assertThat(cpu.contender()).isZero();
    }
  }
}
