package io.tablestream.postgres.internal.source;

import io.tablestream.postgres.internal.PerChange;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.infra.Blackhole;

/** From the messages of {@code pgoutput} to changes. */
@SuppressWarnings("NullAway.Init") // JMH calls the set-up.
public class DecodingBenchmark extends PerChange {
  @Param({"true", "false"})
  public boolean binary;

  private Replay replay;

  @Setup
  public void setUp() {
    replay = new Replay(binary);
    replay.changes();
  }

  @Benchmark
  public void decode(Blackhole out) {
    replay.decode(out::consume);
  }

  @TearDown
  public void tearDown() {
    replay.close();
  }
}
