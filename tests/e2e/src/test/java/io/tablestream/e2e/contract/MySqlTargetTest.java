package io.tablestream.e2e.contract;

import io.tablestream.testkit.contract.MySqlTargetFixture;
import java.nio.file.Path;
import io.tablestream.testkit.contract.TargetContract;
import io.tablestream.testkit.contract.TargetFixture;

class MySqlTargetTest extends TargetContract {
  @Override
  protected TargetFixture newTarget(Path directory) {
    return new MySqlTargetFixture();
  }
}
