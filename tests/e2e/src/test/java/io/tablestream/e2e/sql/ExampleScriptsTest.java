package io.tablestream.e2e.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.tablestream.testkit.Checkout;
import io.tablestream.testkit.PostgresServer;
import io.tablestream.testkit.SqlSession;
import io.tablestream.testkit.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The scripts under {@code sql/examples}. Those that start processes have tests of their own. */
class ExampleScriptsTest {
  private static final Path EXAMPLES = Checkout.root().resolve("sql/examples");

  /** The rows of each script's queries. */
  private static final Map<String, List<String>> RESULTS =
      Map.of(
          "audit.sql", List.of("[[6]]", "[[north, 10.00], [south, 5.50]]"),
          "backfill.sql", List.of("[[1, Oslo], [2, Rome]]", "[[1, Oslo], [2, Pisa]]"),
          "cdc-table.sql", List.of("[[bolt, 39], [nut, 25]]", "[[stock, stock_changes, 3]]"));

  static List<String> scripts() throws IOException {
    try (Stream<Path> files = Files.list(EXAMPLES)) {
      return files
          .map(file -> file.getFileName().toString())
          .filter(name -> name.endsWith(".sql") && !name.equals("parcels.sql"))
          .sorted()
          .toList();
    }
  }

  @ParameterizedTest
  @MethodSource("scripts")
  void aScriptGivesItsResults(String name) throws IOException {
    try (TestDatabase shop = PostgresServer.source().newDatabase();
        SqlSession sql = new SqlSession()) {
      String script =
          Files.readString(EXAMPLES.resolve(name)).replace("${env:SHOP}", shop.address());

      assertThat(
              sql.runAll(script).stream()
                  .filter(result -> !result.columns().isEmpty())
                  .map(result -> result.rows().toString()))
          .containsExactlyElementsOf(RESULTS.get(name));
    }
  }
}
