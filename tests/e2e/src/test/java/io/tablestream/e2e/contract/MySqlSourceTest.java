package io.tablestream.e2e.contract;

import io.tablestream.testkit.contract.MySqlSourceFixture;
import io.tablestream.testkit.contract.SourceContract;
import io.tablestream.testkit.contract.SourceFixture;

class MySqlSourceTest extends SourceContract {
  @Override
  protected SourceFixture newSource() {
    return new MySqlSourceFixture();
  }
}
