package io.tablestream.testkit.contract;

import java.sql.SQLException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Whatever happens in the source and to the job, the target ends equal to the source. */
interface RandomRules extends Rules {
  @ParameterizedTest(name = "seed {0}")
  @MethodSource("io.tablestream.testkit.contract.RandomHistory#seeds")
  @Tag("random")
  default void randomTransactionsAndFailuresLeaveTheTargetEqual(long seed) throws SQLException {
    RandomHistory history = new RandomHistory(rig(), seed);
    history.createTables();
    history.run(rig().replication());
  }
}
