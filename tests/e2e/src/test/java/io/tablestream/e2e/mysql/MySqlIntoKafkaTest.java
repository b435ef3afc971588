package io.tablestream.e2e.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import io.tablestream.jobs.Replication;
import io.tablestream.testkit.KafkaServer;
import io.tablestream.testkit.MiniFlink;
import io.tablestream.testkit.MySqlDatabase;
import io.tablestream.testkit.MySqlServer;
import io.tablestream.testkit.TopicTable;
import io.tablestream.testkit.contract.KafkaTargetFixture;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.apache.flink.test.junit5.MiniClusterExtension;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class MySqlIntoKafkaTest {
  @RegisterExtension static final MiniClusterExtension FLINK = MiniFlink.cluster();

  @Test
  void everyTypeArrivesThroughTheLoadAndTheLog() {
    KafkaTargetFixture topics = new KafkaTargetFixture("");
    try (MySqlDatabase db = MySqlServer.shared().newDatabase()) {
      db.execute(Types.create("t", "PRIMARY KEY"), Types.insert("t", 0));
      Replication replication =
          MiniFlink.replication(db.address(), topics.address()).tables("t").once().build();
      replication.run();
      db.execute(Types.insert("t", 100), "UPDATE t SET id = id + 200 WHERE id >= 100");
      replication.run();
    }

    List<Map<String, String>> rows = TopicTable.rows(KafkaServer.shared(), topics.topic("t"));
    assertThat(rows).hasSize(2 * Types.ROWS);
    for (Map<String, String> row : rows) {
      int id = Integer.parseInt(row.get("id"));
      for (int column = 0; column < Types.count(); column++) {
        assertThat(row.get("c" + column))
            .as("%s of row %d", Types.type(column), id)
            .isEqualTo(inJson(Types.type(column), Types.text(column, id % 100)));
      }
    }
  }

  private static String inJson(String type, String text) {
    if (text == null) {
      return null;
    }
    if (text.startsWith("\\x")) {
      return Base64.getEncoder().encodeToString(HexFormat.of().parseHex(text.substring(2)));
    }
    return type.equals("bit(1)") ? "" + text.equals("t") : text.replaceFirst("\\+00$", "Z");
  }
}
