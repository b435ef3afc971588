package io.tablestream.e2e.process;

import static io.tablestream.e2e.process.Messages.assertOneError;
import static io.tablestream.e2e.process.Messages.assertPlain;
import static io.tablestream.e2e.process.Messages.statementsIn;
import static org.assertj.core.api.Assertions.assertThat;

import io.tablestream.jobs.ReplicationJob;
import io.tablestream.testkit.MiniFlink;
import java.nio.file.Path;
import java.util.List;
import org.apache.flink.test.junit5.MiniClusterExtension;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** {@code check}, {@code status} and {@code drop}. */
class CommandsTest {
  @RegisterExtension static final MiniClusterExtension FLINK = MiniFlink.cluster();

  @AutoClose private final Shop shop = new Shop();

  @Test
  void checkChangesNothingWhereAllIsWell() {
    assertThat(shop.check().assertSuccess().stdout()).isEqualTo("No problems found.\n");

    shop.assertUntouched();
    assertThat(shop.target.value("SELECT to_regclass('items')")).isNull();
  }

  @Test
  void checkListsTheProblemsOfBothEndsWithStatementsThatMendThem() {
    shop.source.execute("CREATE TABLE visits (n int)");
    shop.target.execute("CREATE TABLE items (id int PRIMARY KEY, price smallint)");

    String found = shop.check().assertCode(1).stdout();

    assertPlain(found);
    assertThat(found).endsWith("Found 2 problems.\n");
    shop.assertUntouched();
    shop.source.execute(statementsIn(found)[0]);
    shop.target.execute(statementsIn(found)[1]);
    shop.check().assertSuccess();
  }

  @Test
  void onlyReplicateCreatesADuckDbFile(@TempDir Path directory) {
    shop.to = "duckdb:" + directory.resolve("new/shop.duckdb");

    shop.check().assertSuccess();
    assertThat(shop.status().assertCode(1).stderr()).contains("The target has no replication.");
    assertThat(shop.drop().assertSuccess().stdout()).contains("There is no replication 'default'");
    assertThat(directory).isEmptyDirectory();

    shop.once().assertSuccess();
    shop.status().assertSuccess();
    shop.drop().assertSuccess();
    shop.status().assertCode(1);
    assertThat(shop.slotsAndPublications()).isEmpty();
  }

  @Test
  void statusShowsEachTableAsTextAndAsJson() {
    shop.once().assertSuccess();
    shop.source.execute("INSERT INTO items VALUES (4, 40), (5, 50)");
    shop.once().assertSuccess();

    String text = shop.status().assertSuccess().stdout();
    String json = shop.status("--format", "json").assertSuccess().stdout();

    assertPlain(text);
    assertThat(text)
        .contains(shop.slotsAndPublications().get(0))
        .containsPattern("Replication +default\nPhase +streaming\n")
        .containsPattern("public.items +public.items +streaming +3 +2\n");
    assertThat(
            shop.target.rows(
                """
                SELECT r ->> 'name', r ->> 'phase', jsonb_typeof(r -> 'lag_seconds'),
                  jsonb_typeof(r -> 'last_error'), r #>> '{tables,0,table}',
                  r #>> '{tables,0,rows_loaded}', r #>> '{tables,0,changes_applied}'
                FROM jsonb_array_elements(?::jsonb -> 'replications') r
                """,
                json))
        .containsExactly(
            List.of("default", "streaming", "number", "null", "public.items", "3", "2"));
    assertThat(shop.status("--name", "other").assertCode(1).stderr()).contains("'other'");
  }

  @Test
  void dropIsRefusedWhileTheJobRunsAndAfterwardsLeavesOnlyTheData() {
    try (ReplicationJob job =
        MiniFlink.replication(shop.from, shop.to).tables("public.*").build().start()) {
      MiniFlink.eventually(
          job.client(), () -> assertThat(shop.status().stdout()).contains("streaming"));

      assertOneError(shop.drop(), "Replication 'default' is running");

      shop.source.execute("INSERT INTO items VALUES (4, 40)");
      MiniFlink.eventually(job.client(), shop::assertCopied);
    }

    assertThat(shop.drop().assertSuccess().stdout()).startsWith("Dropped replication 'default'.");

    assertThat(shop.slotsAndPublications()).isEmpty();
    shop.status().assertCode(1);
    assertThat(
            shop.target.value(
                "SELECT array_agg(tablename ORDER BY tablename) FROM pg_tables WHERE schemaname = '_tablestream'"))
        .isEqualTo("{finished,format,progress,pulses,tables,wanted}");
    shop.assertCopied();
    assertThat(shop.drop().assertSuccess().stdout()).startsWith("There is no replication");
  }
}
