package io.tablestream.e2e.load;

import static org.assertj.core.api.Assertions.assertThat;

import io.tablestream.TableName;
import io.tablestream.internal.model.Columns;
import io.tablestream.internal.model.Kind;
import io.tablestream.internal.model.Table;
import io.tablestream.internal.model.TableStrategies;
import io.tablestream.internal.spi.Caller;
import io.tablestream.internal.spi.LoadCount;
import io.tablestream.internal.spi.Loads;
import io.tablestream.internal.spi.Run;
import io.tablestream.internal.spi.Target;
import io.tablestream.internal.support.Address;
import io.tablestream.testkit.Checkout;
import io.tablestream.testkit.PostgresServer;
import io.tablestream.testkit.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class LoadFormatsTest {
  private static TableName named(String table) {
    return new TableName("public", table);
  }

  @Test
  void aFinishedLoadAndTheReasonsToReloadInFormat1AreRead() throws IOException {
    try (TestDatabase database = PostgresServer.target().newDatabase()) {
      database.execute(
          Files.readString(
              Checkout.root().resolve("tests/e2e/src/test/resources/formats/1/loads.sql")));
      Run run =
          new Run(
              "default",
              "id",
              1,
              "slot",
              "source",
              new Address(database.address()),
              null,
              Map.of(),
              List.of(),
              Map.of(),
              Run.Route.DIRECT,
              Caller.COMMAND,
              TableStrategies.COPIES);
      Table table =
          new Table(
              named("a"), List.of(Columns.of("n", Kind.INTEGER)), List.of(), false, "", 0, false);
      try (Target target = run.connect()) {
        Loads loads = target.loads();

        assertThat(loads.finished(run, List.of(table)).get(named("a")))
            .isEqualTo(
                new Loads.Finished(
                    3,
                    "7587625283901436714:1:0/1A2B3C8",
                    27440071,
                    "a shape",
                    new LoadCount(2, 1, 1),
                    "a selection"));
        assertThat(loads.due(run, Loads.Reason.ASKED)).containsExactly(named("b"));
        assertThat(loads.due(run, Loads.Reason.REFUSED)).containsExactly(named("c"));
        assertThat(loads.due(run, Loads.Reason.LEFT)).containsExactly(named("d"));
      }
    }
  }
}
