package io.tablestream.e2e.contract;

import io.tablestream.testkit.contract.MongoDbSourceFixture;
import io.tablestream.testkit.contract.SourceContract;
import io.tablestream.testkit.contract.SourceFixture;

class MongoDbSourceTest extends SourceContract {
  @Override
  protected SourceFixture newSource() {
    return new MongoDbSourceFixture();
  }
}
