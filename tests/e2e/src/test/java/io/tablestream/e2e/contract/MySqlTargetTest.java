package io.tablestream.e2e.contract;

import io.tablestream.testkit.contract.MySqlTargetFixture;
import io.tablestream.testkit.contract.TargetContract;
import io.tablestream.testkit.contract.TargetFixture;
import java.nio.file.Path;

class MySqlTargetTest extends TargetContract {
  @Override
  protected TargetFixture newTarget(Path directory) {
    return new MySqlTargetFixture();
  }
}
