package io.tablestream.e2e.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import io.tablestream.internal.support.FailurePoint;
import io.tablestream.internal.support.Retry;
import io.tablestream.testkit.ChildProcess;
import io.tablestream.testkit.Cli;
import io.tablestream.testkit.KafkaServer;
import io.tablestream.testkit.PostgresServer;
import io.tablestream.testkit.TestDatabase;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Messages keep coming while the process that appends them to a table is killed. */
class FromKafkaKillTest {
  private static final int KILLED = 137;

  private final KafkaServer kafka = KafkaServer.shared();
  private final String topic = kafka.newTopic(4);
  private final AtomicInteger made = new AtomicInteger();
  private volatile boolean stopped;

  @Test
  @Tag("soak")
  void noMessageIsLostOrDoubled() {
    try (TestDatabase target = PostgresServer.target().newDatabase();
        Cli cli = new Cli().env("TABLESTREAM_JAVA_OPTS", "-Xmx256m")) {
      target.execute(
          "CREATE TABLE \"%s\" (n int, __partition int, __offset bigint)".formatted(topic));
      String table = '"' + topic + '"';
      String[] ends = {"--from=" + kafka.url() + "?format=json", "--to=" + target.address()};
      Function<String, String[]> replicate =
          option ->
              new String[] {
                "replicate", ends[0], ends[1], "--tables=" + topic, "--interval=200ms", option
              };
      CompletableFuture<Void> producing =
          CompletableFuture.runAsync(this::produce, work -> new Thread(work).start());
      try {
        cli.startHaltingAt(FailurePoint.STAGE_WRITTEN, 4, replicate.apply("--parallelism=2"))
            .awaitExit()
            .assertCode(KILLED);
        cli.startHaltingAt(FailurePoint.AFTER_COMMIT, 3, replicate.apply("--parallelism=3"))
            .awaitExit()
            .assertCode(KILLED);
        cli.startHaltingAt(FailurePoint.TABLE_APPLIED, 3, replicate.apply("--parallelism=1"))
            .awaitExit()
            .assertCode(KILLED);
        ChildProcess job = cli.start(replicate.apply("--parallelism=2"));
        int enough = made.get() + 500;
        job.await(
            "more rows",
            () -> Integer.parseInt(target.value("SELECT count(*) FROM " + table)) > enough);
        job.kill().assertCode(KILLED);
      } finally {
        stopped = true;
      }
      producing.join();
      cli.deleteHome();
      cli.run(replicate.apply("--once")).assertSuccess();

      assertThat(target.rows("SELECT count(*), count(DISTINCT n) FROM " + table).get(0))
          .containsOnly(made.toString());
      assertThat(cli.run("status", ends[1]).assertSuccess().stdout()).contains(topic + ":0=");
    }
  }

  private void produce() {
    try (var producer = kafka.newProducer(Map.of())) {
      while (!stopped) {
        for (int i = 0; i < 10; i++) {
          int n = made.incrementAndGet();
          producer.send(
              new ProducerRecord<>(topic, n % 4, null, KafkaServer.bytes("{\"n\":" + n + "}")));
        }
        Retry.pause(Duration.ofMillis(20));
      }
    }
  }
}
