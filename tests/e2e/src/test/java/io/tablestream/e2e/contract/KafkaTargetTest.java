package io.tablestream.e2e.contract;

import io.tablestream.testkit.contract.ChangeContract;
import io.tablestream.testkit.contract.CopyFixture;
import io.tablestream.testkit.contract.KafkaTargetFixture;
import java.nio.file.Path;
import java.sql.SQLException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Topics and restarts cost more than tables do, so the longest rules run with the soak tests. */
class KafkaTargetTest extends ChangeContract {
  @Override
  protected CopyFixture newTarget(Path directory) {
    return new KafkaTargetFixture("&partitions=2");
  }

  @Test
  @Tag("soak")
  @Override
  public void changesOfOneKeyOnBothSidesOfASpillAreAppliedInOrder() {
    super.changesOfOneKeyOnBothSidesOfASpillAreAppliedInOrder();
  }

  @Test
  @Tag("soak")
  @Override
  public void sequencesAcrossCommitsLeaveTheSourcesRowsAfterEachStep() {
    super.sequencesAcrossCommitsLeaveTheSourcesRowsAfterEachStep();
  }

  @Test
  @Tag("soak")
  @Override
  public void sequencesWithinOneTransactionLeaveTheSourcesRows() {
    super.sequencesWithinOneTransactionLeaveTheSourcesRows();
  }

  @Tag("soak")
  @ParameterizedTest(name = "into an existing topic: {0}")
  @ValueSource(booleans = {false, true})
  @Override
  public void aFailureAtEachStepOfALoadLeavesEveryRowOnce(boolean existing) {
    super.aFailureAtEachStepOfALoadLeavesEveryRowOnce(existing);
  }

  @Tag("soak")
  @ParameterizedTest(name = "seed {0}")
  @MethodSource("io.tablestream.testkit.contract.RandomHistory#seeds")
  @Override
  public void randomTransactionsAndFailuresLeaveTheTargetEqual(long seed) throws SQLException {
    super.randomTransactionsAndFailuresLeaveTheTargetEqual(seed);
  }
}
