package io.tablestream.benchmark.contender;

import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;

/** The least that a Flink job can do. */
public final class TrivialJob {
  private TrivialJob() {}

  public static void main(String[] args) throws Exception {
    StreamExecutionEnvironment flink = StreamExecutionEnvironment.getExecutionEnvironment();
    flink.fromSequence(1, 10).sinkTo(new DiscardingSink<>());
    flink.execute();
  }
}
