package io.tablestream.e2e.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.tablestream.e2e.postgres.TwoDatabases;
import io.tablestream.testkit.Checkout;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ExamplesTest extends TwoDatabases {
  @BeforeEach
  void createTable() {
    source.execute(
        """
        CREATE TABLE customers (id int PRIMARY KEY, country text, email text);
        ALTER TABLE customers REPLICA IDENTITY FULL;
        INSERT INTO customers VALUES (1, 'NO', 'a@example.com'), (2, 'IT', 'b@example.com')
        """);
  }

  @Test
  void everyJavaBlockOfTheManualIsOneOfTheExamples() throws IOException {
    String examples =
        squeeze(
            Files.readString(
                    Checkout.root()
                        .resolve("tests/e2e/src/test/java/io/tablestream/e2e/api/Examples.java"))
                + Files.readString(
                    Checkout.root()
                        .resolve(
                            "tests/interop/src/test/java/io/tablestream/interop/Example.java")));
    List<String> blocks = new ArrayList<>();
    try (Stream<Path> pages =
        Stream.concat(
            Files.list(Checkout.root().resolve("docs")),
            Stream.of(Checkout.root().resolve("README.md")))) {
      for (Path page : pages.toList()) {
        Pattern.compile("(?s)```java\n(.*?)```")
            .matcher(Files.readString(page))
            .results()
            .forEach(block -> blocks.add(squeeze(block.group(1))));
      }
    }
    assertThat(blocks)
        .hasSizeGreaterThanOrEqualTo(4)
        .allSatisfy(block -> assertThat(examples).contains(block));
  }

  private static String squeeze(String code) {
    return code.replaceAll("\\s+", "");
  }

  @Test
  void aReplicationRunsOnceAndAComparisonRepairsItsCopy() {
    Examples.replicate(source.address(), target.address());
    assertCopied("customers");

    target.execute("DELETE FROM customers WHERE id = 1");
    assertThat(Examples.repair(source.address(), target.address())).hasSize(1);
    assertCopied("customers");
  }

  @Test
  void aReplicationKeepsSomeColumnsAndRowsUnderATablesOwnStrategy() {
    Examples.someColumnsAndRows(source.address(), target.address());

    assertThat(rows(target, "customers")).containsExactly("(1,NO,f,)");
  }

  @Test
  void aReplicationKeepsAHistory() {
    Examples.history(source.address(), target.address());

    assertThat(target.lines("SELECT id, is_current, is_deleted FROM customers ORDER BY id"))
        .containsExactly("1|t|f", "2|t|f");
  }

  @Test
  void aReplicationRunsUntilItIsClosedAndIsThenDropped() {
    Examples.keepReplicating(
        source.address(),
        target.address(),
        () -> await().atMost(Duration.ofMinutes(2)).untilAsserted(() -> assertCopied("customers")));
    assertThat(source.rows("SELECT FROM pg_replication_slots WHERE database = current_database()"))
        .isEmpty();
  }

  @Test
  void operatorsFilterAndMask() throws Exception {
    Examples.withOperators(source.address(), target.address());
    assertThat(rows(target, "customers")).containsExactly("(1,NO,)");

    source.execute("TRUNCATE customers", "INSERT INTO customers VALUES (3, 'NO', 'c@example.com')");
    Examples.withOperators(source.address(), target.address());
    assertThat(rows(target, "customers")).containsExactly("(3,NO,)");
  }

  @Test
  void theSourceFeedsAnyOtherSink() throws Exception {
    assertThat(Examples.sourceAlone(source.address()))
        .containsExactly(
            "INSERT public.customers (id=1, country=NO, email=a@example.com)",
            "INSERT public.customers (id=2, country=IT, email=b@example.com)");
    assertThat(source.rows("SELECT FROM pg_publication")).isEmpty();
  }
}
