package io.tablestream.e2e.contract;

import io.tablestream.testkit.contract.ChangeContract;
import io.tablestream.testkit.contract.CopyFixture;
import io.tablestream.testkit.contract.KafkaTargetFixture;
import java.nio.file.Path;

class KafkaTargetTest extends ChangeContract {
  @Override
  protected CopyFixture newTarget(Path directory) {
    return new KafkaTargetFixture("&partitions=2");
  }
}
