package io.tablestream.e2e.process;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tablestream.e2e.postgres.TwoDatabases;
import io.tablestream.internal.support.FailurePoint;
import io.tablestream.jobs.ChangeSink;
import io.tablestream.jobs.ChangeSource;
import io.tablestream.jobs.ReplicationJob;
import io.tablestream.testkit.ChildProcess;
import io.tablestream.testkit.Cli;
import io.tablestream.testkit.Exit;
import io.tablestream.testkit.MiniFlink;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Tables join, leave and are loaded again while a replication runs. */
class ChangedReplicationTest extends TwoDatabases {
  private final AtomicInteger ranges = new AtomicInteger();

  @BeforeEach
  void createTables() {
    for (String table : List.of("a", "b", "c")) {
      source.execute(
          "CREATE TABLE %1$s (n int PRIMARY KEY); INSERT INTO %1$s VALUES (1)".formatted(table));
    }
    FailurePoint.RANGE_READ.arm(ranges::incrementAndGet);
  }

  private Exit reload(String... arguments) {
    return Command.run(
        Stream.concat(Stream.of("reload", "--to", target.address()), Stream.of(arguments))
            .toArray(String[]::new));
  }

  @Test
  void aRunWithOtherTablesTakesOverAndReloadLoadsOnlyWhatItNames() {
    try (ReplicationJob first = replication("a,b").build().start()) {
      awaitCopied(first, "a", "b");

      try (ReplicationJob second = replication("a,c").build().start()) {
        awaitCopied(second, "c");
        assertThatThrownBy(first::await).hasMessageContaining("has taken over");
        source.execute("INSERT INTO a VALUES (2); INSERT INTO b VALUES (2)");
        awaitCopied(second, "a");
        assertThat(ranges).hasValue(3);
        assertThat(rows(target, "b")).containsExactly("(1)");
        assertThat(source.lines("SELECT tablename FROM pg_publication_tables ORDER BY 1"))
            .containsExactly("a", "c");

        assertThat(reload("--tables", "b").assertCode(2).stderr()).contains("has no table b");
        target.execute("UPDATE c SET n = -1");
        assertThat(reload("--tables", "c", "--wait").assertSuccess().stdout())
            .contains("Reloaded public.c.");
        assertCopied("a", "c");
        source.execute("INSERT INTO c VALUES (2)");
        awaitCopied(second, "c");
        assertThat(ranges).hasValue(4);
      }
    }
  }

  @Test
  @Tag("soak")
  void aTableThatComesBackIsLoadedAloneAndLosesWhatOthersWrote() {
    catchUp("a,b");
    catchUp("a");
    source.execute("UPDATE b SET n = 2; INSERT INTO a VALUES (2)");
    target.execute("INSERT INTO b VALUES (-1)");

    catchUp("a,b");

    assertCopied("a", "b");
    assertThat(ranges).hasValue(3);
  }

  @Test
  @Tag("soak")
  void aRequestWaitsInTheTargetForTheNextRun() {
    catchUp("a,b");
    target.execute("DELETE FROM b");

    assertThat(reload("--tables", "public.b").assertSuccess().stdout())
        .contains("No job runs replication 'default'. Its next run loads public.b.");
    reload("--tables", "b", "--wait").assertCode(2);
    assertThat(reload("--tables", "b", "--name", "other").assertCode(2).stderr())
        .contains("Name one of default");
    catchUp("a,b");
    catchUp("a,b");

    assertCopied("b");
    assertThat(ranges).hasValue(3);
  }

  @Test
  @Tag("soak")
  void aJobWithStateRefusesAndGoesOn() throws Exception {
    StreamExecutionEnvironment env = MiniFlink.environment(new Configuration());
    ChangeSink.builder()
        .to(target.address())
        .build()
        .write(
            ChangeSource.builder()
                .from(source.address())
                .tables("a")
                .build()
                .read(env)
                .keyBy(change -> change.table().toString())
                .map(change -> change));
    JobClient job = env.executeAsync();
    try {
      MiniFlink.eventually(job, () -> assertCopied("a"));

      assertThat(reload("--tables", "a").assertCode(2).stderr()).contains("operators with state");

      source.execute("INSERT INTO a VALUES (2)");
      MiniFlink.eventually(job, () -> assertCopied("a"));
      assertThat(ranges).hasValue(1);
    } finally {
      MiniFlink.cancel(job);
    }
  }

  /** The first run would take hours, were it not killed. */
  @Test
  @Tag("soak")
  void aLimitedLoadThatIsKilledGoesOnWithTheTablesThatItHasNotFinished() {
    source.execute("INSERT INTO c SELECT generate_series(2, 100000)");
    String[] replicate = {
      "replicate", "--from", source.address(), "--to", target.address(), "--tables", "a,b,c"
    };
    try (Cli cli = new Cli()) {
      ChildProcess slow = cli.start(with(replicate, "--load-rate", "10", "--parallelism", "4"));
      String read = "SELECT loaded_rows FROM _tablestream.tables WHERE source_table = 'c'";
      slow.await(
          "some rows of the last table",
          () ->
              !rows(target, "_tablestream.finished").isEmpty()
                  && Long.parseLong(target.lines(read).get(0)) > 20);
      slow.kill();
      assertThat(Long.parseLong(target.lines(read).get(0))).isLessThan(10_000);
      assertThat(rows(target, "a")).isEmpty();
      source.execute("UPDATE a SET n = 5; DELETE FROM c WHERE n > 10");

      assertThat(cli.run(with(replicate, "--once")).assertSuccess().stderr())
          .contains("does not read public.a, public.b again");
    }
    assertCopied("a", "b", "c");
  }

  private static String[] with(String[] arguments, String... more) {
    return Stream.concat(Stream.of(arguments), Stream.of(more)).toArray(String[]::new);
  }
}
