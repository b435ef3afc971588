package io.tablestream.e2e.mongodb;

import static org.assertj.core.api.Assertions.assertThat;

import com.mongodb.client.ClientSession;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.model.Filters;
import io.tablestream.internal.support.FailurePoint;
import io.tablestream.internal.support.Retry;
import io.tablestream.testkit.ChildProcess;
import io.tablestream.testkit.Cli;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.bson.BsonDocument;
import org.bson.BsonString;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Money moves between accounts in transactions, while the process that copies them is killed. */
class MongoDbKillTest extends WithMongoDb {
  private static final int KILLED = 137;
  private static final int ACCOUNTS = 50;
  private static final String STATE =
      """
      SELECT sum((doc->>'balance')::int), sum((doc->>'moves')::int), (SELECT count(*) FROM transfers)
      FROM accounts
      """;

  private final MongoCollection<BsonDocument> accounts = create("accounts");
  private final MongoCollection<BsonDocument> transfers = create("transfers");
  private final MongoCollection<BsonDocument> large = create("large");
  private final Random random = new Random(1);
  private final Set<Integer> states = ConcurrentHashMap.newKeySet();
  private volatile int made;
  private volatile int seen;
  private volatile boolean stopped;

  @Test
  @Tag("soak")
  void theCopyShowsOnlyWholeTransfersAndEndsWithEachOnce() {
    IntStream.range(0, ACCOUNTS)
        .forEach(id -> accounts.insertOne(bson("{_id: %d, balance: 0, moves: 0}".formatted(id))));
    large.insertOne(bson("{_id: 1, n: 0}").append("pad", new BsonString("x".repeat(1 << 20))));
    CompletableFuture<Void> bank = untilStopped(this::transfer);
    CompletableFuture<Void> auditor = untilStopped(this::audit);
    try (Cli cli = new Cli().env("TABLESTREAM_JAVA_OPTS", "-Xmx256m")) {
      cli.startHaltingAt(FailurePoint.LOAD_WRITTEN, 2, replicate("--parallelism=2"))
          .awaitExit()
          .assertCode(KILLED);
      cli.startHaltingAt(FailurePoint.AFTER_COMMIT, 3, replicate("--parallelism=3"))
          .awaitExit()
          .assertCode(KILLED);
      cli.startHaltingAt(FailurePoint.TABLE_APPLIED, 3, replicate("--parallelism=1"))
          .awaitExit()
          .assertCode(KILLED);
      ChildProcess job = cli.start(replicate("--parallelism=2"));
      int enough = states.size() + 5;
      job.await("five more states", () -> states.size() >= enough || auditor.isDone());
      job.kill().assertCode(KILLED);
      assertThat(cli.log()).contains("MongoClient with metadata").doesNotContain("s3cr");
      cli.deleteHome();

      stopped = true;
      bank.join();
      auditor.join();
      commitMoreThanTheHeapHolds();
      assertThat(cli.run(replicate("--once")).assertSuccess().stderr())
          .doesNotContain("Load", "s3cr");
    } finally {
      stopped = true;
    }
    List.of("accounts", "transfers", "large").forEach(this::assertCopied);
    audit();
    assertThat(seen).isEqualTo(made);
  }

  private String[] replicate(String option) {
    return new String[] {
      "replicate",
      "--from=" + address,
      "--to=" + target.address(),
      "--tables=" + named("*"),
      "--interval=200ms",
      option
    };
  }

  private void transfer() {
    int amount = 1 + random.nextInt(100);
    int from = random.nextInt(ACCOUNTS);
    int to = random.nextInt(ACCOUNTS);
    String change = "{$inc: {balance: %d, moves: 1}}";
    inTransaction(
        session -> {
          accounts.updateOne(session, Filters.eq(from), bson(change.formatted(-amount)));
          transfers.insertOne(session, bson("{_id: %d, amount: %d}".formatted(made, amount)));
          accounts.updateOne(session, Filters.eq(to), bson(change.formatted(amount)));
        });
    made++;
  }

  private void commitMoreThanTheHeapHolds() {
    inTransaction(
        session ->
            IntStream.range(0, 300)
                .forEach(i -> large.updateOne(session, Filters.eq(1), bson("{$inc: {n: 1}}"))));
  }

  private void inTransaction(Consumer<ClientSession> work) {
    try (ClientSession session = server.client().startSession()) {
      session.withTransaction(
          () -> {
            work.accept(session);
            return true;
          });
    }
  }

  private void audit() {
    if (target.value("SELECT to_regclass('accounts')::text") != null) {
      List<Integer> state = target.rows(STATE).get(0).stream().map(Integer::valueOf).toList();
      assertThat(state)
          .as("money, moves and transfers")
          .containsExactly(0, 2 * state.get(2), state.get(2));
      assertThat(state.get(2)).isGreaterThanOrEqualTo(seen);
      seen = state.get(2);
      states.add(seen);
    }
  }

  private CompletableFuture<Void> untilStopped(Runnable step) {
    return CompletableFuture.runAsync(
        () -> {
          while (!stopped) {
            step.run();
            Retry.pause(Duration.ofMillis(40));
          }
        },
        work -> new Thread(work).start());
  }
}
