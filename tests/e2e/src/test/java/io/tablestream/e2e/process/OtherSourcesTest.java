package io.tablestream.e2e.process;

import static io.tablestream.e2e.process.Messages.assertOneError;
import static io.tablestream.e2e.process.Messages.assertPlain;
import static org.assertj.core.api.Assertions.assertThat;

import com.mongodb.client.MongoDatabase;
import io.tablestream.jobs.ReplicationJob;
import io.tablestream.testkit.Checkout;
import io.tablestream.testkit.ChildProcess;
import io.tablestream.testkit.Exit;
import io.tablestream.testkit.FlinkCluster;
import io.tablestream.testkit.MiniFlink;
import io.tablestream.testkit.MongoDbServer;
import io.tablestream.testkit.MySqlDatabase;
import io.tablestream.testkit.MySqlServer;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.IntConsumer;
import java.util.stream.Stream;
import org.apache.flink.test.junit5.MiniClusterExtension;
import org.bson.Document;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** The commands, and a cluster, with MySQL and MongoDB as the source and MySQL as the target. */
class OtherSourcesTest {
  @RegisterExtension static final MiniClusterExtension FLINK = MiniFlink.cluster();

  @AutoClose private final MySqlDatabase target = MySqlServer.shared().newDatabase();
  private Runnable dropSource = () -> {};

  /** A source with the table {@code items}, which holds one row. */
  private record Origin(String address, IntConsumer insert) {}

  @AfterEach
  void dropSource() {
    dropSource.run();
  }

  private Origin mySql() {
    MySqlDatabase shop = MySqlServer.shared().newDatabase();
    dropSource = shop::close;
    shop.execute("CREATE TABLE items (id int PRIMARY KEY)", "INSERT INTO items VALUES (1)");
    return new Origin(shop.address(), id -> shop.execute("INSERT INTO items VALUES (" + id + ")"));
  }

  private static Origin mongoDb() {
    MongoDbServer server = MongoDbServer.shared();
    MongoDatabase shop = server.newDatabase();
    MongoDbServer.create(shop, "items", "{}");
    IntConsumer insert = id -> shop.getCollection("items").insertOne(new Document("_id", id));
    insert.accept(1);
    return new Origin(server.newReader(shop), insert);
  }

  private String[] arguments(String command, Origin source, String... options) {
    return Stream.concat(
            Stream.of(command, "--from", source.address(), "--to", target.address()),
            Stream.of(options))
        .toArray(String[]::new);
  }

  private boolean holds(int rows) {
    return !target.rows("SHOW TABLES LIKE 'items'").isEmpty()
        && target.rows("TABLE items").size() == rows;
  }

  @Test
  void checkStatusAndDropServeMySql() {
    assertCommandsServe(mySql());
  }

  @Test
  void checkStatusAndDropServeMongoDb() {
    assertCommandsServe(mongoDb());
  }

  private void assertCommandsServe(Origin source) {
    assertThat(Command.run(arguments("check", source, "--tables=items")).assertSuccess().stdout())
        .isEqualTo("No problems found.\n");
    Exit missing = Command.run(arguments("check", source, "--tables=absent")).assertCode(1);
    assertThat(missing.stdout()).contains("absent").endsWith("Found 1 problem.\n");
    Command.run("status", "--to", target.address()).assertCode(1);
    assertThat(target.rows("SHOW TABLES")).isEmpty();

    try (ReplicationJob job =
        MiniFlink.replication(source.address(), target.address()).tables("items").build().start()) {
      MiniFlink.eventually(job.client(), () -> assertThat(holds(1)).isTrue());
      Exit refused = Command.run(arguments("drop", source));
      assertOneError(refused, "Replication 'default' is running");
      source.insert().accept(2);
      MiniFlink.eventually(job.client(), () -> assertThat(holds(2)).isTrue());
    }
    String status = Command.run("status", "--to", target.address()).assertSuccess().stdout();
    assertPlain(status);
    assertThat(status).containsPattern("\\.items +\\S+\\.items +streaming +1 +1\n");

    assertThat(Command.run(arguments("drop", source)).assertSuccess().stdout())
        .startsWith("Dropped replication 'default'.");
    Command.run("status", "--to", target.address()).assertCode(1);
    assertThat(target.lines("SHOW TABLES"))
        .containsExactlyInAnyOrder(
            "_tablestream_finished",
            "_tablestream_format",
            "_tablestream_progress",
            "_tablestream_pulses",
            "_tablestream_tables",
            "_tablestream_wanted",
            "items");
  }

  @Test
  @Tag("soak")
  void aClusterAsksForMySqlsDriverAndThenReplicatesThoughATaskManagerIsLost(@TempDir Path lib)
      throws Exception {
    Origin mySql = mySql();
    try (FlinkCluster bare = FlinkCluster.start(0)) {
      Exit refused = run(bare, arguments("replicate", mySql, "--tables=items")).awaitExit();
      assertOneError(refused, "mysql-connector-j-8.4.0.jar", "lib/");
    }

    Path driver =
        Path.of(
            com.mysql.cj.jdbc.Driver.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toURI());
    try (FlinkCluster cluster =
        FlinkCluster.start(2, Map.of(), FlinkCluster.libWith(lib, driver))) {
      for (Origin source : List.of(mySql, mongoDb())) {
        cluster.resize(2);
        ChildProcess client = run(cluster, arguments("replicate", source, "--tables=items"));
        client.await("the load", () -> holds(1));
        String job = FlinkCluster.jobId(client.stdout());
        cluster.taskManagerOfSource(job).kill();
        source.insert().accept(2);
        client.await("the insert", () -> holds(2));

        cluster.cancel(job);
        assertThat(client.awaitExit().assertSuccess().stderr()).containsOnlyOnce("Loaded");
        run(cluster, arguments("drop", source)).awaitExit().assertSuccess();
        target.execute("DROP TABLE items");
      }
      assertThat(cluster.taskManagers()).anyMatch(ChildProcess::isAlive);
      assertThat(cluster.taskManagers()).noneMatch(each -> each.stdout().contains("s3cr"));
      assertThat(cluster.jobManager().stdout()).doesNotContain("s3cr");
    }
  }

  private static ChildProcess run(FlinkCluster cluster, String... arguments) {
    return cluster.startFlink(
        Stream.concat(
                Stream.of("run", "-p", "2", Checkout.clusterJar().toString()), Stream.of(arguments))
            .toArray(String[]::new));
  }
}
