package io.tablestream.e2e.process;

import static org.assertj.core.api.Assertions.assertThat;

import io.tablestream.internal.spi.Connector;
import io.tablestream.internal.spi.Freshness;
import io.tablestream.internal.spi.Target;
import io.tablestream.internal.support.Address;
import io.tablestream.testkit.Checkout;
import io.tablestream.testkit.KafkaServer;
import io.tablestream.testkit.MySqlDatabase;
import io.tablestream.testkit.MySqlServer;
import io.tablestream.testkit.SqlSession;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The limits of a copy's lag, as {@code status} judges them. */
class FreshnessLimitsTest {
  @AutoClose private final Shop shop = new Shop();

  @Test
  void statusFailsOnlyPastTheErrorLimitOfAReplicationOrACdcTable() {
    assertThat(shop.once("--warn-after", "2h", "--error-after", "1h").assertCode(2).stderr())
        .contains("is longer");
    shop.once("--warn-after", "1ms", "--error-after", "1h").assertSuccess();
    assertThat(shop.status().assertSuccess().stdout())
        .contains("warn (warn after 1 ms, error after 1 h)");

    try (SqlSession sql = new SqlSession()) {
      sql.use(shop.source);
      sql.run(
          "CREATE STREAM s TABLE = 'items'; CREATE CDC TABLE mirror FROM STREAM s WITH PROPERTIES ('error_after' = '1ms')");
      SqlSession.Result listed = sql.run("SHOW CDC TABLES");
      assertThat(listed.rows().get(0).get(listed.columns().indexOf("freshness")))
          .isEqualTo("ERROR");
    }
    assertThat(Command.run("status", "--to", shop.from, "--format", "json").assertCode(1).stdout())
        .containsPattern("\"freshness\": ?\"error\"");
  }

  @Test
  @Tag("soak")
  void everyTargetKeepsTheLimitsOfTheLastRun(@TempDir Path directory) {
    try (MySqlDatabase my = MySqlServer.shared().newDatabase()) {
      KafkaServer kafka = KafkaServer.shared();
      for (String target :
          List.of(
              shop.to, my.address(), "duckdb:" + directory.resolve("copy.duckdb"), kafka.url())) {
        shop.to = target;
        String name = kafka.newName();
        shop.once("--name", name, "--error-after", "1ms").assertSuccess();
        assertThat(shop.status("--name", name).assertCode(1).stdout())
            .contains("error (error after 1 ms)");
        shop.once("--name", name).assertSuccess();
        assertThat(shop.status("--name", name).assertSuccess().stdout())
            .doesNotContain("Freshness");
        shop.drop("--name", name).assertSuccess();
      }
    }
  }

  @Test
  void limitsInFormatOneAreRead() throws IOException {
    shop.target.execute(
        Files.readString(
            Checkout.root().resolve("tests/e2e/src/test/resources/formats/1/freshness.sql")));
    Address address = new Address(shop.to);
    try (Target target = Connector.of(address).target(address, notice -> {})) {
      assertThat(target.freshness("default")).isEqualTo(new Freshness(null, Duration.ofMinutes(1)));
    }
  }
}
