package io.tablestream.e2e.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tablestream.internal.spi.Moment;
import io.tablestream.jobs.Replication;
import io.tablestream.testkit.Checkout;
import io.tablestream.testkit.MiniFlink;
import io.tablestream.testkit.MySqlDatabase;
import io.tablestream.testkit.MySqlServer;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.test.junit5.MiniClusterExtension;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What a release has stored in or about MySQL must open in every later one. */
class MySqlFormatsTest {
  @RegisterExtension static final MiniClusterExtension FLINK = MiniFlink.cluster();

  @AutoClose private final MySqlDatabase source = MySqlServer.shared().newDatabase("sample_shop");
  @AutoClose private final MySqlDatabase target = MySqlServer.shared().newDatabase("sample_copy");

  private static String sample(String name) throws IOException {
    return Files.readString(
        Checkout.root().resolve("tests/e2e/src/test/resources/formats/1/" + name));
  }

  @BeforeEach
  void createTable() {
    source.execute("CREATE TABLE t (id int PRIMARY KEY, price decimal(10,2))");
  }

  @Test
  void aRunGoesOnFromProgressWithItsShapeAndItsStageAndALaterFormatIsRefused() throws IOException {
    target.execute(sample("mysql-target.sql"));
    Replication once =
        MiniFlink.replication(source.address(), target.address()).tables("t").once().build();
    String progress = "UPDATE _tablestream_progress SET %s = '%s'";
    try (Probe probe = new Probe(source.address(), "t")) {
      // The sample's server is gone, so its name and then its position give way to this one's.
      target.execute(progress.formatted("source", probe.source.identity()));
      String purged = source.value("SELECT @@gtid_purged").replace("\n", "");
      if (!purged.isEmpty()) { // By another test, and it would be named first.
        target.execute(
            "UPDATE _tablestream_progress SET place = concat(place, ',%s')".formatted(purged));
      }
      assertThat(once.check())
          .singleElement()
          .asString()
          .containsPattern("lacks the transactions 4c1f7617-[-0-9a-f]+:1-25");
      target.execute(progress.formatted("place", probe.place));
    }
    source.execute("INSERT INTO t VALUES (3, 3)");

    once.run();

    assertThat(target.lines("TABLE t")).containsExactly("1|9.50", "2|null", "3|3.00");
    assertThat(target.lines("SELECT loaded_rows, changes FROM _tablestream_tables"))
        .containsExactly("2|2");
    target.execute("UPDATE _tablestream_format SET version = 2");
    assertThatThrownBy(once::run).hasMessageContaining("is in format 2");
  }

  @Test
  void theInitialRowsOfAStreamOpenWhole() throws IOException {
    source.execute(sample("mysql-initial-rows.sql"));
    List<String> rows = new ArrayList<>();

    try (Probe probe = new Probe(source.address(), "t")) {
      probe.history.readRows(
          probe.tables.get(0),
          "initial_sample",
          new Moment(probe.place, 0),
          row -> rows.add(Probe.values(row)));
    }

    assertThat(rows).containsExactly("1|9.50", "2|null");
  }
}
