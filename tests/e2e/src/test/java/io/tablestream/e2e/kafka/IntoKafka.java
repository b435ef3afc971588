package io.tablestream.e2e.kafka;

import io.tablestream.internal.spi.Connector;
import io.tablestream.internal.spi.Progress;
import io.tablestream.internal.spi.Target;
import io.tablestream.internal.support.Address;
import io.tablestream.jobs.Replication;
import io.tablestream.testkit.FailurePoints;
import io.tablestream.testkit.KafkaServer;
import io.tablestream.testkit.MiniFlink;
import io.tablestream.testkit.TestDatabase;
import io.tablestream.testkit.TopicTable;
import io.tablestream.testkit.contract.KafkaTargetFixture;
import io.tablestream.testkit.contract.Rig;
import java.util.List;
import org.apache.flink.test.junit5.MiniClusterExtension;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A PostgreSQL source, and the topics under a prefix of the test's own. */
abstract class IntoKafka {
  @RegisterExtension static final MiniClusterExtension FLINK = MiniFlink.cluster();

  @RegisterExtension final FailurePoints points = new FailurePoints();

  final KafkaServer kafka = KafkaServer.shared();
  final KafkaTargetFixture topics = new KafkaTargetFixture("");
  final Rig rig = new Rig(topics);
  final TestDatabase source = rig.source();

  @AfterEach
  void closeRig() {
    rig.close();
  }

  /** Returns the rig's replication, with more parameters in the target's address. */
  Replication.Builder with(String parameters) {
    return rig.replication().to(topics.address() + "&" + parameters);
  }

  List<String> outline(String table) {
    return TopicTable.outline(kafka, topics.topic(table));
  }

  Target connect() {
    Address address = new Address(topics.address());
    return Connector.of(address).target(address, notice -> {});
  }

  Progress progress() {
    try (Target target = connect()) {
      return target.progress("default");
    }
  }
}
