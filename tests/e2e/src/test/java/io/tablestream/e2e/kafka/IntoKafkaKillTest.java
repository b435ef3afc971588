package io.tablestream.e2e.kafka;

import static io.tablestream.testkit.KafkaServer.PASSWORD;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.tablestream.internal.support.Endpoint;
import io.tablestream.internal.support.FailurePoint;
import io.tablestream.internal.support.Retry;
import io.tablestream.testkit.Checkout;
import io.tablestream.testkit.ChildProcess;
import io.tablestream.testkit.Cli;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The Kafka target in processes of its own, over SASL and TLS. */
@Tag("soak")
class IntoKafkaKillTest extends IntoKafka {
  private static final int KILLED = 137;

  private final String prefix = "&prefix=" + topics.topic("");
  private final String to = kafka.secureUrl("admin", PASSWORD) + prefix;
  private volatile boolean stopped;
  private volatile int made;

  private String[] replicate(String target, String option) {
    return new String[] {
      "replicate",
      "--from=" + source.address(),
      "--to=" + target,
      "--tables=public.*",
      "--interval=200ms",
      option
    };
  }

  @Test
  void underKillsAReaderGetsEachMessageOnceAndInOrder() {
    source.execute(
        "CREATE TABLE log (n int); ALTER TABLE log REPLICA IDENTITY FULL",
        "CREATE TABLE counter (id int PRIMARY KEY, n int); INSERT INTO counter VALUES (1, 0)");
    try (Cli cli = new Cli()) {
      cli.startHaltingAt(FailurePoint.PROGRESS_MOVED, 1, replicate(to, "--parallelism=2"))
          .awaitExit()
          .assertCode(KILLED);
      assertThat(outline("counter")).isEmpty();
      cli.startHaltingAt(FailurePoint.AFTER_COMMIT, 1, replicate(to, "--parallelism=1"))
          .awaitExit()
          .assertCode(KILLED);
      CompletableFuture<Void> writer =
          CompletableFuture.runAsync(this::write, work -> new Thread(work).start());
      for (FailurePoint point : List.of(FailurePoint.PROGRESS_MOVED, FailurePoint.AFTER_COMMIT)) {
        cli.startHaltingAt(point, 3, replicate(to, "--parallelism=3"))
            .awaitExit()
            .assertCode(KILLED);
      }
      ChildProcess job = cli.start(replicate(to, "--parallelism=2"));
      int enough = made + 20;
      job.await("more messages", () -> outline("log").size() >= enough);
      job.kill().assertCode(KILLED);
      assertThat(cli.log()).contains("TableStream").doesNotContain("s3cr");
      cli.deleteHome();
      stopped = true;
      writer.join();

      assertThat(cli.run(replicate(to, "--once")).assertSuccess().stderr())
          .doesNotContain("Load", "s3cr");

      assertThat(cli.run("status", "--to=" + to).assertSuccess().stdout())
          .containsPattern("public.counter +public.counter +streaming +1 +" + made);
    } finally {
      stopped = true;
    }
    assertThat(outline("log"))
        .isEqualTo(IntStream.rangeClosed(1, made).mapToObj(n -> "c [" + n + "]").toList());
    assertThat(outline("counter")).hasSize(made + 1);
    rig.assertEqual();
  }

  private void write() {
    while (!stopped) {
      source.execute("UPDATE counter SET n = n + 1; INSERT INTO log VALUES (" + (made + 1) + ")");
      made++;
      Retry.pause(Duration.ofMillis(100));
    }
  }

  @Test
  void aLoadAndATransactionLargerThanTheHeapPass() {
    source.execute(
        "CREATE TABLE t (id int PRIMARY KEY, n int, v text)",
        "INSERT INTO t SELECT g, 0, repeat(md5(g::text), 3000) FROM generate_series(1, 3000) g");
    try (Cli cli = new Cli().env("TABLESTREAM_JAVA_OPTS", "-Xmx256m")) {
      String upserts = topics.address() + "&format=upsert";
      cli.run(replicate(upserts, "--once")).assertSuccess();
      source.execute("UPDATE t SET n = 1, v = v || 'x'; UPDATE t SET n = 2 WHERE id = 1");
      cli.run(replicate(upserts, "--once")).assertSuccess();
    }
    rig.assertEqual();
  }

  @Test
  void theClustersJarHasAClientOfItsOwnThatTakesApachesClassNames(@TempDir Path directory)
      throws IOException {
    source.execute("CREATE TABLE t (id int PRIMARY KEY)", "INSERT INTO t VALUES (1)");
    String jaas =
        "org.apache.kafka.common.security.scram.ScramLoginModule required"
            + " username=admin password=\"%s\";".formatted(PASSWORD);
    String target =
        "kafka://%s?sasl.mechanism=SCRAM-SHA-256&sasl.jaas.config=%s&ssl.truststore.certificates=${file:%s}%s"
            .formatted(kafka.secureBrokers(), Endpoint.encode(jaas), kafka.certificate(), prefix);
    String libraries =
        Stream.of(
                Files.readString(Checkout.root().resolve("deploy/target/classpath"))
                    .split(File.pathSeparator))
            .filter(jar -> !jar.matches(".*/(tablestream-|kafka-clients|jackson-core|sqlite)[^/]*"))
            .collect(joining(File.pathSeparator));
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.add("@" + Checkout.root().resolve("deploy/flink-jvm.options"));
    command.addAll(List.of("-XX:TieredStopAtLevel=1", "-cp"));
    command.add(Checkout.clusterJar() + File.pathSeparator + libraries);
    command.add("io.tablestream.deploy.Main");
    command.addAll(List.of(replicate(target, "--once")));

    ChildProcess.start(new ProcessBuilder(command).directory(directory.toFile()))
        .awaitExit()
        .assertSuccess();

    rig.assertEqual();
  }
}
