package io.tablestream.e2e.contract;

import io.tablestream.testkit.contract.KafkaSourceFixture;
import io.tablestream.testkit.contract.LogContract;
import io.tablestream.testkit.contract.SourceFixture;

class KafkaSourceTest extends LogContract {
  @Override
  protected SourceFixture newSource() {
    return new KafkaSourceFixture();
  }
}
