package io.tablestream.e2e.strategy;

import io.tablestream.testkit.contract.DuckDbFixture;
import io.tablestream.testkit.contract.MySqlTargetFixture;
import io.tablestream.testkit.contract.PostgresTargetFixture;
import io.tablestream.testkit.contract.TargetFixture;
import java.nio.file.Path;

/** The kinds of target. */
enum Database {
  POSTGRES,
  MYSQL,
  DUCKDB;

  TargetFixture open(Path directory) {
    TargetFixture target =
        switch (this) {
          case POSTGRES -> new PostgresTargetFixture();
          case MYSQL -> new MySqlTargetFixture();
          case DUCKDB -> new DuckDbFixture(directory.resolve("target.duckdb")).keptOpen();
        };
    target.prepare();
    return target;
  }
}
