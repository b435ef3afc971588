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

  @Tag("soak")
  @ParameterizedTest(name = "seed {0}")
  @MethodSource("io.tablestream.testkit.contract.RandomHistory#seeds")
  @Override
  public void randomTransactionsAndFailuresLeaveTheTargetEqual(long seed) throws SQLException {
    super.randomTransactionsAndFailuresLeaveTheTargetEqual(seed);
  }
}
