package io.tablestream.testkit.contract;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tablestream.Change;
import io.tablestream.TableName;
import io.tablestream.TableStreamException;
import io.tablestream.internal.support.FailurePoint;
import io.tablestream.internal.support.Retry;
import io.tablestream.jobs.ChangeSource;
import io.tablestream.testkit.FailurePoints;
import io.tablestream.testkit.MiniFlink;
import java.time.Duration;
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

/** What every source must emit. */
@Timeout(300)
public abstract class SourceContract {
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
  void theRowsThatATableHoldsComeFirstAsTheInsertsOfOneLoad() {
    insert(1, 2);

    List<Change> load = record(source()).await(3);

    assertThat(show(load)).containsExactlyInAnyOrder("+I t 0 new", "+I t 1 new", "+I t 2 new");
    assertThat(load)
        .allSatisfy(
            change -> {
              assertThat(change.isLoad()).isTrue();
              assertThat(change.table()).isEqualTo(table());
              assertThat(change.columns()).isEqualTo(database().columns());
              assertThat(change.key()).containsExactly(key());
              assertThat(change.commitVersion()).isEqualTo(load.get(0).commitVersion());
            });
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
  void oneSlotServesTheChosenTablesAndNoOthers() {
    TableName second = database().create("second");
    TableName unwanted = database().create("unwanted");
    Recording recording = record(source().tables(second.toString()));
    recording.await(1);

    commit(
        transaction ->
            List.of(second, unwanted, table())
                .forEach(each -> transaction.insert(each, 1, 1, "new")));

    List<Change> changes = recording.await(3);
    assertThat(show(changes)).containsExactly("+I t 0 new", "+I second 1 new", "+I t 1 new");
    assertThat(changes.get(1).commitVersion()).isEqualTo(changes.get(2).commitVersion());
    assertThat(database().slots()).isLessThanOrEqualTo(1);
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
  void overlappingTransactionsComeWholeInCommitOrderAcrossARestart() {
    Recording recording = following();

    try (SourceFixture.Transaction early = database().begin()) {
      early.insert(table(), 1, 1, "early");
      insert(2, 2);
      recording.await(2);
      CompletableFuture<Void> failed = failures.failOnceAt(FailurePoint.LOG_READ);
      early.insert(table(), 3, 3, "early");
      early.commit();
      recording.eventually(() -> assertThat(failed).isDone());
    }

    assertThat(show(recording.await(4)))
        .containsExactly("+I t 0 new", "+I t 2 new", "+I t 1 early", "+I t 3 early");
  }

  @Test
  void writesDuringTheLoadComeAfterItOnce() {
    insert(1, 1);
    CompletableFuture<Void> beforeRows =
        failures.onceAt(
            FailurePoint.SNAPSHOT_TAKEN,
            () ->
                commit(
                    transaction -> {
                      transaction.delete(table(), 0);
                      transaction.insert(table(), 2, 2, "new");
                    }));
    CompletableFuture<Void> afterRows =
        failures.onceAt(FailurePoint.RANGE_READ, () -> insert(3, 3));

    List<String> changes = show(record(source()).await(5));

    assertThat(List.of(beforeRows, afterRows)).allMatch(CompletableFuture::isDone);
    assertThat(changes.subList(0, 2)).containsExactlyInAnyOrder("+I t 0 new", "+I t 1 new");
    assertThat(changes.subList(2, changes.size()))
        .containsExactly("-D t 0 new", "+I t 2 new", "+I t 3 new");
  }

  @Test
  void noCheckpointFallsInsideALoad() {
    TableName second = database().create("second");
    commit(transaction -> transaction.insert(second, 1, 1, "new"));
    // A slow load, in which many checkpoints come due.
    FailurePoint.RANGE_READ.arm(() -> Retry.pause(Duration.ofMillis(200)));
    Recording recording = record(source().tables(second.toString()).parallelism(1));
    recording.await(2);

    assertThat(recording.barriers()).contains(2).doesNotContain(1);
  }

  @Test
  void noCheckpointFallsInsideATransaction() {
    int size = 20_000;
    insert(1, size - 1);
    Recording recording = record(source());
    recording.await(size);

    for (int first = size; first < 6 * size; first += size) {
      insert(first, first + size - 1);
    }

    assertThat(recording.await(6 * size)).hasSize(6 * size);
    assertThat(recording.barriers()).allMatch(count -> count % size == 0);
  }

  @Test
  void afterFailuresInLoadAndLogEachChangeIsThereOnce() {
    CompletableFuture<Void> inLoad = failures.failOnceAt(FailurePoint.RANGE_READ);
    Recording recording = following();
    assertThat(inLoad).isDone();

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
    assertThat(recording.changes()).filteredOn(Change::isLoad).hasSize(1);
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

  private SourceFixture database() {
    return requireNonNull(database);
  }

  private TableName table() {
    return requireNonNull(table);
  }

  private String key() {
    return database().columns().get(0);
  }

  private ChangeSource.Builder source() {
    return ChangeSource.builder().from(database().address()).tables(table().toString());
  }

  private Recording record(ChangeSource.Builder source) {
    Recording recording = new Recording(source.build());
    recordings.add(recording);
    return recording;
  }

  /** Starts a job, and returns when a checkpoint holds its load. */
  private Recording following() {
    Recording recording = record(source());
    recording.await(1);
    return recording;
  }

  private long insert(int first, int last) {
    return commit(transaction -> transaction.insert(table(), first, last, "new"));
  }

  private long commit(Consumer<SourceFixture.Transaction> work) {
    try (SourceFixture.Transaction transaction = database().begin()) {
      work.accept(transaction);
      return transaction.commit();
    }
  }

  private List<String> show(List<Change> changes) {
    return changes.stream()
        .map(
            change ->
                change.isTruncate()
                    ? "TRUNCATE " + change.table().table()
                    : "%s %s %s %s"
                        .formatted(
                            change.kind().shortString(),
                            change.table().table(),
                            change.get(key()),
                            database().value(change)))
        .toList();
  }
}
