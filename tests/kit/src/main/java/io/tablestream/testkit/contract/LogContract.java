package io.tablestream.testkit.contract;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tablestream.Change;
import io.tablestream.TableName;
import io.tablestream.TableStreamException;
import io.tablestream.internal.support.FailurePoint;
import io.tablestream.jobs.ChangeSource;
import io.tablestream.testkit.FailurePoints;
import io.tablestream.testkit.MiniFlink;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.flink.test.junit5.MiniClusterExtension;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What every source must emit, be its unit a transaction or a message. */
@Timeout(300)
public abstract class LogContract {
  @RegisterExtension static final MiniClusterExtension FLINK = MiniFlink.cluster();

  @RegisterExtension final FailurePoints failures = new FailurePoints();

  private final List<Recording> recordings = new ArrayList<>();
  private @Nullable SourceFixture database;
  private @Nullable TableName table;

  /** Returns an empty database. */
  protected abstract SourceFixture newSource();

  @BeforeEach
  final void createTableWithOneRow() {
    database = newSource();
    table = database.create("t");
    insert(0, 0);
  }

  @AfterEach
  final void close() {
    recordings.forEach(Recording::close);
    database().close();
  }

  @Test
  void eachKindOfChangeCarriesItsCommitsVersionTimeAndId() {
    Recording recording = following();
    Instant start = Instant.now().minusSeconds(1); // Some logs count whole seconds.

    long inserted = insert(1, 1);
    long updated = commit(transaction -> transaction.update(table(), 1, "changed"));
    long deleted = commit(transaction -> transaction.delete(table(), 1));

    List<Change> all = recording.await(5);
    List<Change> log = all.subList(1, all.size());
    assertThat(show(log))
        .containsExactly("+I t 1 new", "-U t 1 new", "+U t 1 changed", "-D t 1 changed");
    assertThat(log)
        .extracting(Change::transactionId)
        .containsExactly(inserted, updated, updated, deleted);
    assertThat(all.stream().map(Change::commitVersion).toList()).isSorted();
    assertThat(all.stream().map(Change::commitVersion).distinct()).hasSize(4);
    assertThat(log.get(1).sequence()).isLessThan(log.get(2).sequence());
    assertThat(log)
        .noneMatch(Change::isLoad)
        .allSatisfy(change -> assertThat(change.commitTime()).isBetween(start, Instant.now()));
  }

  @Test
  void aTruncateStandsBetweenTheChangesAroundIt() {

    Recording recording = following();

    insert(1, 1);
    database().truncate(table());
    insert(2, 2);

    List<String> expected =
        database().canTruncate()
            ? List.of("+I t 0 new", "+I t 1 new", "TRUNCATE t", "+I t 2 new")
            : List.of("+I t 0 new", "+I t 1 new", "-D t 0 new", "-D t 1 new", "+I t 2 new");
    assertThat(show(recording.await(expected.size()))).isEqualTo(expected);
  }

  @Test
  void aRolledBackTransactionIsNeverSeen() {
    Recording recording = following();

    try (SourceFixture.Transaction undone = database().begin()) {
      undone.insert(table(), 1, 1000, "undone");
    }
    insert(1, 1);

    assertThat(show(recording.await(2))).containsExactly("+I t 0 new", "+I t 1 new");
  }

  @Test
  void afterFailuresInTheLogEachChangeIsThereOnce() {
    Recording recording = following();
    for (int first = 1; first < 30; first += 10) {
      CompletableFuture<Void> inLog = failures.failOnceAt(FailurePoint.LOG_READ);
      insert(first, first + 4);
      insert(first + 5, first + 9);
      recording.await(first + 10);
      assertThat(inLog).isDone();
    }
    assertThat(recording.changes())
        .extracting(change -> change.getText(key()))
        .containsExactlyElementsOf(IntStream.rangeClosed(0, 30).mapToObj(String::valueOf).toList());
  }

  @Test
  void startingAtTheLatestSkipsTheRowsThatAreThere() {
    Recording recording = record(source().startLatest());
    AtomicInteger last = new AtomicInteger();

    // Nothing says when such a source has begun, but for the first change that it sees.
    recording.eventually(
        () -> {
          insert(last.incrementAndGet(), last.get());
          assertThat(recording.changes()).isNotEmpty();
        });

    int first = Integer.parseInt(requireNonNull(recording.changes().get(0).getText(key())));
    assertThat(first).isPositive();
    assertThat(recording.await(last.get() - first + 1))
        .hasSize(last.get() - first + 1)
        .noneMatch(Change::isLoad);
  }

  @Test
  void aSourceThatRunsOnceEndsAfterWhatWasCommittedAndCanBeDropped() {
    insert(1, 1);
    Recording recording = record(source().once());

    recording.awaitEnd();
    source().build().drop();

    assertThat(show(recording.changes())).containsExactlyInAnyOrder("+I t 0 new", "+I t 1 new");
    assertThat(database().slots()).isZero();
  }

  @Test
  void aLostPositionIsAClearStop() {
    Recording recording = following();

    database().loseLog();
    insert(1, 1);

    assertThatThrownBy(recording::awaitEnd)
        .isInstanceOfSatisfying(
            TableStreamException.class, failure -> assertThat(failure.isRetryable()).isFalse())
        .hasMessageContainingAll("cannot go on", "would miss changes", "Remedy:");
    assertThat(show(recording.changes())).containsExactly("+I t 0 new");
  }

  final SourceFixture database() {
    return requireNonNull(database);
  }

  final TableName table() {
    return requireNonNull(table);
  }

  final String key() {
    return database().columns().get(0);
  }

  final ChangeSource.Builder source() {
    return ChangeSource.builder().from(database().address()).tables(table().toString());
  }

  final Recording record(ChangeSource.Builder source) {
    Recording recording = new Recording(source.build());
    recordings.add(recording);
    return recording;
  }

  /** Starts a job, and returns when a checkpoint holds the first row. */
  final Recording following() {
    Recording recording = record(source());
    recording.await(1);
    return recording;
  }

  final long insert(int first, int last) {
    return commit(transaction -> transaction.insert(table(), first, last, "new"));
  }

  final long commit(Consumer<SourceFixture.Transaction> work) {
    try (SourceFixture.Transaction transaction = database().begin()) {
      work.accept(transaction);
      return transaction.commit();
    }
  }

  final List<String> show(List<Change> changes) {
    return changes.stream()
        .map(
            change ->
                change.isTruncate()
                    ? "TRUNCATE " + database().shortName(change.table())
                    : "%s %s %s %s"
                        .formatted(
                            change.kind().shortString(),
                            database().shortName(change.table()),
                            change.get(key()),
                            database().value(change)))
        .toList();
  }
}
