package io.tablestream.e2e.tables;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tablestream.TableName;
import io.tablestream.internal.cut.Cut;
import io.tablestream.internal.spi.Connector;
import io.tablestream.internal.spi.Skipped;
import io.tablestream.internal.spi.Target;
import io.tablestream.internal.support.Address;
import io.tablestream.internal.support.Problem;
import io.tablestream.testkit.Checkout;
import io.tablestream.testkit.PostgresServer;
import io.tablestream.testkit.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** What a release has stored of filters and skipped tables opens in every later one. */
class TableFormatsTest {
  private static final Path FORMAT_1 =
      Checkout.root().resolve("tests/e2e/src/test/resources/formats/1");

  @Test
  void aCutOpensWholeAndALaterFormatIsRefused() throws IOException {
    String stored = Files.readString(FORMAT_1.resolve("cut.txt")).strip();
    Cut cut =
        new Cut(
            Set.of(new Cut.Excluded("\"Card\"", "Card"), new Cut.Excluded("ssn", "tax id")),
            "region = 'eu'");

    assertThat(Cut.of(stored)).isEqualTo(cut);
    assertThat(Cut.shapeOf(stored)).isEqualTo("1;a shape");
    assertThatThrownBy(() -> Cut.of(stored.replace("cut;1", "cut;2")))
        .hasMessageContaining("is in format 2");
  }

  @Test
  void skippedTablesOpenWholeFromADatabaseAndFromKafkasRecord() throws IOException {
    Skipped skipped =
        new Skipped(Map.of(new TableName("public", "t"), new Problem("No key.", "Add one.")));
    assertThat(Skipped.FORMAT.deserialize(1, Files.readAllBytes(FORMAT_1.resolve("skipped.bin"))))
        .isEqualTo(skipped);
    try (TestDatabase database = PostgresServer.target().newDatabase()) {
      database.execute(Files.readString(FORMAT_1.resolve("skipped.sql")));
      Address address = new Address(database.address());
      try (Target target = Connector.of(address).target(address, notice -> {})) {
        assertThat(target.skipped("default")).isEqualTo(skipped);
      }
    }
  }
}
