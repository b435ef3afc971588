package io.tablestream.benchmark.contender;

import io.tablestream.benchmark.measure.Measurement;
import io.tablestream.benchmark.rig.Trial;
import io.tablestream.testkit.Checkout;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.List;

/** {@link TrivialJob} on a JVM with default options, and with the jars that TableStream has. */
public final class PlainFlink implements Contender {
  @Override
  public String name() {
    return "plain-flink";
  }

  public Measurement run(Trial trial) {
    try {
      String libraries = Files.readString(Checkout.root().resolve("deploy/target/classpath"));
      ProcessBuilder job =
          Jvm.command(trial, List.of(), libraries.strip(), TrivialJob.class, List.of());
      return trial.gauge().measure(() -> trial.run(job).assertSuccess());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
