package io.tablestream.testkit.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.tablestream.Change;
import io.tablestream.TableName;
import io.tablestream.internal.support.FailurePoint;
import io.tablestream.internal.support.Retry;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** What a database must emit besides: a load of its tables, and whole transactions. */
public abstract class SourceContract extends LogContract {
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
  void afterAFailureInTheLoadEachRowIsThereOnce() {
    CompletableFuture<Void> inLoad = failures.failOnceAt(FailurePoint.RANGE_READ);
    Recording recording = following();
    insert(1, 1);

    assertThat(show(recording.await(2))).containsExactly("+I t 0 new", "+I t 1 new");
    assertThat(inLoad).isDone();
    assertThat(recording.changes()).filteredOn(Change::isLoad).hasSize(1);
  }
}
